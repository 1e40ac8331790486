/**
 * A component as a peer of cdk8s-plus's `connections`. For `allowTo` and `allowFrom`, cdk8s-plus writes a
 * NetworkPolicy for each end. The first policy that selects a pod isolates it, so the one for our end would cut
 * Limitador off from the gateways, or Authorino off from the API server. It is therefore kept only where another
 * policy has isolated the pods already. Elsewhere they admit the traffic anyway.
 */
import { ApiObject } from 'cdk8s';
import type { PodSelectorConfig } from 'cdk8s-plus-28';
import type { IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import { UmbrellaError } from '../../core/finding';
import { dig, type Manifest } from '../../core/manifest';
import type { ComponentTemplate } from '../../tree/definition';
import { beforeSerializing } from '../../tree/marks';
import { eq, not, orElse } from '../../values';
import { Settings } from '../../values/settings';
import { hasLabels, type Pods } from './attributes';
import { clusterOf } from './cluster';

type Direction = 'Ingress' | 'Egress';

/** By app: the components that were made peers, each with its pods. */
const peersByApp = new WeakMap<IConstruct, Map<IConstruct, Pods>>();

export function selectorConfigOf({ selector, namespace }: Pods): PodSelectorConfig {
  // Only a program that uses cdk8s-plus gets here, so no other pays for loading it.
  const { LabelSelector } = require('cdk8s-plus-28') as typeof import('cdk8s-plus-28');
  return { labelSelector: LabelSelector.of({ labels: { ...selector } }), namespaces: { names: [namespace] } };
}

export function addPeer(component: IConstruct, pods: Pods): void {
  const { root } = component.node;
  let peers = peersByApp.get(root);
  if (!peers) {
    const all = (peers = new Map());
    peersByApp.set(root, all);
    const prepare = (): void => dropIsolatingPolicies(root, all);
    beforeSerializing(root, prepare);
    // Validation is the only step of a stock App that comes before serializing.
    root.node.addValidation({ validate: () => (prepare(), []) });
  }
  peers.set(component, pods);
}

/** A selector with expressions is taken not to match, since a wrong yes would cut traffic off. */
function isolates({ spec }: Manifest, pods: Pods, direction: Direction): boolean {
  const implied = ['Ingress', dig(spec, 'egress', 0) && 'Egress'];
  return (
    ((dig(spec, 'policyTypes') ?? implied) as unknown[]).includes(direction) &&
    !dig(spec, 'podSelector', 'matchExpressions', 0) &&
    hasLabels(pods.labels, dig(spec, 'podSelector', 'matchLabels') ?? {})
  );
}

function dropIsolatingPolicies(root: IConstruct, peers: ReadonlyMap<IConstruct, Pods>): void {
  const ends = new Map<string, { peer: IConstruct; pods: Pods; direction: Direction }>();
  for (const [peer, pods] of peers) {
    for (const direction of ['Ingress', 'Egress'] as const) {
      // The id that cdk8s-plus gives the policy for the peer's end.
      ends.set(`Allow${direction}${pods.namespace}${peer.node.addr}`, { peer, pods, direction });
    }
  }
  const endOf = (policy: ApiObject) => ends.get(policy.node.scope?.node.id ?? '');
  const policies = root.node
    .findAll()
    .filter((each): each is ApiObject => ApiObject.isApiObject(each) && each.kind === 'NetworkPolicy');
  const others = new Map<string | undefined, ApiObject[]>();
  for (const policy of policies.filter((each) => !endOf(each))) {
    const { namespace } = policy.metadata;
    if (!others.get(namespace)?.push(policy)) others.set(namespace, [policy]);
  }

  for (const policy of policies) {
    const end = endOf(policy);
    if (!end) continue;
    const isolated = others
      .get(end.pods.namespace)
      ?.some((other) => clusterOf(other) === clusterOf(end.peer) && isolates(other.toJson(), end.pods, end.direction));
    const wrapper = policy.node.scope as IConstruct;
    const workload = wrapper.node.scope as IConstruct;
    if (!isolated) workload.node.tryRemoveChild(wrapper.node.id);
    else if (ApiObject.of(workload).metadata.namespace === undefined) {
      throw new UmbrellaError(
        `${workload.node.path} has no namespace, so the network policy of ${end.peer.node.path} cannot admit it.\n  Give it or its chart a namespace.`,
      );
    }
  }
}

/** Has a peer's chart refuse another value of the option that decided which policies were kept. */
export function pinNetworkPolicies(
  stack: IConstruct,
  options: StackOptions,
  templates: ComponentTemplate[],
): ComponentTemplate[] {
  const peers = new Set([...(peersByApp.get(stack.node.root)?.keys() ?? [])].map(({ node }) => node.path));
  const chosen = options.networkPolicies ?? false;
  for (const { component = '', usage } of templates) {
    if (!peers.has(component) || !usage.bound.some(([key]) => key === 'networkPolicies')) continue;
    const settings = new Settings(options, usage);
    settings.refuse(
      not(eq(orElse(settings.value('networkPolicies'), false), chosen)),
      'networkPolicies',
      `must stay ${chosen}, since the app's connections to ${component} were written for that`,
      'Change it in the app, and synthesize again.',
    );
  }
  const reliedOn = new Map([...peers].map((path) => [path, [['networkPolicy', 'enabled']]]));
  return templates.map((each) => (each.perTenant ? { ...each, perTenant: { ...each.perTenant, reliedOn } } : each));
}
