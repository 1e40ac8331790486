import { join } from 'node:path';
import { App, Chart, Testing } from 'cdk8s';
import { Authorino, checkPlan, Limitador, TrusteeTenant } from '../../../src';
import { selections } from '../../../src/checks/lib/selections';
import { Inventory } from '../../../src/checks/inventory';
import { umbrella } from '../../support/cli';
import { describeWith, UPSTREAM } from '../../support/needs';
import { find, manifestsOf, planOf } from '../../support/stack';
import { merged } from '../leaves';
import { DIRECT, NO_KUADRANT, ofKind } from '../support';
import { endpointsOf, monitored, monitorsIn, ON } from './support';

const EVERYTHING = {
  mcpGateway: { enabled: true },
  trustee: {
    operator: { enabled: true, multiTenant: true },
    tenants: [{ name: 'acme' }, { name: 'operated', mode: 'operator' }],
  },
};
const OBSERVED = { kuadrantOperator: { observability: { enable: true } } };
const namesIn = (manifests: readonly any[]) =>
  monitorsIn(manifests).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
const warningsOf = (options: object) => planOf(merged(ON, options)).warnings.map(({ field }) => field);

test.each([
  ['under operators', EVERYTHING, 10],
  ['in direct mode', DIRECT, 2],
])('each workload is reached by one monitor: %s', (_, options, count) => {
  const plan = planOf(merged(ON, options, { networkPolicies: true }));
  const monitors = selections(new Inventory(plan.objects, { plan })).filter(({ subject }) =>
    subject.manifest.kind.endsWith('Monitor'),
  );
  const reached = monitors.map(({ pods }) => [
    ...new Set(pods.map(({ namespace, workload }) => `${namespace}/${workload}`)),
  ]);
  expect(reached.map((workloads) => workloads.length)).toEqual(Array(count).fill(1));
  expect(new Set(reached.flat()).size).toBe(count);
  const known = checkPlan(planOf(merged(ON, options, { networkPolicies: true, monitoring: { enabled: false } })));
  expect(checkPlan(plan).map(({ message }) => message)).toEqual(known.map(({ message }) => message));
});

test("monitors and rules have Prometheus's labels, and a component's own settings win", () => {
  const dnsOperator = { serviceMonitor: { labels: { release: 'dns' }, interval: '5s' } };
  const all = monitored({ ...EVERYTHING, dnsOperator, monitoring: { labels: { release: 'main' }, interval: '1m' } });
  const settings = monitorsIn(all).map((it) => `${it.metadata.labels.release} ${endpointsOf(it)[0].interval}`);
  expect(settings.sort()).toEqual(['dns 5s', ...Array(9).fill('main 1m')]);
  expect(find(all, 'PrometheusRule').metadata.labels.release).toBe('main');
});

test('a component can opt out of monitoring, or into a monitor without it', () => {
  const [off, on] = [false, true].map((enabled) => ({ limitador: { serviceMonitor: { enabled } } }));
  expect(namesIn(monitored(off))).toHaveLength(5);
  expect(namesIn(manifestsOf(on))).toEqual(['kuadrant-system/limitador-limitador']);
  expect(monitorsIn(manifestsOf(EVERYTHING as object))).toEqual([]);
});

test('alerts and dashboards each have a switch, and dashboards go where the sidecar looks', () => {
  const own = (monitoring: object) =>
    monitored({ monitoring }).filter(({ metadata }) => metadata.labels['app.kubernetes.io/component'] === 'monitoring');
  expect(own({ dashboards: false }).map(({ kind }) => kind)).toEqual(['PrometheusRule']);
  const moved = own({ alerts: false, dashboardNamespace: 'grafana', dashboardLabels: { board: 'yes' } });
  expect(
    moved.map(({ metadata: { namespace, labels } }) => [namespace, labels.board, labels.grafana_dashboard]),
  ).toEqual(Array(2).fill(['grafana', 'yes', undefined]));
});

