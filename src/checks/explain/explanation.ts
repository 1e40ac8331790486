/** The effective policy as plain data: what `umbrella explain --output json` prints and the testing helpers return. */
import { displayName } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { type Access, type Openness, opennessOf } from '../effective/access';
import { bypassesOf, describePath, opennessOn, spillOf } from '../effective/bypasses';
import { gatewayConfigs } from '../effective/gateway-config';
import { doubtfulGatewayOf, inForceOn } from '../effective/in-force';
import { describeMatch, hostMatchesOf, matchesOf } from '../effective/matches';
import {
  type BareTarget,
  effectiveModel,
  FAMILY_NAMES,
  gatewayNameOf,
  nameOfSubject,
  type PolicyRule,
  type Protection,
  type RoutePath,
  type RuleGroup,
} from '../effective/model';
import { Inventory } from '../inventory';
import { text } from '../lib/fields';
import { type LimitFault, limitFaultsOn, notesOn } from './limit-faults';
import { ungrantedReferences } from './reference-grants';
import { sectionNameOf } from '../lib/references';

/** The objects of one cluster. It has a name when there are several. */
export interface NamedInput {
  readonly name?: string;
  readonly input: Inventory;
}

export function inputsOfPlans(plans: readonly Plan[]): NamedInput[] {
  return plans.map((plan) => ({
    name: plans.length > 1 ? plan.name : undefined,
    input: new Inventory(plan.objects, { plan }),
  }));
}

/** One rule of a policy. */
export interface ExplainedRule {
  /** The part of the policy that holds it. `when` is the policy's top-level conditions. */
  readonly group: RuleGroup;
  /** Empty for `when`, `unauthenticated` and `unauthorized`. */
  readonly name: string;
  /** The policy that it comes from, such as `AuthPolicy shop/api`. */
  readonly policy: string;
  /** The rule as it is written. */
  readonly spec: unknown;
  /** For a rule in `overridden`: the policy that displaces it. */
  readonly overriddenBy?: string;
  /** For one request: whether the rule's conditions hold. `depends` means that only the gateway can know. */
  readonly applies?: 'yes' | 'no' | 'depends';
}

/** The rules that are in force in one place. */
export interface ExplainedProtection {
  /** The stack or the Kustomize root that it belongs to, where there are several. */
  readonly source?: string;
  readonly access: Access;
  /** When it is partly open: the URL paths outside which nothing is open, if that is known. A prefix ends in `*`. */
  readonly openPaths?: readonly string[];
  /** The names of the authentication rules, of which one must succeed. */
  readonly authentication: readonly string[];
  /** The names of the authorization rules, of which all must succeed. */
  readonly authorization: readonly string[];
  /** The names of the limits on requests, and then of those on tokens. */
  readonly limits: readonly string[];
  readonly rules: readonly ExplainedRule[];
  readonly overridden: readonly ExplainedRule[];
  /** What else decides what requests get, and what was assumed. */
  readonly notes: readonly string[];
}

/** One rule of a route on one listener. */
export interface ExplainedPath extends ExplainedProtection {
  /** As `namespace/name`. */
  readonly gateway: string;
  /** Empty when the Gateway is not in the input and the route names no listener. */
  readonly listener: string;
  /** As `namespace/name`. */
  readonly route: string;
  /** `HTTPRoute` or `GRPCRoute`. */
  readonly routeKind: string;
  /** The rule's index, from 0. */
  readonly rule: number;
  /** The `sectionName` by which a policy targets the rule. */
  readonly section: string;
  /** `*` stands for any. */
  readonly hostnames: readonly string[];
  /** Such as `POST /orders*`. A prefix ends in `*`, and `~` comes before a regular expression. */
  readonly matches: readonly string[];
}

/** The target of a policy, below which the input shows no route on a listener. */
export interface ExplainedTarget extends ExplainedProtection {
  /** Such as `HTTPRoute shop/api`. */
  readonly target: string;
}

/** A route that no listener serves. */
export interface UnattachedRoute {
  readonly source?: string;
  readonly route: string;
  readonly routeKind: string;
  readonly reasons: readonly string[];
}

/** What every request will get. */
export interface Explanation {
  readonly formatVersion: 1;
  readonly paths: readonly ExplainedPath[];
  readonly targets: readonly ExplainedTarget[];
  readonly unattached: readonly UnattachedRoute[];
}

export function explainRule({ group, name, policy, spec }: PolicyRule): ExplainedRule {
  return { group, name, policy: displayName(policy.manifest), spec };
}

export const rulesOf = (protection: Protection): PolicyRule[] =>
  FAMILY_NAMES.flatMap((family) => protection[family]?.rules ?? []);

/** The three lists of names, from the rules that are not known to be skipped. */
export function namesOf(
  rules: readonly ExplainedRule[],
): Pick<ExplainedProtection, 'authentication' | 'authorization' | 'limits'> {
  const names = (wanted: RuleGroup): string[] =>
    rules.filter(({ group, applies }) => group === wanted && applies !== 'no').map(({ name }) => name);
  return { authentication: names('authentication'), authorization: names('authorization'), limits: names('limits') };
}

/** How open a place is, provided that Kuadrant configures its Gateway. */
export const opennessByPolicy = (input: Inventory, place: RoutePath | BareTarget): Openness =>
  'route' in place ? opennessOn(input, place) : opennessOf(inForceOn(input, place).protection.auth);

