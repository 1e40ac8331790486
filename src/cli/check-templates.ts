/** Templates in a folder are no manifests until they are rendered, so `umbrella check` says how to render them. */
import type { Finding } from '../core/finding';

const MOST_LISTED = 5;

/** A path as one word of a shell command. */
function word(path: string): string {
  const safe = path.startsWith('-') ? `./${path}` : path;
  return /^[\w./@%+=:,-]+$/.test(safe) ? safe : `'${safe.replaceAll("'", `'\\''`)}'`;
}

/** The commands that render a template and print the result. */
export const RENDER = {
  chart: (folder: string): string => `helm template ${word(folder)}`,
  variables: (file: string): string => `envsubst < ${word(file)}`,
  builtWithVariables: (root: string): string => `kustomize build ${word(root)} | envsubst`,
  openShift: (file: string): string => `oc process --local -o yaml -f ${word(file)}`,
  byHand: (file: string, placeholder: string): string => `sed ${word(`s/${placeholder}/VALUE/g`)} ${word(file)}`,
  other: (file: string): string => `YOUR-TEMPLATE-TOOL ${word(file)}`,
};

/** An action of Go's templates or of Jinja, where YAML expects a key or a value. */
const ACTION = /^\s*(- +)?([^\s'"#][^'"#]*?: +)?\{[{%]/;

/**
 * Whether a file fails to read because it is a template. Braces elsewhere prove nothing, since alerts and dashboards
 * hold them as text.
 */
export function isTemplate(text: string, faults: readonly Finding[]): boolean {
  if (faults.length === 0 || !/\{[{%]/.test(text)) return false;
  const lines = text.split('\n');
  // The parser may notice one line late.
  return faults.some(({ location: { line = 1 } }) =>
    lines.slice(Math.max(line - 2, 0), line).some((each) => ACTION.test(each)),
  );
}

/** The one note on all the templates of a run. */
export function templateNote(commands: ReadonlySet<string>): string {
  const lines = [...commands].slice(0, MOST_LISTED).map((command) => `  ${command} | umbrella check -\n`);
  const more = commands.size > MOST_LISTED ? `  and likewise ${commands.size - MOST_LISTED} more\n` : '';
  return `note: templates cannot be checked in full until they are rendered. Run:\n${lines.join('')}${more}`;
}
