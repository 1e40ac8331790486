/**
 * Functions over `Val`s. Each computes at once when it can, and otherwise returns an `Expr`. A component uses these
 * in place of `if`, `??`, template strings and array methods on any option that a Helm user may set.
 */
import { Expr, isDeferred, type Open, type Val } from './expr';
import { OPERATIONS, type Operation } from './operations';

export { evaluate, evaluator, Expr, isDeferred, type Open, type Val } from './expr';

/** A `Val` that may be unset. */
export type Opt<T> = T | undefined | Open<T | undefined>;
/** True only when it is exactly `true`. */
export type Condition = Opt<boolean>;
/** What a `Val` comes to. */
export type Known<V> = V extends Expr<infer T> ? T : V;
type Scalar = string | number | boolean;
type List<T> = Opt<readonly Opt<T>[]>;

const known = <T>(value: T): Open<T> => value as Open<T>;
const isExpr = (value: unknown): boolean => value instanceof Expr;

function apply<T>(op: Operation, ...args: unknown[]): Open<T> {
  return args.some(isDeferred) ? new Expr<T>(op, args) : (OPERATIONS[op] as (...args: unknown[]) => Open<T>)(...args);
}

/** A field of a map, or an element of a list. */
export function get<V, K extends keyof NonNullable<Known<V>>>(
  value: V,
  key: Val<K>,
): Opt<Known<NonNullable<Known<V>>[K]>> {
  if (value instanceof Expr || key instanceof Expr) return new Expr('get', [value, key]);
  return OPERATIONS.get(value, key as string) as undefined;
}

/** `value ?? fallback`. False, zero and empty values count as set. */
export function orElse(value: Condition, fallback: Val<boolean>): Open<boolean>;
export function orElse<A, B>(value: A, fallback: B): Val<NonNullable<Known<A>> | Known<B>>;
export function orElse(value: unknown, fallback: unknown): unknown {
  return value instanceof Expr ? new Expr('orElse', [value, fallback]) : (value ?? fallback);
}

/** `condition ? then : otherwise`. A field or list element that comes to undefined is left out. */
export function when<A, B = undefined>(condition: Condition, then: A, otherwise?: B): Val<Known<A> | Known<B>> {
  if (condition instanceof Expr) return new Expr('when', [condition, then, otherwise]);
  return (condition === true ? then : otherwise) as Val<Known<A>>;
}

/** Gives a much-used value a name, so that a chart defines it once, in its helpers. */
export function named<T>(name: string, value: Val<T>): Val<T> {
  return isDeferred(value) ? new Expr<T>('named', [name, value]) : value;
}

export function isSet(value: unknown): Open<boolean> {
  return value instanceof Expr ? new Expr('isSet', [value]) : known(value != null);
}

/** The map, list or string, or undefined when it holds nothing. */
export function unlessEmpty<V>(value: V): Opt<Known<V>> {
  return value === undefined ? undefined : apply('unlessEmpty', value);
}

export function eq(a: Opt<Scalar>, b: Opt<Scalar>): Open<boolean> {
  return isExpr(a) || isExpr(b) ? new Expr('eq', [a, b]) : known(a === b);
}

/** `a > b`, with unset as zero. */
export function gt(a: Opt<number>, b: Opt<number>): Open<boolean> {
  return apply('gt', a, b);
}

/** Whether a condition is false whatever a chart's values are, so that what depends on it need not be rendered. */
export function isNever(condition: Condition): boolean {
  return condition === false;
}

export function not(condition: Condition): Open<boolean> {
  return isExpr(condition) ? new Expr('not', [condition]) : known(condition !== true);
}

export function and(...conditions: Condition[]): Open<boolean> {
  if (conditions.some((condition) => !condition)) return known(false);
  const open = conditions.filter(isExpr);
  return open.length === 0 ? known(true) : new Expr('and', open);
}

export function or(...conditions: Condition[]): Open<boolean> {
  if (conditions.includes(true)) return known(true);
  return conditions.some(isExpr) ? new Expr('or', conditions.filter(isExpr)) : known(false);
}

/** Integer sum, with unset as zero. */
export function add(a: Opt<number>, b: Opt<number>): Open<number> {
  return apply('add', a, b);
}

