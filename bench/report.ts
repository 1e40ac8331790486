import type { Report } from './part';

type Row = readonly string[];

const seconds = (value?: number): string => value?.toFixed(value < 1 ? 3 : 2) ?? '';
const table = (head: Row, rows: readonly Row[]): string =>
  [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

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
