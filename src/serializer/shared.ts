/**
 * Parts that many manifests have in common, such as most of a tenant. A shared part is plain, serialized data that is
 * frozen throughout, so it need not be copied, and whatever is computed from it holds for all that contain it.
 */
const shared = new WeakSet<object>();

function freeze(value: unknown): void {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(freeze);
}

/** @param serialized a result of `serialize` that nobody else holds */
export function share<T extends object>(serialized: T): T {
  freeze(serialized);
  shared.add(serialized);
  return serialized;
}

export function isShared(value: object): boolean {
  return shared.has(value);
}
