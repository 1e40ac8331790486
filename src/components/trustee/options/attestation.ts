import {
  anyJson,
  boolean,
  choice,
  describe,
  list,
  map,
  object,
  onlyInMode,
  type Schema,
  string,
} from '../../../apis/schema';
import { objectName } from '../../../options/schema/names';
import { dataKey, keyRef, ownNamespace } from './references';

const url = (description: string, schemes: string, more?: Schema): Schema =>
  string(description, {
    pattern: `^(${schemes})://[^ ]+$`,
    'x-expected': `a URL that starts with ${schemes.replaceAll('|', ':// or ')}://`,
    ...more,
  });

const policy = (types: string): Record<string, Schema> => ({
  type: choice(types, ['Restricted', 'Permissive', 'Custom'], {
    'x-default': 'Custom with `rego` or `configMapRef`, and otherwise Restricted',
  }),
  rego: string('Your own policy, in `package policy`. Empty counts as unset.'),
  configMapRef: describe('Your own policy, in a ConfigMap. Changes to it apply with no restart.', keyRef),
});

const secret = object(
  'A Secret to hand to attested clients, each key as the resource `<repository>/<type>/<key>`.',
  {
    name: objectName("The Secret's name."),
    keys: list('The keys to serve.', dataKey('A key.'), { minItems: 1, 'x-default': 'all that it has' }),
    repository: dataKey("The first part of the resources' paths.", { default: 'default' }),
    type: dataKey("The second part of the resources' paths.", { 'x-default': '`name`' }),
    optional: boolean('Start without it, so that the tenant can supply it later.', { default: true }),
    namespace: ownNamespace,
  },
  { title: 'BrokeredSecret', required: ['name'] },
);

const vcek = object(
  "One processor's VCEK certificate.",
  {
    hardwareId: string("The processor's chip id.", {
      pattern: '^([0-9a-f]{16}|[0-9a-f]{128})$',
      'x-expected': '128 lower-case hex digits, or 16 for Turin',
    }),
    name: objectName('The Secret that holds it, as DER.'),
    key: dataKey('The key in that Secret.', { default: 'vcek.der' }),
    namespace: ownNamespace,
  },
  { title: 'VcekCertificate', required: ['hardwareId', 'name'] },
);

/** What a tenant serves, to whom, and how it judges their evidence. */
export const attestation = {
  secrets: list('Secrets to broker. Changes to their values apply with no restart.', secret),
  resourcePolicy: object(
    'Who gets which resource.',
    policy('Restricted releases only on an affirming appraisal. Permissive releases to any valid token.'),
    { title: 'ResourcePolicyOptions' },
  ),
  attestationPolicy: object(
    'How evidence is appraised.',
    {
      ...policy(
        "Restricted is Trustee's own, which asks for `referenceValues`. Permissive affirms any verified evidence.",
      ),
      deviceRego: string('With `rego`: the policy for GPUs and switches.', {
        'x-default': '`rego`, or the policy of `nvidia.defaultPolicy`',
      }),
    },
    { title: 'AttestationPolicyOptions' },
  ),
  referenceValues: map(
    'What evidence must match, by the name that the attestation policy asks for. The entry `configMapRef: { name }` adds the values in a ConfigMap that something else fills.',
    anyJson(),
  ),
  nvidia: object(
    'NVIDIA GPUs and switches. On when `type` is set.',
    {
      type: choice("Local verifies Hopper GPUs in the pod. Remote asks NVIDIA's service, which needs a licence.", [
        'Local',
        'Remote',
      ]),
      verifierUrl: url('With Remote: where evidence is sent, without /gpu at the end.', 'https|http', {
        'x-default': "NVIDIA's service",
      }),
      defaultPolicy: boolean('Judge the devices by the ready-made policy for that verifier.', {
        'x-default': 'true when `attestationPolicy` is Restricted',
      }),
    },
    { title: 'NvidiaOptions' },
  ),
  tdx: object(
    'Intel TDX and SGX.',
    {
      collateralService: url('A PCCS, or a file in the container.', 'https|http|file', { 'x-default': "Intel's PCS" }),
      useSecureCert: boolean("Verify that service's certificate.", { default: true }),
      tcbUpdateType: choice('How soon a TCB recovery is enforced.', ['early', 'standard'], { default: 'early' }),
    },
    { title: 'TdxOptions' },
  ),
  intelTrustAuthority: object(
    "Intel Trust Authority, in place of Trustee's attestation service. On when `apiKeySecretRef` is set.",
    {
      apiKeySecretRef: describe('The API key.', keyRef),
      policyIds: list('Its appraisal policies, all of which must match.', string(undefined, { minLength: 1 })),
      baseUrl: url('Its API.', 'https', { default: 'https://api.trustauthority.intel.com' }),
      certsUrl: url('Where its token keys are published.', 'https', {
        default: 'https://portal.trustauthority.intel.com',
      }),
    },
    { title: 'IntelTrustAuthorityOptions' },
  ),
  snp: object(
    'AMD SEV-SNP.',
    {
      vceks: list("An offline cache of certificates, tried before AMD's key distribution service.", vcek),
      offline: boolean('Never ask the key distribution service.', { default: false }),
      kdsUrl: url('A mirror of the key distribution service.', 'https|http', { 'x-default': "AMD's" }),
    },
    { title: 'SnpOptions' },
  ),
  ibmSE: object(
    'IBM Secure Execution. Its volume holds certs/, crls/, hkds/, hdr/ and rsa/.',
    {
      claimName: onlyInMode('direct', objectName('An existing PersistentVolumeClaim.')),
      pvName: objectName('An existing PersistentVolume, to claim as ReadOnlyMany.'),
      offline: boolean("Check host keys against the volume's revocation lists only.", { default: false }),
    },
    { title: 'IbmSeOptions' },
  ),
};
