/** A tenant that trustee-operator runs. */
import type { Part } from '../../tree/definition';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import { pullSecretsOf } from '../base/context';
import { warnUnscheduled } from '../base/server';
import { tlsProfile, tlsTuned } from './config';
import { INSTANCE, USE_DIRECT } from './names';
import { given, shown, type Tenant } from './tenant';

const WHOLE = [
  ...(['secrets', 'referenceValues', 'image', 'env', 'logLevel', 'nodeSelector', 'tolerations', 'affinity'] as const),
  ...([
    'topologySpreadConstraints',
    'priorityClassName',
    'podLabels',
    'podAnnotations',
    'podDisruptionBudget',
  ] as const),
];

/** What a TrusteeConfig cannot say, by the option that asks for it. */
function beyondOperator(tenant: Tenant): Record<string, v.Condition> {
  const { options, resourcePolicy } = tenant;
  const any = <K extends 'proxy' | 'tdx' | 'snp' | 'service' | 'ibmSE' | 'tokenSigner' | 'https' | 'nvidia'>(
    key: K,
    fields: string,
  ) => fields.split(' ').map((field) => [`${key}.${field}`, v.isSet(options.section(key).value(field as never))]);
  const restricted = v.not(resourcePolicy.permissive);
  return {
    ...Object.fromEntries([
      ...WHOLE.map((key) => [key, given(options.value(key))]),
      ...any('proxy', 'httpProxy httpsProxy'),
      ...any('tdx', 'collateralService useSecureCert tcbUpdateType'),
      ...any('snp', 'vceks kdsUrl'),
      ...any('nvidia', 'type'),
      ...any('https', 'keySecretRef certSecretRef'),
      ...any('service', 'sessionAffinity annotations'),
      ...any('ibmSE', 'claimName offline'),
      ...any('tokenSigner', 'issuerRef rootKey'),
    ]),
    deploymentType: tenant.microservices,
    replicas: v.not(v.eq(tenant.replicas, 1)),
    resourcePolicy: v.eq(resourcePolicy.type, 'Custom'),
    attestationPolicy: v.not(v.eq(tenant.attestationPolicy.type, 'Restricted')),
    admin: tenant.admin,
    sessionStore: v.or(tenant.redis, tenant.postgres),
    intelTrustAuthority: tenant.trustAuthority,
    resources: v.and(tenant.guest, given(options.value('resources'))),
    'https.enabled': v.and(restricted, v.not(tenant.https.used)),
    'tokenSigner.insecure': v.and(restricted, options.section('tokenSigner').value('insecure')),
  };
}

/** Whether the operator could run this tenant in its own namespace, with no other option changed. */
export function suitsOperator(tenant: Tenant): boolean {
  const { options } = tenant;
  const refused = v.or(
    ...Object.values(beyondOperator(tenant)),
    given(options.value('resources')),
    losesTls(tenant),
    v.eq(options.value('podSecurity'), 'restricted'),
  );
  return v.isNever(refused);
}

const losesTls = (tenant: Tenant): v.Condition => v.and(tlsTuned(tenant), v.not(v.eq(tlsProfile(tenant), 'custom')));

