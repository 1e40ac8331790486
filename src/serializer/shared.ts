/**
 * Parts that many manifests have in common, such as most of a tenant. A shared part is plain, serialized data that is
 * frozen throughout, so it need not be copied, and whatever is computed from it holds for all that contain it.
 */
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
