/** Servers in direct mode and tenants come back from this package's own output. */
import fc from 'fast-check';
import { find, manifestsOf } from '../support/stack';
import { byIdentity, imported, noteTexts } from './support';

const crds = { enabled: false };
const base = { kuadrantOperator: { enabled: false } };
const outputOf = (options: object): any[] => manifestsOf({ ...base, crds, ...options } as never);

/** Imports some objects, and holds the stack to the law. */
function roundTrip(input: any[]) {
  const stack = imported(input);
  expect(byIdentity([...manifestsOf({ ...stack.options, crds }), ...stack.objects])).toEqual(byIdentity(input));
  return stack;
}

const ref = (name: string) => ({ name, key: 'value' });
const rego = 'package policy\n\nallow if input.submods.cpu0\n';
const pod = {
  nodeSelector: { pool: 'a' },
  tolerations: [{ key: 'a', operator: 'Exists' }],
  env: [{ name: 'A', value: 'b' }],
  podAnnotations: { team: 'a' },
  podLabels: { tier: 'a' },
  labels: { team: 'a' },
  priorityClassName: 'high',
};

const SERVERS: [string, object][] = [
  ['authorino', {}],
  ['authorino', { name: 'edge', clusterWide: true, logLevel: 'debug', replicas: 2, image: 'a.example/b:1', ...pod }],
  [
    'authorino',
    {
      listener: {
        timeout: 500,
        ports: { http: 0 },
        tls: { certificate: { issuerRef: { name: 'ca' }, dnsNames: ['a.example'] } },
      },
      oidcServer: { tls: { certSecretRef: { name: 'oidc' } } },
      caBundle: { configMapRef: ref('roots') },
      volumes: { items: [{ name: 'keys', mountPath: '/keys', secrets: ['a', 'b'] }] },
      tracing: { endpoint: 'rpc://a.example:4317', tags: { a: 'b=$c' }, insecure: true },
      logRedact: { addFields: ['pin', 'code'] },
      replicas: 2,
      autoscaling: { maxReplicas: 5, targetCPUUtilizationPercentage: 60 },
      serviceMonitor: { enabled: true, interval: '15s' },
    },
  ],
  [
    'limitador',
    { storage: { disk: { optimize: 'disk', persistentVolumeClaim: { storageClassName: 'fast' } } }, ...pod },
  ],
  [
    'limitador',
    {
      replicas: 3,
      verbosity: 2,
      storage: { 'redis-cached': { configSecretRef: { name: 'redis' }, options: { 'batch-size': 7 } } },
      limits: [{ namespace: 'a', max_value: 5, seconds: 10, conditions: ['a == "b"'], variables: [] }],
      listener: { http: { port: 9090 } },
      tracing: { endpoint: 'rpc://a.example:4317' },
      podDisruptionBudget: { minAvailable: 2 },
    },
  ],
];

test.each(SERVERS)('a direct %s comes back as the options that it had (%#)', (server, own) => {
  const options = { namespace: 'edge', [server]: { enabled: true, mode: 'direct', ...own } };
  const stack = roundTrip(outputOf(options));
  expect(stack.options).toEqual({ ...base, ...options, version: '1.5.2', createNamespace: false });
  expect(stack.objects.map(({ kind }) => kind)).toEqual(['Namespace']);
});

test('direct servers under Kuadrant come back as a stack for the controller', () => {
  const direct = { mode: 'direct', nodeSelector: { pool: 'a' } };
  const options = { controller: {}, authorino: direct, limitador: direct };
  const stack = roundTrip(outputOf({ kuadrantOperator: {}, ...options }));
  expect(stack.options).toEqual({ ...options, version: '1.5.2', namespace: 'kuadrant-system', createNamespace: false });
  expect(noteTexts(stack)).toContain('--format controller');
});

