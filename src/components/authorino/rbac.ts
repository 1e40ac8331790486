import { allow, EVENTS, type Grant, LEADER_ELECTION, MANAGE, READ, reconcile, STATUS } from '../base/rbac';

const GROUP = 'authorino.kuadrant.io';

/** What a server needs where it watches. */
export const SERVER_RULES = [
  allow('', 'secrets', READ),
  allow(GROUP, 'authconfigs', MANAGE),
  allow(GROUP, 'authconfigs/status', STATUS),
  allow('coordination.k8s.io', 'leases', 'get list create update'),
];

/** What a server needs for Kubernetes authentication and authorization. */
export const REVIEW_RULES = [
  allow('authentication.k8s.io', 'tokenreviews', 'create'),
  allow('authorization.k8s.io', 'subjectaccessreviews', 'create'),
];

/** What the operator gives a server in its own namespace. */
export const SERVER_ELECTION_RULES = [
  allow('', 'configmaps', MANAGE),
  allow('', 'configmaps/status', STATUS),
  allow('coordination.k8s.io', 'leases', 'get list create update'),
  EVENTS,
];

// It holds the servers' rules too, because nobody may grant what they do not have.
const OPERATOR_RULES = [
  allow('', 'configmaps serviceaccounts services', MANAGE),
  allow('', 'configmaps/status', `${STATUS} delete`),
  EVENTS,
  allow('apps', 'deployments', MANAGE),
  allow(`operator.${GROUP}`, 'authorinos', MANAGE),
  ...reconcile(`operator.${GROUP}`, 'authorinos'),
  allow('rbac.authorization.k8s.io', 'clusterrolebindings rolebindings roles', MANAGE),
  allow('rbac.authorization.k8s.io', 'clusterroles', `${READ} create update`),
  ...SERVER_RULES,
  ...REVIEW_RULES,
];

const bound = (id: string, kind: Grant['kind'], rules: Grant['rules']): Grant => {
  const name = `authorino-operator-${id}`;
  return { id, kind, role: name, binding: name, rules };
};
const unbound = (id: string, name: string, rules: Grant['rules']): Grant => ({
  id,
  kind: 'ClusterRole',
  role: name,
  rules,
});
const READ_STATUS = allow(GROUP, 'authconfigs/status', 'get');

export const OPERATOR_GRANTS: readonly Grant[] = [
  bound('manager', 'ClusterRole', OPERATOR_RULES),
  bound('leader-election', 'Role', LEADER_ELECTION),
  // The operator binds its servers to these two by name.
  unbound('server', 'authorino-manager-role', SERVER_RULES),
  unbound('review', 'authorino-manager-k8s-auth-role', REVIEW_RULES),
  unbound('editor', 'authorino-authconfig-editor-role', [
    allow(GROUP, 'authconfigs', 'get list create patch update delete'),
    READ_STATUS,
  ]),
  unbound('viewer', 'authorino-authconfig-viewer-role', [allow(GROUP, 'authconfigs', READ), READ_STATUS]),
];