function checkOperated(tenant: Tenant): void {
  const { options, stack, operated, guest, resourcePolicy } = tenant;
  const stated = stack.section('trustee').section('operator').fixed('multiTenant') ?? false;
  const own = options.section('operator');
  const multiTenant = v.orElse(own.value('multiTenant'), stated);
  const switchAt = own.atSynthesis('multiTenant') === false ? "the tenant's " : 'trustee.';
  options.refuse(
    v.and(operated, v.not(guest), v.not(multiTenant)),
    'mode',
    `is operator, but the released trustee-operator deploys only in its own namespace, ` +
      `${shown(tenant.operatorNamespace, 'operator.namespace')}: in ${shown(tenant.name, 'any other')} nothing would run`,
    `Use mode: direct. If your build of the operator serves other namespaces, set ${switchAt}operator.multiTenant.`,
  );
  for (const [key, used] of Object.entries(beyondOperator(tenant))) {
    options.refuse(v.and(operated, used), key, 'cannot be said in a TrusteeConfig', `Remove it, or ${USE_DIRECT}.`);
  }
  options.refuse(
    v.and(operated, losesTls(tenant)),
    'tlsConfig.profile',
    'is not custom, so the operator would drop the versions, ciphers and groups beside it',
    'Set it to custom, or remove them.',
  );
  options.refuse(
    v.and(operated, v.eq(options.value('podSecurity'), 'restricted')),
    'podSecurity',
    "is restricted, which the operator's pods fail",
    `Remove it, or ${USE_DIRECT}.`,
  );
  options.warn(
    v.and(operated, resourcePolicy.permissive),
    'resourcePolicy.type',
    "selects the operator's Permissive profile, which also serves plain HTTP and accepts forged tokens",
    'Use it only for development.',
  );
  options.warn(
    v.and(operated, v.not(resourcePolicy.permissive)),
    'mode',
    'is operator, and the operator copies each certificate once, so a renewed one never reaches the pod',
    `Delete its copies and restart the pod after each renewal, or ${USE_DIRECT}.`,
  );
}

/** The operator gives its pod no pull secrets and no account, so it has only those of the namespace's default one. */
function defaultAccount({ options, stack, objects, operated }: Tenant): Part {
  const imagePullSecrets = pullSecretsOf(stack);
  const operator = options.section('operator');
  const [chosen, openshift] = [operator.value('defaultServiceAccount'), stack.value('openshift')];
  const needed = v.and(operated, v.isSet(imagePullSecrets));
  const undecided = v.and(needed, v.not(v.isSet(chosen)));
  operator.warn(
    v.and(undecided, openshift),
    'defaultServiceAccount',
    "is off on OpenShift, which writes that account's pull secrets itself, so imagePullSecrets do not reach the pod",
    "Run `oc secrets link default NAME --for=pull` in the tenant's namespace, and set this to false.",
  );
  operator.warn(
    v.and(undecided, v.not(openshift)),
    'defaultServiceAccount',
    'is on, so imagePullSecrets replace those of the ServiceAccount default, for every pod that runs as it',
    'Set this to true to agree, or to false to leave that account alone. Helm needs --take-ownership where it exists.',
  );
  return objects.part('default-account', Phase.POLICIES, {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    name: 'default',
    imagePullSecrets,
    when: v.and(needed, v.orElse(chosen, v.not(openshift))),
  });
}

export function operatedParts(tenant: Tenant): Part[] {
  const { options, objects, operated, https, signer } = tenant;
  if (operated === false) return [];
  checkOperated(tenant);
  warnUnscheduled(tenant.stack, 'trustee', { when: operated });
  const tls = options.section('tlsConfig');
  const profile = tlsProfile(tenant);
  const pvName = options.section('ibmSE').value('pvName');
  const spec = {
    profileType: v.when(tenant.resourcePolicy.permissive, 'Permissive', 'Restricted'),
    kbsServiceType: options.section('service').value('type'),
    httpsSpec: v.when(https.used, { tlsSecretName: https.secret }),
    attestationTokenVerificationSpec: v.when(signer.used, { tlsSecretName: signer.secret }),
    tlsConfig: v.when(v.isSet(profile), {
      profile,
      minVersion: tls.value('minVersion'),
      maxVersion: tls.value('maxVersion'),
      ciphers: v.unlessEmpty(tls.value('ciphers')),
      groups: v.unlessEmpty(tls.value('groups')),
    }),
    ibmSE: v.when(v.isSet(pvName), { pvName }),
  };
  const apiVersion = 'confidentialcontainers.org/v1alpha1';
  const sketch = { apiVersion, kind: 'TrusteeConfig', name: INSTANCE, spec, when: operated };
  return [defaultAccount(tenant), objects.part('trustee-config', Phase.POLICIES, sketch)];
}
