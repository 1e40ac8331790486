import { App, Chart, Testing } from 'cdk8s';
import {
  buildPlans,
  checkPlan,
  KuadrantStack,
  type KuadrantStackProps,
  TrusteeOperator,
  TrusteeTenant,
} from '../../../src';
import { errorsOf, find, manifestsOf, planOf } from '../../support/stack';
import { containerOf, MICROSERVICES, only, podOf, PUBLIC_KEY, refusals, refused, SNP, tenant, warned } from './support';

const ITA = { apiKeySecretRef: { name: 'ita', key: 'key' }, policyIds: ['p'] };
const ELSEWHERE = { name: 'theirs', namespace: 'beta' };
const KEY_ELSEWHERE = { ...ELSEWHERE, key: 'key' };
const APART = { keySecretRef: { name: 'key' }, certSecretRef: { name: 'cert' } };
const HARDWARE_ID = '0123456789abcdef';

describe('a default tenant', () => {
  test('has no warnings and passes every check, in both shapes', () => {
    const plan = planOf({ trustee: { tenants: [{ name: 'alpha' }, { name: 'b'.repeat(63), ...MICROSERVICES }] } });
    expect(plan.warnings).toEqual([]);
    const ours = (path = '') => path.includes('trustee');
    expect(checkPlan(plan).filter(({ location }) => ours(location.path))).toEqual([]);
  });

  test('is sixteen objects of the last phase, which name their tenant and need cert-manager', () => {
    const plan = planOf(only({ tenants: [{ name: 'alpha' }] }));
    expect(plan.objects.map(({ phase, tenant }) => [phase, tenant])).toEqual(Array(16).fill([7, 'alpha']));
    expect(plan.objects[0]!.manifest.kind).toBe('Namespace');
    expect(plan.components[0]!.requires?.map(({ name }) => name)).toEqual(['cert-manager']);
  });

  test('with its own Secrets needs no cert-manager', () => {
    const keys = { https: { secretRef: { name: 'tls' } }, tokenSigner: { secretRef: { name: 'signer' } } };
    const plan = planOf(only({ tenants: [{ name: 'alpha', ...keys }] }));
    expect(plan.objects.filter(({ manifest }) => manifest.apiVersion.startsWith('cert-manager'))).toEqual([]);
    expect(plan.components[0]!.requires).toEqual([]);
  });
});

