/**
 * The changes in protection between two versions. It follows requests and not names: a renamed route is no change,
 * and the requests of a deleted rule are compared with the rule that takes them over.
 */
import { isDeepStrictEqual } from 'node:util';
import { displayName } from '../../core/manifest';
import { type Access, isAnonymous, opensMore, opensWholePaths } from '../effective/access';
import { isWithin } from '../effective/attachment';
import { bypassesOf, describePath } from '../effective/bypasses';
import { skippedGatewayOf } from '../effective/in-force';
import { describeMatch, type HostMatch, hostMatchesOf, loosened, MatchIndex, widened } from '../effective/matches';
import { type BareTarget, effectiveModel, gatewayNameOf, type RoutePath } from '../effective/model';
import { PrefixIndex } from '../effective/prefixes';
import { Inventory } from '../inventory';
import { append, fields, items, once } from '../lib/fields';
import { resolve, sectionNameOf } from '../lib/references';
import {
  bareTargetsOf,
  type ExplainedRule,
  explainProtection,
  explainRule,
  type NamedInput,
  opennessByPolicy,
  placeOfPath,
} from './explanation';
import { type LimitFault, limitFaultsOn } from './limit-faults';
import { labelOf, titleOfPath } from './wording';

/** How the protection of one route rule, or of a policy's target, differs between two versions. */
export interface ProtectionChange {
  /** The stack or the Kustomize root, where there are several. */
  readonly source?: string;
  /** The route rule and its listener, or the target. */
  readonly subject: string;
  /** Whether some of its requests may have lost a rule, or it lets in more requests with no credentials, or is new and open. */
  readonly weakens: boolean;
  /** Unset for one that is new. */
  readonly before?: Access;
  /** Unset for one that is gone. */
  readonly after?: Access;
  readonly lost: readonly ExplainedRule[];
  readonly gained: readonly ExplainedRule[];
  readonly changed: readonly { readonly before: ExplainedRule; readonly after: ExplainedRule }[];
  readonly notes: readonly string[];
}

type Place = RoutePath | BareTarget;

interface Pair {
  readonly old?: Place;
  readonly next?: Place;
  /** Whether `next` takes requests that its listener did not serve before. */
  readonly isNew?: boolean;
  readonly note?: string;
}

const listenerOf = (path: RoutePath): string => `${gatewayNameOf(path)} ${String(path.listener.name)}`;
const ruleOf = (path: RoutePath): string => `${displayName(path.route.manifest)} ${path.section}`;
const matchKey = ({ path, hostname, match }: HostMatch): string =>
  `${listenerOf(path)} ${ruleOf(path)} ${hostname} ${describeMatch(match)}`;

/** Finds the path of one version that takes the requests of a match in another. */
class Routing {
  readonly entries: readonly HostMatch[];
  readonly #own: ReadonlyMap<string, HostMatch>;
  readonly #rules: ReadonlyMap<string, RoutePath>;
  readonly #listeners: ReadonlyMap<string, MatchIndex>;
  readonly #anywhere: MatchIndex;
  /** By listener: the prefixes that take only requests with some method, header or query. */
  readonly #choosy = new Map<string, PrefixIndex>();

  constructor(input: Inventory) {
    const { paths } = effectiveModel(input);
    this.entries = paths.flatMap((path) => hostMatchesOf(path));
    this.#own = new Map(this.entries.map((entry) => [matchKey(entry), entry]));
    this.#rules = new Map(paths.map((path) => [`${listenerOf(path)} ${ruleOf(path)}`, path]));
    const byListener = new Map<string, HostMatch[]>();
    for (const entry of this.entries) append(byListener, listenerOf(entry.path), entry);
    this.#listeners = new Map([...byListener].map(([listener, entries]) => [listener, new MatchIndex(entries)]));
    this.#anywhere = new MatchIndex(this.entries);
    for (const [listener, entries] of byListener) {
      const choosy = entries.filter(({ match }) => match.type === 'PathPrefix' && loosened(match).length > 1);
      this.#choosy.set(listener, new PrefixIndex(choosy));
    }
  }

