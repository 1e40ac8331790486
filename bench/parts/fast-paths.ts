/** What each fast path saves: the same work with the built package, and with a copy in which that path is off. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { toYaml, toYamlStream } from '../../src/synth/yaml/emit';
import { APP, commandOf, installCopy } from '../apps';
import { interleave, runOnce, type Side } from '../measure';
import { confirmSame, confirmSameFiles, documentsIn, parsed } from '../outputs';
import { type Part, saved, type Saving, synth } from '../part';
import { entries, OWN_SETTINGS, stackOf } from '../peers';
import { FAST_PATHS, type Work } from '../switches';
import { unlike } from './memory';

type Arguments = (out: string) => string[];

interface Workload {
  readonly title: string;
  readonly rounds: number;
  /** Writes the input, and gives the command's arguments. */
  readonly prepare: (folder: string) => Arguments;
}

/** Prints its output, since the time that a disk takes varies by more than the smaller savings. */
const synthOf =
  (file: string): Arguments =>
  () => ['synth', file, '--out', '-'];
const tenantsIn = (folder: string, count: number): string =>
  saved(folder, 'stack.yaml', toYaml(stackOf(entries(count, OWN_SETTINGS))));

function fleetIn(folder: string): Arguments {
  const files = Array.from({ length: 10 }, (_, index) =>
    saved(folder, `cluster-${index}.yaml`, `containerRegistry: registry-${index}.example.com/platform\n`),
  );
  return (out) => ['synth', ...files, '--format', 'helm', '--out', out];
}

/** Checks the objects of some tenants. One has a misspelt field, so that the outputs have a line to agree on. */
const checkOf = (name: string, print: (objects: object[]) => string) => (folder: string) => {
  runOnce(synth(tenantsIn(folder, 200)), join(folder, 'objects'));
  const faulty = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'faulty', namespace: 'a' }, dat: {} };
  const file = saved(folder, name, print([...documentsIn(join(folder, 'objects')).map(parsed), faulty]));
  return () => ['check', file, '--output', 'json'];
};
const list = (items: object[]): string => JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2);

const WORKLOADS: Record<Work, Workload & Pick<Side, 'status'>> = {
  start: { title: 'The default stack', rounds: 41, prepare: (folder) => synthOf(saved(folder, 'stack.yaml', '{}')) },
  app: { title: 'The default app', rounds: 21, prepare: (folder) => synthOf(saved(folder, 'main.ts', APP)) },
  plusApp: {
    title: 'An app that loads cdk8s-plus',
    rounds: 7,
    prepare: (folder) => synthOf(saved(folder, 'main.ts', `import 'cdk8s-plus-28';\n${APP}`)),
  },
  tenants: { title: '1,000 tenants with settings', rounds: 5, prepare: (folder) => synthOf(tenantsIn(folder, 1000)) },
  unlike: {
    title: '1,000 tenants that all differ',
    rounds: 3,
    prepare: (folder) => synthOf(saved(folder, 'stack.yaml', toYaml(stackOf(unlike(1000))))),
  },
  charts: { title: 'Helm charts for 10 clusters', rounds: 3, prepare: fleetIn },
  checkYaml: { title: '`check` of 200 tenants', rounds: 3, status: 1, prepare: checkOf('all.yaml', toYamlStream) },
  checkJson: { title: '`check` of them as JSON', rounds: 3, status: 1, prepare: checkOf('all.json', list) },
};

export const fastPaths: Part = ({ folder: root, runs }) => {
  const whole = installCopy(join(root, 'whole'));
  const savings = Object.entries(WORKLOADS).flatMap(([work, { title, rounds, status, prepare }]) => {
    const folder = join(root, work);
    mkdirSync(folder);
    const args = prepare(folder);
    const side = (name: string, copy: string): Side => ({
      name,
      status,
      cwd: folder,
      command: (out) => [...commandOf(copy), ...args(out)],
    });
    const paths = FAST_PATHS.filter((path) => path.work === work);
    const without = paths.map(({ name, switchOff }, index) => {
      const copy = installCopy(join(folder, `copy-${index}`));
      switchOff(join(copy, 'lib/src'));
      return side(`The copy without "${name}"`, copy);
    });
    const [fast, ...plain] = interleave(
      [side(title, whole), ...without],
      runs ?? rounds,
      folder,
      ([ours = '', ...others]) =>
        others.forEach((theirs, index) => {
          if (paths[index]?.respells) confirmSame(documentsIn(ours), documentsIn(theirs), 'the plain way');
          else confirmSameFiles([ours, theirs]);
        }),
    );
    return paths.map(({ name }, index) => ({ name, work: title, fast, plain: plain[index] }) as Saving);
  });
  return { outcomes: [], targets: [], savings };
};
