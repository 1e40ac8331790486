import { allow, type Grant, MANAGE, managerGrants, READ, reconcile } from '../base/rbac';
import { GROUP } from './kinds';

const PREFIX = 'trustee-operator';
export const METRICS_READER = `${PREFIX}-metrics-reader`;

const MANAGER = [
  allow('', 'configmaps secrets services', MANAGE),
  // It labels its own namespace at every start, and exits if it cannot.
  allow('', 'namespaces', 'get update'),
  allow('', 'persistentvolumeclaims', `${READ} create update delete`),
  allow('', 'persistentvolumes', READ),
  allow('apps', 'deployments', MANAGE),
  allow(GROUP, 'kbsconfigs trusteeconfigs', MANAGE),
  ...reconcile(GROUP, 'kbsconfigs trusteeconfigs'),
  allow('config.openshift.io', 'proxies', READ),
];

const forUsers = (id: string, verbs: string): Grant => ({
  id,
  kind: 'ClusterRole',
  role: `${PREFIX}-trusteeconfig-${id}-role`,
  rules: [allow(GROUP, 'trusteeconfigs', verbs), allow(GROUP, 'trusteeconfigs/status', 'get')],
});

export const GRANTS: readonly Grant[] = [
  ...managerGrants(PREFIX, MANAGER),
  {
    id: 'metrics-auth',
    kind: 'ClusterRole',
    role: `${PREFIX}-metrics-auth-role`,
    binding: `${PREFIX}-metrics-auth-rolebinding`,
    rules: [
      allow('authentication.k8s.io', 'tokenreviews', 'create'),
      allow('authorization.k8s.io', 'subjectaccessreviews', 'create'),
    ],
  },
  {
    id: 'metrics-reader',
    kind: 'ClusterRole',
    role: METRICS_READER,
    rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }],
  },
  forUsers('editor', MANAGE),
  forUsers('viewer', READ),
];
