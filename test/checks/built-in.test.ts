import { type ApiObject, JsonPatch } from 'cdk8s';
import { checkPlan, type KuadrantStackProps, Resource } from '../../src';
import { runChecks } from '../../src/checks';
import { packagedSchemas } from '../../src/checks/kubernetes/packaged';
import type { Struct } from '../../src/checks/kubernetes/types';
import { unknownField } from '../../src/checks/kubernetes/unknown-field';
import { DIRECT, EVERYTHING } from '../components/support';
import { planOf } from '../support/stack';
import { BUILT_IN_SAMPLES, sample } from './support/built-in-samples';

const IDS = ['schema-violation', 'unknown-api'];
const findingsOf = (manifests: any[], version?: string) =>
  runChecks(
    manifests.map((manifest) => ({ manifest, location: {} })),
    { kubernetes: packagedSchemas(version) },
  ).findings.filter(({ check, object }) => IDS.includes(check) || !object);
const verdict = (manifest: any, version?: string): string[] =>
  findingsOf([manifest], version).map(({ severity, field }) => `${severity} ${field}`);
const withPod = (fields: object) => sample('Deployment', ({ spec }) => Object.assign(spec.template.spec, fields));
const POD = 'spec.template.spec';

test.each([undefined, '1.28', '1.34', '1.40'])('valid objects pass for the version %s', (version) =>
  expect(findingsOf(BUILT_IN_SAMPLES, version)).toEqual([]),
);

test.each<[string, string, (object: any) => unknown]>([
  ['Deployment', 'spec.replicas', ({ spec }) => (spec.replicas = 'two')],
  ['Deployment', `${POD}.containers`, ({ spec }) => (spec.template.spec.containers = [])],
  ['Deployment', `${POD}.containers[0].volumeMounts[0].name`, ({ spec }) => spec.template.spec.volumes.shift()],
  ['Deployment', 'spec.replica', ({ spec }) => (spec.replica = 1)],
  ['Deployment', 'spec.nodeSelector', ({ spec }) => (spec.nodeSelector = {})],
  ['Deployment', 'replicas', (object) => (object.replicas = 1)],
  ['Job', `${POD}.restartPolicy`, ({ spec }) => delete spec.template.spec.restartPolicy],
  ['Service', 'spec.ports[1].name', ({ spec }) => delete spec.ports[1].name],
  ['ConfigMap', 'data', ({ data }) => (data.big = 'x'.repeat(2 ** 20 - 1))],
])('a %s fails at %s', (kind, field, change) => expect(verdict(sample(kind, change))).toEqual([`error ${field}`]));

test('a ConfigMap of exactly 1 MiB passes', () =>
  expect(verdict(sample('ConfigMap', ({ data }) => (data.big = 'x'.repeat(2 ** 20 - 2))))).toEqual([]));

test("a finding does not quote a Secret's value", () => {
  const findings = findingsOf([
    sample('Secret', (secret) =>
      Object.assign(secret, { type: 'Opaque', data: { a: 'hunter2' }, stringData: { b: 8675309 } }),
    ),
  ]);
  expect(findings).toHaveLength(2);
  expect(JSON.stringify(findings)).not.toMatch(/hunter2|8675309/);
});

test('what SOPS has encrypted is left alone, and a placeholder is a warning', () => {
  expect(verdict(sample('Secret', (secret) => Object.assign(secret, { data: { a: 'ENC[x]' }, sops: {} })))).toEqual([]);
  expect(verdict(sample('Deployment', ({ spec }) => (spec.replicas = '${COUNT}')))).toEqual(['warning spec.replicas']);
});

describe('versions', () => {
  test.each([
    [undefined, 'warning'],
    ['1.35', 'warning'],
    ['v1.34.1+k3s1', 'error'],
  ])('for %s, a field that is newer than the schemas is a(n) %s', (version, severity) =>
    expect(verdict(withPod({ workloadRef: { name: 'a' } }), version)).toEqual([`${severity} ${POD}.workloadRef`]),
  );

  test('no field of a workload would be taken for a mistake by schemas that lacked it', () => {
    const seen = new Set<Struct>();
    const blamed: string[] = [];
    const visit = (type: any): void => {
      if (typeof type === 'string' || seen.has(type)) return;
      if (!type.fields) return visit(type.items ?? type.values);
      seen.add(type);
      for (const key of type.later.keys()) {
        const { severity } = unknownField({ ...type, later: undefined }, key, '', false);
        blamed.push(`${severity ?? `error ${key}`}`);
      }
      type.fields.forEach(visit);
    };
    for (const { apiVersion, kind } of BUILT_IN_SAMPLES)
      visit((packagedSchemas('1.28').of(apiVersion, kind) as any).struct);
    expect(blamed.length).toBeGreaterThan(20);
    expect(new Set(blamed)).toEqual(new Set(['warning']));
  });

  test('a field or a kind is refused before its version, and one that was dropped after its last', () => {
    const [added, dropped] = [
      withPod({ hostnameOverride: 'a' }),
      withPod({ resourceClaims: [{ name: 'a', source: {} }] }),
    ];
    const kind = { apiVersion: 'networking.k8s.io/v1', kind: 'ServiceCIDR', metadata: { name: 'a' } };
    const counts = (version?: string) => [added, dropped, kind].map((manifest) => verdict(manifest, version).length);
    expect([counts('1.30'), counts('1.33'), counts()]).toEqual([
      [1, 0, 1],
      [1, 1, 0],
      [0, 0, 0],
    ]);
  });

  test('a kind that the schemas lack is said not to be validated', () =>
    expect(verdict({ apiVersion: 'scheduling.k8s.io/v1alpha1', kind: 'Workload', metadata: { name: 'a' } })).toEqual([
      'warning apiVersion',
    ]));
});

describe('at synthesis', () => {
  const fields = (...args: Parameters<typeof planOf>) =>
    checkPlan(planOf(...args)).flatMap(({ check, field }) => (IDS.includes(check) ? [field] : []));

  test("the user's objects are validated for the stack's version", () => {
    const add = (stack: any) => new Resource(stack, 'web', withPod({ hostnameOverride: 'a' }));
    expect(fields({}, add)).toEqual([]);
    expect(fields({ checks: { kubernetesVersion: '1.31' } }, add)).toEqual([`${POD}.hostnameOverride`]);
  });

  test("so is a component's object once it is patched", () => {
    const patch = (object: ApiObject) => object.addJsonPatch(JsonPatch.add('/spec/replicas', 'two'));
    expect(fields({}, (stack) => patch(stack.kuadrantOperator!.object('Deployment')))).toEqual(['spec.replicas']);
  });

  const shared = { highAvailability: true, networkPolicies: true, imagePullSecrets: ['pull'] };
  const trustee = { operator: { enabled: true }, tenants: [{ name: 'tenant-a' }] };
  test.each<KuadrantStackProps>([{}, { ...shared, ...EVERYTHING, trustee }, { ...shared, ...DIRECT, openshift: true }])(
    "the components' own objects are not, since they are valid from the oldest version on: %#",
    (options) => {
      const { objects } = planOf(options);
      expect(objects.filter(({ edited }) => edited)).toEqual([]);
      const manifests = objects.map(({ manifest }) => manifest);
      for (const version of ['1.28', '1.34']) expect(findingsOf(manifests, version)).toEqual([]);
    },
  );
});
