import { isRecord } from '../manifest';
import { OPERATIONS, type Operation, prune } from './operations';

/**
 * A value that is not known until a Helm chart is installed. Components compute with `Val`s: in a plain synthesis
 * each is an ordinary value, and for a chart the same code leaves a tree of these, which becomes the template.
 *
 * Besides the entries of `OPERATIONS`, `op` is one of:
 * - `ref`: the option at the path `args`.
 * - `each`: `[list, item, body]`, where `item` is the very node that stands for the element inside `body`.
 * - `item`: that node.
 */
export class Expr<T = unknown> {
  /** Never set: it only carries the type. */
  declare readonly valueType?: T;

  constructor(
    readonly op: Operation | 'ref' | 'each' | 'item',
    readonly args: readonly unknown[],
  ) {}
}

/** A value, or the way to compute it at install time. */
export type Val<T> = T | Expr<T>;

/** Whether anything in a value waits for install time. */
export function isDeferred(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (value instanceof Expr) return true;
  return (Array.isArray(value) ? value : Object.values(value)).some(isDeferred);
}

/** What a value comes to, given a way to look options up. This is the meaning that templates must reproduce. */
export function evaluate(root: unknown, option: (path: readonly string[]) => unknown): unknown {
  const items = new Map<unknown, unknown>();
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (!isRecord(value)) return value;
    if (!(value instanceof Expr)) return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, visit(v)]));
    if (value.op === 'ref') return option(value.args as string[]) ?? undefined;
    if (value.op === 'item') return items.get(value);
    if (value.op === 'each') {
      const [source, item, body] = value.args;
      const elements = (prune(visit(source)) ?? []) as unknown[];
      return elements.map((element) => (items.set(item, element), visit(body)));
    }
    return (OPERATIONS[value.op] as (...args: unknown[]) => unknown)(...value.args.map(visit));
  };
  return prune(visit(root));
}