  /** The same match on the same listener. */
  same(entry: HostMatch): RoutePath | undefined {
    const found =
      this.#own.get(matchKey(entry)) ??
      this.#listeners.get(listenerOf(entry.path))?.same(entry.hostname, entry.match)?.[0];
    return found?.path;
  }

  /** The same match on another listener. */
  moved({ hostname, match }: HostMatch): RoutePath | undefined {
    return this.#anywhere.same(hostname, match)?.[0]?.path;
  }

  /** The same rule of the same route, whatever it matches. */
  namesake({ path }: HostMatch): RoutePath | undefined {
    return this.#rules.get(`${listenerOf(path)} ${ruleOf(path)}`);
  }

  /** The narrowest match on the same listener that is wider. */
  wider({ path, hostname, match }: HostMatch): HostMatch | undefined {
    const index = this.#listeners.get(listenerOf(path));
    return widened(hostname)
      .map((each) => index?.covering(each, match, true))
      .find(Boolean);
  }

  /** The matches that take the requests of one that is gone: the wider one, and those that take some of them first. */
  heirs(entry: HostMatch): HostMatch[] {
    const [wider, { type, path, method }] = [this.wider(entry), entry.match];
    const isAhead = ({ hostname, match }: HostMatch): boolean =>
      !wider ||
      (hostname === wider.hostname
        ? wider.match.type === 'PathPrefix' && wider.match.path.length <= match.path.length
        : isWithin(hostname, wider.hostname));
    const partial = (this.#choosy.get(listenerOf(entry.path))?.over(entry) ?? []).filter(
      (each) =>
        (each.match.method ?? method) === (method ?? each.match.method) &&
        // One with the same prefix had its requests already.
        (type !== 'PathPrefix' || each.match.path !== path) &&
        isAhead(each),
    );
    return wider ? [wider, ...partial] : partial;
  }
}

const routingOf = once((input: Inventory) => new Routing(input));

function* pairs(before: Inventory, after: Inventory): Generator<Pair> {
  const [was, is] = [routingOf(before), routingOf(after)];
  const surviving = new Set(was.entries.filter((entry) => is.same(entry)).map(({ path }) => path));
  const kept = new Set(is.entries.filter((entry) => was.same(entry)).map(({ path }) => path));
  const succeeded = new Set<RoutePath>(surviving);
  for (const entry of is.entries) {
    const [next, same] = [entry.path, was.same(entry)];
    const namesake = was.namesake(entry);
    const edited = namesake && !surviving.has(namesake) && !kept.has(next) ? namesake : undefined;
    const old = same ?? was.moved(entry) ?? edited;
    const wider = old ? undefined : was.wider(entry)?.path;
    if (old) succeeded.add(old);
    const note = wider && `it takes over requests from ${describePath(wider)}`;
    yield { old: old ?? wider, next, isNew: !same, note };
  }
  for (const entry of was.entries) {
    if (is.same(entry)) continue;
    const [heirs, note] = [is.heirs(entry), `it takes over requests for ${describeMatch(entry.match)}`];
    for (const { path: next } of heirs) yield { old: entry.path, next, note };
    if (heirs.length === 0 && !succeeded.has(entry.path)) yield { old: entry.path };
  }
  const known = new Set<string>();
  for (const old of bareTargetsOf(before)) {
    known.add(sectionNameOf(old.target));
    const isGone = resolve(before, old.target) && !resolve(after, old.target);
    // The routes that a Gateway has gained are compared as new ones.
    const places = isGone ? [undefined] : effectiveModel(after).below(old.target);
    for (const next of places) if (!next || 'target' in next || old.target.kind !== 'Gateway') yield { old, next };
  }
  for (const next of bareTargetsOf(after)) if (!known.has(sectionNameOf(next.target))) yield { next };
}

const familyOf = ({ policy }: ExplainedRule): string =>
  /^(Auth|OIDC)/.test(policy) ? 'auth' : /^Token/.test(policy) ? 'token' : 'rate';
