import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { bin } from '../package.json';
import { toYaml } from '../src/synth/yaml/emit';
import { interleave, type Result, runOnce, type Side, STDOUT } from './measure';
import { confirmSame, confirmSameInstallation, documentsIn } from './outputs';
import { NAME_ONLY, OWN_SETTINGS, placeholder, type Shape } from './peers';
import { upstreamChart, writeLoopingChart, writeStockApp } from './peers';

export const [UMBRELLA, HELM, STOCK, NODE] = ['umbrella', 'helm template', 'stock cdk8s', 'bare Node'];
const COMMAND = [process.execPath, resolve(__dirname, '..', bin.umbrella)];

/** What a part is run with. */
export interface Setup {
  /** Its own empty folder. */
  readonly folder: string;
  /** Overrides the part's number of rounds. */
  readonly runs?: number;
  /** Undefined when Helm is not installed. */
  readonly helm?: string;
  readonly stock: boolean;
  readonly upstream: string;
  readonly skip: (what: string) => void;
}

/** What a part found. */
export interface Outcome {
  readonly work: string;
  readonly results: readonly Result[];
  /** The files that a second run replaced. */
  readonly rewritten?: readonly string[];
}

const synth = (file: string): Side => ({ name: UMBRELLA, command: (out) => [...COMMAND, 'synth', file, '--out', out] });

function saved(folder: string, name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Only tenants, so that every side makes the same objects. The stack file is Helm's values file too. */
const stackOf = (tenants: readonly object[]): object => ({
  kuadrantOperator: { enabled: false },
  trustee: { tenants },
});

const entries = (count: number, shape: Shape): object[] =>
  Array.from({ length: count }, (_, index) => shape.entry((field) => `${field}-${index}`));

function tenants(work: string, count: number, shape: Shape, rounds: number, setup: Setup): Outcome {
  const { folder, helm } = setup;
  runOnce(synth(saved(folder, 'one.yaml', toYaml(stackOf([shape.entry(placeholder)])))), join(folder, 'one'));
  const model = documentsIn(join(folder, 'one'));
  const stack = stackOf(entries(count, shape));
  const file = saved(folder, 'stack.yaml', toYaml(stack));

  const sides = [synth(file)];
  if (helm) {
    writeLoopingChart(join(folder, 'chart'), model, shape);
    sides.push({ name: HELM, command: () => [helm, 'template', join(folder, 'chart'), '--values', file] });
  }
  if (setup.stock) {
    const [app, json] = [join(folder, 'app.cjs'), saved(folder, 'stack.json', JSON.stringify(stack))];
    writeStockApp(app, model, shape);
    sides.push({ name: STOCK, command: (out) => [process.execPath, app, json, out] });
  }
  const results = interleave(sides, setup.runs ?? rounds, folder, (outputs) => {
    const [ours = [], ...theirs] = outputs.map(documentsIn);
    theirs.forEach((documents, index) => confirmSame(ours, documents, String(sides[index + 1]?.name)));
  });
  return { work: `${work} (${(count * model.length).toLocaleString('en')} objects)`, results };
}

function defaultStack({ folder, helm, runs = 21, upstream, skip }: Setup): Outcome {
  const sides = [synth(saved(folder, 'stack.yaml', 'formatVersion: 1\n'))];
  const chart = upstreamChart(upstream, join(folder, 'chart'));
  if (!chart) skip(`upstream's chart, which is not in ${upstream}. Name it with --upstream.`);
  else if (helm) sides.push({ name: HELM, command: () => [helm, 'template', chart, '--include-crds'] });
  const results = interleave(sides, runs, folder, (outputs) => {
    const [ours = [], theirs] = outputs.map(documentsIn);
    if (theirs) confirmSameInstallation(ours, theirs);
  });
  return { work: 'The default stack', results };
}

function help({ folder, runs = 41 }: Setup): Outcome {
  const sides = [
    { name: UMBRELLA, command: () => [...COMMAND, '--help'] },
    { name: NODE, command: () => [process.execPath, saved(folder, 'empty.cjs', '')] },
  ];
  return { work: '`umbrella --help`', results: interleave(sides, runs, folder) };
}

function oneChange({ folder }: Setup): Outcome {
  const out = join(folder, 'out');
  const stamps = (): Map<string, string> => {
    const files = readdirSync(out).filter((name) => name !== STDOUT);
    const stats = files.map((name) => [name, statSync(join(out, name), { bigint: true })] as const);
    return new Map(stats.map(([name, { ino, mtimeNs }]) => [name, `${ino} ${mtimeNs}`]));
  };
  const all = entries(1000, NAME_ONLY);
  runOnce(synth(saved(folder, 'stack.yaml', toYaml(stackOf(all)))), out);
  const before = stamps();
  const changed = all.with(500, { ...all[500], replicas: 2 });
  const cost = runOnce(synth(saved(folder, 'stack.yaml', toYaml(stackOf(changed)))), out, true);
  const after = stamps();
  return {
    work: 'One tenant changed among 1,000',
    results: [{ side: UMBRELLA, ...cost, walls: [cost.wall] }],
    rewritten: [...new Set([...before.keys(), ...after.keys()])].filter((name) => before.get(name) !== after.get(name)),
  };
}

/** By the names that `npm run bench -- NAME...` takes. Stock cdk8s is quadratic, so only one part runs it. */
export const PARTS = {
  help,
  default: defaultStack,
  '1k': (setup: Setup) => tenants('1,000 tenants', 1000, NAME_ONLY, 5, setup),
  '1k-varied': (setup: Setup) =>
    tenants('1,000 tenants with settings of their own', 1000, OWN_SETTINGS, 5, { ...setup, stock: false }),
  '10k': (setup: Setup) => tenants('10,000 tenants', 10_000, NAME_ONLY, 3, { ...setup, stock: false }),
  change: oneChange,
} satisfies Record<string, (setup: Setup) => Outcome>;

export type PartName = keyof typeof PARTS;
