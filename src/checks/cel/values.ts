/** A CEL value. An `int` or `uint` is a bigint, and a `double` is a number. */
export type Value = null | boolean | bigint | number | string | Uint8Array | readonly Value[] | Mapping | Opaque;

/** An evaluation that ends in an error, which the API server takes as a refusal. */
export class RuleError extends Error {}

/** An expression that uses something which is not implemented here, so that its result is unknown. */
export class Unsupported extends Error {}

/** A map, or an object's fields. */
export abstract class Mapping {
  abstract keys(): readonly Value[];
  abstract get(key: Value): Value | undefined;
}

export class LiteralMap extends Mapping {
  readonly #entries: Map<Value, Value>;

  constructor(entries: Iterable<readonly [Value, Value]>) {
    super();
    this.#entries = new Map(entries);
  }

  keys(): readonly Value[] {
    return [...this.#entries.keys()];
  }

  get(key: Value): Value | undefined {
    return this.#entries.get(key);
  }
}

/** A value of any other type, such as a duration. Two of one type are equal, and ordered, as their `value`s are. */
export class Opaque<T extends Value | undefined = Value | undefined> {
  constructor(
    readonly type: string,
    readonly value: T,
  ) {}
}

export const none = new Opaque('optional', undefined);
export const optional = (value: Value | undefined): Opaque => new Opaque('optional', value);
export const isOptional = (value: Value): value is Opaque => value instanceof Opaque && value.type === 'optional';
export const isList = (value: Value | undefined): value is readonly Value[] => Array.isArray(value);

/** Lists of type `set` or `map`, each with what identifies an item. Their order counts for nothing. */
export const unordered = new WeakMap<readonly Value[], (item: Value) => Value>();

export function fail(message: string): never {
  throw new RuleError(message);
}

const PRIMITIVES: Readonly<Record<string, string>> = {
  boolean: 'bool',
  bigint: 'int',
  number: 'double',
  string: 'string',
};

export function typeOf(value: Value): string {
  if (typeof value !== 'object') return PRIMITIVES[typeof value] as string;
  if (value === null) return 'null_type';
  if (value instanceof Opaque) return value.type;
  return isList(value) ? 'list' : value instanceof Mapping ? 'map' : 'bytes';
}

export function noOverload(name: string, ...values: readonly Value[]): never {
  return fail(`no such overload: ${name}(${values.map(typeOf).join(', ')})`);
}

export function int(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : fail('integer overflow');
}

const isNumeric = (value: unknown): value is bigint | number => typeof value === 'bigint' || typeof value === 'number';

export const contains = (list: readonly Value[], item: Value): boolean => list.some((other) => equals(other, item));

export function equals(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (isNumeric(a) && isNumeric(b)) return a == b;
  if (typeof a !== 'object' || typeof b !== 'object') return false;
  if (isList(a) && isList(b)) {
    if (a.length !== b.length) return false;
    return unordered.has(a) ? b.every((item) => contains(a, item)) : a.every((item, index) => equals(item, b[index]));
  }
  if (a instanceof Mapping && b instanceof Mapping) {
    const keys = a.keys();
    return keys.length === b.keys().length && keys.every((key) => equals(a.get(key), b.get(key)));
  }
  if (a instanceof Opaque && b instanceof Opaque) return a.type === b.type && equals(a.value, b.value);
  return a instanceof Uint8Array && b instanceof Uint8Array && Buffer.compare(a, b) === 0;
}

/** Negative, zero or positive; NaN where a double is. */
export function compare(a: Value, b: Value): number {
  if (isNumeric(a) && isNumeric(b)) return a < b ? -1 : a > b ? 1 : a == b ? 0 : NaN;
  if (typeof a === 'string' && typeof b === 'string') return Buffer.compare(Buffer.from(a), Buffer.from(b));
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if (a instanceof Opaque && b instanceof Opaque && a.type === b.type && isNumeric(a.value) && isNumeric(b.value)) {
    return compare(a.value, b.value);
  }
  return noOverload('compare', a, b);
}
