/** Options that contradict each other, and the warnings about each choice that is weaker than the default. */
import * as v from '../../values';
import { refuseEach } from './isolation';
import { checkNvidia } from './nvidia';
import { checkReferenceValues } from './reference-values';
import { warnOfMistakes, warnOfOpenings } from './risks';
import { checkSecrets } from './secrets';
import { given, needsDirect, repeats, type Tenant } from './tenant';

const ONE = 'Keep one of them.';
const PACKAGE = '(^|\\n)[ \\t]*package[ \\t]+policy([ \\t\\r\\n#;]|$)';
const CERTIFICATE_NAMES = [
  ['dnsNames', '^(\\*\\.)?([A-Za-z0-9_-]+\\.)*[A-Za-z0-9_-]*[A-Za-z_-][A-Za-z0-9_-]*$', 'a DNS name in ASCII'],
  ['ipAddresses', '^([0-9]{1,3}(\\.[0-9]{1,3}){3}|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*)$', 'an IP address'],
] as const;

function checkPolicies(tenant: Tenant): void {
  const { options } = tenant;
  const checkPackage = (key: string, rego: v.Opt<string>): void =>
    options.refuse(
      rego !== undefined && v.and(v.isSet(rego), v.not(v.matches(rego, PACKAGE))),
      key,
      'is not in package policy, the only one that Trustee evaluates',
      'Give the Rego itself, with the line "package policy".',
    );
  for (const key of ['resourcePolicy', 'attestationPolicy'] as const) {
    const { type, rego, ref } = tenant[key];
    const [custom, own] = [v.eq(type, 'Custom'), v.or(v.isSet(rego), v.isSet(ref))];
    options.refuse(v.and(v.isSet(rego), v.isSet(ref)), key, 'has both rego and configMapRef', ONE);
    options.refuse(
      v.and(custom, v.not(own)),
      `${key}.type`,
      'is Custom, with no policy',
      needsDirect(tenant, 'Remove type, or set rego or configMapRef.'),
    );
    options.refuse(
      v.and(own, v.not(custom)),
      `${key}.type`,
      'names a ready-made policy, beside one of your own',
      needsDirect(tenant, 'Remove yours, which in Helm values is to set it to null. Or set type to Custom to use it.'),
    );
    checkPackage(`${key}.rego`, rego);
  }
  const device = v.unlessEmpty(options.section('attestationPolicy').value('deviceRego'));
  const alone = v.and(v.isSet(device), v.not(v.isSet(tenant.attestationPolicy.rego)));
  options.refuse(
    alone,
    'attestationPolicy.deviceRego',
    'needs attestationPolicy.rego',
    needsDirect(tenant, 'Remove it, or set that too.'),
  );
  checkPackage('attestationPolicy.deviceRego', device);
}

function checkVceks(tenant: Tenant): void {
  const snp = tenant.options.section('snp');
  const vceks = snp.value('vceks');
  const ids = v.each(vceks, (vcek) => v.get(vcek, 'hardwareId'));
  snp.refuse(vceks !== undefined && repeats(ids), 'vceks', 'has a hardwareId twice', ONE);
  snp.refuse(
    v.and(snp.value('offline'), v.not(given(vceks))),
    'offline',
    'leaves no source of certificates',
    needsDirect(tenant, 'Set snp.vceks.'),
  );
}

