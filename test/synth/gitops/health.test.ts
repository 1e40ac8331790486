import { evaluate } from '@marcbachmann/cel-js';
import fc from 'fast-check';
import { healthRules } from '../../../src/core/health-rules';
import type { HealthRule } from '../../../src/core/plan';
import { luaHealthCheck } from '../../../src/synth/argocd/health';
import { CLAIM_HEALTH, healthExpression, type HealthExpression } from '../../../src/synth/flux/health';
import { documents, EVERYTHING, filesOf, GITOPS, LEAN, output } from '../../support/gitops';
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
  ['Kuadrant', 'without Gateway API', conditions(is('Ready', 'False', 'MissingDependency')), 'Degraded'],
  ['Limitador', 'starting', conditions(is('Ready', 'False', 'LimitadorNotAvailable')), 'Progressing'],
  ['Limitador', 'without its Secret', conditions(is('Ready', 'False', 'ReconcilliationError')), 'Degraded'],
  ['Authorino', 'before its certificate', conditions(is('Ready', 'False', 'TlsSecretNotProvided')), 'Progressing'],
  [
    'Authorino',
    'that cannot be deployed',
    conditions(is('Ready', 'False', 'UnableToBuildDeploymentObject')),
    'Degraded',
  ],
  ['Authorino', 'starting', conditions(is('Ready', 'False', 'DeploymentNotReady')), 'Progressing'],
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
function inArgoCd(script: string, objects: readonly object[], zone = 'UTC0'): Verdict[] {
  const program = `
    local function require(name) return ({ os = { time = os.time, date = os.date } })[name] end
    local check = assert(loadstring([==[${script}]==]))
    getmetatable("").__index = nil
    for _, obj in ipairs(${luaValue(objects)}) do
      local health = setfenv(check, { obj = obj, ipairs = ipairs, pairs = pairs, tostring = tostring, table = table, require = require })()
      assert(health.status == "Healthy" or type(health.message) == "string")
      print(health.status)
    end`;
  return output('env', [`TZ=${zone}`, 'lua', '-'], undefined, program)
    .trim()
    .split('\n') as Verdict[];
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

  describe('a wait', () => {
    const ago = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString().replace(/\.\d+/, '');
    /** An object from yesterday, whose spec and status were last written so many minutes ago. */
    const aged = (status: object | undefined, spec: number, reported = 0) => ({
      metadata: {
        generation: 2,
        creationTimestamp: ago(1440),
        managedFields: [{ time: ago(spec) }, { time: ago(reported), subresource: 'status' }],
      },
      ...(status && { status }),
    });
    const ready = (status: string, minutes: number) =>
      conditions(is('Ready', status, 'LimitadorNotAvailable', { lastTransitionTime: ago(minutes) }));
    const limitador = data['resource.customizations.health.limitador.kuadrant.io_Limitador'];

    test.each(['UTC0', 'EAST-9', 'WEST8'])('fails once nothing has changed for ten minutes, in the zone %s', (zone) => {
      const cases: [object, Verdict][] = [
        [aged(ready('False', 11), 11), 'Degraded'],
        [aged(undefined, 11), 'Degraded'],
        [aged({ observedGeneration: 1, ...ready('True', 60) }, 11), 'Degraded'],
        // The commit that mends it gets its own ten minutes, and so does a pod that restarts.
        [aged(ready('False', 60), 1), 'Progressing'],
        [aged(ready('False', 1), 60), 'Progressing'],
        [aged(undefined, 1), 'Progressing'],
        [aged(ready('True', 60), 60), 'Healthy'],
      ];
      const objects = cases.map(([object]) => object);
      expect(inArgoCd(limitador, objects, zone)).toEqual(cases.map(([, verdict]) => verdict));
    });

    test('of a kind with no conditions counts from the last write to its status', () => {
      const objects = [aged({ isReady: false }, 60, 1), aged({ isReady: false }, 60, 11)];
      expect(inArgoCd(luaHealthCheck(ruleOf('KbsConfig'), 600), objects)).toEqual(['Progressing', 'Degraded']);
    });

    test.each([
      ['1h30m', 'Progressing'],
      ['59m', 'Degraded'],
      ['0s', 'Progressing'],
    ])('of an hour, with the timeout %s, is %s', (timeout, verdict) => {
      const files = filesOf('argocd', planOf({ ...LEAN, gitops: { ...GITOPS, argocd: { timeout } } }));
      const script = documents(files['health/argocd-cm.yaml'])[0].data[
        'resource.customizations.health.kuadrant.io_Kuadrant'
      ];
      expect(inArgoCd(script, [aged(ready('False', 60), 60)])).toEqual([verdict]);
    });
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
    const verdicts = inArgoCd(luaHealthCheck(rule, 600), objects);
    expect(verdicts).toEqual(objects.map((object) => inFlux(healthExpression(rule), object)));
    expect(verdicts).toEqual(expect.arrayContaining(['Healthy', 'Progressing']));
  });
});
