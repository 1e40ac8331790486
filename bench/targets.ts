import type { Cost } from './measure';

/** A row of the table of targets. */
export interface Target {
  readonly measure: string;
  readonly target: string;
  readonly measured: string;
  readonly met: boolean;
}

/** A bound on the time of `a` over that of `b`. */
export function ratio(
  measure: string,
  bound: 'at least' | 'at most',
  limit: number,
  a: Cost | undefined,
  b: Cost | undefined,
  time: 'wall' | 'cpu' = 'wall',
): Target | undefined {
  const [over, by] = [a?.[time], b?.[time]];
  if (over === undefined || by === undefined) return undefined;
  const value = over / by;
  const met = bound === 'at least' ? value >= limit : value <= limit;
  return { measure, target: `${bound} ${limit}×`, measured: `${value.toFixed(2)}×`, met };
}

/** A bound on an amount, such as memory. */
export function under(measure: string, limit: number, unit: string, value: number | undefined): Target | undefined {
  if (value === undefined) return undefined;
  const amount = (of: number): string =>
    `${of.toLocaleString('en', { maximumFractionDigits: of < 100 ? 2 : 0 })} ${unit}`;
  return { measure, target: `under ${amount(limit)}`, measured: amount(value), met: value < limit };
}