const isNamesake = (a: ExplainedRule, b: ExplainedRule): boolean =>
  a.group === b.group && familyOf(a) === familyOf(b) && a.name === b.name;
const isEqual = (a: ExplainedRule, b: ExplainedRule): boolean =>
  a.group === b.group && familyOf(a) === familyOf(b) && isDeepStrictEqual(a.spec, b.spec);

interface Matched<T> {
  readonly lost: readonly T[];
  readonly gained: readonly T[];
  readonly kept: readonly { readonly before: T; readonly after: T }[];
}

/** Pairs each with at most one other, by the first of the tests that finds it a partner. */
function matched<T>(
  before: readonly T[],
  after: readonly T[],
  tests: readonly ((old: T, next: T) => boolean)[],
): Matched<T> {
  const [lost, gained, kept] = [new Set(before), new Set(after), [] as { before: T; after: T }[]];
  for (const isPair of tests) {
    for (const old of lost) {
      const next = [...gained].find((each) => isPair(old, each));
      if (!next) continue;
      kept.push({ before: old, after: next });
      lost.delete(old);
      gained.delete(next);
    }
  }
  return { lost: [...lost], gained: [...gained], kept };
}

/** Whether a fault is new. One that was there follows its limit to a new name, and its entry to a new place in a list. */
function hasNewFault(
  before: readonly LimitFault[],
  after: readonly LimitFault[],
  rules: Matched<ExplainedRule>['kept'],
): boolean {
  const paired = (faults: readonly LimitFault[], side: 'before' | 'after') =>
    faults.map((fault) => {
      const rule = explainRule(fault.rule);
      return { ...fault, pair: rules.find((each) => isNamesake(each[side], rule)) };
    });
  type Paired = ReturnType<typeof paired>[number];
  const isAlike = (old: Paired, next: Paired): boolean =>
    old.sort === next.sort && old.pair !== undefined && old.pair === next.pair;
  const { gained } = matched(paired(before, 'before'), paired(after, 'after'), [
    (old, next) => isAlike(old, next) && isDeepStrictEqual(old.entry, next.entry),
    (old, next) => isAlike(old, next) && old.at === next.at,
  ]);
  return gained.length > 0;
}

const protects = (rule: ExplainedRule): boolean =>
  ['authentication', 'authorization', 'limits'].includes(rule.group) && !isAnonymous(rule);
const decidesAccess = (rule: ExplainedRule): boolean =>
  familyOf(rule) === 'auth' && (rule.group === 'when' || isAnonymous(rule));

const isSkipped = (input: Inventory, place?: Place): boolean =>
  place !== undefined && skippedGatewayOf(input, place) !== undefined;

/**
 * The authorization rules and limits that stay and come under a new condition, their own or their policy's.
 * @param wasOpen otherwise an AuthPolicy's own `when` is judged by the requests that it lets in
 */
function narrowed(
  before: readonly ExplainedRule[],
  after: readonly ExplainedRule[],
  wasOpen: boolean,
): ExplainedRule[] {
  const conditionsOf = (rule: ExplainedRule, all: readonly ExplainedRule[]): unknown[] => {
    const gate = all.find((each) => each.group === 'when' && familyOf(each) === familyOf(rule));
    return [...items(fields(rule.spec).when), ...(rule.group === 'limits' || wasOpen ? items(gate?.spec) : [])];
  };
  return before.filter((old) => {
    if (old.group !== 'authorization' && old.group !== 'limits') return false;
    const next = after.find((each) => isEqual(old, each)) ?? after.find((each) => isNamesake(old, each));
    const known = conditionsOf(old, before);
    return next && conditionsOf(next, after).some((each) => !known.some((other) => isDeepStrictEqual(each, other)));
  });
}