describe("beside Kuadrant's own monitors", () => {
  test('only what they do not reach gets one of ours', () => {
    expect(namesIn(monitored({ ...EVERYTHING, ...OBSERVED })).sort()).toEqual([
      'acme/trustee',
      'kuadrant-system/mcp-gateway-controller',
      'operated/trustee',
      'trustee-operator-system/trustee-operator-controller-manager',
    ]);
  });

  test('they reach every Authorino in their namespace, but only their own Limitador', () => {
    const manifests = manifestsOf({ ...ON, ...OBSERVED }, (stack) => {
      new Authorino(stack, 'near', { name: 'near' });
      new Authorino(stack, 'far', { name: 'far', namespace: 'far' });
      new Limitador(stack, 'second', { name: 'second' });
    });
    expect(namesIn(manifests).sort()).toEqual(['far/far', 'kuadrant-system/limitador-second']);
  });

  test('a second monitor, or labels that they lack, warns', () => {
    expect(warningsOf(OBSERVED)).toEqual([]);
    expect(warningsOf({ ...OBSERVED, monitoring: { labels: { release: 'a' } } })).toEqual(['monitoring.labels']);
    expect(warningsOf({ ...OBSERVED, dnsOperator: { serviceMonitor: { enabled: true } } })).toEqual([
      'dnsOperator.serviceMonitor.enabled',
    ]);
  });
});

describe('a tenant', () => {
  const withTenant = (options: object, shared?: object) => ({
    ...NO_KUADRANT,
    ...shared,
    trustee: { tenants: [{ name: 'acme', ...options }] },
  });

  test('is verified by its own root, where there is one', () => {
    const scrape = (https: object) => endpointsOf(find(monitored(withTenant({ https })), 'PodMonitor'))[0];
    expect(scrape({}).tlsConfig).toEqual({
      ca: { secret: { name: 'trustee-https', key: 'ca.crt' } },
      serverName: 'kbs-service.acme.svc',
    });
    expect(scrape({ secretRef: { name: 'mine' } }).tlsConfig).toEqual({ insecureSkipVerify: true });
    expect(scrape({ enabled: false })).toEqual({ path: '/metrics', port: 'kbs-port' });
  });

  test('that admits only some clients admits Prometheus too, and warns until that is named', () => {
    const [from, monitoring] = ['guests', 'monitoring'].map((team) => [
      { namespaceSelector: { matchLabels: { team } } },
    ]);
    const named = withTenant({ networkPolicy: { from } }, { networkPeers: { monitoring } });
    const admitted = (manifests: any[]) => find(manifests, 'NetworkPolicy').spec.ingress.map((rule: any) => rule.from);
    expect(admitted(monitored(named))).toEqual([from, monitoring]);
    expect(admitted(manifestsOf(named))).toEqual([from]);
    expect(warningsOf(named)).toEqual([]);
    expect(warningsOf(withTenant({ networkPolicy: { from } }))).toEqual(['trustee.tenants[0].networkPolicy.from']);
  });

  test('that the app constructs follows its stack, or its own props', () => {
    const below = manifestsOf({ ...ON, ...NO_KUADRANT }, (stack) => void new TrusteeTenant(stack, 'a', { name: 'a' }));
    const chart = new Chart(new App(), 'chart');
    new TrusteeTenant(chart, 'b', { name: 'b', monitoring: { enabled: true } });
    expect(namesIn([...below, ...Testing.synth(chart)])).toEqual(['a/trustee', 'b/trustee']);
  });
});

test("trustee-operator is sent a token that can read only metrics, and never Prometheus's own", () => {
  const all = monitored({ ...NO_KUADRANT, trustee: { operator: { enabled: true } } });
  const secret = find(all, 'Secret', endpointsOf(find(all, 'PodMonitor'))[0].authorization.credentials.name);
  const account = find(all, 'ServiceAccount', secret.metadata.annotations['kubernetes.io/service-account.name']);
  const rules = ofKind(all, 'ClusterRoleBinding')
    .filter(({ subjects }) => subjects[0].name === account.metadata.name)
    .flatMap(({ roleRef }) => find(all, 'ClusterRole', roleRef.name).rules);
  expect(rules).toEqual([{ nonResourceURLs: ['/metrics'], verbs: ['get'] }]);
  expect(secret.data).toBeUndefined();
});

describeWith(['upstream'], "the Prometheus operator's CRDs", () => {
  test('accept every monitor', async () => {
    const items = monitorsIn(monitored({ ...EVERYTHING, monitoring: { interval: '30s' } }));
    const crds = join(UPSTREAM, 'neighbours/prometheus-operator');
    const stdin = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    const { status, stdout } = await umbrella(['check', '-', '--crds', crds], { stdin });
    expect({ status, stdout }).toEqual({ status: 0, stdout: expect.not.stringMatching(/schema|unknown/) });
  });
});
