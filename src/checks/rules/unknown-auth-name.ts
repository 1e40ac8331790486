import type { FieldPath, Problem, Subject } from '../../core/check';
import { dig } from '../../core/manifest';
import { PLACES } from '../cel/places';
import { isAmong, usesOf } from '../cel/reads';
import type { EffectivePolicy, PolicyRule, RuleGroup } from '../effective/model';
import { declaresOutsideAuth, isWhole, protectionsBelow } from '../effective/protections';
import { CEL_FIELDS, ensuredFor, expressionsOf, placeInAuth } from '../lib/expressions';
import { fields, once, walk } from '../lib/fields';
import { AUTH_CONFIG, AUTH_POLICY } from '../lib/kinds';
import { nearest } from '../lib/nearest';
import type { BuiltInCheck } from '../built-in-check';

/** A name that a rule uses. */
interface Use {
  /** `patterns`, or the field of `auth` that it is looked up in. */
  readonly among: string;
  readonly name: string;
  readonly field: FieldPath;
  /** Whether the rule tests that it is there. */
  readonly guarded?: boolean;
}

/** The groups whose rules go by each kind of name. */
const NAMED = new Map<string, readonly RuleGroup[]>([
  ['patterns', ['patterns']],
  ['metadata', ['metadata']],
  ['authorization', ['authorization']],
  ['response', ['headers', 'filters']],
]);

/** What a selector can start with, and what can follow `auth`. */
const FIXED = new Map([
  ['', ['context', 'request', 'source', 'destination', 'metadata', 'auth']],
  ['auth', ['identity', 'metadata', 'authorization', 'response', 'callbacks']],
]);

/** The order in which Authorino runs rules. Named patterns run wherever they are used. */
const PHASES: readonly (readonly RuleGroup[])[] = [
  ['when'],
  ['authentication'],
  ['unauthenticated'],
  ['metadata'],
  ['authorization'],
  ['unauthorized'],
  ['headers', 'filters'],
  ['callbacks', 'patterns'],
];

/** An AuthConfig's rules, as an AuthPolicy's are listed. */
function rulesOfConfig(policy: Subject): PolicyRule[] {
  const success = ['response', 'success'];
  const named: [RuleGroup, ...string[]][] = [
    ['headers', ...success, 'headers'],
    ['filters', ...success, 'dynamicMetadata'],
    ...(['patterns', 'authentication', 'metadata', 'authorization', 'callbacks'] as const).map(
      (group): [RuleGroup, string] => [group, group],
    ),
  ];
  const rule = (group: RuleGroup, name: string, ...keys: string[]): PolicyRule => {
    const field = ['spec', ...keys];
    return { group, name, policy, field, spec: dig(policy.manifest, ...field) };
  };
  return [
    rule('when', '', 'when'),
    ...(['unauthenticated', 'unauthorized'] as const).map((group) => rule(group, '', 'response', group)),
    ...named.flatMap(([group, ...keys]) =>
      Object.keys(fields(dig(policy.manifest, 'spec', ...keys))).map((name) => rule(group, name, ...keys, name)),
    ),
  ];
}

/** The plain keys at the start of each path in a selector, which is one path or a text with paths in braces. */
function pathsIn(selector: string): string[][] {
  const paths = selector.includes('{') ? /\{(auth(?:\.[\w-]+)+)(?=[.|}])/g : /^([\w-]+(?:\.[\w-]+)*)(?=$|[.|])/g;
  return [...selector.matchAll(paths)].map(([, path = '']) => path.split('.'));
}

const usesIn = once(({ policy, field: start, spec }: PolicyRule): Use[] => {
  const uses: Use[] = [];
  walk(spec, [...start], (key, value, path) => {
    if (typeof value !== 'string' || !value) return key !== 'value';
    if (key !== 'patternRef' && key !== 'selector' && !value.includes('auth')) return true;
    const field = [...path];
    if (key === 'patternRef') uses.push({ among: 'patterns', name: value, field });
    for (const keys of key === 'selector' ? pathsIn(value) : []) {
      const depth = keys[0] === 'auth' ? 3 : 1;
      uses.push(...keys.slice(0, depth).map((name, index) => ({ among: keys[index - 1] ?? '', name, field })));
    }
    const reads = value.includes('auth') && CEL_FIELDS.includes(key) ? usesOf(value).reads : [];
    for (const { path: keys, present, test } of reads) {
      const [root, among = '', name] = keys;
      // Most reads are of `auth.identity`, where any name may be.
      if (root !== 'auth' || name === undefined || among === 'patterns' || among === 'identity') continue;
      const expression = expressionAt(policy).get(field.join('\n'));
      if (!expression || expression.place === PLACES.authCondition) break;
      const guarded = !!test || isAmong(keys.slice(0, 3), [...present, ...ensuredFor(policy, expression)]);
      uses.push({ among, name, field, guarded });
    }
    return true;
  });
  return uses;
});

const expressionAt = once(
  (policy: Subject) => new Map(expressionsOf(policy).map((each) => [each.field.join('\n'), each])),
);

