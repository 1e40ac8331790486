import { get } from 'node:http';
import { monitored, monitorsIn, queriesIn, rulesIn } from '../../components/monitoring/support';
import { CONTROL_PLANE, eventually } from '../../support/control-plane';
import { find, manifestsOf } from '../../support/stack';
import { OPERATORS } from '../support/kuadrant';
import { applyAll } from '../support/node';
import { describeLive } from '../support/programs';
import { exampleObjects, PROGRAMS, STACK, useWorld } from '../support/world';
import { METRICS, usePrometheus, USES } from './prometheus';

const namespace = 'kuadrant-system';
/** The tests' CRDs lack PrometheusRule. */
const monitoring = { enabled: true, alerts: false };

test("every metric that is used belongs to a program that is scraped here, but for cert-manager's", () => {
  const found = new Set(USES.map(({ selector }) => selector.replace(/\{.*/, '')));
  const text = [...rulesIn(monitored()), ...queriesIn(monitored())].map(({ expr }) => expr).join(' ');
  const words = text.replace(/"[^"]*"|by \([^)]*\)|\w+\(/g, ' ').match(/[a-z]+_[a-z_]+/g)!;
  expect(words.filter((word) => !found.has(word))).toEqual([]);
  expect([...found].filter((name) => !Object.values(METRICS).some((pattern) => pattern.test(name)))).toEqual([
    'certmanager_certificate_expiration_timestamp_seconds',
    'certmanager_certificate_renewal_timestamp_seconds',
  ]);
});

describeLive(PROGRAMS, [...CONTROL_PLANE, 'upstream', 'prometheus'], 'monitoring the real operators', () => {
  const world = useWorld();
  const { start } = usePrometheus();
  const manifests = manifestsOf({ ...STACK, monitoring });
  const podOf = (program: string) => eventually(`a pod of ${program}`, () => world.node.podsOf(program).at(-1));

  async function target(program: string) {
    const deployment = /^authorino/.test(program) ? program : `${program}-controller-manager`;
    const port = await (await podOf(program)).port(8080);
    return { monitor: find(manifests, 'ServiceMonitor', deployment), port, namespace, deployment };
  }

  /** Each Service's port that the cluster's monitors lead to, once for each monitor that does. */
  async function scraped(): Promise<string[]> {
    const services = await world.all('services');
    return (await world.all('servicemonitors')).flatMap(({ spec: { selector, endpoints } }) =>
      services
        .filter(({ metadata }) => Object.entries(selector.matchLabels).every(([k, v]) => metadata.labels?.[k] === v))
        .filter(({ spec }) => spec.ports.some(({ name }: any) => name === endpoints[0].port))
        .map(({ metadata }) => metadata.name),
    );
  }

  test('each monitor leads to one Service, also of those that the operators make', async () => {
    await applyAll(world.cluster, [...manifests, ...exampleObjects()]);
    await world.until('kuadrants', 'Ready');
    expect((await scraped()).sort()).toEqual([
      'authorino-controller-metrics',
      'authorino-operator-metrics',
      'dns-operator-controller-manager-metrics-service',
      'kuadrant-operator-metrics',
      'limitador-limitador',
      'limitador-operator-metrics',
    ]);
    expect(monitorsIn(manifests)).toHaveLength(6);
  });

  test('the operators have every metric and label that is used, and the alerts follow them', async () => {
    await world.until('authpolicies,ratelimitpolicies', 'Enforced');
    const prometheus = await start(...(await Promise.all(OPERATORS.map(target))));
    await prometheus.expectAll(METRICS.kuadrantOperator);
    await prometheus.expectAll(METRICS.dnsOperator);
    for (const name of ['KuadrantNotReady', 'KuadrantDependencyMissing', 'KuadrantOperatorDown']) {
      await eventually(`${name} to be quiet`, async () => (await prometheus.alert(name)).length === 0, 30_000);
    }

    const targetRef = { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', name: 'misspelt' };
    const limits = { all: { rates: [{ limit: 1, window: '1s' }] } };
    const policy = { apiVersion: 'kuadrant.io/v1', kind: 'RateLimitPolicy', spec: { targetRef, limits } };
    const endpoints = [{ dnsName: 'a.example.org', recordType: 'A', targets: ['192.0.2.1'] }];
    const spec = { rootHost: 'a.example.org', providerRef: { name: 'missing' }, endpoints };
    const record = { apiVersion: 'kuadrant.io/v1alpha1', kind: 'DNSRecord', spec };
    await applyAll(
      world.cluster,
      [policy, record].map((object) => ({ ...object, metadata: { name: 'broken', namespace: 'toystore' } })),
    );
    for (const [name, label, value] of [
      ['KuadrantPolicyNotEnforced', 'kind', 'RateLimitPolicy'],
      ['DNSRecordNotReady', 'dns_record_name', 'broken'],
    ] as const) {
      await eventually(`${name} to fire`, async () => (await prometheus.alert(name)).some((it) => it[label] === value));
    }
  });

  test('Authorino has every metric and label that is used', async () => {
    const [{ spec }] = await world.all('authconfigs');
    const port = await (await podOf('authorino')).port(5001);
    const refused = () =>
      new Promise((resolve, reject) => {
        const options = { host: '127.0.0.1', port, path: '/check', headers: { host: spec.hosts[0] }, agent: false };
        get(options, (answer) => resolve(answer.resume().statusCode === 401)).on('error', reject);
      });
    await eventually('Authorino to refuse a request', refused);
    const prometheus = await start(await target('authorino'));
    await prometheus.expectAll(METRICS.authorino);
    expect(await prometheus.alert('AuthorinoDown')).toEqual([]);
  });

  test('Kuadrant makes a monitor for each program that the stack leaves to it', async () => {
    const observed = { ...STACK, monitoring, kuadrantOperator: { observability: { enable: true } } };
    const ours = await scraped();
    expect(monitorsIn(manifestsOf(observed))).toEqual([]);
    await world.cluster.kubectl(['delete', 'servicemonitors', '--all', '--namespace', namespace]);
    await applyAll(world.cluster, [find(manifestsOf(observed), 'Kuadrant')]);
    await eventually("Kuadrant's monitors", async () => {
      const [theirs, pods] = [await scraped(), (await world.all('podmonitors')).map(({ metadata }) => metadata.name)];
      const isReached = (name: string) =>
        name === 'limitador-limitador' ? pods.includes('kuadrant-limitador-monitor') : theirs.includes(name);
      return ours.length > 0 && ours.every(isReached);
    });
  });
});
