/**
 * Parts that many manifests have in common, such as most of a tenant. A shared part is plain, serialized data that is
 * frozen throughout, so it need not be copied, and whatever is computed from it holds for all that contain it.
 */
import { isPlain } from '../core/manifest';

const shared = new WeakSet<object>();

function freeze(value: object): void {
  for (const inner of Object.values(Object.freeze(value))) if (typeof inner === 'object' && inner) freeze(inner);
}

/** @param serialized a result of `serialize` that nobody else holds */
export function share<T extends object>(serialized: T): T {
  if (shared.has(serialized)) return serialized;
  freeze(serialized);
  shared.add(serialized);
  return serialized;
}

export function isShared(value: object): boolean {
  return shared.has(value);
}

/** A value with a copy in place of each shared part, for code that may change it. All else keeps its identity. */
export function unshared(value: unknown): unknown {
  if (!Array.isArray(value) && !isPlain(value)) return value;
  if (isShared(value)) return thawed(value);
  const entries = Object.entries(value);
  const copies = entries.map(([key, inner]) => [key, unshared(inner)] as const);
  if (copies.every(([, copy], index) => Object.is(copy, entries[index]?.[1]))) return value;
  return Array.isArray(value) ? copies.map(([, copy]) => copy) : Object.fromEntries(copies);
}

function thawed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(thawed);
  return isPlain(value) ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, thawed(inner)])) : value;
}
