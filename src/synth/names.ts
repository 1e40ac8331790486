import { sha256 } from '../core/sha256';

/** A name within a length. One that is too long ends in a hash of the whole, so that it stays apart from others. */
export function shortened(name: string, length: number): string {
  if (name.length <= length) return name;
  return `${name.slice(0, length - 9)}-${sha256(name).slice(0, 8)}`;
}