function checkExclusive(tenant: Tenant): void {
  const { options } = tenant;
  const [https, signer, admin] = [options.section('https'), options.section('tokenSigner'), options.section('admin')];
  const both = (a: unknown, b: unknown): v.Val<boolean> => v.and(v.isSet(a), v.isSet(b));
  for (const key of ['https', 'tokenSigner'] as const) {
    const section = options.section(key);
    options.refuse(
      both(section.value('secretRef'), section.value('issuerRef')),
      key,
      'has both secretRef and issuerRef',
      ONE,
    );
  }
  const [keyApart, certApart] = [v.isSet(https.value('keySecretRef')), v.isSet(https.value('certSecretRef'))];
  options.refuse(
    v.not(v.eq(keyApart, certApart)),
    'https',
    'needs both keySecretRef and certSecretRef',
    needsDirect(tenant, 'Set neither, or both.'),
  );
  options.refuse(
    v.and(keyApart, v.or(v.isSet(https.value('secretRef')), v.isSet(https.value('issuerRef')))),
    'https',
    'has keySecretRef beside secretRef or issuerRef',
    ONE,
  );
  const ownSigner = v.or(v.isSet(signer.value('secretRef')), v.isSet(signer.value('issuerRef')));
  signer.refuse(v.and(signer.value('insecure'), ownSigner), 'insecure', 'would ignore the key beside it', ONE);
  signer.refuse(
    v.and(v.isSet(signer.value('rootKey')), v.not(v.isSet(signer.value('secretRef')))),
    'rootKey',
    'needs tokenSigner.secretRef',
    needsDirect(tenant, 'Remove it, or set that too.'),
  );
  for (const [key, pattern, what] of CERTIFICATE_NAMES) {
    refuseEach(
      tenant,
      `https.${key}`,
      https.value(key),
      (entry) => [v.not(v.matches(entry, pattern)), `is not ${what}`],
      'Leave out any scheme, port or path. Names go in dnsNames, and addresses in ipAddresses.',
    );
  }
  const named = v.or(given(https.value('dnsNames')), given(https.value('ipAddresses')));
  https.refuse(
    v.and(tenant.https.issued, v.eq(https.value('serviceNames'), false), v.not(named)),
    'serviceNames',
    'leaves the certificate with no name',
    'Set https.dnsNames.',
  );
  const exposed = v.includes(['NodePort', 'LoadBalancer'], options.section('service').value('type'));
  https.warn(
    v.and(tenant.https.issued, exposed, v.not(named)),
    'dnsNames',
    'is empty, so clients outside the cluster will not find their name for the Service in its certificate',
    'Set https.dnsNames or https.ipAddresses.',
  );

  const tls = options.section('tlsConfig');
  const oldest = v.when(v.eq(tls.value('profile'), 'modern'), '1.3', tls.value('minVersion'));
  tls.refuse(
    v.and(v.eq(oldest, '1.3'), v.eq(tls.value('maxVersion'), '1.2')),
    'maxVersion',
    'is below the oldest version that is allowed',
    'Raise it, or remove it.',
  );

  const key = v.unlessEmpty(admin.value('publicKey'));
  options.refuse(
    both(key, admin.value('publicKeySecretRef')),
    'admin',
    'has both publicKey and publicKeySecretRef',
    ONE,
  );
  admin.refuse(
    key !== undefined &&
      v.and(
        v.isSet(key),
        v.or(v.matches(key, 'PRIVATE KEY'), v.not(v.matches(key, '-----BEGIN (RSA )?PUBLIC KEY-----'))),
      ),
    'publicKey',
    'must be a PEM public key, and hold no private one',
    'Use the output of: openssl pkey -in admin.key -pubout',
  );

  const [store, se] = [options.section('sessionStore'), options.section('ibmSE')];
  const halfSet = v.not(v.eq(v.isSet(store.value('type')), v.isSet(store.value('urlSecretRef'))));
  options.refuse(
    halfSet,
    'sessionStore',
    'needs both type and urlSecretRef',
    needsDirect(tenant, 'Set neither, or both.'),
  );
  options.refuse(both(se.value('claimName'), se.value('pvName')), 'ibmSE', 'has both claimName and pvName', ONE);
  for (const key of ['attestationService', 'rvps'] as const) {
    const container = options.section(key);
    options.warn(
      v.and(v.not(tenant.microservices), v.or(v.isSet(container.value('image')), given(container.value('resources')))),
      key,
      'has no effect without deploymentType: MicroservicesDeployment',
      needsDirect(tenant, 'Remove it, or set that.'),
    );
  }
}

