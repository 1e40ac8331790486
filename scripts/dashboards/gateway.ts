import { CHOSEN, dashboard, graph, quantile, rate, row } from './panels';

/** Gateways and operators are in other namespaces than the servers, so the choice does not apply to them. */
const atGateways = (metric: string): string => `sum(rate(${metric}[$__rate_interval]))`;

export const gateway = dashboard('kuadrant-gateway', 'Kuadrant: auth and limits', {
  label: 'Namespace of the servers',
  metric: '{__name__=~"limitador_up|auth_server_response_status"}',
})
  .withRow(row('Policies and gateways'))
  .withPanel(
    graph('Enforced policies', 'Policies whose Enforced condition is true.', 'short', {
      '{{kind}}': 'max by (kind) (kuadrant_policies_enforced{status="true"})',
    }),
  )
  .withPanel(
    graph('Policies not enforced', 'A policy that others override counts too.', 'short', {
      '{{kind}}': 'max by (kind) (kuadrant_policies_enforced{status="false"})',
    }),
  )
  .withPanel(
    graph('Checks at the gateways', "Empty unless Prometheus scrapes the gateways' pods.", 'reqps', {
      checked: atGateways('kuadrant_hits'),
      denied: atGateways('kuadrant_denied'),
      failed: atGateways('kuadrant_errors'),
    }),
  )
  .withRow(row('Authorino'))
  .withPanel(
    graph('Decisions', 'NOT_FOUND means that no AuthConfig matched the request.', 'reqps', {
      '{{status}}': rate('auth_server_response_status', 'status'),
    }),
  )
  .withPanel(
    graph('Time to decide', 'By default a gateway waits 200 ms. The buckets are 50 ms wide.', 's', {
      median: quantile(0.5, 'auth_server_authconfig_duration_seconds'),
      '99th percentile': quantile(0.99, 'auth_server_authconfig_duration_seconds'),
    }),
  )
  .withPanel(
    graph('Most refusals', 'The ten AuthConfigs that refuse most. Kuadrant names each by a hash.', 'reqps', {
      '{{authconfig}}': `topk(10, sum by (authconfig) (rate(auth_server_authconfig_response_status{${CHOSEN}, status!="OK"}[$__rate_interval])))`,
    }),
  )
  .withRow(row('Limitador'))
  .withPanel(
    graph('Decisions', 'Requests within their limits, and over them.', 'reqps', {
      allowed: rate('authorized_calls'),
      limited: rate('limited_calls'),
    }),
  )
  .withPanel(
    graph('Most limited', 'The ten routes that are limited most.', 'reqps', {
      '{{limitador_namespace}}': `topk(10, ${rate('limited_calls', 'limitador_namespace')})`,
    }),
  )
  .withPanel(
    graph('Time in Redis', 'The mean for one call. Empty without Redis.', 's', {
      '{{pod}}': `${rate('datastore_latency_sum', 'pod')} / ${rate('datastore_latency_count', 'pod')}`,
    }),
  );
