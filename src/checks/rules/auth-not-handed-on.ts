import type { Subject } from '../../core/check';
import { dig, isRecord } from '../../core/manifest';
import { verdictOn } from '../cel/places';
import { isAmong, type Path, type Read, usesOf } from '../cel/reads';
import {
  type BareTarget,
  type EffectivePolicy,
  nameOfSubject,
  type PolicyRule,
  type Protection,
  type RoutePath,
  rulesIn,
} from '../effective/model';
import { declaresOutsideAuth, isWhole, protectionsBelow } from '../effective/protections';
import { ensuredFor, type Expression, expressionsOf } from '../lib/expressions';
import { append, fields, mention, once, records, text } from '../lib/fields';
import { kuadrant } from '../lib/kinds';
import { nearest } from '../lib/nearest';
import { nameOf } from '../lib/references';
import type { BuiltInCheck, BuiltInProblem } from '../built-in-check';

/** The harm of reading a value that is not there. */
export const NO_LIMITS = 'no limits';

const KINDS = [kuadrant('RateLimitPolicy'), kuadrant('TokenRateLimitPolicy')];

const URL_PARTS = ['host', 'path', 'url_path'];

const predicates = (when: unknown): string[] => records(when).flatMap(({ predicate }) => text(predicate) ?? []);

/** A limit's read of `auth.*`. */
interface Use {
  readonly policy: Subject;
  readonly expression: Expression;
  readonly read: Read;
}

/** One set of effective policies under which a read happens. */
interface Setting {
  readonly protection: RoutePath | BareTarget;
  readonly auth: EffectivePolicy;
  readonly limits: EffectivePolicy;
}

/** A policy's reads of `auth.*`. Kuadrant's extensions hand on `auth.kuadrant` by themselves. */
const usesIn = once((policy: Subject): Use[] =>
  expressionsOf(policy)
    .filter(({ source, place }) => source.includes('auth') && !verdictOn(source, place))
    .flatMap((expression) => usesOf(expression.source).reads.map((read) => ({ policy, expression, read })))
    .filter(({ read: { path } }) => path[0] === 'auth' && path.length > 1 && path[1] !== 'kuadrant'),
);

/** By the key under `auth`: the properties that are handed on, or undefined where they are not known. */
const handedOn = once((auth: EffectivePolicy) => {
  const entries = rulesIn(auth, 'filters').map(({ name, spec }) => {
    const properties = dig(spec, 'json', 'properties');
    return [text(fields(spec).key) ?? name, isRecord(properties) ? Object.keys(properties) : undefined] as const;
  });
  return new Map(entries);
});

/** The shortest start of a path that is not handed on. */
function missingPart({ auth }: Setting, path: Path): Path | undefined {
  const [, key = '', property] = path;
  if (!handedOn(auth).has(key)) return path.slice(0, 2);
  const properties = handedOn(auth).get(key);
  return property !== undefined && properties && !properties.includes(property) ? path.slice(0, 3) : undefined;
}

/** Whether the expression gets by without that part. Reading a missing key fails even to compare it with null. */
function isGuarded({ policy, expression, read }: Use, part: Path): boolean {
  const present = [...read.present, ...ensuredFor(policy, expression)].filter(
    ({ by }) => by !== 'null' || part.length === 1,
  );
  return isAmong(part, present) || (read.path.length === part.length && (read.test ?? 'null') !== 'null');
}

const hasOtherLimits = ({ limits }: Setting): boolean => rulesIn(limits, 'limits').length > 1;
const isPublic = ({ auth }: Setting): boolean =>
  rulesIn(auth, 'authentication').every(({ spec }) => 'anonymous' in fields(spec));
const whereOf = ({ protection }: Setting): string =>
  'route' in protection
    ? `${protection.route.manifest.kind} ${nameOfSubject(protection.route)}`
    : nameOf(protection.target);

/** The conditions over a read: the policy's own `when`, and that of its limit. */
const conditionsOver = ({ policy, expression: { field } }: Use): string[] =>
  field.flatMap((_key, length) => predicates(dig(policy.manifest, ...field.slice(0, length), 'when')));

/** Whether a limit that is over several routes picks among them by URL, so that it may never be read on one. */
function picksRoutes(use: Use, settings: readonly Setting[]): boolean {
  const isShared = settings.length > 1 || dig(use.policy.manifest, 'spec', 'targetRef', 'kind') === 'Gateway';
  const readsUrl = ({ path: [root, part = ''] }: Read) => root === 'request' && URL_PARTS.includes(part);
  return isShared && conditionsOver(use).some((source) => usesOf(source).reads.some(readsUrl));
}

function remedyFor({ auth }: Setting, [, key = '', property = 'NAME']: Path): string {
  const offered = [...handedOn(auth)].flatMap(([name, keys]) => keys?.map((each) => `${name}.${each}`) ?? name);
  const meant = nearest(`${key}.${property}`, offered);
  const filter = `{ ${key}: { json: { properties: { ${property}: { expression: ... } } } } }`;
  return `${meant ? `Did you mean auth.${meant}? If not, add` : 'Add'} this to the AuthPolicy's rules.response.success.filters: ${filter}`;
}

