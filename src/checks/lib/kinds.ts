import type { GroupKind } from '../../core/manifest';

const inGroup =
  (group: string) =>
  (kind: string): GroupKind => ({ group, kind });

export const core = inGroup('');
export const apps = inGroup('apps');
export const rbac = inGroup('rbac.authorization.k8s.io');
export const admission = inGroup('admissionregistration.k8s.io');
export const gatewayApi = inGroup('gateway.networking.k8s.io');
export const kuadrant = inGroup('kuadrant.io');
export const extensions = inGroup('extensions.kuadrant.io');
export const monitoring = inGroup('monitoring.coreos.com');

export const CRD: GroupKind = { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' };
export const NAMESPACE = core('Namespace');
export const SERVICE = core('Service');
export const SECRET = core('Secret');
export const BUDGET: GroupKind = { group: 'policy', kind: 'PodDisruptionBudget' };
export const NETWORK_POLICY: GroupKind = { group: 'networking.k8s.io', kind: 'NetworkPolicy' };
export const GATEWAY = gatewayApi('Gateway');
export const GATEWAY_CLASS = gatewayApi('GatewayClass');
export const ROUTES = [gatewayApi('HTTPRoute'), gatewayApi('GRPCRoute')];
export const AUTH_CONFIG: GroupKind = { group: 'authorino.kuadrant.io', kind: 'AuthConfig' };
export const AUTHORINO: GroupKind = { group: 'operator.authorino.kuadrant.io', kind: 'Authorino' };
export const LIMITADOR: GroupKind = { group: 'limitador.kuadrant.io', kind: 'Limitador' };
export const KUADRANT = kuadrant('Kuadrant');
export const AUTH_POLICY = kuadrant('AuthPolicy');
/** The kinds that put authentication in front of a Gateway or a route. */
export const AUTH_POLICIES = [AUTH_POLICY, extensions('OIDCPolicy')];
export const LIMIT_POLICIES = [kuadrant('RateLimitPolicy'), kuadrant('TokenRateLimitPolicy'), extensions('PlanPolicy')];
export const WEBHOOKS = [admission('ValidatingWebhookConfiguration'), admission('MutatingWebhookConfiguration')];
export const BINDINGS = [rbac('RoleBinding'), rbac('ClusterRoleBinding')];
export const CSV: GroupKind = { group: 'operators.coreos.com', kind: 'ClusterServiceVersion' };

const BUILT_IN =
  /^(|apps|autoscaling|batch|extensions|policy|(admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates|coordination|discovery|events|(flowcontrol|internal)\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io)$/;

/** Whether Kubernetes itself serves an API group. */
export const isBuiltIn = (group: string): boolean => BUILT_IN.test(group);
