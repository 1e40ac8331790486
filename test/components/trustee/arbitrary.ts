import fc from 'fast-check';
import { AWKWARD, PUBLIC_KEY } from './support';

const maybe = <T>(value: fc.Arbitrary<T>, odds: number) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: odds }, { arbitrary: value, weight: 1 });
const pick = fc.constantFrom;

/** Each key is set in about one of `odds + 1` cases. */
function sparse(odds: number, shape: Record<string, fc.Arbitrary<unknown>>) {
  const fields = Object.entries(shape).map(([key, value]) => [key, maybe(value, odds)]);
  return fc.record(Object.fromEntries(fields)).map((record) => JSON.parse(JSON.stringify(record)));
}

const ref = (name: string) => ({ name, key: 'key' });
const rego = `package policy\n# ${AWKWARD}`;
const policy = pick<object>(
  {},
  { type: 'Permissive' },
  { type: 'Restricted', rego: '' },
  { rego },
  { configMapRef: ref('policy') },
);
const resources = sparse(1, {
  requests: sparse(1, {
    cpu: pick<unknown>('70m', '0.07', 3),
    memory: pick('100M', '3Gi'),
    'ephemeral-storage': pick('1Gi'),
  }),
  limits: sparse(1, { cpu: pick<unknown>('100m', '3.5', 4), memory: pick('128Mi', '4e9') }),
});

/** A tenant's options, without its name. Most are accepted, and some break a rule. */
export const tenantOptions: fc.Arbitrary<any> = fc.oneof(
  {
    weight: 1,
    arbitrary: sparse(2, {
      resourcePolicy: pick({ type: 'Permissive' }),
      tlsConfig: pick<object>({ profile: 'modern' }, { minVersion: '1.2', groups: ['X25519'] }),
      ibmSE: pick({ pvName: 'se' }),
      https: pick({ secretRef: { name: 'tls' } }),
    }).map((options) => ({ ...options, mode: 'operator', operator: { multiTenant: true } })),
  },
  {
    weight: 1,
    arbitrary: sparse(2, {
      resourcePolicy: policy,
      sessionStore: pick({ type: 'Redis', urlSecretRef: ref('store') }),
      https: pick({ enabled: false }),
    }).map((options) => ({ ...options, intelTrustAuthority: { apiKeySecretRef: ref('ita'), policyIds: [AWKWARD] } })),
  },
  {
    weight: 6,
    arbitrary: sparse(3, {
      deploymentType: pick('MicroservicesDeployment', 'MicroservicesDeployment', 'AllInOneDeployment'),
      replicas: pick(0, 1, 3),
      createNamespace: fc.boolean(),
      podSecurity: pick('baseline', 'privileged'),
      secrets: fc.subarray([
        { name: 'a', keys: ['x', 'y'] },
        { name: 'a', keys: ['x'], type: 't', repository: 'r', optional: false },
        { name: 'b', keys: ['x'] },
        { name: 'c.d', repository: 'r' },
      ]),
      resourcePolicy: policy,
      attestationPolicy: fc.oneof(policy, pick({ rego, deviceRego: rego })),
      referenceValues: pick<object>(
        {},
        { mr_td: [AWKWARD], snp_smt_enabled: false, snp_bootloader: [0, 3] },
        { launch_digest: [] },
        { configMapRef: { name: 'measured' } },
        { configMapRef: ref('measured') },
        { configMapRef: { name: 'measured' }, tcb_snp: [25], nvidia_measurements: [{ 5: 'aa' }] },
      ),
      nvidia: pick<object>(
        { defaultPolicy: true },
        { type: 'Local' },
        { type: 'Remote' },
        { type: 'Remote', verifierUrl: 'https://nras.example:8443/v4/attest', defaultPolicy: false },
      ),
      nodeSelector: pick<object>({ pool: 'keys' }, { 'kubernetes.io/arch': 'arm64' }),
      affinity: pick({
        nodeAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: {
            nodeSelectorTerms: [{ matchExpressions: [{ key: 'pool', operator: 'Exists' }] }],
          },
        },
      }),
      https: pick<object>(
        { enabled: false },
        { secretRef: { name: 'tls' } },
        { issuerRef: { name: 'corp', kind: 'ClusterIssuer' }, dnsNames: ['kbs.example.com'], serviceNames: false },
        { ipAddresses: ['192.0.2.1'] },
        { keySecretRef: ref('https-key'), certSecretRef: { name: 'https-cert' } },
      ),
      tlsConfig: sparse(1, {
        profile: pick('modern', 'custom'),
        minVersion: pick('1.2'),
        ciphers: pick([], ['A', AWKWARD]),
      }),
      tokenSigner: pick<object>(
        { insecure: true },
        { insecure: false },
        { secretRef: { name: 'signer' }, rootKey: 'tls.crt' },
        { issuerRef: { name: 'mine' } },
      ),
      certificates: sparse(1, { days: pick(1, 365), rootDays: pick(1095), restartOnRenewal: fc.boolean() }),
      admin: pick<object>(
        { publicKey: '' },
        { publicKey: PUBLIC_KEY, issuer: AWKWARD },
        { publicKeySecretRef: ref('admin'), role: 'ops', audience: 'kbs' },
      ),
      sessionStore: pick('Redis', 'Postgres').map((type) => ({ type, urlSecretRef: ref('store') })),
      service: sparse(1, {
        type: pick('NodePort'),
        sessionAffinity: pick('None', 'ClientIP'),
        annotations: pick({}, { note: AWKWARD }),
      }),
      networkPolicy: sparse(1, {
        enabled: fc.boolean(),
        from: pick([{ podSelector: {} }]),
        egress: pick([], [{ ports: [{ port: 443 }] }]),
        dns: fc.boolean(),
      }),
      proxy: sparse(1, {
        httpProxy: pick('http://proxy:3128'),
        httpsProxy: pick(AWKWARD),
        noProxy: pick([], ['.svc']),
      }),
      tdx: sparse(1, {
        collateralService: pick('https://pccs.example'),
        useSecureCert: fc.boolean(),
        tcbUpdateType: pick('standard'),
      }),
      snp: pick<object>(
        { kdsUrl: 'https://kds.example' },
        { vceks: [{ hardwareId: '0123456789abcdef', name: 'vcek' }], offline: true },
        { vceks: [] },
      ),
      ibmSE: pick<object>({ pvName: 'se' }, { claimName: 'se', offline: true }),
      resources,
      attestationService: sparse(1, { resources, image: pick('example.com/as:1') }),
      resourceQuota: sparse(1, {
        enabled: fc.boolean(),
        hard: pick<object>({}, { pods: 20, secrets: '30' }, { 'limits.cpu': '8' }),
      }),
      limitRange: sparse(1, { enabled: fc.boolean(), min: pick({}, { cpu: '10m' }), max: pick({ memory: '4Gi' }) }),
      access: sparse(1, {
        users: pick([], [AWKWARD]),
        groups: pick(['team']),
        serviceAccounts: pick([{ name: 'ci' }, { name: 'ci', namespace: 'tools' }]),
        manageKeys: fc.boolean(),
        admissionPolicy: fc.boolean(),
      }),
      image: pick('example.com/kbs:1'),
      logLevel: pick('debug', 'warn'),
      env: pick([], [{ name: 'RUST_LOG', value: 'trace' }]),
      labels: pick({}, { team: 'a', app: 'other' }),
      podAnnotations: pick({}, { note: AWKWARD }),
      podDisruptionBudget: pick<object>({ enabled: true }, { maxUnavailable: '50%' }),
    }),
  },
);