/** No two of these refuse each other. */
const SETTINGS: object[] = [
  { deploymentType: 'MicroservicesDeployment', rvps: { image: 'a.example/rvps:1' } },
  { secrets: [{ name: 'whole' }, { name: 'some', keys: ['a', 'b'], repository: 'own', optional: false }] },
  { resourcePolicy: { rego }, attestationPolicy: { configMapRef: ref('appraisal') } },
  { referenceValues: { tdx_mr_td: ['ab', 'cd'], configMapRef: { name: 'values' } } },
  { https: { issuerRef: { name: 'public', kind: 'ClusterIssuer' }, dnsNames: ['kbs.example.com'] } },
  { tokenSigner: { secretRef: { name: 'signer' }, rootKey: 'tls.crt' }, certificates: { days: 30 } },
  { tlsConfig: { minVersion: '1.3', groups: ['X25519', 'P-256'] } },
  { admin: { publicKeySecretRef: ref('admin'), issuer: 'a "b"' } },
  { replicas: 2, sessionStore: { type: 'Postgres', urlSecretRef: ref('database') }, logLevel: 'warn' },
  {
    tdx: { collateralService: 'https://pccs.example.com/' },
    snp: { offline: true, vceks: [{ name: 'vcek', hardwareId: 'ab'.repeat(8) }] },
  },
  { nvidia: { type: 'Remote', defaultPolicy: true } },
  { access: { users: ['ann'], serviceAccounts: [{ name: 'ci' }], admissionPolicy: true } },
  { networkPolicy: { from: [{ podSelector: { matchLabels: { a: 'b' } } }], egress: [{ ports: [{ port: 443 }] }] } },
  { resources: { limits: { memory: '3Gi' } }, limitRange: { max: { cpu: '8' } }, service: { type: 'NodePort' } },
  { proxy: { httpsProxy: 'http://proxy.example.com:3128', noProxy: ['a.example'] }, ...pod },
  { createNamespace: false, resourceQuota: { enabled: false } },
];
const ALONE: object[] = [
  {},
  { resourcePolicy: { type: 'Permissive' }, attestationPolicy: { type: 'Permissive' } },
  { https: { enabled: false }, tokenSigner: { insecure: true }, ibmSE: { pvName: 'se' } },
  {
    https: { keySecretRef: { name: 'key' }, certSecretRef: ref('chain') },
    attestationPolicy: { rego, deviceRego: `${rego}#` },
  },
  { intelTrustAuthority: { apiKeySecretRef: ref('intel'), policyIds: ['a'] } },
  { intelTrustAuthority: { apiKeySecretRef: ref('intel') }, resourcePolicy: { rego } },
  { nvidia: { type: 'Local' }, attestationPolicy: { rego, deviceRego: `${rego}gpu := input.nvidia` } },
  {
    mode: 'operator',
    operator: { multiTenant: true },
    https: { secretRef: { name: 'tls' } },
    tlsConfig: { profile: 'modern' },
  },
];

test.each([...ALONE, Object.assign({}, ...SETTINGS)])('a tenant comes back as the options that it had (%#)', (own) => {
  const trustee = { tenants: [{ name: 'a', ...own }] };
  const { options, objects } = roundTrip(outputOf({ trustee }));
  expect([options.trustee, options.patches, objects]).toEqual([trustee, undefined, []]);
});

test('any tenants come back, with options alone', () => {
  const tenant = fc.subarray(SETTINGS).map((some) => Object.assign({}, ...some));
  const shared = fc.record(
    {
      containerRegistry: fc.constant('registry.example.com/team'),
      imagePullSecrets: fc.constant(['pull']),
      trusteeVersion: fc.constant('0.21.7'),
      openshift: fc.constant(true),
      highAvailability: fc.constant(true),
    },
    { requiredKeys: [] },
  );
  const law = fc.property(tenant, tenant, shared, (a, b, options) => {
    const tenants = [
      { name: 'a', ...a },
      { name: 'b', ...b },
    ];
    const stack = roundTrip(outputOf({ ...options, trustee: { tenants } }));
    expect([stack.options.patches, stack.objects]).toEqual([undefined, []]);
  });
  fc.assert(law, { seed: 18, numRuns: 2 * Number(process.env.UMBRELLA_RUNS ?? 1), endOnFailure: true });
}, 600_000);

test('what tenants have in common becomes their defaults, beside Kuadrant', () => {
  const tenants = ['a', 'b', 'c'].map((name) => ({ name, access: { users: [name] } }));
  const trustee = { defaults: { replicas: 2 }, tenants };
  expect(roundTrip(outputOf({ kuadrantOperator: {}, trustee })).options.trustee).toEqual(trustee);
});

test('an edit becomes a patch for that tenant alone, and a missing object is named', () => {
  // One by one, since the tenants share their equal parts.
  const input = outputOf({ trustee: { tenants: [{ name: 'a' }, { name: 'b' }] } }).map((each) => structuredClone(each));
  const inB = input.filter(({ metadata }) => metadata.namespace === 'b');
  find(inB, 'Deployment').spec.template.spec.hostAliases = [{ ip: '192.0.2.1' }];
  find(inB, 'Role').rules.pop();
  find(inB, 'ConfigMap').data['kbs-config.toml'] += 'timeout = 9\n';
  const { options } = roundTrip(input);
  expect(options.trustee).toEqual({ tenants: [{ name: 'a' }, { name: 'b' }] });
  expect(options.patches?.map(({ kind, namespace }) => `${kind} ${namespace}`).sort()).toEqual([
    'ConfigMap b',
    'Deployment b',
    'Role b',
  ]);
  expect(noteTexts(imported(input.filter((each) => each !== find(inB, 'Role'))))).toContain(
    'The input lacks Role b/trustee-tenant',
  );
});

test("a second instance of a server stays the user's own objects", () => {
  const [first, second] = ['a', 'b'].map((name) =>
    outputOf({ createNamespace: false, limitador: { enabled: true, mode: 'direct', name } }),
  ) as [any[], any[]];
  const stack = imported([...first, ...second]);
  expect(stack.options.limitador).toEqual({ enabled: true, mode: 'direct', name: 'a' });
  expect(byIdentity(stack.objects)).toEqual(byIdentity(second));
});
