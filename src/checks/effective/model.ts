/** The effective policy: what kuadrant-operator computes for each route rule on each listener. */
import type { Subject } from '../../core/check';
import type { GroupKind } from '../../core/manifest';
import { atLeast } from '../../core/releases';
import type { Inventory } from '../inventory';
import { append, type Fields, namespaceOf, once, qualified, records, specOf, text } from '../lib/fields';
import { AUTH_POLICIES, extensions, kuadrant, ROUTES } from '../lib/kinds';
import { nameOf, type Reference, resolve, targets } from '../lib/references';
import { releaseOf } from '../lib/release';
import { type Attachment, attachmentsOf } from './attachment';
import { type EffectivePolicy, merge } from './policies';

export { type EffectivePolicy, type PolicyRule, type RuleGroup, rulesIn } from './policies';

/** The kinds of policy that merge with each other. */
export const FAMILIES = {
  auth: AUTH_POLICIES,
  rateLimit: [kuadrant('RateLimitPolicy'), extensions('PlanPolicy')],
  tokenRateLimit: [kuadrant('TokenRateLimitPolicy')],
} as const satisfies Record<string, readonly GroupKind[]>;

export type Family = keyof typeof FAMILIES;
export const FAMILY_NAMES = Object.keys(FAMILIES) as Family[];

/** The effective policy of each family that has one. Places with the same policies share the same objects. */
export type Protection = { readonly [family in Family]?: EffectivePolicy };

/** One rule of a route on one listener. */
export interface RoutePath extends Attachment, Protection {
  /** The rule's index. */
  readonly rule: number;
  /** The `sectionName` by which a policy targets the rule. */
  readonly section: string;
  readonly ruleSpec: Fields;
  /** The policies that are attached above it and that Kuadrant does not apply to it, with the reason. */
  readonly ignored?: Protection & { readonly reason: string };
}

/** A policy's target below which the input shows no route on a listener. */
export interface BareTarget extends Protection {
  readonly target: Reference;
}

/** Before 1.5, Kuadrant knows no GRPCRoute, and no rule by the name that its route gives it. */
const predates15 = once((input: Inventory) => !atLeast(releaseOf(input), '1.5'));

/** A route's rules. An HTTPRoute with none gets one from its CRD, which matches everything. */
function rulesOfRoute(route: Subject): readonly Fields[] {
  const { rules } = specOf(route);
  return rules == null && route.manifest.kind === 'HTTPRoute' ? [{}] : records(rules);
}

/** The names that a policy's `sectionName` can have on a route, in the order of its rules. */
export function sectionsOfRoute(input: Inventory, route: Subject): string[] {
  return rulesOfRoute(route).map(({ name }, index) => (!predates15(input) && text(name)) || `rule-${index + 1}`);
}

export const nameOfSubject = (subject: Subject): string =>
  qualified(namespaceOf(subject), subject.manifest.metadata.name);

const ageOf = once(
  (subject: Subject) => `${text(subject.manifest.metadata.creationTimestamp) ?? '~'} ${nameOfSubject(subject)}`,
);

/** Oldest first, then by name. What has no timestamp is yet to be made, and a stack is applied in the order of names. */
export function byAge(first: Subject, second: Subject): number {
  const [a, b] = [ageOf(first), ageOf(second)];
  return a < b ? -1 : Number(a > b);
}

/** A Gateway or route, or one of its sections, with what is attached to it and what passes through it. */
class Place {
  readonly policies: Record<Family, Subject[]> = { auth: [], rateLimit: [], tokenRateLimit: [] };
  readonly paths: RoutePath[] = [];
}

/** The policies of one family on the way down through some places. All paths that go that way share one. */
class Chain {
  #longer?: Map<Place, Chain>;
  #effective?: EffectivePolicy;

  constructor(private readonly policies: readonly Subject[] = []) {}

