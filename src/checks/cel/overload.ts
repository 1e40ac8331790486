import type { Mapping, Opaque, Value } from './values';

/** The type of a parameter in JavaScript, by its name in CEL. */
interface Types {
  any: Value;
  bool: boolean;
  int: bigint;
  double: number;
  string: string;
  bytes: Uint8Array;
  list: readonly Value[];
  map: Mapping;
  optional: Opaque;
  duration: Opaque<bigint>;
  timestamp: Opaque<bigint>;
  quantity: Opaque<bigint>;
  url: Opaque<string>;
  ip: Opaque<string>;
  cidr: Opaque<string>;
  semver: Opaque<string>;
  format: Opaque<string>;
}

/** One form of a function. A method's receiver is its first parameter. */
export interface Overload {
  readonly name: string;
  readonly parameters: readonly string[];
  readonly run: (...args: never[]) => Value;
}

export function overload<const P extends readonly (keyof Types)[]>(
  name: string,
  parameters: P,
  run: (...args: { -readonly [I in keyof P]: Types[P[I]] }) => Value,
): Overload {
  return { name, parameters, run: run as unknown as Overload['run'] };
}
