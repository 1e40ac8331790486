import { boolean, choice, integer, list, object, string } from '../../apis/schema';
import { monitorsSchema, prometheusDuration } from '../../options/schema/monitoring';
import { dnsLabel, labels } from '../../options/schema/names';

export const ALERT_NAMES = [
  'KuadrantNotReady',
  'KuadrantDependencyMissing',
  'KuadrantPolicyNotEnforced',
  'KuadrantOperatorDown',
  'AuthorinoDown',
  'LimitadorDown',
  'GatewayChecksFailing',
  'LimitadorRedisCutOff',
  'DNSRecordNotReady',
  'TrusteeDown',
  'TrusteeAttestationErrors',
  'TrusteeCertificateExpiring',
] as const;

export const THRESHOLDS = {
  downFor: '2m',
  failingFor: '10m',
  unenforcedPolicies: 0,
  gatewayErrorPercent: 1,
  attestationErrorPercent: 10,
  certificateDays: 14,
};

const percent = (description: string, initial: number) =>
  integer(description, { default: initial, minimum: 0, maximum: 99 });

const thresholds = object(
  'When the alerts fire.',
  {
    downFor: prometheusDuration('How long a server may be down, failing or cut off from Redis.', {
      default: THRESHOLDS.downFor,
    }),
    failingFor: prometheusDuration('How long any other problem may last.', { default: THRESHOLDS.failingFor }),
    unenforcedPolicies: integer('How many policies of one kind may be unenforced. Overridden ones count.', {
      default: THRESHOLDS.unenforcedPolicies,
      minimum: 0,
    }),
    gatewayErrorPercent: percent(
      "The share of a gateway's requests whose checks may fail.",
      THRESHOLDS.gatewayErrorPercent,
    ),
    attestationErrorPercent: percent(
      "The share of a tenant's attestations that may fail.",
      THRESHOLDS.attestationErrorPercent,
    ),
    certificateDays: integer('How many days must be left of a certificate whose renewal is overdue.', {
      default: THRESHOLDS.certificateDays,
      minimum: 1,
    }),
  },
  { title: 'AlertThresholds' },
);

export const monitoringSchema = object(
  "Monitors, alerts and dashboards. The first two need the Prometheus operator's CRDs.",
  {
    ...monitorsSchema.properties,
    alerts: boolean('Emit the alerts, as one PrometheusRule.', { default: true }),
    disabledAlerts: list('Alerts to leave out.', choice(undefined, ALERT_NAMES)),
    thresholds,
    alertLabels: labels('More labels for every alert, for Alertmanager to route by.'),
    runbookUrl: string("Where you publish the runbook. Each alert's `runbook_url` is this and the alert's anchor.", {
      pattern: '^https?://[^\\s#{}]+$',
      'x-expected': 'an http or https URL with no fragment',
    }),
    dashboards: boolean('Emit the Grafana dashboards, as ConfigMaps.', { default: true }),
    dashboardLabels: {
      ...labels("The labels that Grafana's sidecar looks for."),
      'x-default': '`grafana_dashboard: "1"`',
    },
    dashboardNamespace: dnsLabel("An existing namespace that Grafana's sidecar watches.", {
      'x-default': '`namespace`',
    }),
  },
  { title: 'MonitoringOptions' },
);