/** On a Gateway that Kuadrant may skip, only what is open anyway is known. */
export const asFarAsKnown = (input: Inventory, place: RoutePath | BareTarget, openness: Openness): Openness =>
  openness.access !== 'open' && doubtfulGatewayOf(input, place) ? { access: 'unknown' } : openness;

/** @param faults for a caller that has worked them out already */
export function explainProtection(
  input: Inventory,
  place: RoutePath | BareTarget,
  faults: readonly LimitFault[] = limitFaultsOn(input, place),
): ExplainedProtection {
  const { protection, reasons } = inForceOn(input, place);
  const rules = rulesOf(protection).map(explainRule);
  const overridden = FAMILY_NAMES.flatMap((family) => place[family]?.overridden ?? []).map(({ rule, by }) =>
    Object.assign(explainRule(rule), { overriddenBy: displayName(by.manifest) }),
  );
  const openness = asFarAsKnown(input, place, opennessByPolicy(input, place));
  const names = namesOf(rules);
  const mayRefuse = openness.access === 'open' && names.authorization.length > 0;
  const notes = [
    ...reasons,
    ...(mayRefuse ? ['it needs no credentials, but its authorization rules may refuse a request'] : []),
    ...notesOn(faults),
  ];
  return Object.assign(names, openness, { rules, overridden, notes });
}

/** What holds for every request on a path, whatever its policies. */
export function circumstancesOf(input: Inventory, path: RoutePath): string[] {
  const unseen = 'the Gateway is not in the input, so its listeners and any other policies on it are unknown';
  return [
    ...(path.gateway ? [] : [unseen]),
    ...(path.assumption ? [path.assumption] : []),
    ...ungrantedReferences(input, path),
  ];
}

/** Where Kuadrant's own matching closes an open rule, or opens more than its requests. */
function spillsOf(input: Inventory, path: RoutePath): string[] {
  const config = gatewayConfigs(input).get(gatewayNameOf(path));
  const { protection } = inForceOn(input, path);
  if (!config || opennessOf(protection.auth).access !== 'open') return [];
  return hostMatchesOf(path).flatMap(({ hostname, match }) => {
    const host = config.hostnameFor(hostname) ?? '';
    if (rulesOf(protection).length === 0) {
      const other = config.index.covering(host, match, false)?.path;
      return other && other !== path
        ? `it has no policy, so Kuadrant gives its requests those of ${describePath(other)}`
        : [];
    }
    const other = spillOf(input, { path, hostname, match });
    if (!other) return [];
    return `Kuadrant also lets in a path such as ${match.path}x, which the gateway sends to ${describePath(other)}`;
  });
}

/** What says which path one is. */
export function placeOfPath(
  path: RoutePath,
  source?: string,
): Omit<ExplainedPath, Exclude<keyof ExplainedProtection, 'source'>> {
  const place = {
    gateway: gatewayNameOf(path),
    listener: text(path.listener.name) ?? '',
    route: nameOfSubject(path.route),
    routeKind: path.route.manifest.kind,
    rule: path.rule,
    section: path.section,
    hostnames: path.hostnames,
    matches: matchesOf(path).map(describeMatch),
  };
  return source === undefined ? place : { source, ...place };
}

export function explainPath({ input, name }: NamedInput, path: RoutePath): ExplainedPath {
  const protection = explainProtection(input, path);
  const bypasses = bypassesOf(input, path).map(({ reason }) => reason);
  const notes = [...protection.notes, ...bypasses, ...spillsOf(input, path), ...circumstancesOf(input, path)];
  // A spread takes several times as long.
  return Object.assign(placeOfPath(path, name), protection, { notes: [...new Set(notes)] });
}

/** The targets of policies below which the input shows no route on a listener, each once. */
export function bareTargetsOf(input: Inventory): BareTarget[] {
  const model = effectiveModel(input);
  const distinct = new Map([...model.targets.values()].map((target) => [sectionNameOf(target), target]));
  return [...distinct.values()].flatMap((target) => {
    const [first] = model.below(target);
    return first && 'target' in first ? first : [];
  });
}

function unattachedIn({ input, name }: NamedInput): UnattachedRoute[] {
  return [...effectiveModel(input).attachments].flatMap(([route, attachments]) => {
    if (attachments.some(({ refusal }) => !refusal)) return [];
    const reasons = attachments.map(
      (each) => `the listener ${String(each.listener.name)} of ${gatewayNameOf(each)} ${each.refusal}`,
    );
    return {
      ...(name !== undefined && { source: name }),
      route: nameOfSubject(route),
      routeKind: route.manifest.kind,
      reasons: reasons.length > 0 ? reasons : ['it names no listener of a Gateway'],
    };
  });
}

export function explainInputs(inputs: readonly NamedInput[]): Explanation {
  return {
    formatVersion: 1,
    paths: inputs.flatMap((each) => effectiveModel(each.input).paths.map((path) => explainPath(each, path))),
    targets: inputs.flatMap(({ input, name }) =>
      bareTargetsOf(input).map((bare) => ({
        ...(name !== undefined && { source: name }),
        target: sectionNameOf(bare.target),
        ...explainProtection(input, bare),
      })),
    ),
    unattached: inputs.flatMap(unattachedIn),
  };
}
