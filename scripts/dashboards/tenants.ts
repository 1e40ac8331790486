import { CHOSEN, dashboard, graph, quantile, rate, row } from './panels';

/** A stack may have thousands of tenants. */
const top = (expr: string): string => `topk(10, ${expr})`;
const TEN = 'The ten highest of the chosen tenants.';

export const tenants = dashboard('trustee-tenants', 'Trustee: tenants', { label: 'Tenant', metric: 'kbs_build_info' })
  .withRow(row('Key brokers'))
  .withPanel(
    graph('Tenants that answer', "By Trustee's version.", 'short', {
      '{{version}}': `count by (version) (max by (namespace, version) (kbs_build_info{${CHOSEN}}))`,
    }),
  )
  .withPanel(graph('Requests', TEN, 'reqps', { '{{namespace}}': top(rate('kbs_http_requests_total', 'namespace')) }))
  .withPanel(
    graph('Time to answer, 99th percentile', `${TEN} The last bucket ends at one second.`, 's', {
      '{{namespace}}': top(quantile(0.99, 'kbs_http_request_duration_seconds', 'namespace, le')),
    }),
  )
  .withRow(row('Attestation'))
  .withPanel(
    graph('Evidence verified', 'By platform. The resource policy may still refuse the guest.', 'ops', {
      '{{tee_type}}': rate('kbs_attestation_successes_total', 'tee_type'),
    }),
  )
  .withPanel(
    graph('Evidence not verified', TEN, 'ops', {
      '{{namespace}} {{tee_type}}': top(rate('kbs_attestation_failures_total', 'namespace, tee_type')),
    }),
  )
  .withPanel(
    graph('Attestations that broke off', `Lost sessions and malformed requests. ${TEN}`, 'ops', {
      '{{namespace}}': top(rate('kbs_attestation_errors_total', 'namespace')),
    }),
  )
  .withRow(row('Secrets'))
  .withPanel(
    graph('Resource policy', 'What it decided for guests that asked for a secret.', 'ops', {
      allowed: rate('kbs_policy_approvals_total'),
      refused: rate('kbs_policy_violations_total'),
      'could not decide': rate('kbs_policy_errors_total'),
    }),
  )
  .withPanel(
    graph('Most refusals', TEN, 'ops', { '{{namespace}}': top(rate('kbs_policy_violations_total', 'namespace')) }),
  )
  .withPanel(
    graph('Most read', 'The ten secrets that are read most.', 'ops', {
      '{{namespace}} {{resource_path}}': top(rate('kbs_resource_reads_total', 'namespace, resource_path')),
    }),
  );