/** Integer product, with unset as zero. */
export function mul(a: Opt<number>, b: Opt<number>): Open<number> {
  return apply('mul', a, b);
}

/** A Kubernetes quantity as a whole number of `unit`s, rounded up, with unset as zero. */
export function quantity(amount: Opt<string | number>, unit: '' | 'm' | 'Mi' | 'Gi'): Val<number> {
  return apply('quantity', amount, unit);
}

/** How many entries of a map or list are set. */
export function count(value: Opt<object>): Open<number> {
  return apply('count', value);
}

/** A template string of strings, integers and booleans. An unset part is empty. */
export function text(literals: TemplateStringsArray, ...parts: Opt<Scalar>[]): Val<string> {
  if (!parts.some(isExpr)) {
    return literals.reduce((joined, literal, index) => `${joined}${parts[index - 1] ?? ''}${literal}`);
  }
  const all: Opt<Scalar>[] = [];
  for (let index = 0; index < literals.length; index++) {
    if (literals[index] !== '') all.push(literals[index]);
    if (parts[index] !== '' && parts[index] !== undefined) all.push(parts[index]);
  }
  return apply('text', ...all);
}

export function join(items: List<Scalar>, separator: string): Val<string> {
  return apply('join', items, separator);
}

/** Replaces every occurrence of a fixed string. */
export function replace(value: Opt<string>, from: string, to: string): Val<string> {
  return apply('replace', value, from, to);
}

/** What follows the last slash, or all of a text that has none. */
export function lastSegment(value: Opt<string>): Val<string> {
  return apply('lastSegment', value);
}

/** Tests a pattern, which must mean the same in JavaScript and in Go. */
export function matches(value: Opt<string | number>, pattern: string): Open<boolean> {
  return apply('matches', value, pattern);
}

/** The first text that such a pattern matches, which is empty when there is none. */
export function find(value: Opt<string>, pattern: string): Val<string> {
  return apply('find', value, pattern);
}

export function contains(value: Opt<string>, part: Opt<string>): Open<boolean> {
  return apply('contains', value, part);
}

/** Compact JSON with sorted keys. */
export function json(value: unknown): Val<string> {
  return apply('json', value);
}

/** A hash that changes when the value does. A chart may compute another one. */
export function checksum(value: unknown): Val<string> {
  return apply('checksum', value);
}

/** The maps' keys together, one level deep. A later map wins. */
export function merge(...maps: Opt<object>[]): Val<Record<string, unknown>> {
  return apply('merge', ...maps.filter((map) => map !== undefined));
}

export function concat<T = unknown>(...lists: List<T>[]): Val<T[]> {
  return apply('concat', ...lists.filter((items) => items !== undefined));
}

/** A list of lists as one list. */
export function flatten<T = unknown>(lists: List<readonly Opt<T>[]>): Val<T[]> {
  return apply('flatten', lists);
}

/** The first of each repeated element. */
export function unique<T extends Scalar>(items: List<T>): Val<T[]> {
  return apply('unique', items);
}

export function includes<T extends Scalar>(items: List<T>, item: Opt<T>): Open<boolean> {
  return apply('includes', items, item);
}

/** A map's entries, sorted by key. */
export function entries<T>(map: Opt<Readonly<Record<string, T>>>): Val<{ key: string; value: T }[]> {
  return apply('entries', map);
}

export function fromEntries(items: List<{ key: Opt<string>; value: unknown }>): Val<Record<string, unknown>> {
  return apply('fromEntries', items);
}

/** Two lists of named things, such as environment variables, where the second replaces namesakes in the first. */
export function override(base: List<object>, extra: List<object>): Val<object[]> {
  return apply('override', base, extra);
}

/** `items.map(body)`. Return undefined to leave an element out. */
export function each<T, R>(items: List<T>, body: (item: Val<T>) => R): Val<NonNullable<Known<R>>[]> {
  type Result = NonNullable<Known<R>>[];
  if (items instanceof Expr || items?.some((item) => item instanceof Expr)) {
    const item = new Expr<T>('item', []);
    return new Expr<Result>('each', [items, item, body(item)]);
  }
  return (items ?? []).filter((item) => item != null).map((item) => body(item as T)) as Result;
}
