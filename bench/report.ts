import type { Result } from './measure';
import { HELM, NODE, type Outcome, type PartName, STOCK, UMBRELLA } from './parts';

export type Outcomes = ReadonlyMap<PartName, Outcome>;
type Row = readonly string[];

const seconds = (value?: number): string => value?.toFixed(value < 1 ? 3 : 2) ?? '';
const table = (head: Row, rows: readonly Row[]): string =>
  [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

/** Each side's costs, as Markdown. */
export function costTable(outcomes: Outcomes): string {
  const rows = [...outcomes.values()].flatMap(({ work, results }) =>
    results.map(({ side, wall, walls, cpu, memory }, index) => [
      index === 0 ? work : '',
      side,
      seconds(wall),
      `${seconds(Math.min(...walls))} to ${seconds(Math.max(...walls))}`,
      String(walls.length),
      cpu?.toFixed(2) ?? '',
      memory?.toFixed(0) ?? '',
    ]),
  );
  return table(['Work', 'Program', 'Median, s', 'Range, s', 'Runs', 'CPU, s', 'Peak, MiB'], rows);
}

/** The targets that these outcomes can judge, as Markdown. */
export function targetTable(outcomes: Outcomes): string {
  const of = (part: PartName, side = UMBRELLA): Result | undefined =>
    outcomes.get(part)?.results.find((result) => result.side === side);
  const rows: Row[] = [];
  const judge = (what: string, target: string, measured: string, met: boolean): void =>
    void rows.push([what, target, measured, met ? 'met' : '**missed**']);
  const ratio = (what: string, bound: 'at least' | 'at most', limit: number, a?: Result, b?: Result): void => {
    if (!a || !b) return;
    const value = a.wall / b.wall;
    const met = bound === 'at least' ? value >= limit : value <= limit;
    judge(what, `${bound} ${limit}×`, `${value.toFixed(2)}×`, met);
  };

  ratio("1,000 tenants: speed over Helm's", 'at least', 2, of('1k', HELM), of('1k'));
  ratio("1,000 tenants: speed over stock cdk8s's", 'at least', 10, of('1k', STOCK), of('1k'));
  ratio("1,000 with their own settings: speed over Helm's", 'at least', 2, of('1k-varied', HELM), of('1k-varied'));
  ratio("10,000 tenants: speed over Helm's", 'at least', 2, of('10k', HELM), of('10k'));
  ratio('10,000 tenants: time over that of 1,000', 'at most', 11, of('10k'), of('1k'));
  const memory = of('10k')?.memory;
  if (memory) judge('10,000 tenants: peak memory', 'under 1,024 MiB', `${memory.toFixed(0)} MiB`, memory < 1024);
  ratio("The default stack: time over Helm's", 'at most', 1.5, of('default'), of('default', HELM));
  ratio("`umbrella --help`: time over bare Node's", 'at most', 2, of('help'), of('help', NODE));
  const rewritten = outcomes.get('change')?.rewritten;
  if (rewritten) {
    const met = rewritten.length === 1 && rewritten.every((name) => name.endsWith('-tenant-500.yaml'));
    judge('One tenant changed among 1,000: files rewritten', 'only its own', String(rewritten.length), met);
  }
  return table(['Measure', 'Target', 'Measured', 'Verdict'], rows);
}