function changeOf(before: Inventory, after: Inventory, { old, next, isNew, note }: Pair): ProtectionChange | undefined {
  const bypasses = (input: Inventory, place?: Place) => (place && 'route' in place ? bypassesOf(input, place) : []);
  const [oldFaults, faults] = [old ? limitFaultsOn(before, old) : [], next ? limitFaultsOn(after, next) : []];
  const [was, is] = [old && explainProtection(before, old, oldFaults), next && explainProtection(after, next, faults)];
  // A rule that has only another name, or comes from another policy, is no change.
  const { lost, gained, kept } = matched(is ? (was?.rules ?? []) : [], is?.rules ?? [], [isNamesake, isEqual]);
  const changed = kept.filter((rule) => !isEqual(rule.before, rule.after));
  const bypassed = bypasses(after, next).length > bypasses(before, old).length ? bypasses(after, next) : [];
  const [from, to] = [old && opennessByPolicy(before, old), next && opennessByPolicy(after, next)];
  const confined = narrowed(was?.rules ?? [], is?.rules ?? [], from?.access === 'open');
  // Conditions that are not about the URL path alone cannot be compared, so any change to them counts.
  const unsure =
    to?.access === 'partly-open' &&
    from?.access === 'partly-open' &&
    !(to.openPaths && from.openPaths && opensWholePaths(old?.auth)) &&
    [...gained, ...changed.map((each) => each.after)].some(decidesAccess);
  const opened = from && to ? opensMore(from, to) || unsure : false;
  const skipped = isSkipped(after, next) && !isSkipped(before, old) && was?.rules.some(protects) === true;
  const spoilt = Boolean(was?.limits.length) && hasNewFault(oldFaults, faults, kept);
  const weakens =
    opened ||
    skipped ||
    spoilt ||
    lost.some(protects) ||
    confined.length > 0 ||
    bypassed.length > 0 ||
    (isNew === true && is?.access !== 'authenticated');
  const place = (next ?? old) as Place;
  if (was && is && !weakens && !isNew && was.access === is.access && lost.length + gained.length + changed.length === 0)
    return undefined;
  return {
    subject: 'route' in place ? titleOfPath(placeOfPath(place)) : sectionNameOf(place.target),
    weakens,
    before: was?.access,
    after: is?.access,
    lost,
    gained,
    changed,
    notes: [
      ...(note ? [note] : isNew && was ? ['it serves new hostnames, paths or listeners'] : []),
      ...confined.map((rule) => `some requests may lose the ${labelOf(rule)} ${rule.name} to a new condition`),
      ...(is?.notes ?? []),
      ...bypassed.map(({ reason }) => reason),
    ],
  };
}

function changesBetween(before: Inventory, after: Inventory): ProtectionChange[] {
  const seen = new Map<Place | undefined, Map<Place | undefined, Pair>>();
  for (const pair of pairs(before, after)) {
    const olds = seen.get(pair.next) ?? new Map<Place | undefined, Pair>();
    if (pair.isNew || !olds.has(pair.old)) olds.set(pair.old, pair);
    seen.set(pair.next, olds);
  }
  return [...seen.values()].flatMap((olds) =>
    [...olds.values()].flatMap((pair) => changeOf(before, after, pair) ?? []),
  );
}

/** Those that weaken come first. Sets are paired by name, and one with no partner is compared with all that have none. */
export function changesIn(before: readonly NamedInput[], after: readonly NamedInput[]): ProtectionChange[] {
  const olds = new Map(before.map(({ name, input }) => [name, input]));
  const left = before.filter(({ name }) => !after.some((each) => each.name === name));
  const rest = left.length === 1 && left[0] ? left[0].input : new Inventory(left.flatMap(({ input }) => input.objects));
  const sets = after.map(({ name, input }) => ({ name, old: olds.get(name) ?? rest, input }));
  if (after.every(({ name }) => olds.has(name))) {
    sets.push(...left.map(({ name, input }) => ({ name, old: input, input: new Inventory([]) })));
  }
  return sets
    .flatMap(({ name, old, input }) =>
      changesBetween(old, input).map((change) => ({ ...(name !== undefined && { source: name }), ...change })),
    )
    .sort((a, b) => Number(b.weakens) - Number(a.weakens));
}
