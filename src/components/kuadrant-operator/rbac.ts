import { allow, EDIT, EVENTS, MANAGE, type PolicyRule, READ, reconcile, STATUS } from '../base/rbac';

const GATEWAY = 'gateway.networking.k8s.io';
const PORTAL = 'devportal.kuadrant.io';
const EXTENSION_POLICIES = 'oidcpolicies planpolicies telemetrypolicies threatpolicies';

/** Exactly what upstream grants kuadrant-operator. */
export const OPERATOR_RULES: readonly PolicyRule[] = [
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
  allow('extensions.kuadrant.io', EXTENSION_POLICIES, EDIT),
  ...reconcile('extensions.kuadrant.io', EXTENSION_POLICIES),
  allow('authorino.kuadrant.io', 'authconfigs', MANAGE),
  allow('operator.authorino.kuadrant.io', 'authorinos', MANAGE),
  allow('limitador.kuadrant.io', 'limitadors', MANAGE),

  allow(GATEWAY, 'gatewayclasses grpcroutes', READ),
  allow(GATEWAY, 'gateways', EDIT),
  allow(GATEWAY, 'httproutes', `${EDIT} create`),
  allow(GATEWAY, 'grpcroutes/status httproutes/status', STATUS),
  ...reconcile(GATEWAY, 'gateways'),
  allow('gateway.envoyproxy.io', 'envoyextensionpolicies envoypatchpolicies', MANAGE),
  allow('networking.istio.io', 'envoyfilters', MANAGE),
  allow('security.istio.io', 'peerauthentications', MANAGE),
  allow('extensions.istio.io', 'wasmplugins', 'delete'),

  allow('cert-manager.io', 'certificates', MANAGE),
  allow('cert-manager.io', 'clusterissuers issuers', READ),
  allow('monitoring.coreos.com', 'podmonitors servicemonitors', MANAGE),
  allow('config.openshift.io', 'clusterversions', READ),
  allow('console.openshift.io', 'consoleplugins', MANAGE),
];

/** Exactly what upstream grants the developer portal's controller. */
export const PORTAL_RULES: readonly PolicyRule[] = [
  allow('', 'secrets', `${READ} create delete`),
  allow(PORTAL, 'apikeys', READ),
  allow(PORTAL, 'apikeyapprovals apikeyrequests apiproducts', MANAGE),
  allow(PORTAL, 'apikeyapprovals/status apikeys/status apiproducts/status', STATUS),
  ...reconcile(PORTAL, 'apikeyrequests'),
  allow('kuadrant.io', 'authpolicies kuadrants', READ),
  allow('kuadrant.io', 'authpolicies/status', 'get'),
  allow('extensions.kuadrant.io', 'planpolicies', READ),
  allow('extensions.kuadrant.io', 'planpolicies/status', 'get'),
  allow(GATEWAY, 'httproutes', READ),
  allow(GATEWAY, 'httproutes/status', 'get'),
];
