/** What each alert watches. docs/guides/runbook.md says what to do about it. */
import type { MonitoringOptions, StackOptions, WorkloadOptions } from '../../../imports/options';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { type Context, enabledWithKuadrant, kuadrantEnabled, namespaceOf, resourceNamespaceOf } from '../base/context';
import { releaseIn } from '../release';
import { DEPLOYMENT, HTTPS_KEY, HTTPS_ROOT, TOKEN_KEY, TOKEN_ROOT } from '../trustee/names';
import { type ALERT_NAMES, THRESHOLDS } from './options';

type Stack = Settings<StackOptions>;
type Threshold = <K extends keyof typeof THRESHOLDS>(key: K) => v.Val<string | number>;

export interface Alert {
  readonly name: (typeof ALERT_NAMES)[number];
  /** Whether the stack has what it watches. @default true */
  readonly when?: v.Condition;
  readonly expr: v.Val<string>;
  readonly for: v.Val<string | number>;
  readonly severity: 'critical' | 'warning';
  readonly labels?: object;
  readonly summary: string;
  readonly description: string;
}

/** By their names, since `job` differs between our monitors and those that Kuadrant makes. */
const podsOf = (deployment: string): string => `pod=~"${deployment}-[^-]+-[^-]+"`;

/** An OLM bundle adds a suffix to the names of some operators' Deployments. */
const operatorPodsOf = (deployment: string): string => `pod=~"${deployment}-.+"`;

/** A Deployment with no pods has no `up` at all, so this asks for one that answers. */
const noneUp = (namespace: v.Val<string>, pods: string): v.Val<string> =>
  v.text`absent(up{namespace="${namespace}", ${pods}} == 1)`;

/** For pods that may not be scraped at all, which must not count as down. */
const noneAnswers = (pods: string): string => `max(up{${pods}}) == 0`;

const labelled = (expr: v.Val<string>, label: string, value: string): v.Val<string> =>
  v.text`label_replace(${expr}, "${label}", "${value}", "", "")`;

const anyOf = (...terms: v.Opt<string>[]): v.Val<string> => v.join(terms, ' or ');

/** What the user has taken out of monitoring cannot be told from what is down. */
const isScraped = (options: Settings<Pick<WorkloadOptions, 'serviceMonitor'>>): v.Val<boolean> =>
  v.orElse(options.section('serviceMonitor').value('enabled'), true);

/** Only the operator's leader reports these, and a standby says 0, so each takes the greatest. */
function kuadrantAlerts(stack: Stack, threshold: Threshold): Alert[] {
  const common = { when: kuadrantEnabled(stack), for: threshold('failingFor'), severity: 'critical' } as const;
  const labels = { namespace: namespaceOf(stack) };
  const missing = (names: string): string =>
    `max by (dependency) (kuadrant_dependency_detected{dependency=~"${names}"}) == 0`;
  const missingFor = (name: string, kind: string): string =>
    `(${missing(name)} and on () max(kuadrant_policies_total{kind="${kind}"}) > 0)`;
  return [
    {
      ...common,
      name: 'KuadrantNotReady',
      expr: 'max(kuadrant_ready) == 0 or max(kuadrant_exists) == 0',
      labels,
      summary: 'The Kuadrant resource is missing or not ready.',
      description: 'Policies may not be enforced. Read the Ready condition in `kubectl describe kuadrant -A`.',
    },
    {
      ...common,
      name: 'KuadrantDependencyMissing',
      expr: anyOf(
        missing('authorino-operator|limitador-operator'),
        labelled(
          'max(kuadrant_dependency_detected{dependency=~"istio|envoygateway"}) == 0',
          'dependency',
          'istio or envoygateway',
        ),
        missingFor('cert-manager', 'TLSPolicy'),
        missingFor('dns-operator', 'DNSPolicy'),
      ),
      labels,
      summary: 'kuadrant-operator started without something that it needs.',
      description: 'Install {{ $labels.dependency }} if it is missing, and then restart kuadrant-operator.',
    },
    {
      ...common,
      name: 'KuadrantPolicyNotEnforced',
      expr: v.text`max by (kind) (kuadrant_policies_enforced{status="false"}) > ${threshold('unenforcedPolicies')}`,
      labels,
      summary: 'A policy is not enforced.',
      description:
        '{{ $value }} of kind {{ $labels.kind }} are not enforced. Read their conditions in `kubectl describe {{ $labels.kind }} -A`.',
    },
  ];
}

