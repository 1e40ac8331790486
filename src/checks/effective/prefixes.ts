import { append } from '../lib/fields';
import { isWithin } from './attachment';
import { type HostMatch, widened } from './matches';

const withSlash = (path: string): string => path.replace(/\/?$/, '/');

/** Whether a prefix match's hostname and path take in those of another match, whatever else it asks for. */
export const isOver = (prefix: HostMatch, { hostname, match }: HostMatch): boolean =>
  isWithin(hostname, prefix.hostname) && `${match.path}/`.startsWith(withSlash(prefix.match.path));

/** Prefix matches by hostname and path, so that finding those over one match does not mean reading them all. */
export class PrefixIndex {
  readonly #positions = new Map<string, number[]>();

  constructor(private readonly prefixes: readonly HostMatch[]) {
    prefixes.forEach(({ hostname, match }, position) => {
      // `widened` never gives a malformed wildcard, such as `*example.com`.
      append(this.#positions, `${hostname.replace(/^\*[^.].*/s, '*')} ${withSlash(match.path)}`, position);
    });
  }

  /** In the order in which they were given. */
  over(entry: HostMatch): HostMatch[] {
    const path = `${entry.match.path}/`;
    const starts = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    return widened(entry.hostname)
      .flatMap((hostname) => starts.flatMap((start) => this.#positions.get(`${hostname} ${start}`) ?? []))
      .sort((a, b) => a - b)
      .map((position) => this.prefixes[position] as HostMatch)
      .filter((prefix) => isOver(prefix, entry));
  }
}
