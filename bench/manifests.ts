/** Large repositories of manifests, made from the files in `samples/`. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';

const IN_A_TEAM = 50;

const sample = (name: string): string => readFileSync(join(__dirname, 'samples', `${name}.yaml`), 'utf8');

export const appName = (index: number): string => `app-${index}`;
const teamOf = (index: number): string => `team-${Math.floor(index / IN_A_TEAM)}`;
const filled = (text: string, index: number): string =>
  text.replaceAll(/\bNAME\b/g, appName(index)).replaceAll('TEAM', teamOf(index));

/** The same objects as a program prints them: in block style, with long lines folded. */
const asPrinted = (text: string): string =>
  parseAllDocuments(text)
    .map((document) => `---\n${stringify(document.toJS(), { indentSeq: false })}`)
    .join('');

/** Whether an application's two pods may run as root, which is a warning for each. */
export const mayRunAsRoot = (index: number): boolean => index % 3 === 0;
/** Whether an application's Deployment has a misspelt field, which is an error. */
export const isMisspelt = (index: number): boolean => index % 501 === 0;

/**
 * Writes a file of ten objects for each application, in a folder for each team. Half are as people write them and half
 * as programs print them, and one Deployment in twenty uses an anchor.
 */
export function writeApplications(folder: string, count: number): void {
  const written = sample('application');
  const printed = asPrinted(written);
  const anchored = written
    .replace(/(?<=\n {2}selector:\n {4}matchLabels:)/, ' &pods')
    .replace(/(?<=\n {6}labels:\n {8})app.kubernetes.io\/name: NAME/, '<<: *pods');
  for (let index = 0; index < count; index++) {
    let text = index % 2 === 1 ? printed : index % 20 === 0 ? anchored : written;
    if (mayRunAsRoot(index)) text = text.replaceAll(/ *runAsNonRoot: true\n/g, '');
    if (isMisspelt(index)) text = text.replace('periodSeconds', 'periodSecond');
    mkdirSync(join(folder, teamOf(index)), { recursive: true });
    writeFileSync(join(folder, teamOf(index), `${appName(index)}.yaml`), filled(text, index));
  }
}

/** Writes one Gateway, and a file for each team with its routes and their policies. */
export function writeRoutes(folder: string, count: number): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'gateway.yaml'), sample('gateway'));
  const route = sample('route');
  for (let first = 0; first < count; first += IN_A_TEAM) {
    const routes = Array.from({ length: Math.min(IN_A_TEAM, count - first) }, (_, at) => filled(route, first + at));
    writeFileSync(join(folder, `${teamOf(first)}.yaml`), routes.join('---\n'));
  }
}
