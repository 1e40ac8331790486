import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ALERT_NAMES } from '../../../src/components/monitoring/options';
import { scratch } from '../../support/cli';
import { describeWith, ROOT } from '../../support/needs';
import { run } from '../../support/processes';
import { errorsOf, manifestsOf } from '../../support/stack';
import { merged } from '../leaves';
import { finalShape, releaseOf } from '../release/support';
import { DIRECT, NO_KUADRANT, REDIS } from '../support';
import { dashboardsIn, monitored, ON, queriesIn, rulesIn } from './support';

const NS = 'kuadrant-system';
const STACK = {
  limitador: { storage: REDIS },
  mcpGateway: { enabled: true },
  trustee: { operator: { enabled: true } },
};
const namesOf = (options?: object): string[] => rulesIn(monitored(options)).map(({ alert }) => alert);

const podOf = (deployment: string, namespace = NS, id = 'x2x4z') =>
  `namespace="${namespace}",pod="${deployment}-7d9f8c6b5-${id}"`;
const up = (...args: Parameters<typeof podOf>) => `up{${podOf(...args)}}`;
const LIMITADOR = podOf('limitador-limitador');
const GATEWAY = podOf('edge', 'gateways');
const TENANT = podOf('trustee-deployment', 'acme');
const dependency = (name: string) => `kuadrant_dependency_detected{dependency="${name}"}`;
const UNENFORCED = 'kuadrant_policies_enforced{kind="AuthPolicy",status="false"}';
const RECORD = `dns_provider_record_ready{namespace="${NS}",dns_record_namespace="shop",dns_record_name="api",dns_record_root_host="api.example.com"}`;
const FAILURES = `kbs_attestation_failures_total{${TENANT},tee_type="snp"}`;
const certificate = (time: string, labels = 'namespace="cert-manager",exported_namespace="acme"') =>
  `certmanager_certificate_${time}_timestamp_seconds{${labels},name="trustee-https"}`;

/** Half an hour, with a sample each minute. The clock starts at zero. */
const flat = (value: number) => `${value}+0x30`;
const rising = (perMinute: number) => `0+${perMinute}x30`;
const DAY = 86_400;

type Series = Record<string, string | undefined>;

const HEALTHY: Series = {
  ...Object.fromEntries(
    [
      ...['kuadrant-operator', 'limitador-operator', 'dns-operator'].map((name) => `${name}-controller-manager`),
      ...['authorino-operator', 'mcp-gateway-controller', 'authorino', 'limitador-limitador'],
    ].map((name) => [up(name), flat(1)]),
  ),
  [up('trustee-operator-controller-manager', 'trustee-operator-system')]: flat(1),
  [up('trustee-deployment', 'acme')]: flat(1),
  [up('trustee-deployment', 'other')]: flat(1),
  'kuadrant_exists{pod="leader"}': flat(1),
  'kuadrant_exists{pod="standby"}': flat(0),
  kuadrant_ready: flat(1),
  ...Object.fromEntries(['authorino-operator', 'limitador-operator', 'istio'].map((it) => [dependency(it), flat(1)])),
  ...Object.fromEntries(['envoygateway', 'cert-manager', 'dns-operator'].map((it) => [dependency(it), flat(0)])),
  [UNENFORCED]: flat(0),
  'kuadrant_policies_enforced{kind="AuthPolicy",status="true"}': flat(3),
  [`kuadrant_hits{${GATEWAY}}`]: rising(1000),
  [`kuadrant_errors{${GATEWAY}}`]: rising(5),
  [`datastore_partitioned{${LIMITADOR}}`]: flat(0),
  [`datastore_latency_count{${LIMITADOR}}`]: rising(60),
  [`authorized_calls{${LIMITADOR},limitador_namespace="shop/api"}`]: rising(60),
  [RECORD]: flat(1),
  [`kbs_attestation_requests_total{${TENANT}}`]: rising(100),
  [`kbs_attestation_errors_total{${TENANT}}`]: rising(5),
  [certificate('expiration')]: flat(60 * DAY),
  [certificate('renewal')]: flat(30 * DAY),
};

/** What differs from a healthy cluster, and the one alert that then fires, with its labels and its value. */
type Case = [string, Series, string?, Record<string, string>?, number?];

