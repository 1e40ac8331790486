import type { Part } from '../../tree/definition';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import { allow, MANAGE, RBAC_GROUP, READ } from '../base/rbac';
import { CONFIG_MAP, REFERENCE_VALUES } from './names';
import { given, type Tenant } from './tenant';

const NAME = 'trustee-tenant';
const apiVersion = `${RBAC_GROUP}/v1`;

/** Nothing here runs a pod or enters one, since either would reach the keys. */
const OBSERVE = [
  allow('', 'pods pods/log services events resourcequotas limitranges', READ),
  allow('apps', 'deployments replicasets', READ),
  // A CertificateRequest shows the public root that clients pin, with no key beside it.
  allow('cert-manager.io', 'certificates certificaterequests', READ),
];
const CONFIG = { ...allow('', 'configmaps', 'get'), resourceNames: [CONFIG_MAP, REFERENCE_VALUES] };
const TRUSTEE_CONFIGS = allow('confidentialcontainers.org', 'trusteeconfigs', MANAGE);
const KBS_CONFIGS = allow('confidentialcontainers.org', 'kbsconfigs', READ);
/** By name, `create` admits a server-side apply, which has the name in its URL, and no plain POST. */
const SUPPLY = allow('', 'secrets', 'get create update patch delete');

/** The Role of the tenant's own people, and its binding once there are any. */
export function accessParts({ options, objects, name, operated, direct, https, signer }: Tenant): Part[] {
  const access = options.section('access');
  const keys = [v.when(https.used, https.secret), v.when(signer.used, signer.secret)];
  const brokered = v.each(options.value('secrets'), (secret) => v.get(secret, 'name'));
  const resourceNames = v.unique(v.concat<string>(brokered, v.when(access.value('manageKeys'), keys)));
  const rules = [
    ...OBSERVE,
    v.when(direct, CONFIG),
    v.when(operated, TRUSTEE_CONFIGS),
    v.when(operated, KBS_CONFIGS),
    // With no names, the rule would cover every Secret.
    v.when(given(resourceNames), { ...SUPPLY, resourceNames }),
  ];
  const subjects = v.concat<object>(
    v.each(access.value('users'), (name) => ({ apiGroup: RBAC_GROUP, kind: 'User', name })),
    v.each(access.value('groups'), (name) => ({ apiGroup: RBAC_GROUP, kind: 'Group', name })),
    v.each(access.value('serviceAccounts'), (account) => ({
      kind: 'ServiceAccount',
      name: v.get(account, 'name'),
      namespace: v.orElse(v.get(account, 'namespace'), name),
    })),
  );
  return [
    objects.part('role', Phase.POLICIES, { apiVersion, kind: 'Role', name: NAME, rules }),
    objects.part('binding', Phase.POLICIES, {
      apiVersion,
      kind: 'RoleBinding',
      name: NAME,
      roleRef: { apiGroup: RBAC_GROUP, kind: 'Role', name: NAME },
      subjects,
      when: given(subjects),
    }),
  ];
}
