/** The alerts and the dashboards. Each component makes its own monitor, with `base/monitor.ts`. */
import { PROMETHEUS_API } from '../../core/kinds';
import type { MonitoringOptions } from '../../../imports/options';
import { Phase } from '../../core/phase';
import { DEFAULT_VERSION } from '../../core/releases';
import type { Part } from '../../tree/definition';
import * as v from '../../values';
import { type Context, namespaceOf, type SectionDefinition } from '../base/context';
import { kuadrantMonitors } from '../base/monitor';
import { Objects } from '../base/objects';
import { requirementsOf } from '../base/workload';
import { alertsOf } from './alerts';
import { monitoringSchema } from './options';

const IDENTITY = { name: 'kuadrant-monitoring', instance: 'kuadrant', component: 'monitoring', partOf: 'kuadrant' };

/** `scripts/dashboards.ts` writes these files. They are read only by a stack that uses them. */
const DASHBOARDS: Readonly<Record<string, () => unknown>> = {
  'kuadrant-gateway': () => require('./dashboards/kuadrant-gateway.json'),
  'trustee-tenants': () => require('./dashboards/trustee-tenants.json'),
};

function rulePart(context: Context<MonitoringOptions>, objects: Objects): Part {
  const { options } = context;
  const [extra, runbook] = [options.value('alertLabels'), options.value('runbookUrl')];
  const misnamed = v.each(v.entries(extra), (label) =>
    v.not(v.matches(v.get(label, 'key'), '^[A-Za-z_][A-Za-z0-9_]*$')),
  );
  options.refuse(
    v.includes(misnamed, true),
    'alertLabels',
    'has a name that Prometheus refuses, and with it every alert',
    'Use only letters, digits and underscores, and no digit first.',
  );

  const rules = alertsOf(context).map(({ name, when = true, severity, labels, summary, description, ...rule }) =>
    v.when(v.and(when, v.not(v.includes(options.value('disabledAlerts'), name))), {
      alert: name,
      ...rule,
      labels: v.merge(extra, { severity, ...labels }),
      annotations: {
        summary,
        description,
        runbook_url: v.when(v.isSet(runbook), v.text`${runbook}#${name.toLowerCase()}`),
      },
    }),
  );
  return objects.part('alerts', Phase.CONFIG, {
    apiVersion: PROMETHEUS_API,
    kind: 'PrometheusRule',
    name: 'kuadrant-alerts',
    labels: options.value('labels'),
    spec: { groups: [{ name: 'kuadrant', rules }] },
    when: v.orElse(options.value('alerts'), true),
  });
}

function dashboardParts({ options }: Context<MonitoringOptions>, objects: Objects): Part[] {
  return Object.entries(DASHBOARDS).map(([name, load]) =>
    objects.part(`dashboard-${name}`, Phase.CONFIG, {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      name: `${name}-dashboard`,
      namespace: v.orElse(options.value('dashboardNamespace'), objects.namespace),
      labels: v.orElse(v.unlessEmpty(options.value('dashboardLabels')), { grafana_dashboard: '1' }),
      // On one line, since every Helm release stores it, whether it is on or not.
      data: { [`${name}.json`]: JSON.stringify(load()) },
      when: v.orElse(options.value('dashboards'), true),
    }),
  );
}

export const monitoring: SectionDefinition<MonitoringOptions> = {
  name: 'monitoring',
  path: ['monitoring'],
  schema: monitoringSchema,
  render(context) {
    const { options, stack } = context;
    options.warn(
      v.and(kuadrantMonitors(stack), v.isSet(v.unlessEmpty(options.value('labels')))),
      'labels',
      "are not on the monitors that kuadrantOperator.observability.enable has Kuadrant make, which replace the stack's own",
      'Have Prometheus select kuadrant.io/observability=true too, or label them: `kubectl label servicemonitors,podmonitors --all-namespaces --selector kuadrant.io/observability KEY=VALUE`.',
    );
    const objects = new Objects(IDENTITY, namespaceOf(stack), undefined, stack);
    const parts = [rulePart(context, objects), ...dashboardParts(context, objects)];
    return {
      parts,
      describe: () => ({
        version: stack.fixed('version') ?? DEFAULT_VERSION,
        namespace: objects.namespace as string,
        requires: requirementsOf(parts),
      }),
    };
  },
};