  get effective(): EffectivePolicy {
    return (this.#effective ??= merge(this.policies));
  }

  to(place: Place, family: Family): Chain {
    let chain = (this.#longer ??= new Map<Place, Chain>()).get(place);
    if (!chain) this.#longer.set(place, (chain = new Chain([...this.policies, ...place.policies[family]])));
    return chain;
  }
}

export class EffectiveModel {
  /** The route rules that a listener serves. */
  readonly paths: RoutePath[] = [];
  /** Those that a listener refuses, and that Kuadrant puts into the gateway's configuration all the same. */
  readonly refusedPaths: RoutePath[] = [];
  /** By route: the listeners that it names. */
  readonly attachments = new Map<Subject, readonly Attachment[]>();
  /** The target of each policy that takes part. */
  readonly targets = new Map<Subject, Reference>();
  readonly #places = new Map<Subject | string, Map<string, Place>>();
  readonly #chains = { auth: new Chain(), rateLimit: new Chain(), tokenRateLimit: new Chain() };

  constructor(private readonly input: Inventory) {
    for (const family of FAMILY_NAMES) {
      for (const policy of this.#distinct(FAMILIES[family]).sort(byAge)) {
        const target = targets(input).get(policy);
        if (!target) continue;
        this.targets.set(policy, target);
        this.#placeOf(target).policies[family].push(policy);
      }
    }
    for (const route of this.#distinct(ROUTES)) {
      const attachments = attachmentsOf(input, route);
      this.attachments.set(route, attachments);
      for (const attachment of attachments) this.#addPaths(attachment);
    }
  }

  /** What is in force below a target: on each path through it, or else at the target itself. */
  below(target: Reference): readonly (RoutePath | BareTarget)[] {
    const place = this.#placeOf(target);
    if (place.paths.length > 0) return place.paths;
    const whole = this.#place(resolve(this.input, target) ?? nameOf(target));
    return [{ target, ...this.#protection([...new Set([whole, place])], FAMILY_NAMES) }];
  }

  /** The sets of several policies of one family that share a target, each from the oldest to the newest. */
  rivals(): (readonly Subject[])[] {
    const sets: Subject[][] = [];
    for (const sections of this.#places.values()) {
      for (const { policies } of sections.values()) {
        for (const family of FAMILY_NAMES) if (policies[family].length > 1) sets.push(policies[family]);
      }
    }
    return sets;
  }

  /** The first of two duplicates stands for both. */
  #distinct(kinds: readonly GroupKind[]): Subject[] {
    const { input } = this;
    return kinds.flatMap((kind) =>
      input.ofKind(kind).filter((each) => input.find(kind, namespaceOf(each), each.manifest.metadata.name) === each),
    );
  }

  #place(object: Subject | string, section = ''): Place {
    let sections = this.#places.get(object);
    if (!sections) this.#places.set(object, (sections = new Map()));
    let place = sections.get(section);
    if (!place) sections.set(section, (place = new Place()));
    return place;
  }

  #placeOf(target: Reference): Place {
    return this.#place(resolve(this.input, target) ?? nameOf(target), text(target.written.sectionName));
  }

  #protection(places: readonly Place[], families: readonly Family[]): Protection {
    const protection: { [family in Family]?: EffectivePolicy } = {};
    for (const family of families) {
      let chain: Chain | undefined;
      for (const place of places) {
        if (place.policies[family].length > 0) chain = (chain ?? this.#chains[family]).to(place, family);
      }
      if (chain) protection[family] = chain.effective;
    }
    return protection;
  }

  /** The families that Kuadrant passes over on an attachment, if any, and why. */
  #passedOver({ route, listener, configuredHostnames }: Attachment): [readonly Family[], string] | undefined {
    const isGrpc = route.manifest.kind === 'GRPCRoute';
    if (isGrpc && predates15(this.input)) return [FAMILY_NAMES, 'Kuadrant knows GRPCRoutes only from 1.5'];
    if (configuredHostnames.length === 0) {
      return [
        FAMILY_NAMES,
        `Kuadrant skips a route with no hostname within the listener's, ${String(listener.hostname)}`,
      ];
    }
    return isGrpc ? [['tokenRateLimit'], 'Kuadrant applies no token limits to a GRPCRoute'] : undefined;
  }

  #addPaths(attachment: Attachment): void {
    const { route, parent, gateway, listener, hostnames, configuredHostnames, refusal, byLabels, assumption } =
      attachment;
    const top = gateway ?? nameOf(parent);
    const above = [...new Set([this.#place(top), this.#place(top, text(listener.name)), this.#place(route)])];
    const [skipped = [], reason = ''] = this.#passedOver(attachment) ?? [];
    const applied = FAMILY_NAMES.filter((family) => !skipped.includes(family));
    const sections = sectionsOfRoute(this.input, route);
    for (const [rule, ruleSpec] of rulesOfRoute(route).entries()) {
      const section = sections[rule] as string;
      const places = [...above, this.#place(route, section)];
      const ignored = this.#protection(places, skipped);
      const { auth, rateLimit, tokenRateLimit } = this.#protection(places, applied);
      // Field by field. V8 gives an object that starts with a spread a class of its own, which slows all that read it.
      const path = {
        route,
        parent,
        gateway,
        listener,
        hostnames,
        configuredHostnames,
        refusal,
        byLabels,
        assumption,
        rule,
        section,
        ruleSpec,
        auth,
        rateLimit,
        tokenRateLimit,
        ignored: Object.keys(ignored).length > 0 ? { reason, ...ignored } : undefined,
      } satisfies Record<keyof RoutePath, unknown>;
      (refusal ? this.refusedPaths : this.paths).push(path);
      if (!refusal) for (const place of places) place.paths.push(path);
    }
  }
}

/** The model of an input. It is built once, in time that is linear in the number of paths. */
export const effectiveModel = once((input: Inventory) => new EffectiveModel(input));

/** A path's Gateway as `namespace/name`. */
export function gatewayNameOf({ gateway, parent }: Attachment): string {
  return gateway ? nameOfSubject(gateway) : qualified(parent.namespace, parent.name);
}

/** Groups paths by their route. */
export function byRoute(paths: Iterable<RoutePath>): Map<Subject, RoutePath[]> {
  const routes = new Map<Subject, RoutePath[]>();
  for (const path of paths) append(routes, path.route, path);
  return routes;
}