function outcomeOf({ policy }: PolicyRule, { among, field }: Use): string {
  const isSelector = field.at(-1) === 'selector';
  const isCondition = field.at(-1) === 'predicate' || among === 'patterns';
  const place = placeInAuth(policy.manifest.kind, field, isCondition);
  if (isSelector) return 'it selects nothing, and counts as empty text for every request';
  if (among !== 'patterns') return place.fails;
  return place === PLACES.pattern
    ? 'Authorino leaves the test out, and callers get in whom it would refuse'
    : 'Authorino leaves the condition out';
}

const phaseOf = ({ group }: PolicyRule): number => PHASES.findIndex((groups) => groups.includes(group));
const priorityOf = ({ spec }: PolicyRule): number => Number(fields(spec).priority ?? 0);

/** What is wrong with reading the result of a rule that has not run yet. */
function tooEarly(reader: PolicyRule, use: Use, named: PolicyRule): Problem | undefined {
  const lead = phaseOf(reader) - phaseOf(named) || priorityOf(reader) - priorityOf(named);
  if (lead > 0 || use.guarded || use.among === 'patterns') return undefined;
  const remedy = `Give this rule a priority of ${priorityOf(named) + 1}, so that it runs after ${named.name}.`;
  return {
    severity: lead === 0 ? 'warning' : 'error',
    message: `reads auth.${use.among}.${use.name}, which is made ${lead === 0 ? 'at the same time' : 'only later'}. Without it, ${outcomeOf(reader, use)}`,
    remedy: phaseOf(reader) === phaseOf(named) ? remedy : `Read it in a rule that runs after the ${use.among} rules.`,
  };
}

/** Whether nothing outside the input can be expected to supply a name, which may be a slip for a known one. */
type IsSure = (policy: Subject, isSlip: boolean) => boolean;

function* problemsOf(rules: readonly PolicyRule[], isSure: IsSure) {
  if (rules.every((rule) => usesIn(rule).length === 0)) return;
  const byName = new Map(
    [...NAMED].map(([among, groups]) => [
      among,
      new Map(rules.filter(({ group }) => groups.includes(group)).map((rule) => [rule.name, rule])),
    ]),
  );
  for (const rule of rules) {
    for (const use of usesIn(rule)) {
      const { among, name, field, guarded } = use;
      const named = byName.get(among)?.get(name);
      const early = named && tooEarly(rule, use, named);
      if (early) yield [rule.policy, { ...early, field }] as const;
      // Kuadrant's extensions add the response `kuadrant`.
      if (named || (among === 'response' && name === 'kuadrant')) continue;
      const known = FIXED.get(among) ?? (byName.has(among) ? [...(byName.get(among)?.keys() ?? [])] : undefined);
      if (!known || known.includes(name)) continue;
      const meant = nearest(name, known);
      if (guarded && !meant) continue;
      const what = FIXED.has(among) ? 'field' : among === 'patterns' ? 'pattern' : `${among} rule`;
      const problem: Problem = {
        field,
        severity: !guarded && (FIXED.has(among) || isSure(rule.policy, meant !== undefined)) ? 'error' : 'warning',
        message: `there is no ${what} named ${name}${known.length > 0 ? `, only ${known.join(', ')}` : ''}. So ${guarded ? 'the test for it is never true' : outcomeOf(rule, use)}`,
        remedy: meant && `Write ${meant} in place of ${name}.`,
      };
      yield [rule.policy, problem] as const;
    }
  }
}

export const unknownAuthName: BuiltInCheck = {
  id: 'unknown-auth-name',
  severity: 'error',
  severityNote:
    'A warning where a policy outside the input could supply the name, where the rule tests for it first, and for two ' +
    'rules that run at the same time.',
  summary:
    'A `patternRef`, a selector or an expression names a pattern or a rule that the effective AuthPolicy or the ' +
    'AuthConfig lacks, or one that has not run yet.',
  reason: 'Authorino takes an unknown pattern for a test that everyone passes, and reports the policy as ready.',
  remedy: 'Correct the name, or add the pattern or the rule.',
  run(input, report) {
    const reported = once((_policy: Subject) => new Set<string>());
    const reportAll = (rules: readonly PolicyRule[], isSure: IsSure): void => {
      for (const [policy, problem] of problemsOf(rules, isSure)) {
        const key = String(problem.field);
        if (!reported(policy).has(key)) report(policy, problem);
        reported(policy).add(key);
      }
    };
    for (const config of input.ofKind(AUTH_CONFIG)) reportAll(rulesOfConfig(config), () => true);

    const policies = input.ofKind(AUTH_POLICY);
    if (policies.length === 0) return;
    const effective = new Map<EffectivePolicy, boolean>();
    for (const protection of protectionsBelow(input, policies)) {
      if (protection.auth && !effective.get(protection.auth)) effective.set(protection.auth, isWhole(protection));
    }
    for (const [{ rules }, whole] of effective) {
      reportAll(rules, (policy, isSlip) => (whole || isSlip) && !declaresOutsideAuth(input, policy));
    }
  },
};