function operatorAlert(stack: Stack, threshold: Threshold): Alert {
  // The stack has no monitor for an operator that Kuadrant's control plane deploys.
  const children = (releaseIn(stack)?.controlPlane?.children ?? []).map(({ name }) => name);
  const down = (
    on: v.Condition,
    options: Parameters<typeof isScraped>[0],
    name: string,
    suffix = '',
  ): v.Opt<string> => {
    const pods = operatorPodsOf(name + suffix);
    const expr = children.includes(name) ? noneAnswers(pods) : noneUp(namespaceOf(stack), pods);
    return v.when(v.and(on, isScraped(options)), labelled(expr, 'operator', name));
  };
  const ofServer = (server: 'authorino' | 'limitador', suffix?: string): v.Opt<string> => {
    if (stack.section(server).fixed('mode') === 'direct') return undefined;
    const operator = stack.section(server).section('operator');
    const on = v.and(enabledWithKuadrant(stack, server), v.orElse(operator.value('enabled'), true));
    return down(on, operator, `${server}-operator`, suffix);
  };
  const [manager, mcp] = ['-controller-manager', stack.section('mcpGateway')];
  return {
    name: 'KuadrantOperatorDown',
    expr: anyOf(
      down(kuadrantEnabled(stack), stack.section('kuadrantOperator'), 'kuadrant-operator', manager),
      ofServer('authorino'),
      ofServer('limitador', manager),
      down(enabledWithKuadrant(stack, 'dnsOperator'), stack.section('dnsOperator'), 'dns-operator', manager),
      down(mcp.value('enabled'), mcp, 'mcp-gateway-controller'),
      // It is a release of its own, so this chart cannot tell whether there should be one.
      labelled(noneAnswers(operatorPodsOf(`trustee-operator${manager}`)), 'operator', 'trustee-operator'),
    ),
    for: threshold('failingFor'),
    severity: 'warning',
    labels: { namespace: namespaceOf(stack) },
    summary: 'An operator is down.',
    description:
      'Prometheus reaches no pod of {{ $labels.operator }}, so changes are not acted on and its own alerts are silent.',
  };
}

function trafficAlerts(stack: Stack, threshold: Threshold): Alert[] {
  const namespace = resourceNamespaceOf(stack);
  const [authorino, limitador] = [stack.section('authorino'), stack.section('limitador')];
  const common = { for: threshold('downFor'), severity: 'critical' } as const;
  const perPod = (metric: string): string => `sum by (namespace, pod) (rate(${metric}[2m]))`;
  // Only cached Redis reports a partition. Without the cache, a pod that is cut off tries Redis and decides nothing.
  const undecided = `(${perPod('datastore_latency_count')} > 0 unless ${perPod('authorized_calls')} > 0 unless ${perPod('limited_calls')} > 0)`;
  return [
    {
      ...common,
      name: 'AuthorinoDown',
      when: v.and(enabledWithKuadrant(stack, 'authorino'), isScraped(authorino)),
      expr: noneUp(namespace, podsOf(authorino.fixed('name') ?? 'authorino')),
      labels: { namespace },
      summary: 'Authorino is down.',
      description: 'Prometheus reaches no pod of Authorino. By default, gateways then deny every protected request.',
    },
    {
      ...common,
      name: 'LimitadorDown',
      when: v.and(enabledWithKuadrant(stack, 'limitador'), isScraped(limitador)),
      expr: noneUp(namespace, podsOf(`limitador-${limitador.fixed('name') ?? 'limitador'}`)),
      labels: { namespace },
      summary: 'Limitador is down.',
      description: 'Prometheus reaches no pod of Limitador. By default, gateways then let traffic pass unlimited.',
    },
    {
      ...common,
      name: 'GatewayChecksFailing',
      when: kuadrantEnabled(stack),
      expr: v.text`100 * ${perPod('kuadrant_errors')} / ${perPod('kuadrant_hits')} > ${threshold('gatewayErrorPercent')}`,
      summary: "A gateway's calls to Authorino or Limitador fail.",
      description:
        'Checks fail for {{ $value | humanize }}% of the requests of {{ $labels.pod }}. By default, a failed rate limit lets the request pass.',
    },
    {
      ...common,
      name: 'LimitadorRedisCutOff',
      when: enabledWithKuadrant(stack, 'limitador'),
      expr: anyOf(
        'max by (namespace, pod) (datastore_partitioned) == 1',
        v.when(v.isSet(v.get(limitador.value('storage'), 'redis')), undecided),
      ),
      summary: 'Limitador cannot reach Redis.',
      description: '{{ $labels.pod }} is cut off from Redis, so its limits are counted alone or not at all.',
    },
  ];
}

