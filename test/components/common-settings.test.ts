/** The settings that reach every object or pod at once, and `extraObjects`. */
import { checkPlan, CustomComponent, Phase, Resource } from '../../src';
import { errorsOf, find, manifestsOf, planOf } from '../support/stack';
import { DIRECT, ofKind, podOf } from './support';

const TRUSTEE = { trustee: { operator: { enabled: true }, tenants: [{ name: 'acme' }] } };
const SWITCHES = { highAvailability: true, networkPolicies: true, monitoring: { enabled: true } };
const STACKS = [
  { ...TRUSTEE, ...SWITCHES, mcpGateway: { enabled: true } },
  { ...DIRECT, ...SWITCHES },
];

const selectorsIn = (manifests: any[]): unknown[] =>
  manifests.map(({ spec }) => [
    spec?.selector,
    spec?.podSelector,
    spec?.affinity,
    spec?.template?.spec.topologySpreadConstraints,
  ]);

test.each(STACKS)('common labels and annotations are on every object, and in no selector: %#', (stack) => {
  const commonLabels = { team: 'edge', 'app.kubernetes.io/name': 'mine' };
  const all = manifestsOf({ ...stack, commonLabels, commonAnnotations: { owner: '{{ me }}' } });
  const lacking = all.filter(
    ({ metadata }) => metadata.labels.team !== 'edge' || metadata.annotations?.owner !== '{{ me }}',
  );
  expect(lacking.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([]);
  const pods = ofKind(all, 'Deployment').map(({ spec }) => spec.template.metadata.labels);
  expect(pods.filter((labels) => labels.team !== 'edge' || labels['app.kubernetes.io/name'] === 'mine')).toEqual([]);
  expect(selectorsIn(all)).toEqual(selectorsIn(manifestsOf(stack)));
});

test("a component's own labels win, and no common annotation removes a keep marker", () => {
  const all = manifestsOf({
    commonLabels: { a: 'common', b: 'common' },
    commonAnnotations: { 'helm.sh/resource-policy': 'delete' },
    dnsOperator: { labels: { a: 'own' }, podLabels: { b: 'pod' } },
  });
  const { metadata, spec } = find(all, 'Deployment', 'dns-operator-controller-manager');
  expect([metadata.labels, spec.template.metadata.labels]).toMatchObject([
    { a: 'own', b: 'common' },
    { a: 'own', b: 'pod' },
  ]);
  const kept = [...ofKind(all, 'CustomResourceDefinition'), find(all, 'Namespace')];
  expect(new Set(kept.map((it) => it.metadata.annotations['helm.sh/resource-policy']))).toEqual(new Set(['keep']));
});

describe('scheduling', () => {
  const term = { matchExpressions: [{ key: 'pool', operator: 'Exists' as const }] };
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] } } };
  const scheduling = { nodeSelector: { pool: 'infra' }, tolerations: [{ key: 'infra' }], priorityClassName: 'high' };
  const warningsOf = (options: object) => planOf(options).warnings.map(({ message }) => message);

  test.each(STACKS)('reaches every Deployment: %#', (stack) => {
    const pods = ofKind(manifestsOf({ ...stack, scheduling }), 'Deployment').map(podOf);
    expect(pods.length).toBeGreaterThan(1);
    for (const pod of pods) expect(pod).toMatchObject(scheduling);
  });

  test("gives way to a component's own, field by field", () => {
    const all = manifestsOf({ scheduling, dnsOperator: { nodeSelector: { zone: 'a' } } });
    const { nodeSelector, priorityClassName } = podOf(find(all, 'Deployment', 'dns-operator-controller-manager'));
    expect([nodeSelector, priorityClassName]).toEqual([{ zone: 'a' }, 'high']);
  });

  test('warns of the pods that it cannot reach, until that is accepted', () => {
    expect(warningsOf({ scheduling })).toEqual([
      expect.stringContaining('authorino-operator'),
      expect.stringContaining('limitador-operator'),
    ]);
    expect(warningsOf({ scheduling: { ...scheduling, exceptOperands: true } })).toEqual([]);
    expect(warningsOf({ ...DIRECT, scheduling })).toEqual([]);
  });

  test('never sends Limitador to nodes whose taints it cannot tolerate', () => {
    const affinityOf = (given: object) => find(manifestsOf({ scheduling: given }), 'Limitador').spec.affinity;
    expect([affinityOf({ affinity }), affinityOf({ ...scheduling, affinity })]).toEqual([affinity, undefined]);
  });

  test('reaches a component of your own, as the common labels do', () => {
    const all = manifestsOf({ scheduling, commonLabels: { team: 'edge' } }, (stack) => {
      const component = new CustomComponent(stack, 'mine', { name: 'mine', version: '1' });
      const spec = { template: { spec: { containers: [{ name: 'a', image: 'a:1' }] } } };
      new Resource(component, 'a', { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'mine' }, spec });
    });
    expect(find(all, 'Deployment', 'mine').spec.template).toMatchObject({
      metadata: { labels: { team: 'edge' } },
      spec: scheduling,
    });
  });
});

describe('extraObjects', () => {
  const config = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'mine' }, data: { text: '{{ .Values }}' } };

  test('are ordered and checked as included manifests are', () => {
    const plan = planOf({ extraObjects: [config, config] });
    const own = plan.objects.find(({ manifest }) => manifest.metadata.name === 'mine')!;
    expect(own.phase).toBe(Phase.CONFIG);
    expect(own.manifest).toEqual({ ...config, metadata: { name: 'mine', namespace: 'kuadrant-system' } });
    expect(checkPlan(plan).map(({ check }) => check)).toContain('duplicate-object');
  });

  test('must be whole manifests', () => {
    const fields = errorsOf({ extraObjects: ['kind: Secret', { ...config, metadata: {} }] }).map(({ field }) => field);
    expect(fields).toEqual(['extraObjects[0]', 'extraObjects[1].metadata.name']);
  });
});
