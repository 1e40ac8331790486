import type { Subject } from '../../core/check';
import type { Finding } from '../../core/finding';
import { displayName, type GroupKind, identityOf, type Manifest } from '../../core/manifest';
import { byRoute, effectiveModel, type RoutePath } from '../effective/model';
import type { Inventory } from '../inventory';
import { append, records, specOf, text } from '../lib/fields';
import { AUTH_POLICIES, GATEWAY, kuadrant, ROUTES } from '../lib/kinds';
import { nameOf, parents, type Reference, resolve, sectionNameOf, targets } from '../lib/references';
import { indexed } from './change';

const DNS_POLICY = kuadrant('DNSPolicy');
const DNS_RECORD = kuadrant('DNSRecord');

/** The kinds that decide whether a route is protected and can be found. */
export const TRAFFIC_KINDS: readonly GroupKind[] = [GATEWAY, ...ROUTES, ...AUTH_POLICIES, DNS_POLICY, DNS_RECORD];

/**
 * What a change costs the traffic, even when it is meant: routes that lose their AuthPolicy, and DNS records that go.
 * Give it all objects of `TRAFFIC_KINDS` that are known, not only the stack's: another's policy may still cover a route.
 * @param release of Kuadrant after the change, which decides what a policy covers
 * @param earlier the release before it
 */
export function removalWarnings(
  before: readonly Manifest[],
  after: readonly Manifest[],
  release: string,
  earlier = release,
): Finding[] {
  const [old, next] = [indexed(before, earlier), indexed(after, release)];
  return [...openedRoutes(old, next), ...deletedRecords(old, next)];
}

function warning(check: string, object: string, message: string, remedy: string): Finding {
  return { check, severity: 'warning', location: {}, object, message, remedy };
}

const targetsOf = (input: Inventory, kinds: readonly GroupKind[]): Reference[] =>
  input.ofKinds(kinds).flatMap((policy) => targets(input).get(policy) ?? []);

function openedRoutes(before: Inventory, after: Inventory): Finding[] {
  const [was, is] = [effectiveModel(before), effectiveModel(after)];
  const opened = new Map<string, string>();
  const routesWhere = (holds: (path: RoutePath) => unknown): Set<string> =>
    new Set(
      [...byRoute(was.paths)].flatMap(([route, paths]) => (paths.every(holds) ? identityOf(route.manifest) : [])),
    );
  const [covered, passedOver] = [routesWhere(({ auth }) => auth), routesWhere(({ ignored }) => ignored?.auth)];
  for (const target of targetsOf(before, AUTH_POLICIES)) {
    // A target that goes with its policy takes no more requests.
    if (resolve(before, target) && !resolve(after, target)) continue;
    for (const bare of is.below(target).filter(({ auth }) => !auth)) {
      // A route that Kuadrant passed over, such as a GRPCRoute before 1.5, has nothing to lose.
      if ('route' in bare && passedOver.has(identityOf(bare.route.manifest))) continue;
      const name =
        'route' in bare && target.kind === 'Gateway' ? displayName(bare.route.manifest) : sectionNameOf(target);
      opened.set(name, `${displayName(target.from.manifest)} stops covering it`);
    }
  }
  for (const { route, auth } of is.paths) {
    const name = displayName(route.manifest);
    if (!auth && covered.has(identityOf(route.manifest)) && !opened.has(name)) {
      opened.set(name, 'the policies that cover it today do not reach all of its new rules and parents');
    }
  }
  return [...opened].map(([name, cause]) =>
    warning(
      'route-left-open',
      name,
      `is left with no AuthPolicy, since ${cause}`,
      'Requests will pass without authentication. Unless that is meant, give the route or its Gateway an AuthPolicy.',
    ),
  );
}

interface Publication {
  readonly policy: Subject;
  /** A hostname, or the Gateway where its listeners are not known. */
  readonly name: string;
  /** A listener has records only while a route is attached to it. */
  readonly routed: boolean;
}

/** What the DNSPolicies publish, by policy and listener. */
function publications(input: Inventory): Map<string, Publication> {
  const attached = new Map<string, (string | undefined)[]>();
  for (const parent of parents(input)) append(attached, nameOf(parent), text(parent.written.sectionName));
  const found = new Map<string, Publication>();
  for (const target of targetsOf(input, [DNS_POLICY])) {
    const gateway = resolve(input, target);
    const only = text(target.written.sectionName);
    const listeners = gateway
      ? records(specOf(gateway).listeners).filter(({ name, hostname }) => hostname && (!only || only === name))
      : [{ name: only, hostname: sectionNameOf(target) }];
    for (const { name, hostname } of listeners) {
      const routed = attached.get(nameOf(target))?.some((section) => !section || !name || section === name) ?? false;
      const key = [identityOf(target.from.manifest), nameOf(target), hostname].join(' ');
      found.set(key, {
        policy: target.from,
        name: String(hostname),
        routed: routed || found.get(key)?.routed === true,
      });
    }
  }
  return found;
}

function deletedRecords(before: Inventory, after: Inventory): Finding[] {
  const staying = publications(after);
  const lost = new Map<string, string[]>();
  for (const [key, { policy, name, routed }] of publications(before)) {
    const next = staying.get(key);
    if (!next || (routed && !next.routed)) append(lost, displayName(policy.manifest), name);
  }
  for (const record of before.ofKind(DNS_RECORD)) {
    const { namespace, name } = record.manifest.metadata;
    if (after.find(DNS_RECORD, namespace, name)) continue;
    append(lost, displayName(record.manifest), text(specOf(record).rootHost) ?? name);
  }
  return [...lost].map(([object, names]) =>
    warning(
      'dns-records-deleted',
      object,
      `its DNS records for ${names.join(', ')} are deleted at the provider`,
      'Clients will not find those hosts. The records last as long as their policy, its listener and a route on that listener.',
    ),
  );
}
