/** Texts that stand for trees of `Expr`s, to compare them and to look them up by. */
import { hash } from 'node:crypto';
import { Expr } from '../../../values';

const digest = (text: string): string => hash('sha256', text, 'base64');

/** An `Expr` carries its key. Compiling makes millions, and a WeakMap of that size stalls the garbage collector. */
const KEY = Symbol('key');
const keys = new WeakMap<object, string>();
let items = 0;

/** Equal for values that are built alike. The element of one `each` is never like that of another. */
export function keyOf(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (value instanceof Expr) return ((value as { [KEY]?: string })[KEY] ??= newKey(value));
  let key = keys.get(value);
  if (key === undefined) keys.set(value, (key = newKey(value)));
  return key;
}

function newKey(value: object): string {
  const key = value instanceof Expr && value.op === 'item' ? `item(${items++})` : spell(value, keyOf);
  // Values share parts, so written out in full they can be very long.
  return key.length > 200 ? digest(key) : key;
}

function spell(value: object, inner: (part: unknown) => string): string {
  const isExpr = value instanceof Expr;
  const isList = Array.isArray(value);
  let text = isExpr ? `${value.op}(` : isList ? '(' : `${JSON.stringify(Object.keys(value))}(`;
  for (const part of isExpr ? value.args : isList ? value : Object.values(value)) text += `${inner(part)},`;
  return `${text})`;
}

const known = new WeakSet<object>();

/** The opposite of `isDeferred`, for trees that no longer change. It remembers, since a CRD is asked many times. */
export function isKnown(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  if (value instanceof Expr) return false;
  if (known.has(value)) return true;
  if (!Object.values(value).every(isKnown)) return false;
  known.add(value);
  return true;
}

const fingerprints = new WeakMap<object, string>();

/** As `keyOf`, but also equal for two renderings that differ only in which nodes stand for the elements of their `each`es. */
export function fingerprintOf(root: unknown): string {
  if (typeof root !== 'object' || root === null) return String(JSON.stringify(root));
  let fingerprint = fingerprints.get(root);
  if (fingerprint !== undefined) return fingerprint;
  const numbers = new Map<unknown, string>();
  let nodes = '';
  const numberOf = (value: unknown): string => {
    if (isKnown(value)) return keyOf(value);
    let number = numbers.get(value);
    if (number === undefined) {
      const node = spell(value as object, numberOf);
      nodes += `${node}\n`;
      numbers.set(value, (number = `#${numbers.size}`));
    }
    return number;
  };
  const top = numberOf(root);
  fingerprints.set(root, (fingerprint = digest(nodes + top)));
  return fingerprint;
}
