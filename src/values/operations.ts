import { dig, isRecord, setOwn } from '../core/manifest';
import { sha256 } from '../core/sha256';
import { sortedKeys } from '../serializer';

type Maybe<T> = T | undefined;
type Named = { readonly name: string };

/** A copy without the undefined and null entries of any map or list, and with sorted keys. */
export function prune(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item != null).map(prune);
  if (!isRecord(value)) return value ?? undefined;
  const map = {};
  for (const key of sortedKeys(value)) if (value[key] != null) setOwn(map, key, prune(value[key]));
  return map;
}

const present = <T>(items: Maybe<readonly Maybe<T>[]>): T[] => (items ?? []).filter((item) => item != null);

/** The order in which Go sorts keys. JavaScript's own differs for emoji, and puts keys that are numbers first. */
function byBytes(a: string, b: string): number {
  if (/[\ud800-\udfff]/.test(a + b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : Number(a > b);
}

/** JSON to the byte as Helm's `toRawJson` writes it. */
function goJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(goJson).join()}]`;
  if (!isRecord(value)) {
    return JSON.stringify(value ?? null).replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);
  }
  const keys = Object.keys(value).sort(byBytes);
  return `{${keys.map((key) => `${goJson(key)}:${goJson(value[key])}`).join()}}`;
}

function size(value: unknown): number {
  if (typeof value === 'string') return value.length;
  return typeof value === 'object' && value !== null ? present(Object.values(value)).length : 0;
}

/** The suffixes of a Kubernetes quantity. */
export const QUANTITY_UNITS: Readonly<Record<string, number>> = Object.fromEntries([
  ...['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'].map((suffix, index) => [suffix, Number(`1e${3 * index - 9}`)]),
  ...['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'].map((suffix, index) => [suffix, 1024 ** (index + 1)]),
]);
const QUANTITY = /^([+-]?[0-9.]+(?:[eE][+-]?[0-9]+)?)([A-Za-z]*)$/;

/** What each operation means. Undefined is "unset" throughout: no operation fails on it. */
export const OPERATIONS = {
  get: (value: unknown, key: Maybe<string | number>): unknown =>
    key === undefined ? undefined : (dig(value, key) ?? undefined),
  orElse: (value: unknown, fallback: unknown): unknown => value ?? fallback,
  when: (condition: unknown, then: unknown, otherwise: unknown): unknown => (condition === true ? then : otherwise),
  named: (_name: string, value: unknown): unknown => value,
  isSet: (value: unknown): boolean => value != null,
  unlessEmpty: (value: unknown): unknown => (size(value) > 0 ? value : undefined),
  eq: (a: unknown, b: unknown): boolean => a === b,
  gt: (a: Maybe<number>, b: Maybe<number>): boolean => (a ?? 0) > (b ?? 0),
  not: (condition: unknown): boolean => condition !== true,
  and: (...conditions: unknown[]): boolean => conditions.every((condition) => condition === true),
  or: (...conditions: unknown[]): boolean => conditions.includes(true),
  add: (a: Maybe<number>, b: Maybe<number>): number => (a ?? 0) + (b ?? 0),
  mul: (a: Maybe<number>, b: Maybe<number>): number => (a ?? 0) * (b ?? 0),
  quantity: (amount: Maybe<string | number>, unit: string): number => {
    const [, digits = '0', suffix = ''] = QUANTITY.exec(String(amount ?? '')) ?? [];
    // The margin keeps a rounding error, as in 0.07 / 0.001, from adding one.
    return Math.max(
      0,
      Math.ceil((Number(digits) * (QUANTITY_UNITS[suffix] ?? 1)) / (QUANTITY_UNITS[unit] ?? 1) - 1e-7),
    );
  },
  count: (value: unknown): number => (typeof value === 'string' ? 0 : size(value)),
  text: (...parts: unknown[]): string => parts.join(''),
  join: (items: Maybe<readonly unknown[]>, separator: string): string => present(items).join(separator),
  replace: (text: Maybe<string>, from: string, to: string): string => (text ?? '').split(from).join(to),
  lastSegment: (text: Maybe<string>): string => (text ?? '').slice((text ?? '').lastIndexOf('/') + 1),
  matches: (text: Maybe<string | number>, pattern: string): boolean => new RegExp(pattern).test(String(text ?? '')),
  find: (text: Maybe<string>, pattern: string): string => new RegExp(pattern).exec(text ?? '')?.[0] ?? '',
  contains: (text: Maybe<string>, part: Maybe<string>): boolean => (text ?? '').includes(part ?? ''),
  json: (value: unknown): string => goJson(prune(value)),
  checksum: (value: unknown): string =>
    sha256(typeof value === 'string' ? value : JSON.stringify(prune(value) ?? null)),
  merge: (...maps: Maybe<object>[]): object => {
    const merged: Record<string, unknown> = {};
    for (const map of maps as Maybe<Record<string, unknown>>[]) {
      for (const key of Object.keys(map ?? {})) if (map?.[key] != null) setOwn(merged, key, map[key]);
    }
    return merged;
  },
  concat: (...lists: Maybe<readonly unknown[]>[]): unknown[] => present(([] as unknown[]).concat(...lists)),
  flatten: (lists: Maybe<readonly Maybe<readonly unknown[]>[]>): unknown[] => present(lists).flatMap(present),
  unique: (items: Maybe<readonly unknown[]>): unknown[] => [...new Set(present(items))],
  includes: (items: Maybe<readonly unknown[]>, item: unknown): boolean => present(items).includes(item),
  entries: (map: Maybe<Record<string, unknown>>): { key: string; value: unknown }[] =>
    Object.keys(map ?? {})
      .sort(byBytes)
      .map((key) => ({ key, value: map?.[key] }))
      .filter(({ value }) => value != null),
  fromEntries: (entries: Maybe<readonly { key: string; value: unknown }[]>): object =>
    Object.fromEntries(present(entries).map(({ key, value }) => [key, value])),
  override: (base: Maybe<readonly Named[]>, extra: Maybe<readonly Named[]>): Named[] => [
    ...present(base).filter(({ name }) => !present(extra).some((item) => item.name === name)),
    ...present(extra),
  ],
} as const;

/** The name of an operation. */
export type Operation = keyof typeof OPERATIONS;