function dnsAlert(stack: Stack, threshold: Threshold): Alert {
  return {
    name: 'DNSRecordNotReady',
    when: enabledWithKuadrant(stack, 'dnsOperator'),
    expr: 'max by (namespace, dns_record_namespace, dns_record_name, dns_record_root_host) (dns_provider_record_ready) == 0',
    for: threshold('failingFor'),
    severity: 'warning',
    summary: 'A DNS record is not ready.',
    description:
      '{{ $labels.dns_record_root_host }} may not resolve. Read `kubectl describe dnsrecord -n {{ $labels.dns_record_namespace }} {{ $labels.dns_record_name }}`.',
  };
}

/** These name no tenant, so they stay the same as tenants come and go, and are quiet where there is none. */
function tenantAlerts(threshold: Threshold): Alert[] {
  const up = `up{${podsOf(DEPLOYMENT)}}`;
  const rate = (metric: string): string => `rate(kbs_attestation_${metric}_total[10m])`;
  // A certificate's own namespace becomes exported_namespace, unless cert-manager's monitor honours labels.
  const certificate = (time: string): string =>
    `max by (namespace, name) (label_replace(certmanager_certificate_${time}_timestamp_seconds{name=~"${[HTTPS_KEY, HTTPS_ROOT, TOKEN_KEY, TOKEN_ROOT].join('|')}"}, "namespace", "$1", "exported_namespace", "(.+)"))`;
  return [
    {
      name: 'TrusteeDown',
      // A pod that cannot be scheduled is no target, so a tenant that was there within the hour counts too.
      expr: `max by (namespace) (count_over_time(${up}[1h])) unless max by (namespace) (${up}) == 1`,
      for: threshold('downFor'),
      severity: 'critical',
      summary: "A tenant's key broker is down.",
      description: 'Prometheus reaches no pod of the tenant {{ $labels.namespace }}, so its guests may get no keys.',
    },
    {
      name: 'TrusteeAttestationErrors',
      expr: v.text`100 * sum by (namespace) (${rate('errors')} or ${rate('failures')}) / sum by (namespace) (${rate('requests')}) > ${threshold('attestationErrorPercent')}`,
      for: threshold('failingFor'),
      severity: 'warning',
      summary: "A tenant's attestations fail.",
      description:
        "{{ $value | humanize }}% of the attestations of the tenant {{ $labels.namespace }} fail. The key broker's log says why.",
    },
    {
      name: 'TrusteeCertificateExpiring',
      // A short-lived certificate is always near its end, so only one that should have been renewed counts.
      expr: v.text`${certificate('expiration')} - time() < ${threshold('certificateDays')} * 86400 and ${certificate('renewal')} < time()`,
      for: threshold('failingFor'),
      severity: 'warning',
      summary: "A tenant's certificate is near its end, or was never issued.",
      description:
        'cert-manager has not renewed it. Read `kubectl describe certificate -n {{ $labels.namespace }} {{ $labels.name }}`.',
    },
  ];
}

export function alertsOf({ options, stack }: Context<MonitoringOptions>): Alert[] {
  const threshold: Threshold = (key) =>
    v.orElse(options.section('thresholds').value(key) as v.Opt<string | number>, THRESHOLDS[key] as string | number);
  return [
    ...kuadrantAlerts(stack, threshold),
    operatorAlert(stack, threshold),
    ...trafficAlerts(stack, threshold),
    dnsAlert(stack, threshold),
    ...tenantAlerts(threshold),
  ];
}
