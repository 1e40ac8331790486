/** How Prometheus reads a tenant's metrics, which the key broker serves on its one port. */
import { Phase } from '../../core/phase';
import type { Part } from '../../tree/definition';
import * as v from '../../values';
import { monitorPart } from '../base/monitor';
import { peersOf } from '../base/network';
import { HTTPS_KEY, INSTANCE, KBS_PORT, POD_LABELS, SERVICE } from './names';
import { given, type Tenant } from './tenant';

/** A PodMonitor, since the Service that trustee-operator makes has no labels. */
export function tenantMonitor({ options, stack, objects, name, operated, https }: Tenant): Part {
  // Only our own issuer is sure to leave its root in the Secret. The scrape sends no credential either way.
  const verifiable = v.and(https.ownIssuer, v.orElse(options.section('https').value('serviceNames'), true));
  const verified = { ca: { secret: { name: HTTPS_KEY, key: 'ca.crt' } }, serverName: v.text`${SERVICE}.${name}.svc` };
  const endpoint = {
    port: v.when(operated, 'kbs', 'kbs-port'),
    scheme: v.when(https.used, 'https'),
    tlsConfig: v.when(https.used, v.when(verifiable, verified, { insecureSkipVerify: true })),
  };
  return monitorPart('monitor', objects, options, stack, {
    name: INSTANCE,
    phase: Phase.POLICIES,
    kind: 'PodMonitor',
    selector: POD_LABELS,
    endpoints: [endpoint],
    knownToKuadrant: false,
  });
}

/** The rule that admits Prometheus, where the tenant's network policy does not admit everyone. */
export function monitoringIngress({ options, stack }: Tenant, monitor: Part): v.Opt<object> {
  const policy = options.section('networkPolicy');
  const needed = v.and(monitor.when, v.orElse(policy.value('enabled'), true), given(policy.value('from')));
  policy.warn(
    v.and(needed, v.not(v.isSet(stack.section('networkPeers').value('monitoring')))),
    'from',
    'is widened by monitoring to every pod in the cluster that is labelled as Prometheus, since the metrics are on the port of the key broker',
    "Name your Prometheus's namespace in networkPeers.monitoring.",
  );
  return v.when(needed, { from: peersOf(stack, 'monitoring'), ports: [{ protocol: 'TCP', port: KBS_PORT }] });
}
