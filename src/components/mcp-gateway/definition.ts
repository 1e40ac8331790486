import type { McpGatewayOptions } from '../../../imports/options';
import type { Part } from '../../tree/definition';
import { selectorLabels } from '../../values/labels';
import { Phase } from '../../core/phase';
import type { Operand } from '../../core/plan';
import { and, eq, get, not, orElse, text } from '../../values';
import { mcpGatewaySchema } from './options';
import { type Context, type SectionDefinition, imageOf, namespaceOf } from '../base/context';
import { chosenImage } from '../base/images';
import { crdParts } from '../base/crds';
import { networkPolicy } from '../base/network';
import { Objects } from '../base/objects';
import { operatorIdentity, operatorParts, relatedImage } from '../base/operator';
import { allow, READ } from '../base/rbac';
import { addPreset, crdsOf, gatewayApi, healthOf, SELF_MANAGED_KUADRANT } from '../base/traits';
import { fixedId, OWN_NAMESPACE, requirementsOf } from '../base/workload';
import { ownTagOf } from '../base/own-release';

const NAME = 'mcp-gateway-controller';
const REGISTRY = 'ghcr.io/kuadrant';
const GROUP = 'mcp.kuadrant.io';
const GATEWAY_GROUP = 'gateway.networking.k8s.io';
const KINDS = ['MCPGatewayExtension', 'MCPServerRegistration', 'MCPVirtualServer'];
const CRDS = crdsOf(...KINDS);
const LOG_LEVELS = { debug: -4, info: 0, warn: 4, error: 8 };

const EXTENSION = 'mcp-gateway-extension';
/** What the controller deploys for an extension. */
const BROKER = 'mcp-gateway';
const BROKER_PODS = { 'app.kubernetes.io/name': BROKER, 'app.kubernetes.io/managed-by': NAME };
const BROKER_PORTS = [8080, 50051];
const BROKER_METRICS = 9090;

const WRITE = 'get list watch create update delete';
const RULES = [
  allow('', 'namespaces', 'get'),
  allow('', 'secrets serviceaccounts services', WRITE),
  allow('apps', 'deployments', WRITE),
  allow(GATEWAY_GROUP, 'gateways', READ),
  allow(GATEWAY_GROUP, 'gateways/status', 'get update'),
  allow(GATEWAY_GROUP, 'httproutes', WRITE),
  allow(GATEWAY_GROUP, 'httproutes/status', 'update'),
  allow(GATEWAY_GROUP, 'referencegrants', 'list watch'),
  allow(GROUP, 'mcpgatewayextensions mcpserverregistrations mcpvirtualservers', `${READ} update`),
  allow(GROUP, 'mcpgatewayextensions/status mcpserverregistrations/status mcpvirtualservers/status', 'get update'),
  allow(GROUP, 'mcpgatewayextensions/finalizers mcpvirtualservers/finalizers', 'update'),
  allow('networking.istio.io', 'envoyfilters', WRITE),
];

const ISTIO = { name: 'Istio', anyOf: [['envoyfilters.networking.istio.io']], remedy: addPreset('istio') };

/** The last phase, since an extension is not ready before its Gateway exists. */
function extensionParts({ options, stack }: Context<McpGatewayOptions>, objects: Objects): Part[] {
  const extension = options.fixed('extension');
  if (!extension) return [];
  const { name = EXTENSION, ...spec } = extension;
  const { namespace, name: gateway } = spec.targetRef;
  const flows = { gateways: BROKER_PORTS, monitoring: [BROKER_METRICS] };
  return [
    networkPolicy('broker-network-policy', objects, stack, BROKER, flows, BROKER_PODS),
    objects.part('extension', Phase.POLICIES, { apiVersion: `${GROUP}/v1`, kind: 'MCPGatewayExtension', name, spec }),
    objects.part('reference-grant', Phase.POLICIES, {
      apiVersion: `${GATEWAY_GROUP}/v1beta1`,
      kind: 'ReferenceGrant',
      name: 'allow-mcp-gateway',
      namespace,
      spec: {
        from: [{ group: GROUP, kind: 'MCPGatewayExtension', namespace: objects.namespace }],
        to: [{ group: GATEWAY_GROUP, kind: 'Gateway', name: gateway }],
      },
      when: and(Boolean(namespace), not(eq(namespace, objects.namespace))),
    }),
  ];
}

function brokerOf(namespace: string, extension = EXTENSION): Operand {
  return {
    name: BROKER,
    namespace,
    podLabels: BROKER_PODS,
    owner: { group: GROUP, kind: 'MCPGatewayExtension', name: extension },
    restricted: false,
    services: [{ name: BROKER, ports: BROKER_PORTS }],
  };
}

export const mcpGateway: SectionDefinition<McpGatewayOptions> = {
  name: 'mcp-gateway',
  path: ['mcpGateway'],
  schema: mcpGatewaySchema,
  render(context) {
    const { options, stack } = context;
    const tag = ownTagOf(stack, 'mcpGatewayVersion');
    const objects = new Objects(
      { ...operatorIdentity(NAME, tag), instance: 'mcp-gateway' },
      namespaceOf(stack),
      options,
      stack,
    );
    const broker = chosenImage(stack, options, 'brokerImage', imageOf(stack, 'mcp-gateway', tag, REGISTRY));
    const logLevel = get(LOG_LEVELS, orElse(options.value('logLevel'), 'info' as const));

    const operator = operatorParts(objects, options, stack, {
      name: NAME,
      phase: Phase.EXTENSIONS,
      selector: selectorLabels(objects.identity),
      electsLeader: false,
      monitor: { knownToKuadrant: false },
      image: imageOf(stack, 'mcp-controller', tag, REGISTRY),
      resources: { requests: { cpu: '50m', memory: '64Mi' }, limits: { cpu: '200m', memory: '256Mi' } },
      ports: { health: 8081, metrics: 8082 },
      grants: [{ id: 'manager', kind: 'ClusterRole', role: NAME, binding: NAME, rules: RULES }],
      services: [{ id: 'metrics', name: `${NAME}-metrics`, ports: ['metrics'] }],
      container: {
        name: 'mcp-controller',
        imagePullPolicy: orElse(stack.value('imagePullPolicy'), 'IfNotPresent'),
        command: ['./mcp_controller', text`--log-level=${logLevel}`],
        livenessProbe: { httpGet: { path: '/healthz', port: 8081 }, initialDelaySeconds: 10, periodSeconds: 30 },
      },
      env: [{ name: 'NAMESPACE', valueFrom: OWN_NAMESPACE }, relatedImage('ROUTER_BROKER', broker)],
      // Its image names no user, and would run as root.
      podSecurityContext: { runAsUser: fixedId(stack, 65532) },
      pod: { terminationGracePeriodSeconds: undefined },
    });

    const parts = [
      ...crdParts(context, objects.identity, CRDS),
      ...operator.parts,
      ...extensionParts(context, objects),
    ];
    const extension = options.fixed('extension');
    return {
      parts,
      describe: () => ({
        version: tag as string,
        namespace: objects.namespace as string,
        images: [operator.image as string, broker as string],
        crds: CRDS,
        operands: extension ? [brokerOf(objects.namespace as string, extension.name)] : [],
        health: healthOf(KINDS.slice(0, 2)),
        requires: [gatewayApi('referencegrants'), ISTIO, ...requirementsOf(parts)],
        olmPackage: 'mcp-gateway',
        conflicts: SELF_MANAGED_KUADRANT,
        // Upstream's OLM bundle selects on other labels than its chart, which we follow.
        reselected: [NAME],
      }),
    };
  },
};