function checkTrustAuthority(tenant: Tenant): void {
  const { options, trustAuthority } = tenant;
  const ita = options.section('intelTrustAuthority');
  const hasIds = given(ita.value('policyIds'));
  ita.refuse(
    v.and(hasIds, v.not(trustAuthority)),
    'apiKeySecretRef',
    'is required',
    needsDirect(tenant, 'Remove policyIds, or set it.'),
  );
  if (trustAuthority === false) return;
  ita.refuse(
    v.and(trustAuthority, v.eq(tenant.resourcePolicy.type, 'Restricted'), v.not(hasIds)),
    'policyIds',
    "is empty, and without a policy of yours every Trust Authority customer's token would do",
    needsDirect(tenant, 'List the ids of your appraisal policies, or give your own resourcePolicy.'),
  );
  const signer = options.section('tokenSigner');
  const replaced = {
    deploymentType: tenant.microservices,
    attestationPolicy: v.not(v.eq(tenant.attestationPolicy.type, 'Restricted')),
    referenceValues: given(options.value('referenceValues')),
    tokenSigner: v.or(v.isSet(signer.value('secretRef')), v.isSet(signer.value('issuerRef')), signer.value('insecure')),
    tdx: v.isSet(options.section('tdx').value('collateralService')),
    snp: given(options.section('snp').value('vceks')),
    ibmSE: tenant.secureExecution,
    nvidia: tenant.nvidia.used,
  };
  for (const [key, used] of Object.entries(replaced)) {
    const message = "is for Trustee's own attestation service, which intelTrustAuthority replaces";
    options.refuse(v.and(trustAuthority, used), key, message, ONE);
  }
}

function warnOfWeakness(tenant: Tenant): void {
  const { options, direct } = tenant;
  const weak = (condition: v.Condition, key: string, message: string, remedy = 'Use it only for development.'): void =>
    options.warn(condition, key, message, remedy);
  const off = (value: v.Opt<boolean>): v.Val<boolean> => v.eq(value, false);
  const level = options.value('podSecurity');
  const proxy = options.section('proxy');
  const proxies = v.text`${proxy.value('httpProxy')} ${proxy.value('httpsProxy')}`;

  weak(
    v.and(direct, tenant.resourcePolicy.permissive),
    'resourcePolicy.type',
    'is Permissive, which releases every secret to anyone who asks for a token, with or without trusted hardware',
  );
  weak(
    tenant.attestationPolicy.permissive,
    'attestationPolicy.type',
    "is Permissive, which affirms any verified evidence, the hardware-free sample attester's included",
  );
  weak(
    off(options.section('https').value('enabled')),
    'https.enabled',
    'is off, so anyone on the path can pose as the key broker',
    'Turn it on, unless a mesh secures every hop.',
  );
  weak(
    options.section('tokenSigner').value('insecure'),
    'tokenSigner.insecure',
    'lets anyone who reaches the key broker forge a token and pass any policy',
  );
  weak(
    tenant.admin,
    'admin',
    "opens the admin API to that key's holder, and what is uploaded through it is lost with the pod",
    needsDirect(tenant, 'Keep the private key out of the cluster, and prefer secrets and referenceValues.'),
  );
  weak(
    off(options.section('certificates').value('restartOnRenewal')),
    'certificates.restartOnRenewal',
    'is off, so the pod keeps a certificate until it expires',
    'Restart trustee-deployment after each renewal.',
  );
  weak(
    options.section('access').value('manageKeys'),
    'access.manageKeys',
    "lets the tenant's people sign tokens, and so read every brokered secret",
    'Turn it off, unless they supply these keys.',
  );
  weak(
    v.or(v.eq(level, 'privileged'), v.and(direct, v.eq(level, 'baseline'))),
    'podSecurity',
    'admits pods with more rights than Trustee needs, beside its keys',
    'Remove it, unless other pods in the namespace need it.',
  );
  weak(
    off(options.section('networkPolicy').value('enabled')),
    'networkPolicy.enabled',
    "is off, so nothing here limits the pod's traffic",
    'Turn it on, unless another policy covers the pod.',
  );
  weak(
    off(options.section('tdx').value('useSecureCert')),
    'tdx.useSecureCert',
    'is off, so anyone on the path can serve outdated collateral',
    'Give the service a certificate that the image trusts.',
  );
  weak(
    v.eq(options.value('logLevel'), 'debug'),
    'logLevel',
    'is debug, which logs evidence and claims where the tenant can read them',
  );
  weak(
    v.matches(proxies, '@'),
    'proxy',
    'has a password, which anyone who can see the pod can read',
    needsDirect(tenant, 'Set HTTPS_PROXY in env, from a Secret.'),
  );
}

export function checkRules(tenant: Tenant): void {
  checkPolicies(tenant);
  checkSecrets(tenant);
  checkReferenceValues(tenant);
  checkVceks(tenant);
  checkNvidia(tenant);
  checkExclusive(tenant);
  checkTrustAuthority(tenant);
  warnOfWeakness(tenant);
  warnOfOpenings(tenant);
  warnOfMistakes(tenant);
}
