import { createHash } from 'node:crypto';

/** A name within a length. One that is too long ends in a hash of the whole, so that it stays apart from others. */
export function shortened(name: string, length: number): string {
  if (name.length <= length) return name;
  return `${name.slice(0, length - 9)}-${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}