function notHandedOn(use: Use, settings: readonly Setting[], isSure: boolean): BuiltInProblem | undefined {
  const { path } = use.read;
  const lacking = settings.flatMap((setting) => {
    const part = missingPart(setting, path);
    return part ? [{ setting, guarded: isGuarded(use, part) }] : [];
  });
  // A public route beside others is meant to have no user. It is broken only if that costs it other limits.
  const broken = lacking.find(
    ({ setting, guarded }) =>
      !guarded && isWhole(setting.protection) && (hasOtherLimits(setting) || lacking.length === settings.length),
  );
  const worst = broken ?? lacking.find(({ setting, guarded }) => !guarded || !isPublic(setting));
  if (!worst) return undefined;
  const { setting, guarded } = worst;
  const source = (setting.auth.rules[0]?.policy ?? setting.auth.policies.at(-1)) as Subject;
  const picks = picksRoutes(use, settings);
  const unless = picks ? ", unless the limit's `when` leaves that route out" : '';
  const outcome = guarded ? 'this limit never sees it' : `no limit of this kind applies${unless}`;
  return {
    severity: broken && isSure && !picks ? 'error' : 'warning',
    message: `reads ${path.slice(0, 3).join('.')}, which ${mention(source)} does not hand on. So on ${whereOf(setting)} ${outcome}`,
    harm: guarded ? 'value unseen' : NO_LIMITS,
    remedy: remedyFor(setting, path),
  };
}

/** Where an AuthPolicy's own `when` passes a request by, there is no `auth` at all. */
function bypassed(use: Use, settings: readonly Setting[]): BuiltInProblem | undefined {
  const own = conditionsOver(use);
  for (const setting of settings) {
    const [when] = rulesIn(setting.auth, 'when');
    if (!when || !hasOtherLimits(setting) || isGuarded(use, ['auth'])) continue;
    if (predicates(when.spec).every((each) => own.includes(each))) continue;
    return {
      severity: 'warning',
      message: `reads auth data, which requests lack when the \`when\` of ${mention(when.policy)} passes them by. So on ${whereOf(setting)} no limit of this kind applies to those`,
      harm: 'no limits for some requests',
      remedy: "Add to the limit's when: auth != null",
    };
  }
  return undefined;
}

const holds = ({ policy, field }: PolicyRule, use: Use): boolean =>
  policy === use.policy &&
  field.length < use.expression.field.length &&
  field.every((key, index) => key === use.expression.field[index]);

/** The reads that are in force anywhere, each with its distinct settings. */
function settingsOfUses(protections: Iterable<RoutePath | BareTarget>, inForce?: Protection): Map<Use, Setting[]> {
  const settings = new Map<Use, Setting[]>();
  const seenWith = new Map<EffectivePolicy, Set<EffectivePolicy>>();
  for (const protection of protections) {
    const { auth, rateLimit, tokenRateLimit } = inForce ?? protection;
    for (const limits of [rateLimit, tokenRateLimit]) {
      if (!auth || !limits || seenWith.get(limits)?.has(auth)) continue;
      seenWith.set(limits, (seenWith.get(limits) ?? new Set<EffectivePolicy>()).add(auth));
      for (const policy of limits.policies) {
        for (const use of usesIn(policy)) {
          if (limits.rules.some((rule) => holds(rule, use))) append(settings, use, { protection, auth, limits });
        }
      }
    }
  }
  return settings;
}

function problemsOf(
  uses: ReadonlyMap<Use, Setting[]>,
  isSure: (policy: Subject) => boolean,
): Map<Subject, BuiltInProblem[]> {
  const problems = new Map<Subject, Map<string, BuiltInProblem>>();
  for (const [use, settings] of uses) {
    const { policy, expression, read } = use;
    const problem = notHandedOn(use, settings, isSure(policy)) ?? bypassed(use, settings);
    if (!problem) continue;
    // A value and the tests for it make one finding, about the longest path.
    const key = `${expression.field.slice(0, -3).join()} ${read.path[1]} ${problem.severity}`;
    const known = problems.get(policy) ?? new Map<string, BuiltInProblem>();
    if (!read.test || !known.has(key)) known.set(key, { ...problem, field: expression.field });
    problems.set(policy, known);
  }
  return new Map([...problems].map(([policy, known]) => [policy, [...known.values()]]));
}

/** By policy: what this check has against the limits of one place, taken by itself. */
export const authReadProblemsOn = (
  place: RoutePath | BareTarget,
  inForce: Protection,
): Map<Subject, BuiltInProblem[]> => problemsOf(settingsOfUses([place], inForce), () => false);

export const authNotHandedOn: BuiltInCheck = {
  id: 'auth-not-handed-on',
  severity: 'error',
  severityNote:
    'A warning where the route or its Gateway is outside the input, where the limit tests for the value first or ' +
    'picks its routes by URL, and where only some routes lack the value and have no other limit to lose.',
  summary: "A limit reads something under `auth.*` that the route's effective AuthPolicy does not hand on.",
  reason:
    'A limit sees only what `response.success.filters` gives it. Reading anything else fails, which switches off all ' +
    "the route's limits of that kind, while both policies are reported as enforced.",
  remedy: "Hand the value on under the AuthPolicy's `response.success.filters`.",
  run(input, report) {
    const policies = input.ofKinds(KINDS).filter((policy) => usesIn(policy).length > 0);
    if (policies.length === 0) return;
    const isSure = (policy: Subject): boolean => !declaresOutsideAuth(input, policy);
    for (const [policy, problems] of problemsOf(settingsOfUses(protectionsBelow(input, policies)), isSure)) {
      for (const problem of problems) report(policy, problem);
    }
  },
};
