/** What is known of Kuadrant's operators in every release: enough to tell whose each object of a release is. */
import type { Manifest, StringMap } from '../../core/manifest';
import type { Part } from '../../tree/definition';

export interface Program {
  /** The `app.kubernetes.io/name` of its objects in our output. */
  readonly name: string;
  /** The built-in component that brings it. */
  readonly component: string;
  readonly deployment: string;
  /** How the names of its other objects start. */
  readonly prefixes: readonly string[];
  /** How the names of its CRDs start. The first is of the resource that it runs on. */
  readonly crds: readonly string[];
}

/** An operator that a Kuadrant with a control plane may deploy itself. */
export interface Child extends Program {
  /** Its section of the stack's options, and the key of its operator's options in that, if it has one. */
  readonly section: 'authorino' | 'limitador' | 'dnsOperator' | 'mcpGateway';
  readonly operatorKey?: 'operator';
  /** The variable of kuadrant-operator that names its image. */
  readonly imageVariable: string;
  /** Upstream's labels that tell its pods from all others. */
  readonly podLabels: StringMap;
  /** Upstream's selector, where ours is another. */
  readonly selector?: StringMap;
}

/** It also gets every object that is no other operator's. */
export const KUADRANT: Program = {
  name: 'kuadrant-operator',
  component: 'kuadrant-operator',
  deployment: 'kuadrant-operator-controller-manager',
  prefixes: [],
  crds: ['kuadrants.kuadrant.io'],
};

/** It is no part of a release, unless the control plane deploys it. */
export const MCP_GATEWAY: Child = {
  name: 'mcp-gateway-controller',
  component: 'mcp-gateway',
  deployment: 'mcp-gateway-controller',
  prefixes: ['mcp-gateway-controller'],
  crds: ['mcpgatewayextensions.', 'mcpserverregistrations.', 'mcpvirtualservers.'],
  section: 'mcpGateway',
  imageVariable: 'RELATED_IMAGE_MCP_GATEWAY',
  podLabels: { 'app.kubernetes.io/name': 'mcp-gateway-controller', 'app.kubernetes.io/instance': 'mcp-gateway' },
};

export const DNS_OPERATOR: Child = {
  name: 'dns-operator',
  component: 'dns-operator',
  deployment: 'dns-operator-controller-manager',
  prefixes: ['dns-operator'],
  crds: ['dnsrecords.', 'dnshealthcheckprobes.'],
  section: 'dnsOperator',
  imageVariable: 'RELATED_IMAGE_DNS_OPERATOR',
  podLabels: { 'control-plane': 'dns-operator-controller-manager' },
};

/** The operators that kuadrant-operator depends on. */
export const DEPENDENCIES: readonly Child[] = [
  {
    name: 'authorino-operator',
    component: 'authorino',
    deployment: 'authorino-operator',
    prefixes: ['authorino-operator', 'authorino-authconfig-', 'authorino-manager-', 'manager-config'],
    crds: ['authorinos.', 'authconfigs.'],
    section: 'authorino',
    operatorKey: 'operator',
    imageVariable: 'RELATED_IMAGE_AUTHORINO_OPERATOR',
    podLabels: { 'control-plane': 'authorino-operator' },
  },
  {
    name: 'limitador-operator',
    component: 'limitador',
    deployment: 'limitador-operator-controller-manager',
    prefixes: ['limitador-operator'],
    crds: ['limitadors.'],
    section: 'limitador',
    operatorKey: 'operator',
    imageVariable: 'RELATED_IMAGE_LIMITADOR_OPERATOR',
    podLabels: { app: 'limitador-operator', 'control-plane': 'controller-manager' },
    selector: { 'control-plane': 'controller-manager' },
  },
  DNS_OPERATOR,
];

export const CHILDREN: readonly Child[] = [...DEPENDENCIES, MCP_GATEWAY];

/** The developer portal's controller has no component. Its objects are kuadrant-operator's. */
export const PORTAL = { prefix: 'developer-portal-', crd: 'apiproducts.devportal.kuadrant.io' };

export const isCrd = ({ kind }: Pick<Manifest, 'kind'>): boolean => kind === 'CustomResourceDefinition';

export const startsWithAny = (name: string, prefixes: readonly string[]): boolean =>
  prefixes.some((prefix) => name.startsWith(prefix));

export function owns(program: Program, manifest: Manifest): boolean {
  return startsWithAny(manifest.metadata.name, isCrd(manifest) ? program.crds : program.prefixes);
}

/** The kinds that upstream's charts are made of. Policies, budgets and monitors for an operator are our additions. */
export const UPSTREAM_KINDS = [
  'ServiceAccount',
  'ClusterRole',
  'ClusterRoleBinding',
  'Role',
  'RoleBinding',
  'ConfigMap',
  'Service',
  'Deployment',
];

/** Whether a part of a built-in component stands for an object of upstream's chart. */
export function isUpstreams({ id, manifest }: Part): boolean {
  return /^(operator|portal|remote)-/.test(id) && UPSTREAM_KINDS.includes(manifest.kind);
}
