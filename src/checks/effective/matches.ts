/** The matches of route rules, and an index that finds the match which takes over another's requests. */
import { append, type Fields, fields, once, records, text } from '../lib/fields';
import type { RoutePath } from './model';

export interface ValueMatch {
  readonly name: string;
  readonly value: string;
  readonly isRegex: boolean;
}

export type PathType = 'Exact' | 'RegularExpression' | 'PathPrefix';

/** One match of a rule, with its defaults. A gRPC method is given as the HTTP path that it stands for. */
export interface RouteMatch {
  readonly type: PathType;
  readonly path: string;
  readonly method?: string;
  readonly headers: readonly ValueMatch[];
  readonly query: readonly ValueMatch[];
  /** The type and length by which Kuadrant ranks a gRPC method, where they are not those of `path`. */
  readonly rank?: { readonly type: PathType; readonly length: number };
}

/** One match of a path on one hostname. */
export interface HostMatch {
  readonly path: RoutePath;
  readonly hostname: string;
  readonly match: RouteMatch;
}

/** From the type that goes first to the one that goes last. */
export const PATH_TYPES: readonly PathType[] = ['Exact', 'RegularExpression', 'PathPrefix'];

const valueMatches = (list: unknown): ValueMatch[] =>
  records(list).map(({ name, value, type }) => ({
    name: String(name),
    value: String(value),
    isRegex: type === 'RegularExpression',
  }));

function httpMatch({ path, method, headers, queryParams }: Fields): RouteMatch {
  return {
    type: PATH_TYPES.find((type) => type === fields(path).type) ?? 'PathPrefix',
    path: text(fields(path).value) ?? '/',
    method: text(method),
    headers: valueMatches(headers),
    query: valueMatches(queryParams),
  };
}

function grpcMatch(match: Fields): RouteMatch {
  const written = fields(match.method);
  const [service, method] = [text(written.service), text(written.method)];
  const rest = { headers: valueMatches(match.headers), query: [] };
  const length = service || method ? `/${service ?? method}`.length : 0;
  const pattern = `/${service ?? '[^/]+'}/${method ?? '.*'}`;
  if (length > 0 && written.type === 'RegularExpression') {
    const rank = { type: 'RegularExpression', length: service && method ? pattern.length + 2 : length + 1 } as const;
    return { ...rest, type: 'RegularExpression', path: `^${pattern}$`, rank };
  }
  if (service && method) return { ...rest, type: 'Exact', path: pattern };
  const rank = { type: 'PathPrefix', length } as const;
  if (method) return { ...rest, type: 'RegularExpression', path: `^${pattern}$`, rank };
  return { ...rest, type: 'PathPrefix', path: service ? `/${service}/` : '/', rank };
}

/** A rule with no matches takes every request. */
export const matchesOf = once(({ route, ruleSpec }: RoutePath): RouteMatch[] => {
  const written = records(ruleSpec.matches);
  return (written.length > 0 ? written : [{}]).map(route.manifest.kind === 'GRPCRoute' ? grpcMatch : httpMatch);
});

export function hostMatchesOf(path: RoutePath, hostnames = path.hostnames): HostMatch[] {
  const entries: HostMatch[] = [];
  for (const hostname of hostnames) for (const match of matchesOf(path)) entries.push({ path, hostname, match });
  return entries;
}

/** Such as `POST /orders*, header x-tier=gold`. A prefix ends in `*`, and `~` comes before a regular expression. */
export function describeMatch({ type, path, method, headers, query }: RouteMatch): string {
  const where = type === 'PathPrefix' ? `${path}*` : type === 'Exact' ? path : `~${path}`;
  const start = method ? `${method} ${where}` : where;
  if (headers.length + query.length === 0) return start;
  const values = (noun: string, list: readonly ValueMatch[]) =>
    list.map(({ name, value, isRegex }) => `${noun} ${name}${isRegex ? '~' : '='}${value}`).sort();
  return [start, ...values('header', headers), ...values('query', query)].join(', ');
}

/** A match, and then the same with fewer conditions on the method, the headers and the query. */
export function loosened(match: RouteMatch): RouteMatch[] {
  const forms = match.headers.length + match.query.length > 0 ? [match, { ...match, headers: [], query: [] }] : [match];
  return match.method ? [...forms, ...forms.map((form) => ({ ...form, method: undefined }))] : forms;
}

/** A hostname, and then each wildcard that stands for it, from the narrowest. */
export function widened(hostname: string): string[] {
  const labels = hostname.split('.');
  return [...new Set([hostname, ...labels.map((_label, index) => ['*', ...labels.slice(index + 1)].join('.'))])];
}

/** Matches by hostname and by what they match. No look-up takes longer for there being more of them. */
export class MatchIndex {
  readonly #hosts = new Map<string, Map<string, HostMatch[]>>();

  constructor(entries: Iterable<HostMatch>) {
    for (const entry of entries) {
      let matches = this.#hosts.get(entry.hostname);
      if (!matches) this.#hosts.set(entry.hostname, (matches = new Map()));
      append(matches, describeMatch(entry.match), entry);
    }
  }

  has(hostname: string): boolean {
    return this.#hosts.has(hostname);
  }

  /** Those with this very match, in the order in which they were given. */
  same(hostname: string, match: RouteMatch): readonly HostMatch[] | undefined {
    return this.#hosts.get(hostname)?.get(describeMatch(match));
  }

  /**
   * The narrowest match that takes all the requests of this one.
   * @param bySegment whether a prefix ends only at a slash, as for the gateway, or anywhere, as for Kuadrant
   */
  covering(hostname: string, match: RouteMatch, bySegment: boolean): HostMatch | undefined {
    if (!this.has(hostname)) return undefined;
    const forms = loosened(match);
    const at = (type: PathType, path: string) =>
      forms.map((form) => this.same(hostname, { ...form, type, path })?.[0]).find(Boolean);
    const path = match.type === 'RegularExpression' ? '/' : match.path;
    let found = at(match.type, match.path);
    for (let end = path.length; !found && end > 0; end--) {
      const isBoundary = end === path.length || path[end] === '/' || path[end - 1] === '/';
      if (isBoundary || !bySegment) found = at('PathPrefix', path.slice(0, end));
    }
    return found;
  }
}
