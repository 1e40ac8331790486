import { quantity } from '../../../apis/kubernetes';
import { boolean, choice, describe, integer, list, map, object, type Schema, string } from '../../../apis/schema';
import { annotations, dnsLabel, objectName } from '../../../options/schema/names';
import { networkPeer } from '../../../options/schema/shared';
import { attestation } from './attestation';
import { dataKey, issuerRef, keyRef, pemRef, secretRef } from './references';
import { workload } from '../../../options/schema/workload';

export const MAX_TENANTS = 20_000;

const words = (description: string, more?: Schema): Schema =>
  list(description, string(undefined, { minLength: 1 }), more);
const tlsVersion = (description: string): Schema => choice(description, ['1.2', '1.3']);
export const multiTenant = boolean(
  "State that your build of the operator serves other namespaces. Upstream's does not.",
  {
    default: false,
  },
);

const keys = {
  https: object(
    "HTTPS on port 8080. With no reference, cert-manager issues a certificate under a root of the tenant's own.",
    {
      enabled: boolean('Serve HTTPS. Without it, anyone on the path can pose as the key broker.', { default: true }),
      secretRef: describe('An existing Secret with tls.crt and tls.key.', secretRef),
      keySecretRef: pemRef('With `certSecretRef`: the private key, in a Secret.', 'tls.key', 'HttpsKeyReference'),
      certSecretRef: pemRef(
        'With `keySecretRef`: the certificate chain, in a Secret.',
        'tls.crt',
        'HttpsCertReference',
      ),
      issuerRef: describe('An existing issuer for the certificate.', issuerRef),
      dnsNames: words("More names for the certificate, besides the Service's."),
      ipAddresses: words('Addresses for the certificate.'),
      serviceNames: boolean("Put the Service's names in the certificate. A public issuer refuses them.", {
        default: true,
      }),
    },
    { title: 'TrusteeHttpsOptions' },
  ),
  tlsConfig: object(
    'The TLS versions and ciphers to accept.',
    {
      profile: choice('modern is TLS 1.3 only. The others start at 1.2.', ['old', 'intermediate', 'modern', 'custom'], {
        'x-default': 'custom when another field is set, and otherwise intermediate',
      }),
      minVersion: tlsVersion('The oldest version.'),
      maxVersion: tlsVersion('The newest version.'),
      ciphers: words("Cipher suites by OpenSSL's names, with at least one for each version in use."),
      groups: words("Key exchange groups by OpenSSL's names."),
    },
    { title: 'TrusteeTlsOptions' },
  ),
  tokenSigner: object(
    "The P-256 key that signs attestation tokens. By default cert-manager issues it under a root of the tenant's own.",
    {
      secretRef: describe('An existing Secret with tls.crt, tls.key and the root.', secretRef),
      rootKey: dataKey("The root's key in that Secret: tls.crt for a self-signed one.", { default: 'ca.crt' }),
      issuerRef: describe('An existing Issuer. Every certificate under its root can sign tokens.', issuerRef),
      insecure: boolean('Use no key, and trust any token. Only for trials without cert-manager.', { default: false }),
    },
    { title: 'TokenSignerOptions' },
  ),
  certificates: object(
    'Lifetimes and renewal. A certificate is renewed when a third of its life is left.',
    {
      days: integer('The lifetime of the HTTPS and signing certificates.', { minimum: 1, maximum: 3650, default: 90 }),
      rootDays: integer('The lifetime of their roots, which keep their keys when renewed.', {
        minimum: 3,
        maximum: 36_500,
        default: 3650,
      }),
      restartOnRenewal: boolean('Restart a container when a key that it loaded changes. Its image needs a shell.', {
        default: true,
      }),
    },
    { title: 'TrusteeCertificateOptions' },
  ),
  admin: object(
    'The admin API, closed until a public key is given.',
    {
      publicKey: string('The PEM public key that verifies admin tokens. Empty counts as unset.'),
      publicKeySecretRef: describe('That key, in a Secret.', keyRef),
      role: string('The `role` claim that a token must have.', { minLength: 1, default: 'admin' }),
      issuer: string('The `iss` claim that it must have.', { 'x-default': 'any' }),
      audience: string('The `aud` claim that it must have.', { 'x-default': 'any' }),
    },
    { title: 'TrusteeAdminOptions' },
  ),
};

const egressRule = object(
  'Traffic that may leave the pods, as in a NetworkPolicy.',
  {
    to: list('Where to.', networkPeer, { minItems: 1, 'x-default': 'anywhere' }),
    ports: list(
      'On which ports.',
      object(
        undefined,
        {
          port: integer('The port.', { minimum: 1, maximum: 65535 }),
          protocol: choice('The protocol.', ['TCP', 'UDP', 'SCTP'], { default: 'TCP' }),
        },
        { required: ['port'] },
      ),
      { minItems: 1, 'x-default': 'all' },
    ),
  },
  { title: 'EgressRule' },
);

