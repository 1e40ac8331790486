import { allow, EDIT, EVENTS, MANAGE, type PolicyRule, READ, reconcile, STATUS } from '../base/rbac';

const GATEWAY = 'gateway.networking.k8s.io';

/** What kuadrant-operator's permissions depend on. */
export interface Reach {
  /** The kinds of route that policies can target, as resources. */
  readonly routes: readonly string[];
  /** The resources of `extensions.kuadrant.io`, with spaces. */
  readonly extensionPolicies: string;
  /** Its verbs on Istio's WasmPlugins, with spaces. */
  readonly wasmPlugins: string;
}

/** Exactly what upstream grants kuadrant-operator. */
export const operatorRules = ({ routes, extensionPolicies, wasmPlugins }: Reach): PolicyRule[] => [
  allow('', 'configmaps leases serviceaccounts services', MANAGE),
  allow('', 'namespaces', READ),
  EVENTS,
  allow('apps', 'deployments', MANAGE),
  allow('coordination.k8s.io', 'configmaps leases', MANAGE),

  allow('kuadrant.io', 'dnspolicies kuadrants tlspolicies tokenratelimitpolicies', EDIT),
  allow('kuadrant.io', 'authpolicies', `${EDIT} create`),
  allow('kuadrant.io', 'dnsrecords ratelimitpolicies', MANAGE),
  allow('kuadrant.io', 'dnsrecords/status', 'get'),
  ...reconcile(
    'kuadrant.io',
    'authpolicies dnspolicies kuadrants ratelimitpolicies tlspolicies tokenratelimitpolicies',
  ),
  allow('extensions.kuadrant.io', extensionPolicies, EDIT),
  ...reconcile('extensions.kuadrant.io', extensionPolicies),
  allow('authorino.kuadrant.io', 'authconfigs', MANAGE),
  allow('operator.authorino.kuadrant.io', 'authorinos', MANAGE),
  allow('limitador.kuadrant.io', 'limitadors', MANAGE),

  allow(GATEWAY, ['gatewayclasses', ...routes.filter((route) => route !== 'httproutes')].join(' '), READ),
  allow(GATEWAY, 'gateways', EDIT),
  allow(GATEWAY, 'httproutes', `${EDIT} create`),
  allow(GATEWAY, routes.map((route) => `${route}/status`).join(' '), STATUS),
  ...reconcile(GATEWAY, 'gateways'),
  allow('gateway.envoyproxy.io', 'envoyextensionpolicies envoypatchpolicies', MANAGE),
  allow('networking.istio.io', 'envoyfilters', MANAGE),
  allow('security.istio.io', 'peerauthentications', MANAGE),
  allow('extensions.istio.io', 'wasmplugins', wasmPlugins),

  allow('cert-manager.io', 'certificates', MANAGE),
  allow('cert-manager.io', 'clusterissuers issuers', READ),
  allow('monitoring.coreos.com', 'podmonitors servicemonitors', MANAGE),
  allow('config.openshift.io', 'clusterversions', READ),
  allow('console.openshift.io', 'consoleplugins', MANAGE),
];

/** What the developer portal's controller reads in every line. */
export const PORTAL_READS: readonly PolicyRule[] = [
  allow('kuadrant.io', 'authpolicies/status', 'get'),
  allow('extensions.kuadrant.io', 'planpolicies', READ),
  allow('extensions.kuadrant.io', 'planpolicies/status', 'get'),
  allow(GATEWAY, 'httproutes', READ),
  allow(GATEWAY, 'httproutes/status', 'get'),
];
