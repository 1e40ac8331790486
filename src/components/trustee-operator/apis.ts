import { type Api, resource } from '../../apis/api';
import { boolean, choice, int32, list, map, object, rules, type Schema, string } from '../../apis/schema';
import { status } from '../../apis/status';

function trusteeApi(kind: string, schema: Schema): Api {
  const plural = `${kind.toLowerCase()}s`;
  return { group: 'confidentialcontainers.org', kind, plural, versions: [{ name: 'v1alpha1', schema }] };
}

const kbsServiceType = string("The type of the key broker's Service, ClusterIP unless set.");
const isReady = boolean('Whether Trustee is ready.');

const kbsConfigSpec = object(
  'The ConfigMaps and Secrets that Trustee runs with, all in the same namespace.',
  {
    kbsDeploymentType: choice('One container for all of Trustee, or one for each service.', [
      'AllInOneDeployment',
      'MicroservicesDeployment',
    ]),
    kbsServiceType,
    KbsDeploymentSpec: object('The Deployment.', { replicas: int32('How many pods to run, 1 unless set.') }),
    KbsEnvVars: map('Environment variables for the containers, such as RUST_LOG.', string()),
    kbsConfigMapName: string("The ConfigMap with the key broker's configuration."),
    kbsAsConfigMapName: string("For microservices: the ConfigMap with the attestation service's configuration."),
    kbsRvpsConfigMapName: string("For microservices: the ConfigMap with the reference value service's configuration."),
    kbsRvpsRefValuesConfigMapName: string('The ConfigMap with the reference values.'),
    kbsAttestationPolicyConfigMapName: string('The ConfigMap with the policy that judges CPU evidence.'),
    kbsGpuAttestationPolicyConfigMapName: string('The ConfigMap with the policy that judges GPU evidence.'),
    kbsResourcePolicyConfigMapName: string('The ConfigMap with the policy that decides who gets which resource.'),
    kbsAuthSecretName: string("The Secret with the administrator's public key."),
    kbsHttpsKeySecretName: string('The Secret with the HTTPS private key.'),
    kbsHttpsCertSecretName: string('The Secret with the HTTPS certificate.'),
    kbsAttestationKeySecretName: string('The Secret with the key that signs attestation tokens.'),
    kbsAttestationCertSecretName: string("The Secret with that key's certificate."),
    kbsSecretResources: list('Secrets to hand to attested clients, by name.', string()),
    kbsLocalCertCacheSpec: object("Hardware vendors' certificates, for a cluster that cannot download them.", {
      secrets: list(
        'The Secrets to mount.',
        object(
          undefined,
          {
            secretName: string("The Secret's name."),
            mountPath: string("Its folder. The attestation service's VCEK store, unless set."),
          },
          { required: ['secretName'] },
        ),
      ),
    }),
    ibmSEConfigSpec: object('IBM Secure Execution.', {
      certStorePvc: string('The PersistentVolumeClaim with its certificates and keys.'),
    }),
  },
  { title: 'KbsConfigSpec' },
);

export const kbsConfigApi = trusteeApi(
  'KbsConfig',
  resource('A Trustee key broker that trustee-operator runs from your own configuration.', {
    spec: kbsConfigSpec,
    status: status('KbsConfigStatus', { isReady }, { required: ['isReady'] }),
  }),
);

const tlsSecret = (description: string): Schema =>
  object(description, { tlsSecretName: string('A Secret of the type kubernetes.io/tls.') });
const tlsVersion = (description: string): Schema => string(description, { pattern: String.raw`^1\.[0-3]$` });

const trusteeConfigSpec = object(
  'The few choices from which the whole configuration is generated.',
  {
    profileType: string('Permissive for trials, or Restricted for production.'),
    kbsServiceType,
    httpsSpec: tlsSecret('The certificate and key for HTTPS.'),
    attestationTokenVerificationSpec: tlsSecret('The certificate and key for attestation tokens.'),
    ibmSE: object(
      'IBM Secure Execution.',
      { pvName: string('An existing PersistentVolume with its certificates and keys.') },
      { required: ['pvName'] },
    ),
    tlsConfig: object(
      'The TLS versions and ciphers to accept.',
      {
        profile: choice(
          'old starts at TLS 1.0, intermediate at 1.2 and modern at 1.3. custom takes the other fields.',
          ['old', 'intermediate', 'modern', 'custom'],
          { default: 'intermediate' },
        ),
        minVersion: tlsVersion('The oldest version, such as "1.2".'),
        maxVersion: tlsVersion('The newest version, such as "1.3".'),
        ciphers: list('The cipher suites.', string()),
        groups: list('The key exchange groups.', string()),
      },
      rules({
        'minVersion may not be above maxVersion':
          '!(has(self.minVersion) && has(self.maxVersion) && self.minVersion > self.maxVersion)',
      }),
    ),
  },
  { title: 'TrusteeConfigSpec' },
);

export const trusteeConfigApi = trusteeApi(
  'TrusteeConfig',
  resource('A Trustee key broker whose KbsConfig trustee-operator generates from a profile.', {
    spec: trusteeConfigSpec,
    status: status('TrusteeConfigStatus', {
      isReady,
      statusDescription: string('The state, for people.'),
      kbsConfigRef: object(
        'The generated KbsConfig.',
        {
          apiVersion: string('Its group and version.'),
          kind: string('Its kind.'),
          namespace: string('Its namespace.'),
          name: string('Its name.'),
          uid: string('Its UID.'),
          resourceVersion: string('The revision that is meant.'),
          fieldPath: string('The part of it that is meant.'),
        },
        { 'x-kubernetes-map-type': 'atomic' },
      ),
    }),
  }),
);

export const APIS: readonly Api[] = [kbsConfigApi, trusteeConfigApi];