const redis = { namespace: NS, pod: 'limitador-limitador-7d9f8c6b5-x2x4z' };
const expiring = { [certificate('expiration')]: flat(10 * DAY), [certificate('renewal')]: flat(0) };
const noCalls = { [`authorized_calls{${LIMITADOR},limitador_namespace="shop/api"}`]: flat(7) };

const CASES: Case[] = [
  ['all is well', {}],
  ['Kuadrant is not ready', { kuadrant_ready: flat(0) }, 'KuadrantNotReady'],
  ['there is no Kuadrant', { kuadrant_ready: undefined, 'kuadrant_exists{pod="leader"}': flat(0) }, 'KuadrantNotReady'],
  [
    'an operator was not found',
    { [dependency('limitador-operator')]: flat(0) },
    'KuadrantDependencyMissing',
    { dependency: 'limitador-operator' },
  ],
  [
    'no gateway provider was found',
    { [dependency('istio')]: flat(0) },
    'KuadrantDependencyMissing',
    { dependency: 'istio or envoygateway' },
  ],
  ...Object.entries({ TLSPolicy: 'cert-manager', DNSPolicy: 'dns-operator' }).map(([kind, name]): Case => [
    `a ${kind} lacks ${name}`,
    { [`kuadrant_policies_total{kind="${kind}"}`]: flat(1) },
    'KuadrantDependencyMissing',
    { dependency: name },
  ]),
  ['two policies are not enforced', { [UNENFORCED]: flat(2) }, 'KuadrantPolicyNotEnforced', { kind: 'AuthPolicy' }, 2],
  ['a policy is new', { [UNENFORCED]: '0+0x25 1+0x4' }],
  [
    'an operator has no pod',
    { [up('dns-operator-controller-manager')]: undefined },
    'KuadrantOperatorDown',
    { operator: 'dns-operator' },
  ],
  [
    'trustee-operator does not answer',
    { [up('trustee-operator-controller-manager', 'trustee-operator-system')]: flat(0) },
    'KuadrantOperatorDown',
    { operator: 'trustee-operator' },
  ],
  ['Authorino does not answer, though its operator does', { [up('authorino')]: flat(0) }, 'AuthorinoDown'],
  ['one of two Authorinos answers', { [up('authorino', NS, 'second')]: flat(0) }],
  ['Limitador has no pod', { [up('limitador-limitador')]: '1+0x20 stale' }, 'LimitadorDown'],
  ['Limitador restarts', { [up('limitador-limitador')]: '1+0x28 0 0' }],
  [
    "half of a gateway's checks fail",
    { [`kuadrant_errors{${GATEWAY}}`]: rising(500) },
    'GatewayChecksFailing',
    { namespace: 'gateways', pod: 'edge-7d9f8c6b5-x2x4z' },
    50,
  ],
  ['a gateway is idle', { [`kuadrant_errors{${GATEWAY}}`]: flat(9), [`kuadrant_hits{${GATEWAY}}`]: flat(9) }],
  ['cached Redis is cut off', { [`datastore_partitioned{${LIMITADOR}}`]: flat(1) }, 'LimitadorRedisCutOff', redis],
  ['Limitador tries Redis and decides nothing', noCalls, 'LimitadorRedisCutOff', redis],
  ['Limitador limits everything', { ...noCalls, [`limited_calls{${LIMITADOR}}`]: rising(60) }],
  ['Limitador is idle', { ...noCalls, [`datastore_latency_count{${LIMITADOR}}`]: flat(7) }],
  [
    'a record is not ready',
    { [RECORD]: flat(0) },
    'DNSRecordNotReady',
    { dns_record_namespace: 'shop', dns_record_name: 'api', dns_record_root_host: 'api.example.com' },
  ],
  ['a tenant does not answer', { [up('trustee-deployment', 'acme')]: flat(0) }, 'TrusteeDown', { namespace: 'acme' }],
  ['a tenant has no pod', { [up('trustee-deployment', 'acme')]: '1+0x9 stale' }, 'TrusteeDown', { namespace: 'acme' }],
  [
    "a tenant's pod was replaced",
    { [up('trustee-deployment', 'acme')]: '1+0x9 stale', [up('trustee-deployment', 'acme', 'next')]: flat(1) },
  ],
  ['evidence is not verified', { [FAILURES]: rising(45) }, 'TrusteeAttestationErrors', { namespace: 'acme' }, 50],
  [
    'attestations break off',
    { [`kbs_attestation_errors_total{${TENANT}}`]: rising(50) },
    'TrusteeAttestationErrors',
    { namespace: 'acme' },
    50,
  ],
  ['a renewal is overdue', expiring, 'TrusteeCertificateExpiring', { namespace: 'acme', name: 'trustee-https' }],
  [
    "a renewal is overdue, and cert-manager's monitor honours labels",
    {
      [certificate('expiration', 'namespace="other"')]: flat(DAY),
      [certificate('renewal', 'namespace="other"')]: flat(0),
    },
    'TrusteeCertificateExpiring',
    { namespace: 'other', name: 'trustee-https' },
  ],
  ['a certificate is short-lived', { ...expiring, [certificate('renewal')]: flat(5 * DAY) }],
];

