/**
 * The charts of a fleet's clusters, and of tenants with charts of their own, are nearly the same. So one run remembers
 * each piece that it makes, by all that the piece is made from.
 */
export class Memo {
  readonly #known = new Map<string, unknown>();

  /** What `make` gave for this key before. It must not give undefined. */
  once<T>(key: string, make: () => T): T {
    let result = recall(this.#known, key) as T | undefined;
    if (result === undefined) this.#known.set(key, (result = make()));
    return result;
  }
}

/** With undefined, everything is made afresh. The benchmark replaces this to measure what remembering saves. */
export function recall(known: ReadonlyMap<string, unknown>, key: string): unknown {
  return known.get(key);
}
