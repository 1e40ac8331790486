/** A policy as a set of named rules, and how the policies over one route rule merge into one. */
import type { FieldPath, Subject } from '../../core/check';
import { dig, isRecord } from '../../core/manifest';
import { type Fields, fields, items, once, records, specOf } from '../lib/fields';

/** The groups that map names to rules in an AuthPolicy, with their place in it. */
const NAMED_AUTH_GROUPS = {
  patterns: ['patterns'],
  authentication: ['rules', 'authentication'],
  metadata: ['rules', 'metadata'],
  authorization: ['rules', 'authorization'],
  callbacks: ['rules', 'callbacks'],
  headers: ['rules', 'response', 'success', 'headers'],
  filters: ['rules', 'response', 'success', 'filters'],
} as const;

const DENIALS = ['unauthenticated', 'unauthorized'] as const;

export type RuleGroup = keyof typeof NAMED_AUTH_GROUPS | (typeof DENIALS)[number] | 'when' | 'limits';

/** The unit of a merge. A policy's whole top-level `when` is one rule, and so is each of its two denials. */
export interface PolicyRule {
  readonly group: RuleGroup;
  /** Empty in the groups that hold one rule. */
  readonly name: string;
  readonly spec: unknown;
  readonly policy: Subject;
  readonly field: FieldPath;
}

/** What is left of the policies of one kind over a route rule. */
export interface EffectivePolicy {
  readonly rules: readonly PolicyRule[];
  readonly overridden: readonly { readonly rule: PolicyRule; readonly by: Subject }[];
  /** All that took part, from the Gateway's down to the route rule's. */
  readonly policies: readonly Subject[];
}

interface Stance {
  readonly overrides: boolean;
  readonly atomic: boolean;
  readonly rules: readonly PolicyRule[];
}

export function rulesIn(effective: EffectivePolicy | undefined, group: RuleGroup): PolicyRule[] {
  return effective?.rules.filter((rule) => rule.group === group) ?? [];
}

/** An OIDCPolicy acts through the AuthPolicy that its extension makes from it. */
function oidcStance(policy: Subject): Stance {
  const { provider, auth } = specOf(policy);
  const claims = Object.keys(fields(fields(auth).claims));
  const jwt = { jwt: { issuerUrl: fields(provider).issuerURL, jwksUrl: fields(provider).jwksURL } };
  const patterns = { patternMatching: { claims: fields(auth).claims } };
  const rules: PolicyRule[] = [
    { group: 'authentication', name: 'oidc', spec: jwt, policy, field: ['spec', 'provider'] },
    { group: 'unauthenticated', name: '', spec: { code: 302 }, policy, field: ['spec', 'provider'] },
  ];
  if (claims.length > 0) {
    rules.push({ group: 'authorization', name: 'oidc', spec: patterns, policy, field: ['spec', 'auth', 'claims'] });
  }
  return { overrides: true, atomic: false, rules };
}

/** The window of each period that a PlanPolicy can set a limit for. */
export const PLAN_WINDOWS = { daily: '24h', weekly: '168h', monthly: '730h', yearly: '8760h' };

/** A PlanPolicy acts through a RateLimitPolicy with one limit for each tier. */
function planStance(policy: Subject): Stance {
  const rules = records(specOf(policy).plans).map(({ tier, limits }, index): PolicyRule => {
    const rates = Object.entries(PLAN_WINDOWS).flatMap(([period, window]) => {
      const limit = fields(limits)[period];
      return limit == null ? [] : { limit, window };
    });
    const spec = {
      rates: [...rates, ...items(fields(limits).custom)],
      when: [{ predicate: `auth.kuadrant.plan == "${String(tier)}"` }],
    };
    return { group: 'limits', name: String(tier), spec, policy, field: ['spec', 'plans', index] };
  });
  return { overrides: false, atomic: true, rules };
}

/** A policy's rules, and how it treats the policies below it. Rules outside both blocks are atomic defaults. */
export const stanceOf = once((policy: Subject): Stance => {
  const { kind } = policy.manifest;
  if (kind === 'OIDCPolicy') return oidcStance(policy);
  if (kind === 'PlanPolicy') return planStance(policy);

  const block = ['defaults', 'overrides'].find((key) => isRecord(specOf(policy)[key]));
  const root = block ? ['spec', block] : ['spec'];
  const body: Fields = fields(dig(policy.manifest, ...root));
  const rules: PolicyRule[] = [];
  const add = (group: RuleGroup, name: string, spec: unknown, ...field: string[]): void => {
    if (spec != null) rules.push({ group, name, spec, policy, field: [...root, ...field] });
  };
  if (items(body.when).length > 0) add('when', '', body.when, 'when');
  const groups = kind === 'AuthPolicy' ? NAMED_AUTH_GROUPS : { limits: ['limits'] };
  for (const [group, field] of Object.entries<readonly string[]>(groups)) {
    const named = fields(dig(body, ...field));
    for (const name of Object.keys(named)) add(group as RuleGroup, name, named[name], ...field, name);
  }
  for (const denial of DENIALS) add(denial, '', dig(body, 'rules', 'response', denial), 'rules', 'response', denial);
  return { overrides: block === 'overrides', atomic: !block || body.strategy !== 'merge', rules };
});

const keyOf = ({ group, name }: PolicyRule): string => `${group}#${name}`;

/** Conditions and patterns alone do not make a policy count against an atomic default. */
export const isSubstantial = ({ group }: PolicyRule): boolean => group !== 'when' && group !== 'patterns';

/**
 * Merges as kuadrant-operator does. It starts from the most specific policy, and each one above decides by its own
 * strategy what becomes of the result so far.
 * @param policies from the least specific to the most, and on one target from the oldest to the newest
 */
export function merge(policies: readonly Subject[]): EffectivePolicy {
  const inForce = new Map<string, PolicyRule>();
  const overridden: { rule: PolicyRule; by: Subject }[] = [];
  for (const policy of policies.toReversed()) {
    const { overrides, atomic, rules } = stanceOf(policy);
    if (atomic) {
      const holder = overrides ? undefined : [...inForce.values()].find(isSubstantial);
      for (const rule of holder ? rules : inForce.values()) overridden.push({ rule, by: holder?.policy ?? policy });
      if (holder) continue;
      inForce.clear();
    }
    for (const rule of rules) {
      const key = keyOf(rule);
      const rival = inForce.get(key);
      if (rival) overridden.push(overrides ? { rule: rival, by: policy } : { rule, by: rival.policy });
      if (!rival || overrides) inForce.set(key, rule);
    }
  }
  const rules = [...inForce.keys()].sort().map((key) => inForce.get(key) as PolicyRule);
  return { rules, overridden, policies };
}