/** Asks of every alert, so that the others must stay quiet. */
function promtoolTest(rules: readonly any[], [name, series, firing, own, value]: Case): object {
  const expected = (rule: any) => {
    const labels = { namespace: NS, ...own, severity: rule.labels.severity } as Record<string, string>;
    const description = rule.annotations.description
      .replace(/\{\{ \$labels\.(\w+) \}\}/g, (_: string, key: string) => labels[key] ?? `no label ${key}`)
      .replace(/\{\{ \$value.*?\}\}/, value);
    return { exp_labels: labels, exp_annotations: { ...rule.annotations, description } };
  };
  return {
    name,
    interval: '1m',
    input_series: Object.entries({ ...HEALTHY, ...series }).flatMap(([series, values]) =>
      values ? [{ series, values }] : [],
    ),
    alert_rule_test: rules.map((rule) => ({
      eval_time: '30m',
      alertname: rule.alert,
      exp_alerts: rule.alert === firing ? [expected(rule)] : [],
    })),
  };
}

async function promtool(rules: readonly any[], cases: readonly Case[]): Promise<string> {
  const cwd = scratch({
    'rules.yaml': JSON.stringify({ groups: [{ name: 'kuadrant', rules }] }),
    'tests.yaml': JSON.stringify({ rule_files: ['rules.yaml'], tests: cases.map((it) => promtoolTest(rules, it)) }),
  });
  const { stdout, stderr } = await run('promtool', ['test', 'rules', 'tests.yaml'], { cwd, allowFailure: true });
  return (stdout + stderr).replace(/^Unit Testing.*/, '').trim();
}

describeWith(['promtool'], 'by promtool', () => {
  test('each alert fires for its problem, and is quiet otherwise', async () => {
    expect(new Set(CASES.flatMap(([, , alert]) => alert ?? []))).toEqual(new Set(ALERT_NAMES));
    expect(await promtool(rulesIn(monitored(STACK)), CASES)).toBe('SUCCESS');
  }, 60_000);

  test('with higher thresholds, the same problems raise nothing', async () => {
    const amounts = { unenforcedPolicies: 2, gatewayErrorPercent: 60, attestationErrorPercent: 60, certificateDays: 7 };
    const quiet = CASES.filter(([, , alert]) => alert).map(([name, series]): Case => [name, series]);
    const measured = quiet.filter(([name]) => /^two policies|checks fail|^evidence|overdue$/.test(name));
    const rulesWith = (thresholds: object) => rulesIn(monitored({ ...STACK, monitoring: { thresholds } }));
    expect(measured).toHaveLength(4);
    expect(await promtool(rulesWith(amounts), measured)).toBe('SUCCESS');
    expect(await promtool(rulesWith({ downFor: '1h', failingFor: '1h' }), quiet)).toBe('SUCCESS');
  }, 60_000);

  test('what the stack lacks, or has taken out of monitoring, is not reported as down', async () => {
    const options = { ...DIRECT, limitador: { ...DIRECT.limitador, serviceMonitor: { enabled: false } } };
    const others = Object.keys(HEALTHY).filter((series) => series !== up('authorino'));
    const alone: Case = ['only Authorino', Object.fromEntries(others.map((series) => [series, undefined]))];
    expect(await promtool(rulesIn(monitored(options)), [alone])).toBe('SUCCESS');
  }, 60_000);

  test("the dashboards' queries are PromQL", async () => {
    const rules = queriesIn(monitored()).map(({ expr }, index) => ({ record: `query${index}`, expr }));
    const cwd = scratch({ 'rules.yaml': JSON.stringify({ groups: [{ name: 'panels', rules }] }) });
    expect((await run('promtool', ['check', 'rules', 'rules.yaml'], { cwd })).stdout).toContain(
      `SUCCESS: ${rules.length} rules found`,
    );
  }, 60_000);
});

