import type { MonitorOptions, SharedOptions } from '../../../imports/options';
import { labelSelector } from '../../apis/kubernetes';
import { boolean, choice, describe, list, object, type Schema, string } from '../../apis/schema';
import { DEFAULT_VERSION, lineOf, OWN_RELEASES, VERSIONS } from '../../core/releases';
import { monitorsSchema } from './monitoring';
import { annotations, dnsLabel, labels, objectName } from './names';
import { crds, pullPolicy, scheduling } from './workload';

export const DEFAULT_NAMESPACE = 'kuadrant-system';

export const networkPeer = object(
  'A source or destination of traffic, as in a NetworkPolicy.',
  {
    namespaceSelector: describe('Namespaces, by label.', labelSelector),
    podSelector: describe('Pods, by label.', labelSelector),
    ipBlock: object(
      'A range of addresses.',
      { cidr: string('The range.'), except: list('Ranges to leave out.', string()) },
      { required: ['cidr'] },
    ),
  },
  { title: 'NetworkPeer', minProperties: 1 },
);

const peers = (description: string, initial: string): Schema =>
  list(description, networkPeer, { minItems: 1, 'x-default': initial });

const ownVersion = (program: string, builtIn: string): Schema =>
  string(`The release of ${program}, which selects its images. An earlier line than the default's is refused.`, {
    format: 'release',
    default: builtIn,
    'x-lifecycle': { writtenFor: lineOf(builtIn) },
    pattern: '^(0|[1-9][0-9]{0,3})([.](0|[1-9][0-9]{0,3})){2}(-[a-z0-9.]{0,20}[a-z0-9])?$',
    'x-expected': `a release, such as ${builtIn}`,
  });

/** The settings that all components share. */
export const shared = {
  version: choice('The Kuadrant release, which selects the images, CRDs and permissions.', VERSIONS, {
    format: 'release',
    default: DEFAULT_VERSION,
  }),
  trusteeVersion: ownVersion('Trustee', OWN_RELEASES.trusteeVersion),
  mcpGatewayVersion: ownVersion('mcp-gateway', OWN_RELEASES.mcpGatewayVersion),
  containerRegistry: string('Replaces the registry and organization of every image, `RELATED_IMAGE_*` included.', {
    format: 'registry',
    pattern: '^[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]+)?(/[a-z0-9]+([._-]+[a-z0-9]+)*)*$',
    'x-expected': 'a registry and an optional path with no scheme or tag, such as registry.example.com/team',
    'x-default': "upstream's",
  }),
  imagePullPolicy: pullPolicy('When to pull images.', { 'x-default': "upstream's" }),
  imagePullSecrets: list('Secrets for pulling images, by name. Each namespace needs its own copy.', objectName()),
  namespace: dnsLabel('The namespace of the operators and their resources.', { default: DEFAULT_NAMESPACE }),
  resourceNamespace: dnsLabel('Another namespace for the Kuadrant, Authorino and Limitador resources.', {
    'x-default': '`namespace`',
  }),
  crds: describe("The components' CRDs. Each component can override these.", crds),
  openshift: boolean(
    "Leave user and group ids to OpenShift, which assigns its own, and have Kuadrant configure OpenShift's gateways.",
    { default: false },
  ),
  highAvailability: boolean('Run two spread pods with a disruption budget, wherever a component allows it.', {
    default: false,
  }),
  commonLabels: labels("Labels for every component's objects and pods. They never join a selector."),
  commonAnnotations: annotations("Annotations for every component's objects, but not for its pods."),
  scheduling,
  monitoring: monitorsSchema,
  networkPolicies: boolean('Admit only the incoming traffic that each component needs.', { default: false }),
  networkPeers: object(
    'Who the network policies admit.',
    {
      gateways: peers('Clients of Authorino, Limitador and the wasm module.', 'every pod in the cluster'),
      monitoring: peers('Readers of metrics.', 'pods named `prometheus` by `app.kubernetes.io/name`, anywhere'),
      limitadorHttp: peers("Clients of Limitador's HTTP API, which changes counters with no authentication.", 'none'),
    },
    { title: 'NetworkPeersOptions' },
  ),
};

export const sharedSchema = object('Settings that all components share.', shared, { title: 'SharedOptions' });

/** The settings that every monitor shares, or undefined when there are to be no monitors. */
export function monitorSettings({ monitoring }: SharedOptions): MonitorOptions | undefined {
  return monitoring?.enabled ? monitoring : undefined;
}
