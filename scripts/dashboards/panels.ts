// What the dashboards share.
import { VizLegendOptionsBuilder } from '@grafana/grafana-foundation-sdk/common';
import {
  DashboardBuilder,
  DashboardCursorSync,
  DatasourceVariableBuilder,
  QueryVariableBuilder,
  RowBuilder,
  VariableRefresh,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder } from '@grafana/grafana-foundation-sdk/timeseries';

const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

/** Matches the namespaces that the reader has chosen. */
export const CHOSEN = 'namespace=~"$namespace"';

/** A dashboard with a choice of data source, and of the namespaces that have a metric. */
export function dashboard(uid: string, title: string, namespaces: { label: string; metric: string }): DashboardBuilder {
  return new DashboardBuilder(title)
    .uid(uid)
    .tags(['cdk8s-umbrella'])
    .tooltip(DashboardCursorSync.Crosshair)
    .refresh('1m')
    .time({ from: 'now-3h', to: 'now' })
    .withVariable(new DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'))
    .withVariable(
      new QueryVariableBuilder('namespace')
        .label(namespaces.label)
        .datasource(DATASOURCE)
        .query(`label_values(${namespaces.metric}, namespace)`)
        .refresh(VariableRefresh.OnTimeRangeChanged)
        .multi(true)
        .includeAll(true)
        // Thousands of tenants would otherwise be spelled out in every query.
        .allValue('.+')
        .current({ text: 'All', value: '$__all' }),
    );
}

export const row = (title: string): RowBuilder => new RowBuilder(title);

/** @param queries PromQL by the legend of its lines */
export function graph(title: string, description: string, unit: string, queries: Record<string, string>): PanelBuilder {
  const targets = Object.entries(queries).map(([legend, expr], index) =>
    new DataqueryBuilder().refId('ABCDEF'.charAt(index)).expr(expr).legendFormat(legend),
  );
  return new PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATASOURCE)
    .unit(unit)
    .legend(new VizLegendOptionsBuilder().showLegend(true))
    .span(8)
    .height(8)
    .targets(targets);
}

/** A counter's increase per second in the chosen namespaces, summed by some labels. */
export const rate = (metric: string, by = ''): string =>
  `sum by (${by}) (rate(${metric}{${CHOSEN}}[$__rate_interval]))`;

export const quantile = (share: number, histogram: string, by = 'le'): string =>
  `histogram_quantile(${share}, ${rate(`${histogram}_bucket`, by)})`;
