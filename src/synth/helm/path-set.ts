import type { Path } from './template/tree';

/** Paths of options, as a tree of their keys. */
export class PathSet {
  readonly #below = new Map<string, PathSet>();
  #isMember = false;

  constructor(paths: readonly Path[] = []) {
    for (const path of paths) path.reduce<PathSet>((node, key) => node.#child(key), this).#isMember = true;
  }

  /** Whether it has this path, or one that this path starts with. */
  covers(path: Path, depth = 0): boolean {
    return this.#isMember || (this.#below.get(path[depth] as string)?.covers(path, depth + 1) ?? false);
  }

  /** Whether it has a longer path that starts with this one. */
  hasBelow(path: Path, depth = 0): boolean {
    if (depth === path.length) return this.#below.size > 0;
    return this.#below.get(path[depth] as string)?.hasBelow(path, depth + 1) ?? false;
  }

  #child(key: string): PathSet {
    if (!this.#below.has(key)) this.#below.set(key, new PathSet());
    return this.#below.get(key) as PathSet;
  }
}
