import { evaluate } from '@marcbachmann/cel-js';
import fc from 'fast-check';
import { healthRules } from '../../../src/core/health-rules';
import type { HealthRule } from '../../../src/core/plan';
import { luaHealthCheck } from '../../../src/synth/argocd/health';
import { CLAIM_HEALTH, healthExpression, type HealthExpression } from '../../../src/synth/flux/health';
import { documents, EVERYTHING, filesOf, output } from '../../support/gitops';
import { describeWith } from '../../support/needs';
import { planOf } from '../../support/stack';

type Verdict = 'Healthy' | 'Progressing' | 'Degraded';

const plan = planOf(EVERYTHING);
const rules = healthRules(plan);
const ruleOf = (kind: string) => rules.find((rule) => rule.kind === kind) as HealthRule;
const objectWith = (status?: object) => ({ metadata: { generation: 2 }, ...(status && { status }) });
const is = (type: string, status: string, reason = type, more = {}) => ({
  type,
  status,
  reason,
  message: 'm',
  ...more,
});
const conditions = (...list: object[]) => ({ conditions: list });
const [accepted, enforced] = [is('Accepted', 'True'), is('Enforced', 'True')];

const CASES: [kind: string, name: string, status: object | undefined, verdict: Verdict][] = [
  ['AuthPolicy', 'enforced', conditions(accepted, enforced), 'Healthy'],
  ['AuthPolicy', 'overridden', conditions(accepted, is('Enforced', 'False', 'Overridden')), 'Healthy'],
  ['AuthPolicy', 'with no status', undefined, 'Progressing'],
  ['AuthPolicy', 'with an empty status', {}, 'Progressing'],
  ['AuthPolicy', 'only accepted', conditions(accepted), 'Progressing'],
  ['AuthPolicy', 'not enforced yet', conditions(accepted, is('Enforced', 'False', 'Unknown')), 'Progressing'],
  ['AuthPolicy', 'before its target', conditions(is('Accepted', 'False', 'TargetNotFound')), 'Progressing'],
  ['AuthPolicy', 'invalid', conditions(is('Accepted', 'False', 'Invalid')), 'Degraded'],
  [
    'AuthPolicy',
    'enforced before a change',
    { observedGeneration: 1, ...conditions(accepted, enforced) },
    'Progressing',
  ],
  [
    'AuthPolicy',
    'invalid before a change',
    { observedGeneration: 1, ...conditions(is('Accepted', 'False', 'Invalid')) },
    'Progressing',
  ],
  ['RateLimitPolicy', 'conflicted', conditions(enforced, is('Accepted', 'False', 'Conflicted')), 'Degraded'],
  ['Kuadrant', 'ready', { observedGeneration: 2, ...conditions(is('Ready', 'True')) }, 'Healthy'],
  ['Kuadrant', 'not ready', conditions(is('Ready', 'False', 'LimitadorNotReady')), 'Progressing'],
  [
    'Limitador',
    'ready before a change',
    conditions(is('Ready', 'True', 'Ready', { observedGeneration: 1 })),
    'Progressing',
  ],
  ['Authorino', 'with a bare condition', conditions({ type: 'Ready', status: 'False' }), 'Progressing'],
  ['KbsConfig', 'ready', { isReady: true }, 'Healthy'],
  ['TrusteeConfig', 'ready', { isReady: true }, 'Healthy'],
  ['TrusteeConfig', 'not ready', { isReady: false }, 'Progressing'],
  ['TrusteeConfig', 'with an empty status', {}, 'Progressing'],
];

/** As kustomize-controller judges: generations, then `failed`, then `current`. With no status it goes on waiting. */
function inFlux({ current, failed }: HealthExpression, object: any): Verdict {
  if (!object.status || (object.status.observedGeneration ?? 2) !== object.metadata.generation) return 'Progressing';
  if (failed && evaluate(failed, object)) return 'Degraded';
  return evaluate(current, object) ? 'Healthy' : 'Progressing';
}

function luaValue(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `{${value.map(luaValue).join(',')}}`;
  return `{${Object.entries(value).map(([key, item]) => `["${key}"]=${luaValue(item)}`)}}`;
}

/** Runs a check on each object with no more of the standard library than Argo CD opens. */
function inArgoCd(script: string, objects: readonly object[]): Verdict[] {
  const program = `
    local check = assert(loadstring([==[${script}]==]))
    getmetatable("").__index = nil
    for _, obj in ipairs(${luaValue(objects)}) do
      local health = setfenv(check, { obj = obj, ipairs = ipairs, pairs = pairs, tostring = tostring, table = table })()
      assert(health.status == "Healthy" or type(health.message) == "string")
      print(health.status)
    end`;
  return output('lua', ['-'], undefined, program).trim().split('\n') as Verdict[];
}

test.each(CASES)('in Flux, a %s %s', (kind, _name, status, verdict) => {
  expect(inFlux(healthExpression(ruleOf(kind)), objectWith(status))).toBe(verdict);
});

test('in Flux, a claim that waits for its first pod holds nothing up', () => {
  const verdicts = ['Bound', 'Pending', 'Lost'].map((phase) => inFlux(CLAIM_HEALTH, objectWith({ phase })));
  expect(verdicts).toEqual(['Healthy', 'Healthy', 'Degraded']);
});

describeWith(['lua'], 'in Argo CD', () => {
  const { data } = documents(filesOf('argocd', plan)['health/argocd-cm.yaml'])[0];

  test.each(CASES)('a %s %s', (kind, _name, status, verdict) => {
    const script = data[`resource.customizations.health.${ruleOf(kind).group}_${kind}`];
    expect(inArgoCd(script, [objectWith(status)])).toEqual([verdict]);
  });

  test.each(rules)('a $kind is judged as in Flux, whatever its status', (rule) => {
    const generation = fc.constantFrom(1, 2, 2, 2);
    const entries = rule.conditions.map(({ type, tolerated = [], failed = [] }) =>
      fc.record(
        {
          type: fc.constantFrom(type, type, type, `Not${type}`),
          status: fc.constantFrom('True', 'True', 'False', 'False', 'Unknown'),
          reason: fc.constantFrom('Other', ...tolerated, ...failed),
          observedGeneration: generation,
        },
        { requiredKeys: ['type', 'status'], noNullPrototype: true },
      ),
    );
    const status = fc.record(
      { conditions: fc.tuple(...entries), observedGeneration: generation, [rule.readyField ?? 'other']: fc.boolean() },
      { requiredKeys: [], noNullPrototype: true },
    );
    const objects = fc.sample(status, { seed: 6, numRuns: 200 }).map(objectWith);
    const verdicts = inArgoCd(luaHealthCheck(rule), objects);
    expect(verdicts).toEqual(objects.map((object) => inFlux(healthExpression(rule), object)));
    expect(verdicts).toEqual(expect.arrayContaining(['Healthy', 'Progressing']));
  });
});
