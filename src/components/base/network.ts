import type { StackOptions } from '../../../imports/options';
import { CONTROLLER } from '../../apis/stack-resource';
import type { Part } from '../../tree/definition';
import { selectorLabels } from '../../values/labels';
import { Phase } from '../../core/phase';
import { isSet, type Opt, orElse, type Val, when } from '../../values';
import type { Settings } from '../../values/settings';
import type { Objects } from './objects';

/** The ports that each sort of client may reach. */
export interface Flows {
  readonly gateways?: readonly Opt<number>[];
  readonly monitoring?: readonly Opt<number>[];
  readonly limitadorHttp?: readonly Opt<number>[];
  readonly controller?: readonly Opt<number>[];
}

const DEFAULT_PEERS = {
  // Gateways run in any namespace, and those that are deployed by hand have no label in common.
  gateways: [{ namespaceSelector: {} }],
  monitoring: [{ namespaceSelector: {}, podSelector: { matchLabels: { 'app.kubernetes.io/name': 'prometheus' } } }],
  limitadorHttp: undefined,
  controller: [
    {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': CONTROLLER.namespace } },
      podSelector: { matchLabels: { 'app.kubernetes.io/name': CONTROLLER.name } },
    },
  ],
};

/** Who is admitted as a sort of client. */
export function peersOf(stack: Settings<StackOptions>, client: keyof Flows): Opt<readonly object[]> {
  if (client === 'controller') return DEFAULT_PEERS.controller;
  return orElse(stack.section('networkPeers').value(client), DEFAULT_PEERS[client]);
}

/**
 * A NetworkPolicy that admits only these flows. Each needs at least one port, since none would mean all. Egress stays
 * open: the API server, identity providers, DNS providers and Redis have no address that is known here.
 */
export function networkPolicy(
  id: string,
  objects: Objects,
  stack: Settings<StackOptions>,
  name: Val<string>,
  flows: Flows,
  matchLabels = selectorLabels(objects.identity),
): Part {
  const ingress = (Object.keys(flows) as (keyof Flows)[]).map((client) => {
    const from = peersOf(stack, client);
    const rule = { from, ports: flows[client]?.map((port) => when(isSet(port), { protocol: 'TCP', port })) };
    return DEFAULT_PEERS[client] ? rule : when(isSet(from), rule);
  });
  return objects.part(id, Phase.CONFIG, {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    name,
    spec: { podSelector: { matchLabels }, policyTypes: ['Ingress'], ingress },
    when: orElse(stack.value('networkPolicies'), false),
  });
}
