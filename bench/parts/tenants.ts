/** Many tenants as YAML, beside Helm and stock cdk8s. Stock cdk8s is quadratic, so only one part runs it. */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { toYaml } from '../../src/synth/yaml/emit';
import { interleave, type Result, runOnce, STDOUT } from '../measure';
import { confirmSame, documentsIn } from '../outputs';
import { HELM, type Outcome, type Part, saved, type Setup, synth, UMBRELLA } from '../part';
import { entries, NAME_ONLY, OWN_SETTINGS, placeholder, type Shape, stackOf } from '../peers';
import { writeLoopingChart, writeStockApp } from '../peers';
import { ratio, under } from '../targets';

const STOCK = 'stock cdk8s';

const of = (outcome: Outcome | undefined, name = UMBRELLA): Result | undefined =>
  outcome?.results.find(({ side }) => side === name);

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

export const thousand: Part = (setup) => {
  const outcome = tenants('1,000 tenants', 1000, NAME_ONLY, 5, setup);
  const targets = [
    ratio("1,000 tenants: speed over Helm's", 'at least', 2, of(outcome, HELM), of(outcome)),
    ratio("1,000 tenants: speed over stock cdk8s's", 'at least', 10, of(outcome, STOCK), of(outcome)),
  ];
  return { outcomes: [outcome], targets };
};

export const thousandVaried: Part = (setup) => {
  const outcome = tenants('1,000 tenants with settings of their own', 1000, OWN_SETTINGS, 5, {
    ...setup,
    stock: false,
  });
  const measure = "1,000 with their own settings: speed over Helm's";
  return { outcomes: [outcome], targets: [ratio(measure, 'at least', 2, of(outcome, HELM), of(outcome))] };
};

export const tenThousand: Part = (setup) => {
  const outcome = tenants('10,000 tenants', 10_000, NAME_ONLY, 3, { ...setup, stock: false });
  const tenth = setup.earlier.get('1k')?.outcomes[0];
  const targets = [
    ratio("10,000 tenants: speed over Helm's", 'at least', 2, of(outcome, HELM), of(outcome)),
    ratio('10,000 tenants: time over that of 1,000', 'at most', 11, of(outcome), of(tenth)),
    under('10,000 tenants: peak memory', 1024, 'MiB', of(outcome)?.memory),
  ];
  return { outcomes: [outcome], targets };
};

export const oneChange: Part = ({ folder }) => {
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
  const names = new Set([...before.keys(), ...after.keys()]);
  const rewritten = [...names].filter((name) => before.get(name) !== after.get(name));
  const work = 'One tenant changed among 1,000';
  const met = rewritten.length === 1 && rewritten.every((name) => name.endsWith('-tenant-500.yaml'));
  return {
    outcomes: [{ work, results: [{ side: UMBRELLA, ...cost, walls: [cost.wall] }] }],
    targets: [{ measure: `${work}: files rewritten`, target: 'only its own', measured: String(rewritten.length), met }],
  };
};
