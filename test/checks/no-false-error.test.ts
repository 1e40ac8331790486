/** What a repository's owners would call a false error, beside the nearest thing that is a true one. */
import { checkPlan, runChecks } from '../../src/checks';
import { planOf } from '../support/stack';

const labels = { app: 'api' };
const object = (apiVersion: string, kind: string, name: string, spec: object, more?: object): any => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'a', ...more },
  spec,
});
const deployment = (name: string, container: object, more?: object) => {
  const own = { ...labels, name };
  const template = { metadata: { labels: own }, spec: { containers: [{ name, ...container }] } };
  return object('apps/v1', 'Deployment', name, { selector: { matchLabels: own }, template }, more);
};
const findingsOf = (check: string, ...manifests: any[]) =>
  runChecks(manifests.map((manifest) => ({ manifest, location: {} }))).findings.filter((each) => each.check === check);

test('a missing image is a warning only in a file that a controller applies', () => {
  const managedBy = (manager: string) => deployment('a', {}, { labels: { 'app.kubernetes.io/managed-by': manager } });
  expect(findingsOf('schema-violation', managedBy('shop-controller'))).toMatchObject([
    { severity: 'warning', message: 'is required, unless shop-controller fills it in' },
  ]);
  expect(findingsOf('schema-violation', managedBy('Helm'))).toMatchObject([{ severity: 'error' }]);
  const plan = planOf({ kuadrantOperator: { enabled: false }, extraObjects: [managedBy('shop-controller')] });
  expect(checkPlan(plan).filter(({ check }) => check === 'schema-violation')).toMatchObject([{ severity: 'error' }]);
});

describe('a selector that reaches two workloads', () => {
  const serving = (name: string, port: string) =>
    deployment(name, { image: 'a.example/b:1', ports: [{ name: port, containerPort: 80 }] });
  const service = (targetPort: unknown, more?: object) =>
    object('v1', 'Service', 'api', { selector: labels, ports: [{ port: 80, targetPort }], ...more });
  const monitor = object('monitoring.coreos.com/v1', 'PodMonitor', 'api', {
    selector: { matchLabels: labels },
    podMetricsEndpoints: [{ port: 'web' }],
  });

  test.each([
    ['a Service whose port only one has', service('web'), 'other', 'warning'],
    ['a PodMonitor whose port only one has', monitor, 'other', 'warning'],
    ['a Service whose port both have', service('web'), 'web', 'error'],
    ['a PodMonitor whose port both have', monitor, 'web', 'error'],
    ['a Service with a numbered port', service(80), 'other', 'error'],
    ['a headless Service', service('web', { clusterIP: 'None' }), 'other', 'error'],
  ])('in %s', (_, selecting, second, severity) => {
    const findings = findingsOf('selector-overlap', selecting, serving('a', 'web'), serving('b', second));
    expect(findings).toMatchObject([{ severity }]);
    expect(findings[0]?.message.includes('Only Deployment a/a has the ports')).toBe(severity === 'warning');
  });
});

test('an unknown field is not taken for one that is there already', () => {
  const remediesFor = (manifest: object) => findingsOf('schema-violation', manifest).map(({ remedy }) => remedy);
  const limitador = (spec: object) => object('limitador.kuadrant.io/v1alpha1', 'Limitador', 'a', spec);
  expect(remediesFor(limitador({ replica: 1 }))).toEqual(['Did you mean replicas?']);
  expect(remediesFor(limitador({ replica: 1, replicas: 1 }))).toEqual([expect.stringMatching(/^Remove/)]);
  expect(remediesFor(deployment('a', { image: 'a.example/b:1', imag: 'b' }))).toEqual([
    expect.stringMatching(/^Remove/),
  ]);
});
