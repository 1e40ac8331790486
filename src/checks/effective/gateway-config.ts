/**
 * What Kuadrant tells its module in each gateway. The module does not learn which route the gateway chose. It matches
 * the request again, against one list for all listeners, which holds only the rules that have a policy.
 */
import type { Inventory } from '../inventory';
import { append, once } from '../lib/fields';
import { inForceOn } from './in-force';
import { type HostMatch, hostMatchesOf, MatchIndex, PATH_TYPES, type RouteMatch, widened } from './matches';
import { byAge, effectiveModel, gatewayNameOf, type Protection, type RoutePath, rulesIn } from './model';

const hasActions = ({ auth, rateLimit, tokenRateLimit }: Protection): boolean =>
  auth !== undefined || [rateLimit, tokenRateLimit].some((each) => rulesIn(each, 'limits').length > 0);

/** Orders two matches by their paths alone: exact ones, regular expressions, prefixes, and the longer first. */
export function byPath(a: RouteMatch, b: RouteMatch): number {
  const type = (match: RouteMatch): number => PATH_TYPES.indexOf((match.rank ?? match).type);
  return type(a) - type(b) || (b.rank ?? b.path).length - (a.rank ?? a.path).length;
}

/**
 * Kuadrant's order within one hostname. It differs from Gateway API's in one respect: a match with a method comes
 * after one without. Matches that tie come in any order.
 */
export function kuadrantOrder(a: HostMatch, b: HostMatch): number {
  return (
    byPath(a.match, b.match) ||
    Number(a.match.method !== undefined) - Number(b.match.method !== undefined) ||
    b.match.headers.length - a.match.headers.length ||
    b.match.query.length - a.match.query.length ||
    byAge(a.path.route, b.path.route)
  );
}

export class GatewayConfig {
  /** In the order in which the module tries them. */
  readonly entries: readonly HostMatch[];
  readonly index: MatchIndex;

  constructor(paths: readonly RoutePath[]) {
    this.entries = paths.flatMap((path) => hostMatchesOf(path, path.configuredHostnames)).sort(kuadrantOrder);
    this.index = new MatchIndex(this.entries);
  }

  /** The module looks only under the narrowest of its hostnames that stands for the request's. */
  hostnameFor(host: string): string | undefined {
    return widened(host).find((hostname) => this.index.has(hostname));
  }
}

/** By the Gateway's `namespace/name`. One with no policy in force has none. */
export const gatewayConfigs = once((input: Inventory): ReadonlyMap<string, GatewayConfig> => {
  const { paths, refusedPaths } = effectiveModel(input);
  const byGateway = new Map<string, RoutePath[]>();
  for (const path of [...paths, ...refusedPaths]) {
    if (hasActions(inForceOn(input, path).protection)) append(byGateway, gatewayNameOf(path), path);
  }
  return new Map([...byGateway].map(([gateway, own]) => [gateway, new GatewayConfig(own)]));
});
