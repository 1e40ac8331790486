/** `umbrella check` on a repository of Kubernetes' own kinds, beside kubeconform. */
import { deepStrictEqual } from 'node:assert';
import { join } from 'node:path';
import type { Finding } from '../../src/core/finding';
import { missingPrograms, writeSchemas } from '../kubeconform';
import { appName, isMisspelt, mayRunAsRoot, writeApplications } from '../manifests';
import { interleave, outputOf, printedIn, type Side } from '../measure';
import { type Part, type Setup, UMBRELLA, umbrella } from '../part';
import { ratio } from '../targets';

const APPLICATIONS = 10_000;
const OBJECTS = APPLICATIONS * 10;

const indexes = Array.from({ length: APPLICATIONS }, (_, index) => index);
const misspelt = indexes.filter(isMisspelt).map(appName).sort();

async function peer(input: string, { folder, kubeconform, skip }: Setup): Promise<Side | void> {
  if (outputOf(kubeconform, '-v') === undefined)
    return skip(`kubeconform, since \`${kubeconform} -v\` fails. Name the program with --kubeconform.`);
  const missing = missingPrograms();
  if (missing.length > 0) return skip(`kubeconform, whose schemas need ${missing.join(', ')} on PATH.`);
  const schemas = await writeSchemas(join(folder, 'schemas'));
  const command = [kubeconform, '-strict', '-summary', '-output', 'json', '-schema-location', schemas, input];
  return { name: 'kubeconform', status: 1, command: () => command };
}

function confirmOurs(out: string): void {
  const { summary, findings } = JSON.parse(printedIn(out)) as { summary: object; findings: Finding[] };
  const warnings = indexes.filter(mayRunAsRoot).length * 2;
  deepStrictEqual(summary, { objects: OBJECTS, errors: misspelt.length, warnings });
  const refused = findings.filter(({ severity }) => severity === 'error').map(({ object }) => object?.split('/')[1]);
  deepStrictEqual(refused.sort(), misspelt);
}

function confirmTheirs(out: string): void {
  const { summary, resources } = JSON.parse(printedIn(out)) as { summary: object; resources: { name: string }[] };
  deepStrictEqual(summary, { valid: OBJECTS - misspelt.length, invalid: misspelt.length, errors: 0, skipped: 0 });
  deepStrictEqual(resources.map(({ name }) => name).sort(), misspelt);
}

export const check: Part = async (setup) => {
  const input = join(setup.folder, 'manifests');
  writeApplications(input, APPLICATIONS);
  const sides: Side[] = [{ name: UMBRELLA, status: 1, command: () => umbrella('check', input, '--output', 'json') }];
  const kubeconform = await peer(input, setup);
  if (kubeconform) sides.push(kubeconform);
  const results = interleave(sides, setup.runs ?? 3, setup.folder, ([ours = '', theirs]) => {
    confirmOurs(ours);
    if (theirs) confirmTheirs(theirs);
  });
  const work = '`check` on 100,000 built-in objects';
  return {
    outcomes: [{ work, results }],
    targets: [
      ratio(`${work}: time over kubeconform's`, 'at most', 1, results[0], results[1]),
      ratio(`${work}: CPU time over kubeconform's`, 'at most', 1, results[0], results[1], 'cpu'),
    ],
  };
};
