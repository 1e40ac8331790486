/** The requests that a gateway sends to a route rule, and to which Kuadrant does not apply that rule's policies. */
import { displayName } from '../../core/manifest';
import type { Inventory } from '../inventory';
import { once } from '../lib/fields';
import { confinedTo, type Openness, opennessOf, opensMore } from './access';
import { type GatewayConfig, gatewayConfigs, kuadrantOrder } from './gateway-config';
import { inForceOn } from './in-force';
import { describeMatch, type HostMatch, hostMatchesOf, loosened, matchesOf } from './matches';
import { FAMILY_NAMES, gatewayNameOf, type Protection, type RoutePath } from './model';

export interface Bypass {
  readonly reason: string;
  readonly remedy: string;
  /** The path whose policies those requests get. When unset, they may get none. */
  readonly instead?: RoutePath;
}

/** Such as `rule 0 of HTTPRoute shop/api on the listener https`. */
export function describePath({ route, rule, listener }: RoutePath): string {
  return `rule ${rule} of ${displayName(route.manifest)}${listener.name ? ` on the listener ${String(listener.name)}` : ''}`;
}

/** Whether `other` lacks a rule that `own` has, or lets in more. */
export function fallsShort(own: Protection, other: Protection): boolean {
  const lacks = FAMILY_NAMES.some(
    (family) =>
      own[family] !== other[family] && own[family]?.rules.some((rule) => !other[family]?.rules.includes(rule)),
  );
  return lacks || opensMore(opennessOf(own.auth), opennessOf(other.auth));
}

/** Of entries with one match, those that may come first. */
const leaders = once((same: readonly HostMatch[]): HostMatch[] => {
  const end = same.findIndex((entry) => kuadrantOrder(same[0] as HostMatch, entry) < 0);
  return same.slice(0, end < 0 ? undefined : end);
});

function overtaken(own: HostMatch, rival: HostMatch): Bypass {
  const instead = rival.path;
  const start = `requests for ${describeMatch(own.match)} can get the policies of ${describePath(instead)} instead`;
  if (own.match.method && !rival.match.method) {
    const remedy = 'Give the other rule a match for each of its own methods.';
    return { instead, remedy, reason: `${start}, because Kuadrant tries a match with no method first` };
  }
  if (instead.refusal) {
    const remedy = 'Remove the other route, or its reference to this Gateway.';
    return { instead, remedy, reason: `${start}, because Kuadrant does not see that the listener refuses that route` };
  }
  if (instead.listener.name !== own.path.listener.name) {
    const remedy = 'Give both the same policies, or attach the route to one listener with `sectionName`.';
    return { instead, remedy, reason: `${start}, because Kuadrant tells listeners apart only by hostname` };
  }
  return { instead, remedy: 'Make the two matches differ.', reason: `${start}, which has the same match` };
}

function rivalsOf(input: Inventory, path: RoutePath, config: GatewayConfig): Bypass[] {
  const { protection } = inForceOn(input, path);
  const found: Bypass[] = [];
  for (const own of hostMatchesOf(path, path.configuredHostnames)) {
    for (const form of loosened(own.match)) {
      const same = config.index.same(own.hostname, form) ?? [];
      for (const rival of same.length > 1 ? leaders(same) : same) {
        if (rival.path === path || kuadrantOrder(rival, own) > 0) continue;
        if (fallsShort(protection, inForceOn(input, rival.path).protection)) found.push(overtaken(own, rival));
      }
    }
  }
  return found;
}

export const HOSTNAME_REMEDY = "Add the listener's hostname to the route's `hostnames`.";

function findBypasses(input: Inventory, path: RoutePath): Bypass[] {
  const config = gatewayConfigs(input).get(gatewayNameOf(path));
  if (!config || !fallsShort(inForceOn(input, path).protection, {})) return [];
  const found = rivalsOf(input, path, config);
  for (const hostname of path.hostnames.filter((each) => !path.configuredHostnames.includes(each))) {
    const reason = `Kuadrant does not configure the route for ${hostname}, since the route has only a wider wildcard`;
    found.push({ reason, remedy: HOSTNAME_REMEDY });
  }
  for (const { headers, query } of matchesOf(path)) {
    for (const { name } of [...headers, ...query].filter(({ isRegex }) => isRegex)) {
      const reason = `Kuadrant compares ${name} with its regular expression as plain text, so it misses the rule's requests`;
      found.push({ reason, remedy: 'Use an exact match for each value.' });
    }
  }
  return found.length < 2 ? found : [...new Map(found.map((bypass) => [bypass.reason, bypass])).values()];
}

const bypasses = once((input: Inventory) => once((path: RoutePath) => findBypasses(input, path)));

/** The ways past the policies that are in force on a path. */
export const bypassesOf = (input: Inventory, path: RoutePath): readonly Bypass[] => bypasses(input)(path);

/** The stricter rule to which the gateway sends `/healthy`, while Kuadrant gives it the policies of the prefix `/health`. */
export function spillOf(input: Inventory, { path, hostname, match }: HostMatch): RoutePath | undefined {
  const config = gatewayConfigs(input).get(gatewayNameOf(path));
  if (!config || match.type !== 'PathPrefix' || match.path.endsWith('/')) return undefined;
  const host = config.hostnameFor(hostname) ?? '';
  if (!config.index.same(host, match)?.some((entry) => entry.path === path)) return undefined;
  const other = config.index.covering(host, { ...match, path: `${match.path}-` }, true)?.path;
  const opennessAt = (each: RoutePath): Openness => opennessOf(inForceOn(input, each).protection.auth);
  return other && opensMore(opennessAt(other), opennessAt(path)) ? other : undefined;
}

/** How open a path is, with its bypasses counted. */
export function opennessOn(input: Inventory, path: RoutePath): Openness {
  const own = opennessOf(inForceOn(input, path).protection.auth);
  const leaks = bypassesOf(input, path).some(({ instead }) =>
    opensMore(own, opennessOf(instead && inForceOn(input, instead).protection.auth)),
  );
  return leaks ? { access: 'partly-open' } : confinedTo(own, matchesOf(path));
}
