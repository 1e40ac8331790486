import {
  compare,
  contains,
  equals,
  fail,
  int,
  isList,
  Mapping,
  noOverload,
  Opaque,
  unordered,
  type Value,
} from './values';

type Operator = (a: Value, b: Value) => Value;

/** Joins lists. To a set or map list, an item that it already has is an update and not an addition. */
function concatenate(a: readonly Value[], b: readonly Value[]): readonly Value[] {
  const identity = unordered.get(a);
  if (!identity) return [...a, ...b];
  const merged = [...a];
  for (const item of b) {
    const index = merged.findIndex((other) => equals(identity(other), identity(item)));
    merged[index < 0 ? merged.length : index] = item;
  }
  unordered.set(merged, identity);
  return merged;
}

const TIME_RESULTS: Readonly<Record<string, string>> = {
  'duration+duration': 'duration',
  'duration-duration': 'duration',
  'timestamp-timestamp': 'duration',
  'timestamp+duration': 'timestamp',
  'duration+timestamp': 'timestamp',
  'timestamp-duration': 'timestamp',
};

function arithmetic(
  sign: string,
  whole: (a: bigint, b: bigint) => bigint,
  real?: (a: number, b: number) => number,
): Operator {
  return (a, b) => {
    if (typeof a === 'bigint' && typeof b === 'bigint') return int(whole(a, b));
    if (typeof a === 'number' && typeof b === 'number' && real) return real(a, b);
    if (a instanceof Opaque && b instanceof Opaque) {
      const type = TIME_RESULTS[a.type + sign + b.type];
      if (type) return new Opaque(type, whole(a.value as bigint, b.value as bigint));
    }
    return noOverload(sign, a, b);
  };
}

const sum = arithmetic(
  '+',
  (a, b) => a + b,
  (a, b) => a + b,
);

export const add: Operator = (a, b) => {
  if (typeof a === 'string' && typeof b === 'string') return a + b;
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.concat([a, b]);
  return isList(a) && isList(b) ? concatenate(a, b) : sum(a, b);
};

export const OPERATORS = {
  '==': equals,
  '!=': (a, b) => !equals(a, b),
  '<': (a, b) => compare(a, b) < 0,
  '<=': (a, b) => compare(a, b) <= 0,
  '>': (a, b) => compare(a, b) > 0,
  '>=': (a, b) => compare(a, b) >= 0,
  in: (a, b) => (isList(b) ? contains(b, a) : b instanceof Mapping ? b.get(a) !== undefined : noOverload('in', a, b)),
  '+': add,
  '-': arithmetic(
    '-',
    (a, b) => a - b,
    (a, b) => a - b,
  ),
  '*': arithmetic(
    '*',
    (a, b) => a * b,
    (a, b) => a * b,
  ),
  '/': arithmetic(
    '/',
    (a, b) => (b ? a / b : fail('division by zero')),
    (a, b) => a / b,
  ),
  '%': arithmetic('%', (a, b) => (b ? a % b : fail('modulus by zero'))),
} satisfies Record<string, Operator>;
