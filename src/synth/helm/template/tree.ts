/** Walks and rewrites trees of `Expr`s. */
import { isRecord } from '../../../core/manifest';
import * as v from '../../../core/values';
import { Expr } from '../../../core/values';
import { OPERATIONS, type Operation } from '../../../core/values/operations';

export type Path = readonly string[];

/** The first key of a `ref` that reads the Helm release and no option. No schema has a key like it. */
export const RELEASE = '.Release';
export const RELEASE_NAMESPACE = new Expr<string>('ref', [RELEASE, 'Namespace']);
export const RELEASE_NAME = new Expr<string>('ref', [RELEASE, 'Name']);

export const isOp = (value: unknown, op: Expr['op']): value is Expr => value instanceof Expr && value.op === op;

/** A map that is written out, though its values may be deferred. */
export const isMap = (value: unknown): value is Record<string, unknown> => isRecord(value) && !(value instanceof Expr);

export const startsWith = (path: Path, prefix: Path): boolean => prefix.every((key, index) => path[index] === key);

/** Calls `visit` on every `Expr` in a value, with the one whose argument it is. */
export function walk(value: unknown, visit: (expr: Expr, parent?: Expr) => void, parent?: Expr): void {
  if (typeof value !== 'object' || value === null) return;
  if (!(value instanceof Expr)) return Object.values(value).forEach((child) => walk(child, visit));
  visit(value, parent);
  for (const argument of value.args) walk(argument, visit, value);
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

const keys = new WeakMap<object, string>();
let items = 0;

/** Equal for values that are built alike. */
export function keyOf(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  let key = keys.get(value);
  if (key === undefined) {
    if (value instanceof Expr) key = `${value.op}(${value.op === 'item' ? items++ : value.args.map(keyOf).join()})`;
    else if (Array.isArray(value)) key = `[${value.map(keyOf).join()}]`;
    else key = `{${Object.entries(value).map(([name, field]) => `${JSON.stringify(name)}:${keyOf(field)}`)}}`;
    keys.set(value, key);
  }
  return key;
}

/** Puts what `lookUp` returns in place of each `ref`, and computes whatever no longer has to wait. */
export function substitute(root: unknown, lookUp: (ref: Expr) => unknown): unknown {
  const elements = new Map<unknown, unknown>();
  const visit = (value: unknown): unknown => {
    if (!v.isDeferred(value)) return value;
    if (Array.isArray(value)) return value.map(visit);
    if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field)]));
    const expr = value as Expr;
    if (expr.op === 'ref') return lookUp(expr);
    if (expr.op === 'item') return elements.get(expr) ?? expr;
    if (expr.op !== 'each') return rebuild(expr.op, expr.args.map(visit));
    const [list, item, body] = expr.args;
    return v.each(visit(list) as v.Opt<unknown[]>, (element) => (elements.set(item, element), visit(body)));
  };
  return visit(root);
}

function rebuild(op: Operation, args: unknown[]): unknown {
  const [first, second, third] = args;
  if (op === 'when') return v.when(first as v.Condition, second, third);
  if (op === 'and' || op === 'or') return v[op](...(args as v.Condition[]));
  if (op === 'get') return first == null || second == null ? undefined : v.get(first as never, second as never);
  if (op === 'isSet') return v.isSet(first);
  if (op === 'orElse')
    return second == null || (isOp(first, 'ref') && first.args[0] === RELEASE) ? first : v.orElse(first, second);
  return args.some(v.isDeferred) ? new Expr(op, args) : (OPERATIONS[op] as (...args: unknown[]) => unknown)(...args);
}
