import type { Report } from './part';

type Row = readonly string[];

const seconds = (value?: number): string => value?.toFixed(value < 1 ? 3 : 2) ?? '';
const table = (head: Row, rows: readonly Row[]): string =>
  rows.length === 0 ? '' : [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

/** Each side's costs, as Markdown. */
export function costTable(reports: readonly Report[]): string {
  const rows = reports
    .flatMap(({ outcomes }) => outcomes)
    .flatMap(({ work, results }) =>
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

/** The targets that this run could judge, as Markdown. */
export function targetTable(reports: readonly Report[]): string {
  const rows = reports
    .flatMap(({ targets }) => targets.flatMap((target) => target ?? []))
    .map(({ measure, target, measured, met }) => [measure, target, measured, met ? 'met' : '**missed**']);
  return table(['Measure', 'Target', 'Measured', 'Verdict'], rows);
}

/** What each fast path saves, as Markdown. */
export function savingTable(reports: readonly Report[]): string {
  const saved = (fast?: number, plain?: number): string =>
    fast && plain ? `${Math.round(100 - (100 * fast) / plain)}%` : '';
  const rows = reports
    .flatMap(({ savings = [] }) => savings)
    .map(({ name, work, fast, plain }) => [
      name,
      work,
      seconds(fast.wall),
      seconds(plain.wall),
      saved(fast.wall, plain.wall),
      saved(fast.cpu, plain.cpu),
      saved(fast.memory, plain.memory),
    ]);
  return table(['Fast path', 'Work', 'With it, s', 'Without, s', 'Time saved', 'CPU saved', 'Memory saved'], rows);
}
