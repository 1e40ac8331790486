/** Walks and rewrites trees of `Expr`s. */
import { isRecord } from '../../../core/manifest';
import * as v from '../../../values';
import { Expr } from '../../../values';
import { OPERATIONS, type Operation } from '../../../values/operations';
import { isKnown } from './keys';

export type Path = readonly string[];

/** The first key of a `ref` that reads the Helm release and no option. No schema has a key like it. */
export const RELEASE = '.Release';
export const RELEASE_NAMESPACE = new Expr<string>('ref', [RELEASE, 'Namespace']);
export const RELEASE_NAME = new Expr<string>('ref', [RELEASE, 'Name']);

export const isOp = (value: unknown, op: Expr['op']): value is Expr => value instanceof Expr && value.op === op;

/** A map that is written out, though its values may be deferred. */
export const isMap = (value: unknown): value is Record<string, unknown> => isRecord(value) && !(value instanceof Expr);

export const startsWith = (path: Path, prefix: Path): boolean => prefix.every((key, index) => path[index] === key);

/** Calls `visit` on every use of an `Expr` in a value, with the one whose argument it is. */
export function walk(root: unknown, visit: (expr: Expr, parent?: Expr) => void): void {
  const seen = new Set<unknown>();
  const descend = (value: unknown, parent?: Expr): void => {
    if (isKnown(value)) return;
    if (value instanceof Expr) visit(value, parent);
    if (seen.has(value)) return;
    seen.add(value);
    if (value instanceof Expr) for (const argument of value.args) descend(argument, value);
    else for (const child of Object.values(value as object)) descend(child);
  };
  descend(root);
}

/** The options that a value depends on. */
export function refsOf(value: unknown): Path[] {
  const paths = new Map<string, Path>();
  walk(value, ({ op, args }) => op === 'ref' && args[0] !== RELEASE && paths.set(args.join('.'), args as Path));
  return [...paths.values()];
}

/** Whether a value uses the element of an `each` that it is inside of. */
export function usesOuterItem(value: unknown): boolean {
  const own = new Set<unknown>();
  let found = false;
  walk(value, (expr) => {
    if (expr.op === 'each') own.add(expr.args[1]);
    found ||= expr.op === 'item' && !own.has(expr);
  });
  return found;
}

/** Puts what `lookUp` returns in place of each `ref`, and computes whatever no longer has to wait. */
export function substitution(lookUp: (ref: Expr) => unknown): (value: unknown) => unknown {
  const elements = new Map<unknown, unknown>();
  const results = new Map<unknown, unknown>();
  const replace = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field)]));
    const expr = value as Expr;
    if (expr.op === 'ref') return lookUp(expr);
    if (expr.op === 'item') return elements.get(expr);
    if (expr.op !== 'each') return rebuild(expr.op, expr.args.map(visit));
    const [list, item, body] = expr.args;
    const mapped = v.each(visit(list) as v.Opt<unknown[]>, (element) => (elements.set(item, element), visit(body)));
    elements.delete(item);
    return mapped;
  };
  const visit = (value: unknown): unknown => {
    if (results.has(value)) return results.get(value);
    const result = isKnown(value) ? value : replace(value);
    if (elements.size === 0 && value instanceof Expr) results.set(value, result);
    return result;
  };
  return visit;
}

const isSure = (value: unknown): boolean => (value instanceof Expr ? value.op === 'text' : value != null);

function rebuild(op: Operation, args: unknown[]): unknown {
  const [first, second, third] = args;
  if (op === 'when') return v.when(first as v.Condition, second, third);
  if (op === 'and' || op === 'or') return v[op](...(args as v.Condition[]));
  if (op === 'get') return first == null || second == null ? undefined : v.get(first as never, second as never);
  if (op === 'isSet') return v.isSet(first);
  // A choice that falls through to another is one chain of `else if`.
  if (op === 'orElse' && isOp(first, 'when') && first.args[2] == null && isSure(first.args[1])) {
    return v.when(first.args[0] as v.Condition, first.args[1], second);
  }
  if (op === 'orElse')
    return second == null || (isOp(first, 'ref') && first.args[0] === RELEASE) ? first : v.orElse(first, second);
  return args.some(v.isDeferred) ? new Expr(op, args) : (OPERATIONS[op] as (...args: unknown[]) => unknown)(...args);
}

/** Whether a text is written somewhere in an `Expr`. */
export function holdsText(value: Expr, text: string): boolean {
  let found = false;
  walk(value, ({ args }) => (found ||= args.flat().some((each) => typeof each === 'string' && each.includes(text))));
  return found;
}

/** Whether a map or list can be written entry by entry. */
export function isStructured(value: unknown): boolean {
  if (!(value instanceof Expr)) return typeof value === 'object';
  if (value.op === 'flatten') return Array.isArray(value.args[0]) || isOp(value.args[0], 'each');
  return ['merge', 'concat', 'each', 'named'].includes(value.op);
}

/** About how many words a value takes in a pipeline. */
export function weightOf(value: unknown): number {
  if (typeof value !== 'object' || value === null || isOp(value, 'ref') || isOp(value, 'named')) return 1;
  const parts: readonly unknown[] = value instanceof Expr ? value.args : Object.values(value);
  return parts.reduce<number>((sum, part) => sum + weightOf(part), 1);
}

/** Whether a value is put together from lines of text, as a configuration file is. */
export function isProse(value: unknown): boolean {
  if (typeof value === 'string') return value.includes('\n');
  if (!(value instanceof Expr)) return Array.isArray(value) && value.some(isProse);
  return ['text', 'join', 'when', 'orElse'].includes(value.op) && value.args.some(isProse);
}
