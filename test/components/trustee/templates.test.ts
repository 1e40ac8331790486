import { App } from 'cdk8s';
import fc from 'fast-check';
import { KuadrantStack } from '../../../src';
import type { ComponentTemplate } from '../../../src/tree/definition';
import { dig } from '../../../src/core/manifest';
import { marksOf } from '../../../src/tree/marks';
import { evaluate } from '../../../src/values';
import { OPERATIONS } from '../../../src/values/operations';
import { trusteeTenantSchema } from '../../../src/components/trustee/options';
import { errorsOf, planOf } from '../../support/stack';
import { tenantOptions } from './arbitrary';
import { only } from './support';

const templates = marksOf(new KuadrantStack(new App(), 'kuadrant'))!.templates!();
const perTenant = templates.find(({ perTenant }) => perTenant)!;

function rendered({ parts, usage }: ComponentTemplate, values: object) {
  const of = (value: unknown) => evaluate(value, (path) => dig(values, ...path));
  const broken = usage.rules.filter(({ condition }) => of(condition) === true);
  const count = (severity: string) => broken.filter((rule) => rule.severity === severity).length;
  const emitted = parts.filter(({ when = true }) => of(when) === true);
  return {
    errors: count('error'),
    warnings: count('warning'),
    objects: Object.fromEntries(emitted.map(({ id, manifest }) => [id, of(manifest)])),
  };
}

function synthesized(options: Parameters<typeof planOf>[0]) {
  const { objects, warnings } = planOf(options);
  return {
    errors: 0,
    warnings: warnings.length,
    objects: Object.fromEntries(objects.map(({ part, manifest }) => [part, manifest])),
  };
}

test('the one template for all tenants comes to what a synthesis gives, and refuses what it refuses', () => {
  const shared = fc.constantFrom<object>(
    {},
    { containerRegistry: 'r.example', imagePullPolicy: 'Never', imagePullSecrets: ['pull'] },
    { openshift: true, highAvailability: true },
  );
  let [accepted, refused] = [0, 0];
  fc.assert(
    fc.property(tenantOptions, shared, (options, stack) => {
      const entry = { name: 'alpha', ...options };
      const whole = only({ tenants: [entry] }, stack);
      const [actual, errors] = [rendered(perTenant, { ...stack, ...entry }), errorsOf(whole)];
      expect(actual.errors).toBe(errors.length);
      if (errors.length > 0) return void refused++;
      expect(actual).toEqual(synthesized(whole));
      accepted++;
    }),
    { seed: 4, numRuns: 200 },
  );
  expect(accepted).toBeGreaterThan(150);
  expect(refused).toBeGreaterThan(0);
});

test.each([
  { name: 'kube-system' },
  { name: 'alpha', mode: 'operator' },
  { name: 'alpha', secrets: [{ name: 'a', keys: ['k'], namespace: 'beta' }] },
  { name: 'alpha', secrets: [{ name: 'trustee-token-root', keys: ['tls.key'] }] },
  { name: 'alpha', referenceValues: { 'a/b': 1 } },
])('the template refuses %j', (values) => expect(rendered(perTenant, values).errors).toBe(1));

test('every option of a tenant can be set at install time', () => {
  const bound = new Set(perTenant.usage.bound.map((path) => path.join('.')));
  const unbound = Object.entries(trusteeTenantSchema.properties!)
    .filter(([key]) => !bound.has(key))
    .flatMap(([key, { properties }]) => (properties ? Object.keys(properties).map((field) => `${key}.${field}`) : key));
  expect(unbound.filter((path) => !bound.has(path))).toEqual([]);
});

test("the operator's template comes to what a synthesis gives", () => {
  const operator = {
    enabled: true,
    namespace: 'keys',
    replicas: 2,
    asImage: 'example.com/as:1',
    crds: { keep: false },
  };
  const options = only({ operator }, { containerRegistry: 'r.example', networkPolicies: true });
  expect(
    rendered(
      templates.find(({ name }) => name === 'trustee-operator')!,
      options,
    ),
  ).toEqual(synthesized(options));
});

test.each([
  ['0.07', 'm', 70],
  [2, 'm', 2000],
  ['1500m', '', 2],
  ['100M', 'Mi', 96],
  ['1.5Gi', 'Mi', 1536],
  ['4e9', 'Mi', 3815],
  [undefined, 'm', 0],
])('the quantity %s in "%s" is %d', (amount, unit, whole) => expect(OPERATIONS.quantity(amount, unit)).toBe(whole));
