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
  const certificate = v.get(options.section('https').value('certSecretRef'), 'name');
  const keys = [v.when(https.used, https.secret), v.when(https.used, certificate), v.when(signer.used, signer.secret)];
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

/**
 * RBAC cannot limit what a Secret says. cert-manager takes one with its label for a Certificate's next key, and
 * Kubernetes fills one of this type with a ServiceAccount's token. Whoever may list the Secrets has the keys anyway.
 */
const PLAIN_SECRET = {
  message: "A brokered Secret cannot be a token, or cert-manager's next key",
  expression:
    "(object.?type.orValue('') != 'kubernetes.io/service-account-token' && " +
    "!('cert-manager.io/next-private-key' in object.metadata.?labels.orValue({}))) || " +
    "authorizer.group('').resource('secrets').namespace(request.namespace).check('list').allowed()",
};

/** One for each tenant, so that it comes and goes with that tenant's release or Application. */
export function admissionParts({ options, objects, name: tenant }: Tenant): Part[] {
  const when = v.orElse(options.section('access').value('admissionPolicy'), false);
  if (v.isNever(when)) return [];
  const name = v.text`trustee-plain-secrets-${tenant}`;
  const common = { apiVersion: 'admissionregistration.k8s.io/v1', name, when };
  const secrets = { apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'], operations: ['CREATE', 'UPDATE'] };
  // With the defaults of these lists and selectors, which are replaced whole and would otherwise show as drift.
  const matchConstraints = {
    matchPolicy: 'Equivalent',
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': tenant } },
    objectSelector: {},
    resourceRules: [{ ...secrets, scope: '*' }],
  };
  return [
    objects.part('admission-policy', Phase.POLICIES, {
      ...common,
      kind: 'ValidatingAdmissionPolicy',
      spec: { failurePolicy: 'Fail', matchConstraints, validations: [PLAIN_SECRET] },
    }),
    objects.part('admission-binding', Phase.POLICIES, {
      ...common,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: name, validationActions: ['Deny'] },
    }),
  ];
}
