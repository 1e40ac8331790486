import { find, manifestsOf } from '../../support/stack';
import { merged } from '../leaves';
import { ofKind } from '../support';

export const ON = { crds: { enabled: false }, monitoring: { enabled: true } };

export const monitored = (options: object = {}): any[] => manifestsOf(merged(ON, options));

export const monitorsIn = (manifests: readonly any[]): any[] =>
  manifests.filter(({ kind }) => kind === 'ServiceMonitor' || kind === 'PodMonitor');

export const endpointsOf = ({ spec }: any): any[] => spec.endpoints ?? spec.podMetricsEndpoints;

export const rulesIn = (manifests: readonly any[]): any[] => find(manifests, 'PrometheusRule').spec.groups[0].rules;

export const dashboardsIn = (manifests: readonly any[]): any[] =>
  ofKind(manifests, 'ConfigMap')
    .filter(({ metadata }) => metadata.labels.grafana_dashboard === '1')
    .map(({ data }) => JSON.parse(Object.values<string>(data)[0]!));

/** Each query of each panel, as Grafana sends it when all namespaces are chosen. */
export const queriesIn = (manifests: readonly any[], interval = '5m'): { expr: string; legendFormat: string }[] =>
  dashboardsIn(manifests)
    .flatMap(({ panels }) => panels.flatMap(({ targets = [] }) => targets))
    .map((target) => ({
      ...target,
      expr: target.expr.replaceAll('$__rate_interval', interval).replaceAll('$namespace', '.+'),
    }));