describeWith(['promtool', 'upstream'], 'under a control plane', () => {
  test('its operators, which the stack does not scrape, are down only when a scrape says so', async () => {
    const children = Object.keys(HEALTHY).filter((series) => /pod="(\w+-operator|mcp)/.test(series));
    const unscraped = children.filter((series) => !series.includes('kuadrant-operator')).map((it) => [it, undefined]);
    const failing = { [up('dns-operator-controller-manager')]: flat(0) };
    const cases: Case[] = [
      ['nothing scrapes them', Object.fromEntries(unscraped)],
      ['one does not answer', failing, 'KuadrantOperatorDown', { operator: 'dns-operator' }],
    ];
    const manifests = manifestsOf({ monitoring: ON.monitoring, release: releaseOf(finalShape()) });
    expect(await promtool(rulesIn(manifests), cases)).toBe('SUCCESS');
  }, 60_000);
});

test('the runbook has an entry for each alert, at the anchor that the alert links to', () => {
  const rules = rulesIn(monitored({ monitoring: { runbookUrl: 'https://wiki.example.com/runbook' } }));
  const entries = readFileSync(join(ROOT, 'docs/guides/runbook.md'), 'utf8').match(/(?<=^## ).*/gm)!;
  expect(rules.map(({ alert, annotations }) => [alert, annotations.runbook_url])).toEqual(
    entries.map((name) => [name, `https://wiki.example.com/runbook#${name.toLowerCase()}`]),
  );
});

test.each(ALERT_NAMES)('%s can be switched off alone', (name) => {
  expect(namesOf({ monitoring: { disabledAlerts: [name] } })).toEqual(ALERT_NAMES.filter((each) => each !== name));
});

test('tenants change neither the alerts nor the dashboards', () => {
  const tenants = Array.from({ length: 20 }, (_, index) => ({ name: `tenant-${index}` }));
  const [none, many] = [monitored(NO_KUADRANT), monitored({ ...NO_KUADRANT, trustee: { tenants } })];
  expect([rulesIn(many), dashboardsIn(many)]).toEqual([rulesIn(none), dashboardsIn(none)]);
  expect(namesOf(NO_KUADRANT).filter((name) => !name.startsWith('Trustee'))).toEqual(['KuadrantOperatorDown']);
});

test('a label that would make Prometheus drop every alert is refused', () => {
  const labelled = (alertLabels: object) => merged(ON, { monitoring: { alertLabels } });
  expect(errorsOf(labelled({ 'example.com/team': 'a' })).map(({ field }) => field)).toEqual(['monitoring.alertLabels']);
  expect(rulesIn(monitored(labelled({ team: 'edge' }))).filter(({ labels }) => labels.team !== 'edge')).toEqual([]);
});

test('each panel has an id and a place of its own, and reads the chosen data source', () => {
  const dashboards = dashboardsIn(monitored());
  expect(dashboards.map(({ uid }) => uid)).toEqual(['kuadrant-gateway', 'trustee-tenants']);
  for (const { panels } of dashboards) {
    expect(new Set(panels.map(({ id }: any) => id)).size).toBe(panels.length);
    expect(new Set(panels.map(({ gridPos: { x, y } }: any) => `${x} ${y}`)).size).toBe(panels.length);
    const sources = panels.filter(({ type }: any) => type !== 'row').map(({ datasource }: any) => datasource.uid);
    expect(new Set(sources)).toEqual(new Set(['${datasource}']));
  }
});