describe('shared settings', () => {
  test('the registry, pull policy and pull secrets reach every container', () => {
    const shared = { containerRegistry: 'r.example/x', imagePullPolicy: 'Always' as const, imagePullSecrets: ['pull'] };
    const pod = podOf(tenant(MICROSERVICES, shared));
    expect(pod.imagePullSecrets).toEqual([{ name: 'pull' }]);
    expect(pod.containers.map(({ image, imagePullPolicy }: any) => `${image} ${imagePullPolicy}`)).toEqual([
      'r.example/x/key-broker-service:v0.21.0 Always',
      'r.example/x/reference-value-provider-service:v0.21.0 Always',
      'r.example/x/attestation-service:v0.21.0 Always',
    ]);
    expect(containerOf(tenant({ intelTrustAuthority: ITA })).image).toMatch(/:ita-as-v0\.21\.0$/);
  });

  test('defaults merge by key, and lists are replaced', () => {
    const defaults = { access: { users: ['ops'], groups: ['sre'] }, referenceValues: { a: [1], b: [2] }, replicas: 2 };
    const entry = { name: 'alpha', access: { users: ['ann'] }, referenceValues: { b: [3] } };
    expect(planOf(only({ defaults, tenants: [entry] })).components[0]!.options).toEqual({
      name: 'alpha',
      access: { users: ['ann'], groups: ['sre'] },
      referenceValues: { a: [1], b: [3] },
      replicas: 2,
    });
  });

  test('openshift leaves the ids out, and highAvailability gives two sticky pods with a budget', () => {
    const objects = tenant({}, { openshift: true, highAvailability: true });
    expect(podOf(objects).securityContext).toEqual({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
    expect(find(objects, 'Deployment').spec.replicas).toBe(2);
    expect(find(objects, 'Service').spec.sessionAffinity).toBe('ClientIP');
    expect(find(objects, 'PodDisruptionBudget').spec.maxUnavailable).toBe(1);
  });
});

describe('isolation', () => {
  test.each([
    [
      'secrets[1]',
      'Secret',
      {
        secrets: [
          { name: 'mine', keys: ['k'] },
          { ...ELSEWHERE, keys: ['k'] },
        ],
      },
    ],
    ['snp.vceks[0]', 'Secret', { snp: { vceks: [{ ...ELSEWHERE, hardwareId: HARDWARE_ID }] } }],
    ['https.secretRef', 'Secret', { https: { secretRef: ELSEWHERE } }],
    ['https.keySecretRef', 'Secret', { https: { keySecretRef: ELSEWHERE, certSecretRef: { name: 'cert' } } }],
    ['https.certSecretRef', 'Secret', { https: { keySecretRef: { name: 'key' }, certSecretRef: ELSEWHERE } }],
    ['referenceValues.configMapRef', 'ConfigMap', { referenceValues: { configMapRef: ELSEWHERE } }],
    ['https.issuerRef', 'Issuer', { https: { issuerRef: ELSEWHERE } }],
    ['tokenSigner.secretRef', 'Secret', { tokenSigner: { secretRef: ELSEWHERE } }],
    ['tokenSigner.issuerRef', 'Issuer', { tokenSigner: { issuerRef: ELSEWHERE } }],
    ['admin.publicKeySecretRef', 'Secret', { admin: { publicKeySecretRef: KEY_ELSEWHERE } }],
    ['sessionStore.urlSecretRef', 'Secret', { sessionStore: { type: 'Redis', urlSecretRef: KEY_ELSEWHERE } }],
    [
      'intelTrustAuthority.apiKeySecretRef',
      'Secret',
      { intelTrustAuthority: { ...ITA, apiKeySecretRef: KEY_ELSEWHERE } },
    ],
    ['resourcePolicy.configMapRef', 'ConfigMap', { resourcePolicy: { configMapRef: KEY_ELSEWHERE } }],
    ['attestationPolicy.configMapRef', 'ConfigMap', { attestationPolicy: { configMapRef: KEY_ELSEWHERE } }],
  ])('%s in another namespace is refused, naming both', (field, kind, options) => {
    expect(refusals(options)).toMatchObject([
      {
        field: `trustee.tenants[0].${field}`,
        message: `refers to ${kind} theirs in namespace beta, but tenant alpha may use only its own namespace`,
      },
    ]);
    expect(refused({ ...options, name: 'beta' })).toEqual([]);
  });

  test.each([
    'Tenant_A',
    '-a',
    'a.b',
    'a'.repeat(64),
    '',
    'default',
    'kube-system',
    'openshift-ingress',
    'kuadrant-system',
    'trustee-operator-system',
  ])('the name "%s" is refused', (name) => expect(refused({ name })).toEqual(['name']));

  test("the stack's namespaces are refused, whatever they are called", () => {
    expect(refused({}, { namespace: 'alpha' })).toEqual(['name']);
    expect(refused({}, { resourceNamespace: 'alpha' })).toEqual(['name']);
  });

  test.each([
    'trustee-https',
    'trustee-https-root',
    'trustee-token-signer',
    'trustee-token-root',
    'tls',
    'redis',
    'pull',
    'proxy',
    'trustee-attestation-key-secret',
    'trustee-https-key-secret',
  ])('the Secret %s cannot be brokered, which would give it to the tenant', (name) => {
    const sessionStore = { type: 'Redis', urlSecretRef: { name: 'redis', key: 'url' } };
    const env = [{ name: 'HTTPS_PROXY', valueFrom: { secretKeyRef: { name: 'proxy', key: 'url' } } }];
    const secrets = [{ name, keys: ['tls.key'] }];
    const options = { https: { secretRef: { name: 'tls' } }, sessionStore, env, secrets };
    expect(refused(options, { imagePullSecrets: ['pull'] })).toEqual(['secrets[0]']);
  });

  test("one run reports every tenant's problems", () => {
    const tenants = [
      { name: 'a' },
      { name: 'default' },
      { name: 'a' },
      { name: 'a' },
      { name: 'b', snp: { offline: true } },
    ];
    expect(errorsOf(only({ tenants })).map(({ field }) => field)).toEqual([
      ...[1, 2, 3].map((index) => `trustee.tenants[${index}].name`),
      'trustee.tenants[4].snp.offline',
    ]);
  });

  test('more than 20,000 tenants are refused', () => {
    const tenants = Array.from({ length: 20_001 }, (_, index) => ({ name: `t${index}` }));
    expect(errorsOf(only({ tenants }))).toMatchObject([
      {
        field: 'trustee.tenants',
        message: expect.stringMatching(/most 20000/),
        remedy: expect.stringMatching(/several stacks/),
      },
    ]);
  });
});

describe.each([
  ['below a stack', (app: App) => new KuadrantStack(app, 'stack', only({}))],
  ['in a stock Chart', (app: App) => new Chart(app, 'chart', { namespace: 'alpha' })],
  ['in the App', (app: App) => app],
])('a TrusteeTenant %s', (_, scopeIn) => {
  test("has the objects of a stack's entry, under cdk8s's own synthesis too", () => {
    const app = Testing.app();
    new TrusteeTenant(scopeIn(app), 'a', { name: 'alpha' });
    expect(buildPlans(app).flatMap(({ objects }) => objects.map(({ manifest }) => manifest))).toEqual(tenant());
    expect(app.synthYaml().match(/^kind:/gm)).toHaveLength(16);
  });

  test('is held to the same rules', () => {
    const scope = scopeIn(new App());
    new TrusteeTenant(scope, 'a', { name: 'alpha' });
    expect(() => new TrusteeTenant(scope, 'b', { name: 'alpha' })).toThrow(/b: name: is alpha, as is an earlier/);
    expect(() => new TrusteeTenant(scope, 'c', { name: 'kube-system' })).toThrow(/system namespace/);
    expect(() => new TrusteeTenant(scope, 'd', { name: 'd', https: { secretRef: ELSEWHERE } })).toThrow(
      /beta.*tenant d /,
    );
    expect(() => new TrusteeTenant(scope, 'e', {} as never)).toThrow(/name: is required/);
  });
});

describe('constructs and stacks', () => {
  test("a construct takes its stack's settings, and cannot repeat one of its entries", () => {
    const options = only(
      { defaults: { replicas: 3 }, tenants: [{ name: 'beta' }] },
      { containerRegistry: 'r.example' },
    );
    const objects = manifestsOf(options, (stack, app) => {
      new TrusteeTenant(stack, 'alpha', { name: 'alpha' });
      expect(() => new TrusteeTenant(app, 'beta', { name: 'beta' })).toThrow(/earlier tenant/);
      expect(stack.tenants.get('beta')!.object('Service').name).toBe('kbs-service');
    }).filter(({ metadata }) => metadata.namespace === 'alpha');
    expect(find(objects, 'Deployment').spec.replicas).toBe(3);
    expect(containerOf(objects).image).toMatch(/^r\.example\//);
  });

  test('a tenant that was made before the stack counts too', () => {
    const stackAfter = (options: KuadrantStackProps) => () => {
      const app = new App();
      new TrusteeTenant(app, 'early', { name: 'alpha' });
      new KuadrantStack(app, 'stack', options);
    };
    expect(stackAfter(only({ tenants: [{ name: 'alpha' }] }))).toThrow(
      /tenants\[0\]\.name: is alpha, as is an earlier/,
    );
    expect(stackAfter({ namespace: 'alpha' })).toThrow(/early: name: is alpha, which is the stack's own namespace/);
    expect(stackAfter(only({ tenants: [{ name: 'beta' }] }))).not.toThrow();
  });

  test('two stacks are two clusters, and may have the same tenant', () => {
    const app = new App();
    for (const id of ['east', 'west']) new KuadrantStack(app, id, only({ tenants: [{ name: 'alpha' }] }));
    expect(buildPlans(app).map(({ objects }) => objects.length)).toEqual([16, 16]);
  });

  test('a constructed operator tells the tenants after it where it is', () => {
    const app = new App();
    new TrusteeOperator(app, 'operator', { namespace: 'keys' });
    expect(() => new TrusteeTenant(app, 'a', { name: 'alpha', mode: 'operator' })).toThrow(/own namespace, keys/);
    expect(new TrusteeTenant(app, 'b', { name: 'keys', mode: 'operator' }).object('TrusteeConfig')).toBeDefined();
  });
});

test.each<[string, object]>([
  ['resourcePolicy.type', { resourcePolicy: { type: 'Permissive', rego: 'package policy' } }],
  ['resourcePolicy.type', { resourcePolicy: { type: 'Custom' } }],
  ['resourcePolicy.type', { resourcePolicy: { type: 'Restrictive' } }],
  ['resourcePolicy.rego', { resourcePolicy: { rego: './policy.rego' } }],
  ['attestationPolicy.rego', { attestationPolicy: { rego: 'package policy.mine' } }],
  ['attestationPolicy.deviceRego', { attestationPolicy: { deviceRego: 'package policy' } }],
  [
    'secrets',
    {
      secrets: [
        { name: 'a', keys: ['k'] },
        { name: 'b', type: 'a', keys: ['k'] },
      ],
    },
  ],
  ['secrets[0]', { secrets: [{ name: 'a'.repeat(200), keys: ['k'.repeat(41)] }] }],
  ['secrets[0].keys[0]', { secrets: [{ name: 'a', keys: ['../kbs'] }] }],
  ['referenceValues', { referenceValues: { 'a/b': 1 } }],
  ['https', { https: { secretRef: { name: 'a' }, issuerRef: { name: 'b' } } }],
  ['https', { https: { keySecretRef: { name: 'a' } } }],
  ['https', { https: { ...APART, secretRef: { name: 'a' } } }],
  ['https.keySecretRef', { https: { ...APART, keySecretRef: { name: 'trustee-token-root' } } }],
  ['tokenSigner', { https: APART, tokenSigner: { secretRef: APART.keySecretRef } }],
  ['secrets[0]', { https: APART, secrets: [APART.keySecretRef] }],
  ['secrets[0]', { https: APART, secrets: [APART.certSecretRef] }],
  ['secrets', { secrets: [{ name: 'a' }, { name: 'b', type: 'a', keys: ['k'] }] }],
  ['secrets', { secrets: [{ name: 'a.b' }, { name: 'a--b' }] }],
  ['secrets[0]', { secrets: [{ name: 'a'.repeat(60) }] }],
  ['secrets[0].keys', { secrets: [{ name: 'a', keys: [] }] }],
  ['nvidia.type', { nvidia: { verifierUrl: 'https://nras.example' } }],
  ['nvidia', { nvidia: { type: 'Remote' }, intelTrustAuthority: ITA }],
  ['nvidia.type', { name: 'trustee-operator-system', mode: 'operator', nvidia: { type: 'Remote' } }],
  [
    'nvidia.defaultPolicy',
    {
      nvidia: { type: 'Remote', defaultPolicy: true },
      attestationPolicy: { rego: 'package policy', deviceRego: 'package policy' },
    },
  ],
  ['https.serviceNames', { https: { serviceNames: false } }],
  ['tokenSigner.issuerRef.kind', { tokenSigner: { issuerRef: { name: 'shared', kind: 'ClusterIssuer' } } }],
  ['tokenSigner', { tokenSigner: { issuerRef: { name: 'ca' } }, https: { issuerRef: { name: 'ca' } } }],
  ['tokenSigner', { tokenSigner: { secretRef: { name: 'trustee-https' } } }],
  ['tokenSigner', { https: { issuerRef: { name: 'trustee-token-root' } } }],
  ['https.secretRef', { https: { secretRef: { name: 'trustee-token-root' } } }],
  ['tokenSigner.secretRef', { tokenSigner: { secretRef: { name: 'trustee-https-root' } } }],
  ['admin.publicKeySecretRef', { admin: { publicKeySecretRef: { name: 'trustee-token-root', key: 'tls.key' } } }],
  [
    'intelTrustAuthority.apiKeySecretRef',
    { intelTrustAuthority: { ...ITA, apiKeySecretRef: { name: 'trustee-https', key: 'tls.key' } } },
  ],
  ['https.dnsNames[1]', { https: { dnsNames: ['*.1.example.com', 'https://kbs.example.com'] } }],
  ['https.dnsNames[0]', { https: { dnsNames: ['192.0.2.1'] } }],
  ['https.ipAddresses[2]', { https: { ipAddresses: ['192.0.2.1', '2001:db8::1', '192.0.2.1:8080'] } }],
  ['tokenSigner.insecure', { tokenSigner: { insecure: true, secretRef: { name: 'a' } } }],
  ['certificates.rootDays', { certificates: { days: 400, rootDays: 1000 } }],
  ['tlsConfig.maxVersion', { tlsConfig: { profile: 'modern', maxVersion: '1.2' } }],
  ['admin.publicKey', { admin: { publicKey: PUBLIC_KEY.replaceAll('PUBLIC', 'PRIVATE') } }],
  ['sessionStore', { sessionStore: { type: 'Redis' } }],
  ['intelTrustAuthority.policyIds', { intelTrustAuthority: { ...ITA, policyIds: [] } }],
  ['deploymentType', { intelTrustAuthority: ITA, ...MICROSERVICES }],
  ['resources.requests.cpu', { resources: { requests: { cpu: 2 }, limits: { cpu: '1500m' } } }],
  ['resourceQuota.hard.limits.memory', { resourceQuota: { hard: { 'limits.memory': '4G' } } }],
  ['resourceQuota.hard.pods', { replicas: 2, resourceQuota: { hard: { pods: 2 } } }],
  ['limitRange.max.cpu', { ...MICROSERVICES, limitRange: { max: { cpu: 2 } } }],
  ['limitRange.min.memory', { limitRange: { min: { memory: '1Gi' } } }],
])('%s is refused: %j', (field, options) => expect(refused(options)).toEqual([field]));

test.each<[string, object]>([
  ['resourcePolicy.type', { resourcePolicy: { type: 'Permissive' } }],
  ['attestationPolicy.type', { attestationPolicy: { type: 'Permissive' } }],
  ['referenceValues.launch_digest', { referenceValues: { launch_digest: ['abcde'] } }],
  ['https.enabled', { https: { enabled: false } }],
  ['https.dnsNames', { service: { type: 'LoadBalancer' } }],
  ['tokenSigner.insecure', { tokenSigner: { insecure: true } }],
  ['admin', { admin: { publicKey: PUBLIC_KEY } }],
  ['certificates.restartOnRenewal', { certificates: { restartOnRenewal: false } }],
  ['access.manageKeys', { access: { manageKeys: true } }],
  ['podSecurity', { podSecurity: 'baseline' }],
  ['networkPolicy.enabled', { networkPolicy: { enabled: false } }],
  ['service.sessionAffinity', { replicas: 2, service: { sessionAffinity: 'None' } }],
  ['tdx.useSecureCert', { tdx: { useSecureCert: false } }],
  ['logLevel', { logLevel: 'debug' }],
  ['proxy', { proxy: { httpsProxy: 'http://me:secret@proxy.example' } }],
  ['nodeSelector', { nodeSelector: { 'kubernetes.io/arch': 'arm64' } }],
  ['nvidia.verifierUrl', { nvidia: { type: 'Remote', verifierUrl: 'http://nras.example' } }],
  ['nvidia.type', { nvidia: { type: 'Remote' }, attestationPolicy: { rego: 'package policy' } }],
  ['rvps', { rvps: { image: 'rvps:1' } }],
  ['resourcePolicy.rego', { resourcePolicy: { rego: 'package policy\nallow if data["resource-path"][0] == "a"' } }],
  ['access.groups', { access: { groups: ['team', 'system:authenticated'] } }],
  ['access.groups', { access: { groups: ['system:serviceaccounts'] } }],
  ['env', { env: [{ name: 'RUST_LOG', value: 'info' }] }],
  ['tdx.collateralService', { tdx: { collateralService: 'http://pccs.example/' } }],
  ['tlsConfig.minVersion', { tlsConfig: { profile: 'modern', minVersion: '1.2' } }],
  ['tlsConfig.ciphers', { tlsConfig: { ciphers: ['TLS_AES_128_GCM_SHA256'] } }],
  ['tlsConfig.ciphers', { tlsConfig: { ciphers: ['ECDHE-ECDSA-AES256-GCM-SHA384'] } }],
  ['podSecurity', { createNamespace: false, podSecurity: 'restricted' }],
  ['referenceValues', { referenceValues: { ...SNP, snp_launch_measurement: 'abc' } }],
])('%s warns: %j', (field, options) => expect(warned(options)).toEqual([field]));

test('TLS settings that the operator would drop are refused', () => {
  const operated = { name: 'trustee-operator-system', mode: 'operator' };
  const tlsConfig = { minVersion: '1.3' };
  expect(refused({ ...operated, tlsConfig })).toEqual([]);
  expect(refused({ ...operated, tlsConfig: { ...tlsConfig, profile: 'intermediate' } })).toEqual(['tlsConfig.profile']);
});

describe("pull secrets for the operator's pod", () => {
  const operated = { name: 'trustee-operator-system', mode: 'operator' } as const;
  const pull = { imagePullSecrets: ['pull'] };
  const accounts = (...args: Parameters<typeof tenant>) =>
    tenant(...args)
      .filter(({ kind }) => kind === 'ServiceAccount')
      .map(({ metadata, imagePullSecrets }) => [metadata.name, imagePullSecrets]);
  const chosen = (defaultServiceAccount: boolean) => ({ ...operated, operator: { defaultServiceAccount } });

  test('go on the account that it runs as, with a warning until the user has chosen', () => {
    expect(accounts(operated, pull)).toEqual([['default', [{ name: 'pull' }]]]);
    expect([accounts(operated), accounts(chosen(false), pull)]).toEqual([[], []]);
    expect(warned(operated, pull)).toEqual(['mode', 'operator.defaultServiceAccount']);
    expect(warned(chosen(true), pull)).toEqual(['mode']);
  });

  test('are left to the user on OpenShift, who is told so', () => {
    expect(accounts(operated, { ...pull, openshift: true })).toEqual([]);
    expect(warned(operated, { ...pull, openshift: true })).toEqual(['mode', 'operator.defaultServiceAccount']);
  });
});

test('access to a TrusteeConfig warns', () => {
  const options = { name: 'trustee-operator-system', mode: 'operator', access: { users: ['ann'] } };
  expect(warned(options)).toEqual(['access', 'mode']);
});

test.each<object>([
  { createNamespace: false },
  { access: { groups: ['system:serviceaccounts:ci'] } },
  { tlsConfig: { profile: 'modern', ciphers: ['TLS_AES_128_GCM_SHA256'] } },
  { tlsConfig: { maxVersion: '1.2', ciphers: ['ECDHE-ECDSA-AES256-GCM-SHA384'] } },
  { tlsConfig: { ciphers: ['ECDHE-ECDSA-AES256-GCM-SHA384:TLS_AES_128_GCM_SHA256'] } },
  { referenceValues: { ...SNP, snp_smt_enabled: true } },
  { intelTrustAuthority: ITA, resourcePolicy: { rego: 'package policy' } },
  { https: { secretRef: { name: 'trustee-https' } }, tokenSigner: { secretRef: { name: 'trustee-token-signer' } } },
])('nothing warns: %j', (options) => expect(warned(options)).toEqual([]));
