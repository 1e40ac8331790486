import { UmbrellaError } from '../core/finding';
import { setOwn } from '../core/manifest';
import { slot } from '../core/protocol';
import { OPERATIONS, type Operation, prune } from './operations';

class Deferred<T = unknown> {
  /** Never set: it only carries the type. */
  declare readonly valueType?: T;
  /** Never set. The compiler reports a promise that is used as a condition, and this makes the type look like one. */
  declare readonly then: (use: (value: unknown) => void) => void;

  constructor(
    readonly op: Operation | 'ref' | 'each' | 'item',
    readonly args: readonly unknown[],
  ) {}

  [Symbol.toPrimitive](): never {
    const option = firstOption(this);
    throw new UmbrellaError(
      `a component computes with ${option ? `the option ${option}` : 'an option'} as with a plain value, though it is not known until a chart is installed\n` +
        '  Use text`...` and the other functions of src/values, or read the option with fixed().',
    );
  }
}

function firstOption(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (value instanceof Deferred && value.op === 'ref') return value.args.join('.');
  return Object.values(value).map(firstOption).find(Boolean);
}

/**
 * A value that is not known until a Helm chart is installed. Components compute with `Val`s: in a plain synthesis
 * each is an ordinary value, and for a chart the same code leaves a tree of these, which becomes the template.
 *
 * Besides the entries of `OPERATIONS`, `op` is one of:
 * - `ref`: the option at the path `args`.
 * - `each`: `[list, item, body]`, where `item` is the very node that stands for the element inside `body`.
 * - `item`: that node.
 */
export type Expr<T = unknown> = Deferred<T>;
export const Expr: typeof Deferred = (slot<typeof Deferred>('expr').value ??= Deferred);

/** The compiler reports a value that may be a symbol in a template string, or beside `+`. No value is one. */
type Unprintable<T> = Expr<T> & symbol;

/**
 * What reading an option or computing with one gives. In a plain synthesis it is the value itself, but the type hides
 * that, so that the compiler reports code which would be right only there.
 */
export type Open<T> = Expr<T> | Unprintable<T>;

/** A value, or the way to compute it at install time. */
export type Val<T> = T | Open<T>;

/** Whether anything in a value waits for install time. */
export function isDeferred(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (value instanceof Expr) return true;
  return (Array.isArray(value) ? value : Object.values(value)).some(isDeferred);
}

/** What a value comes to, given a way to look options up. This is the meaning that templates must reproduce. */
export function evaluate(root: unknown, option: (path: readonly string[]) => unknown): unknown {
  return evaluator(option)(root);
}

/** `evaluate` for many values and the same options. What they share is computed once. */
export function evaluator(option: (path: readonly string[]) => unknown): (value: unknown) => unknown {
  const items = new Map<unknown, unknown>();
  const results = new Map<Expr, unknown>();
  const compute = (expr: Expr): unknown => {
    const { op, args } = expr;
    if (op === 'ref') return option(args as string[]) ?? undefined;
    if (op === 'item') return items.get(expr);
    if (op === 'when') return visit(visit(args[0]) === true ? args[1] : args[2]);
    if (op !== 'each') return (OPERATIONS[op] as (...args: unknown[]) => unknown)(...args.map(visit));
    const [source, item, body] = args;
    const mapped = ((prune(visit(source)) ?? []) as unknown[]).map(
      (element) => (items.set(item, element), visit(body)),
    );
    items.delete(item);
    return mapped;
  };
  const visit = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Expr) {
      if (results.has(value)) return results.get(value);
      const result = compute(value);
      // Inside an `each`, a result may hold for one element only.
      if (items.size === 0) results.set(value, result);
      return result;
    }
    if (Array.isArray(value)) return value.map(visit);
    const map: Record<string, unknown> = {};
    for (const key of Object.keys(value)) setOwn(map, key, visit((value as Record<string, unknown>)[key]));
    return map;
  };
  return (value) => prune(visit(value));
}