const network = {
  service: object(
    'The Service `kbs-service`.',
    {
      type: choice('Its type.', ['ClusterIP', 'NodePort', 'LoadBalancer'], { default: 'ClusterIP' }),
      sessionAffinity: choice('Whether a client stays with one pod.', ['ClientIP', 'None'], {
        'x-default': 'ClientIP with several replicas and no `sessionStore`',
      }),
      annotations: annotations('More annotations, such as for a load balancer.'),
    },
    { title: 'TrusteeServiceOptions' },
  ),
  networkPolicy: object(
    'The NetworkPolicy, which admits port 8080 only.',
    {
      enabled: boolean('Emit it.', { default: true }),
      from: list('Who may reach that port.', networkPeer, { minItems: 1, 'x-default': 'anyone' }),
      egress: list('All that may leave the pods, besides DNS.', egressRule, { 'x-default': 'everything' }),
      dns: boolean('With `egress`: allow port 53 too, and on OpenShift its DNS pods.', { default: true }),
      nvidia: boolean("With `egress` and NVIDIA's remote verifier: allow the ports that it needs, to any address.", {
        'x-default': 'true without `proxy.httpsProxy`',
      }),
    },
    { title: 'TrusteeNetworkPolicyOptions' },
  ),
  proxy: object(
    "A proxy for reaching the hardware vendors' services.",
    {
      httpProxy: string('The proxy for HTTP.', { minLength: 1 }),
      httpsProxy: string('The proxy for HTTPS.', { minLength: 1 }),
      noProxy: words('Hosts to reach directly, besides loopback.'),
    },
    { title: 'ProxyOptions' },
  ),
  sessionStore: object(
    'A store for sessions that the replicas share. Give each tenant a database of its own. Trustee reaches it with no TLS.',
    {
      type: choice('Its kind. Postgres needs the table kbs_protocol_session.', ['Redis', 'Postgres']),
      urlSecretRef: describe('Its URL, with any password.', keyRef),
    },
    { title: 'SessionStoreOptions' },
  ),
};

const bound = object('Amounts for one container.', { cpu: quantity, memory: quantity }, { title: 'ContainerBound' });

export const space = {
  createNamespace: boolean('Emit the namespace, marked to be kept. Turn this off for one that exists.', {
    default: true,
  }),
  podSecurity: choice("The namespace's Pod Security level.", ['restricted', 'baseline', 'privileged'], {
    'x-default': 'restricted, or baseline with `mode: operator`',
  }),
  resourceQuota: object(
    'The ResourceQuota.',
    {
      enabled: boolean('Emit it.', { default: true }),
      hard: map('Limits that replace or join ours, such as `limits.cpu`.', quantity, {
        'x-default': 'pods, CPU and memory for the old and the new pods of a rollout, and one more',
      }),
    },
    { title: 'TenantQuotaOptions' },
  ),
  limitRange: object(
    "The LimitRange, which gives a container with no resources the key broker's.",
    {
      enabled: boolean('Emit it.', { default: true }),
      min: describe('The least that a container may request.', bound),
      max: describe('The highest limit that a container may have.', bound),
    },
    { title: 'TenantLimitRangeOptions' },
  ),
  access: object(
    'Who may see the instance and its logs, and supply the Secrets in `secrets`.',
    {
      users: words('Users, by name.'),
      groups: words('Groups, by name.'),
      serviceAccounts: list(
        'ServiceAccounts.',
        object(
          undefined,
          { name: objectName('Its name.'), namespace: dnsLabel('Its namespace.', { 'x-default': "the tenant's" }) },
          { title: 'TenantServiceAccount', required: ['name'] },
        ),
      ),
      manageKeys: boolean('Let them read and replace the HTTPS and signing keys too.', { default: false }),
      admissionPolicy: boolean(
        'Emit a ValidatingAdmissionPolicy that keeps them from getting a key by way of a brokered Secret. It needs Kubernetes 1.30.',
        { default: false },
      ),
    },
    { title: 'TenantAccessOptions' },
  ),
};

export const pods = workload;
const resources = describe('Requests and limits. CPU or memory that is left out keeps its default.', pods.resources);
const sidecar = object(
  'A container of `MicroservicesDeployment`.',
  { image: pods.image, resources },
  { title: 'TrusteeContainerOptions' },
);

const tenant = {
  mode: choice('Render the instance, or a TrusteeConfig for trustee-operator.', ['direct', 'operator'], {
    default: 'direct',
  }),
  operator: object(
    'With `mode: operator`: the operator that serves this tenant, where `trustee.operator` does not describe it.',
    {
      namespace: dnsLabel('Its namespace.', { 'x-default': '`trustee.operator.namespace`' }),
      multiTenant,
      defaultServiceAccount: boolean(
        'Emit the ServiceAccount `default`, which its pod runs as, to give it `imagePullSecrets`.',
        {
          'x-default': 'true, but false on OpenShift',
        },
      ),
    },
    { title: 'TenantOperatorOptions' },
  ),
  deploymentType: choice(
    'One container, or one each for the key broker, attestation and reference values, in one pod.',
    ['AllInOneDeployment', 'MicroservicesDeployment'],
    { default: 'AllInOneDeployment' },
  ),
  ...attestation,
  ...keys,
  ...network,
  ...space,
  ...pods,
  resources,
  attestationService: describe("The attestation service's container in `MicroservicesDeployment`.", sidecar),
  rvps: describe("The reference value service's container in `MicroservicesDeployment`.", sidecar),
  logLevel: choice('How much Trustee logs.', ['debug', 'info', 'warn', 'error'], { default: 'info' }),
};

export const trusteeTenantSchema = object(
  'A Trustee instance in a namespace of its own.',
  { name: dnsLabel("The tenant's name, which is its namespace."), ...tenant },
  { title: 'TrusteeTenantOptions', required: ['name'] },
);

/** @param sections the registered components that the `trustee` section holds beside its tenants. */
export const trusteeSchema = (sections: Record<string, Schema>): Schema =>
  object(
    'Trustee, the key broker and attestation service of Confidential Containers.',
    {
      ...sections,
      defaults: object(
        'Settings for every tenant. Maps merge with its own. Lists, references and alternatives are replaced.',
        tenant,
        {
          title: 'TrusteeTenantDefaults',
        },
      ),
      tenants: list('One isolated instance for each entry.', trusteeTenantSchema, {
        maxItems: MAX_TENANTS,
        'x-too-many': 'Spread the tenants over several stacks.',
      }),
    },
    { title: 'TrusteeOptions' },
  );
