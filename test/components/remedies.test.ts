import { join } from 'node:path';
import { exposeValue } from '../../src';
import { checkPlan } from '../../src/checks';
import { AUTHORINO_DIRECT_ONLY } from '../../src/components/authorino/options';
import { LIMITADOR_DIRECT_ONLY } from '../../src/components/limitador/options';
import type { Finding } from '../../src/core/finding';
import { extraObjectsIn } from '../../src/synth/helm/extra-objects';
import { writeOlm } from '../../src/synth/olm';
import { authPolicy, gateway } from '../import/support';
import { scratch } from '../support/cli';
import { describeWith } from '../support/needs';
import { type Case, type Change, changed, findingsOf, follow, followEach, lean, type Step } from '../support/remedies';
import { errorsOf, manifestsOf, planOf } from '../support/stack';
import { LEAVES, merged } from './leaves';
import { changedRelease, finalShape, releaseOf, upstreamRelease } from './release/support';
import { alone, NO_KUADRANT, REDIS } from './support';

/** What a clause says to set and to remove, where it spells the options out in full. */
function changeIn(clause: string): Change {
  const set = [...clause.matchAll(/(\w+\.[\w.]+): (\w+)/g)].map(([, path, word]) => [
    path,
    word === 'true' || word === 'false' ? word === 'true' : word,
  ]);
  const removed = / and remove (.*)/.exec(clause)?.[1]?.match(/\w+\.\w+/g) ?? [];
  return Object.fromEntries([...set, ...removed.map((path) => [path, undefined])]);
}

describe.each([
  ['authorino', AUTHORINO_DIRECT_ONLY],
  ['limitador', LIMITADOR_DIRECT_ONLY],
] as const)('an option that only a direct %s takes', (server, keys) => {
  test.each(keys)('%s: each way out that the refusal names is accepted', (key) => {
    const path = `${server}.${key}`;
    const leaf = LEAVES.find(({ name }) => name.startsWith(path) && /^($|[.[])/.test(name.slice(path.length)))!;
    const own = merged(
      leaf.variants[0],
      key === 'autoscaling' ? { [server]: { autoscaling: { maxReplicas: 9 } } } : {},
    );
    const withOperator = { [server]: { operator: { replicas: 1 } } };
    for (const options of [own, merged(alone(server, 'operator'), own, withOperator)]) {
      const [{ field, remedy = '' }] = errorsOf(lean(options)) as [Finding];
      expect(field).toBe(path);
      const ways = [changeIn(/[Ss]et .*?(?=, or move|$)/.exec(remedy)![0])];
      if (remedy.includes('move it under'))
        ways.push({ [path]: undefined, [`${server}.operator.${key}`]: own[server][key] });
      for (const way of ways)
        expect({ way, errors: errorsOf(lean(changed(options, way))) }).toEqual({ way, errors: [] });
    }
  });
});

const OPERATORS_OWN = 'trustee-operator-system';
const tenant = (options: object, operator?: object) => ({
  ...NO_KUADRANT,
  trustee: { operator, tenants: [{ name: 'a', ...options }] },
});
const guest = (options: object) => tenant({ name: OPERATORS_OWN, mode: 'operator', ...options }, { enabled: true });
const inTenant = (change: Change): Change =>
  Object.fromEntries(Object.entries(change).map(([path, value]) => [`trustee.tenants.0.${path}`, value]));
const ALONE = { 'kuadrantOperator.enabled': false, 'authorino.enabled': true };
const BY_CONTROLLER = { 'controller.image': 'registry.example.com/umbrella:1' };
const DIRECT_ELSEWHERE = inTenant({ mode: 'direct', name: 'a' });
const secretRef = { name: 'a' };
const rego = 'package policy\n';

const CASES: Case[] = [
  [
    'authorino.name',
    { authorino: { name: 'a' } },
    { 'kuadrantOperator.enabled: false and authorino.enabled: true': ALONE },
  ],
  [
    'authorino.mode',
    { authorino: { mode: 'direct', env: [{ name: 'A', value: 'b' }] } },
    {
      'mode: operator and remove authorino.env': { 'authorino.mode': 'operator', 'authorino.env': undefined },
      'kuadrantOperator.enabled: false and authorino.enabled: true': ALONE,
      'set controller.image': BY_CONTROLLER,
    },
  ],
  [
    'authorino.resources',
    { authorino: { resources: { limits: { memory: '1Gi' } }, operator: { replicas: 2 } } },
    {
      'set authorino.mode: direct and remove authorino.operator, then set controller.image': {
        ...BY_CONTROLLER,
        'authorino.mode': 'direct',
        'authorino.operator': undefined,
      },
    },
  ],
  [
    'limitador.env',
    { controller: {}, limitador: { env: [{ name: 'A', value: 'b' }] } },
    { 'under Kuadrant, set limitador.mode: direct': { 'limitador.mode': 'direct' } },
  ],
  [
    'authorino.operator',
    alone('authorino', 'direct', { operator: { replicas: 2 }, priorityClassName: 'a' }),
    {
      'mode: operator and remove authorino.priorityClassName': {
        'authorino.mode': 'operator',
        'authorino.priorityClassName': undefined,
      },
    },
  ],
  [
    'authorino.enabled',
    { authorino: { enabled: false } },
    {
      'kuadrantOperator.enabled: false': { 'kuadrantOperator.enabled': false },
      'set authorino.operator.enabled and authorino.crds.enabled to false': {
        authorino: { operator: { enabled: false }, crds: { enabled: false } },
      },
    },
  ],
  [
    'authorino.oidcServer.tls.enabled',
    { authorino: { oidcServer: { tls: { enabled: true } } } },
    {
      'certSecretRef.name': { 'authorino.oidcServer.tls.certSecretRef.name': 'a' },
      'certificate.issuerRef': { 'authorino.oidcServer.tls.certificate.issuerRef.name': 'a' },
      serviceCa: { 'authorino.oidcServer.tls.serviceCa': true },
    },
  ],
  [
    'authorino.listener.tls',
    { authorino: { listener: { tls: { serviceCa: true } } } },
    { 'kuadrantOperator.mtls': { authorino: undefined, 'kuadrantOperator.mtls.enable': true } },
  ],
  [
    'authorino.authConfigLabelSelectors',
    { authorino: { authConfigLabelSelectors: 'a=b' } },
    { 'kuadrant.io/managed=true': { 'authorino.authConfigLabelSelectors': 'kuadrant.io/managed=true' } },
  ],
  [
    'limitador.replicas',
    { limitador: { replicas: 2, storage: { disk: {} } } },
    {
      'one replica': { 'limitador.replicas': 1 },
      'storage.redis or': { 'limitador.storage': REDIS },
      'storage.redis-cached as the only storage': { 'limitador.storage': { 'redis-cached': REDIS.redis } },
    },
  ],
  [
    'limitador.storage',
    { highAvailability: true },
    { 'storage.redis': { 'limitador.storage': REDIS }, 'replicas: 1': { 'limitador.replicas': 1 } },
  ],
  [
    'podDisruptionBudget',
    { dnsOperator: { podDisruptionBudget: { enabled: true, minAvailable: 1 } } },
    {
      'maxUnavailable: 1 with no minAvailable': {
        'dnsOperator.podDisruptionBudget': { enabled: true, maxUnavailable: 1 },
      },
    },
  ],
  [
    'maxReplicas',
    alone('authorino', 'direct', { autoscaling: { enabled: true } }),
    {
      'minReplicas and maxReplicas': { 'authorino.autoscaling.minReplicas': 1, 'authorino.autoscaling.maxReplicas': 2 },
    },
  ],
  [
    'mode',
    tenant({ mode: 'operator' }, { enabled: true }),
    {
      'mode: direct': inTenant({ mode: 'direct' }),
      'trustee.operator.multiTenant': { 'trustee.operator.multiTenant': true },
    },
  ],
  ['name', tenant({ name: OPERATORS_OWN }, { enabled: true }), { 'mode: operator': inTenant({ mode: 'operator' }) }],
  ['logLevel', guest({ logLevel: 'debug' }), { 'mode: direct, with a name other': DIRECT_ELSEWHERE }],
  ['podSecurity', guest({ podSecurity: 'restricted' }), { 'mode: direct, with a name other': DIRECT_ELSEWHERE }],
  [
    'resourcePolicy.type',
    tenant({ resourcePolicy: { type: 'Custom' } }),
    {
      'Remove type': inTenant({ resourcePolicy: undefined }),
      rego: inTenant({ 'resourcePolicy.rego': rego }),
      configMapRef: inTenant({ 'resourcePolicy.configMapRef': { name: 'a', key: 'a' } }),
    },
  ],
  [
    'resourcePolicy.type',
    tenant({ resourcePolicy: { type: 'Restricted', rego } }),
    { 'type to Custom': inTenant({ 'resourcePolicy.type': 'Custom' }) },
  ],
  [
    'deviceRego',
    tenant({ attestationPolicy: { deviceRego: rego } }),
    { 'set that too': inTenant({ 'attestationPolicy.rego': rego }) },
  ],
  [
    'rootKey',
    tenant({ tokenSigner: { rootKey: 'root.crt' } }),
    { 'set that too': inTenant({ 'tokenSigner.secretRef': secretRef }) },
  ],
  [
    'serviceNames',
    tenant({ https: { serviceNames: false } }),
    { 'https.dnsNames': inTenant({ 'https.dnsNames': ['a.example.com'] }) },
  ],
  [
    'rootDays',
    tenant({ certificates: { days: 90, rootDays: 100 } }),
    { 'Raise rootDays': inTenant({ 'certificates.rootDays': 270 }) },
  ],
  [
    'apiKeySecretRef',
    tenant({ intelTrustAuthority: { policyIds: ['00000000-0000-4000-8000-000000000000'] } }),
    { 'set it': inTenant({ 'intelTrustAuthority.apiKeySecretRef': { ...secretRef, key: 'a' } }) },
  ],
];

test("a tenant in the operator's namespace is not sent to a mode that refuses its options", () => {
  for (const own of [{ logLevel: 'warn' }, { podSecurity: 'restricted' }, { resources: { limits: { cpu: '1' } } }]) {
    const errors = errorsOf(tenant({ name: OPERATORS_OWN, ...own }));
    expect(errors.map(({ remedy }) => remedy)).toEqual(['Choose another name.']);
  }
});

/** A way out that brings a new refusal under the operator is allowed only if its remedy says to leave the operator. */
function followUnderOperator([field, given, ways]: Case): void {
  const [{ name, mode } = { name: '', mode: '' }] = (given as any).trustee?.tenants ?? [];
  if (name !== 'a' || mode) return;
  const options = changed(given, inTenant({ mode: 'operator', 'operator.multiTenant': true }));
  const before = findingsOf(options);
  const remedies = before.filter((each) => each.field?.endsWith(field)).map(({ remedy = '' }) => remedy);
  for (const [phrase, change] of Object.entries(ways)) {
    const remedy = remedies.find((each) => each.includes(phrase));
    if (!remedy || remedy.includes('mode: direct')) continue;
    const added = errorsOf(lean(changed(options, change))).filter((error) =>
      before.every((each) => each.field !== error.field || each.message !== error.message),
    );
    expect({ remedy, added }).toEqual({ remedy, added: [] });
  }
}

const followInBothModes = (cases: Case[]): void => {
  followEach(cases);
  test('no remedy leads a tenant under the operator to what a TrusteeConfig cannot say', () =>
    cases.forEach(followUnderOperator));
};

followInBothModes(CASES);

/** A case whose changes are all to the one tenant. */
const ofTenant = (
  field: string,
  options: object,
  ways: Record<string, Change>,
  stackOf: typeof guest = tenant,
): Case => [
  field,
  stackOf(options),
  Object.fromEntries(Object.entries(ways).map(([phrase, change]) => [phrase, inTenant(change)])),
];

describe('Trustee', () => {
  const keyRef = { name: 'b', key: 'a' };
  const vceks = [{ name: 'vcek', key: 'a', hardwareId: 'ab'.repeat(64) }];
  const verifierUrl = 'https://nras.example.com';
  const readsGpu = `${rego}gpu := input.nvidia\n`;
  const policyIds = ['00000000-0000-4000-8000-000000000000'];
  const [OLDER, NEWER] = ['ECDHE-ECDSA-AES256-GCM-SHA384', 'TLS_AES_256_GCM_SHA384'];
  const sessionStore = { type: 'Redis', urlSecretRef: keyRef };
  const direct = { mode: 'direct', name: 'a' };

  const micro = { deploymentType: 'MicroservicesDeployment' };

  followInBothModes([
    ofTenant(
      'min.cpu',
      { limitRange: { min: { cpu: '3' } } },
      { 'Lower it to 250m': { 'limitRange.min.cpu': '250m' } },
    ),
    ofTenant(
      'max.memory',
      { limitRange: { max: { memory: '1Mi' } } },
      { 'Raise it to 2Gi': { 'limitRange.max.memory': '2Gi' } },
    ),
    ofTenant(
      'max.cpu',
      { ...micro, limitRange: { max: { cpu: '3' } } },
      { 'Raise it to 4': { 'limitRange.max.cpu': '4' } },
    ),
    ofTenant(
      'mode',
      { mode: 'operator', operator: { multiTenant: false } },
      { "the tenant's operator.multiTenant": { 'operator.multiTenant': true } },
    ),
    ofTenant(
      'nvidia.type',
      { nvidia: { verifierUrl } },
      { Local: { 'nvidia.type': 'Local' }, Remote: { 'nvidia.type': 'Remote' } },
    ),
    ofTenant(
      'nvidia.type',
      { nvidia: { verifierUrl } },
      { 'Local or Remote. That works only if you use mode: direct': { ...direct, 'nvidia.type': 'Remote' } },
      guest,
    ),
    ofTenant(
      'nvidia.defaultPolicy',
      { nvidia: { type: 'Remote', defaultPolicy: true }, attestationPolicy: { rego, deviceRego: readsGpu } },
      { 'Keep one': { 'nvidia.defaultPolicy': undefined }, 'of them': { 'attestationPolicy.deviceRego': undefined } },
    ),
    ofTenant(
      'nvidia.verifierUrl',
      { nvidia: { type: 'Local', verifierUrl } },
      { 'type to Remote': { 'nvidia.type': 'Remote' }, 'remove it': { 'nvidia.verifierUrl': undefined } },
    ),
    ofTenant(
      'nvidia.type',
      { nvidia: { type: 'Remote' }, attestationPolicy: { rego } },
      {
        'nvidia.defaultPolicy to true': { 'nvidia.defaultPolicy': true },
        'input.nvidia in attestationPolicy.deviceRego': { 'attestationPolicy.deviceRego': readsGpu },
      },
    ),
    ofTenant(
      'nvidia.type',
      { nvidia: { type: 'Remote' }, attestationPolicy: { rego, deviceRego: rego } },
      {
        'input.nvidia in attestationPolicy.deviceRego': { 'attestationPolicy.deviceRego': readsGpu },
        'nvidia.defaultPolicy to true and leave deviceRego out': {
          'attestationPolicy.deviceRego': undefined,
          'nvidia.defaultPolicy': true,
        },
      },
    ),
    ofTenant(
      'referenceValues',
      { referenceValues: { nvidia_measurements: [{ 1: 'ab' }] } },
      { 'matching nvidia.type': { 'nvidia.type': 'Local' } },
    ),
    ofTenant(
      'referenceValues',
      { nvidia: { type: 'Local' } },
      { 'value for nvidia_measurements': { 'referenceValues.nvidia_measurements': [{ 1: 'ab' }] } },
    ),
    ofTenant('referenceValues', { referenceValues: { se_tag: ['ab'] } }, { 'needs ibmSE': { 'ibmSE.claimName': 'a' } }),
    ofTenant(
      'referenceValues',
      {
        referenceValues: { snp_launch_measurement: ['ab'], snp_bootloader: [1], snp_microcode: [1], snp_snp_svn: [1] },
      },
      { 'value for snp_tee_svn': { 'referenceValues.snp_tee_svn': [1] } },
    ),
    ofTenant(
      'referenceValues',
      { referenceValues: { configMapRef: 'mine' } },
      { 'configMapRef as { name: NAME }': { 'referenceValues.configMapRef': { name: 'mine' } } },
    ),
    ofTenant(
      'configMapRef.key',
      { referenceValues: { configMapRef: { name: 'mine', key: 'reference-values.json' } } },
      { 'remove key': { 'referenceValues.configMapRef.key': undefined } },
    ),
    ofTenant('snp.offline', { snp: { offline: true } }, { 'snp.vceks': { 'snp.vceks': vceks } }),
    ofTenant(
      'snp.offline',
      { snp: { offline: true } },
      { 'snp.vceks. That works only if you use mode: direct': { ...direct, 'snp.vceks': vceks } },
      guest,
    ),
    ofTenant('snp.vceks', { snp: { vceks } }, { 'Remove it': { snp: undefined }, 'mode: direct': direct }, guest),
    ofTenant(
      'policyIds',
      { intelTrustAuthority: { apiKeySecretRef: keyRef } },
      {
        'List the ids': { 'intelTrustAuthority.policyIds': policyIds },
        'your own resourcePolicy': { 'resourcePolicy.rego': rego },
      },
    ),
    ofTenant(
      'apiKeySecretRef',
      { intelTrustAuthority: { policyIds } },
      {
        'Remove policyIds': { 'intelTrustAuthority.policyIds': undefined },
        'That works only if you use mode: direct': { ...direct, 'intelTrustAuthority.apiKeySecretRef': keyRef },
      },
      guest,
    ),
    ofTenant(
      'https',
      { https: { keySecretRef: { name: 'key' } } },
      { 'or both': { 'https.certSecretRef': { name: 'cert' } } },
    ),
    ofTenant(
      'dnsNames[0]',
      { https: { dnsNames: ['192.0.2.1'] } },
      { 'addresses in ipAddresses': { https: { ipAddresses: ['192.0.2.1'] } } },
    ),
    ofTenant(
      'https.dnsNames',
      { service: { type: 'LoadBalancer' } },
      {
        'https.dnsNames': { 'https.dnsNames': ['a.example.com'] },
        'https.ipAddresses': { 'https.ipAddresses': ['192.0.2.1'] },
      },
    ),
    ofTenant('sessionStore', { sessionStore: { type: 'Redis' } }, { 'or both': { sessionStore } }),
    ofTenant(
      'sessionAffinity',
      { replicas: 2, service: { sessionAffinity: 'None' } },
      { 'set sessionStore': { sessionStore } },
    ),
    ofTenant(
      'rvps',
      { rvps: { image: 'a.example/b:1' } },
      { 'set that': { deploymentType: 'MicroservicesDeployment' } },
    ),
    ofTenant(
      'proxy',
      { proxy: { httpsProxy: 'http://a:b@proxy.example.com:3128' } },
      {
        'HTTPS_PROXY in env': { proxy: undefined, env: [{ name: 'HTTPS_PROXY', valueFrom: { secretKeyRef: keyRef } }] },
      },
    ),
    ofTenant('env', { env: [{ name: 'RUST_LOG', value: 'warn' }] }, { logLevel: { env: undefined, logLevel: 'warn' } }),
    ofTenant(
      'ciphers',
      { tlsConfig: { ciphers: [NEWER] } },
      { [OLDER]: { 'tlsConfig.ciphers': [NEWER, OLDER] }, 'minVersion to 1.3': { 'tlsConfig.minVersion': '1.3' } },
    ),
    ofTenant(
      'ciphers',
      { tlsConfig: { ciphers: [OLDER] } },
      { [NEWER]: { 'tlsConfig.ciphers': [NEWER, OLDER] }, 'maxVersion to 1.2': { 'tlsConfig.maxVersion': '1.2' } },
    ),
    // The other way out would leave no version, so the remedy ends after the suite.
    ofTenant(
      'ciphers',
      { tlsConfig: { profile: 'modern', ciphers: [OLDER] } },
      { [`${NEWER}.`]: { 'tlsConfig.ciphers': [NEWER] } },
    ),
    ofTenant(
      'ciphers',
      { tlsConfig: { maxVersion: '1.2', ciphers: [NEWER] } },
      { [`${OLDER}.`]: { 'tlsConfig.ciphers': [OLDER] } },
    ),
    ofTenant(
      'tlsConfig.profile',
      { tlsConfig: { profile: 'intermediate', minVersion: '1.3' } },
      { 'to custom': { 'tlsConfig.profile': 'custom' } },
      guest,
    ),
    ofTenant('mode', {}, { 'mode: direct': direct }, guest),
    ofTenant('access', { access: { users: ['a'] } }, { 'mode: direct': direct }, guest),
    ofTenant(
      'defaultServiceAccount',
      {},
      {
        'true to agree': { 'operator.defaultServiceAccount': true },
        'false to leave': { 'operator.defaultServiceAccount': false },
      },
      (own) => ({ ...guest(own), imagePullSecrets: ['pull'] }),
    ),
    ofTenant('defaultServiceAccount', {}, { 'this to false': { 'operator.defaultServiceAccount': false } }, (own) => ({
      ...guest(own),
      imagePullSecrets: ['pull'],
      openshift: true,
    })),
    ofTenant(
      'issuerRef.kind',
      { tokenSigner: { issuerRef: { name: 'a', kind: 'ClusterIssuer' } } },
      {
        'Use an Issuer': { 'tokenSigner.issuerRef.kind': 'Issuer' },
        'remove issuerRef': { 'tokenSigner.issuerRef': undefined },
      },
    ),
    ofTenant(
      'secrets',
      {
        secrets: [
          { name: 's', keys: ['k'] },
          { name: 's', keys: ['k'] },
        ],
      },
      { 'set repository': { 'secrets.1.repository': 'b' }, 'or type': { 'secrets.1.type': 'b' } },
    ),
    ofTenant(
      'hard.pods',
      { replicas: 2, resourceQuota: { hard: { pods: '2' } } },
      { 'Raise it to 3': { 'resourceQuota.hard.pods': '3' }, 'or replicas': { replicas: 1 } },
    ),
    ofTenant(
      'nodeSelector',
      { nodeSelector: { 'kubernetes.io/arch': 'arm64' } },
      { 'Select amd64': { nodeSelector: { 'kubernetes.io/arch': 'amd64' } }, 'set image': { image: 'a.example/b:1' } },
    ),
  ]);
});

describe('the servers, monitoring and scheduling', () => {
  const monitoring = { enabled: true };
  const observed = { monitoring, kuadrantOperator: { observability: { enable: true } } };
  const scheduling = { nodeSelector: { a: 'b' } };
  const accept = { 'scheduling.exceptOperands': { 'scheduling.exceptOperands': true } };
  const withoutKuadrant = { 'without Kuadrant': { 'kuadrantOperator.enabled': false, 'limitador.enabled': true } };
  const limits = [{ namespace: 'a', max_value: 1, seconds: 1, conditions: [], variables: [] }];
  const volumes = { items: [{ name: 'own', mountPath: '/etc/ssl/certs', configMaps: ['own'] }] };

  followEach([
    [
      'networkPolicy.from',
      { ...tenant({ networkPolicy: { from: [{ podSelector: { matchLabels: { a: 'b' } } }] } }), monitoring },
      {
        'networkPeers.monitoring': {
          'networkPeers.monitoring': [
            { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'monitoring' } } },
          ],
        },
      },
    ],
    [
      'serviceMonitor.enabled',
      { ...observed, dnsOperator: { serviceMonitor: monitoring } },
      { 'Remove it': { dnsOperator: undefined } },
    ],
    [
      'networkPeers',
      { networkPeers: { monitoring: [{ podSelector: { matchLabels: { a: 'b' } } }] } },
      { 'networkPolicies to true': { networkPolicies: true }, 'to false': { networkPolicies: false } },
    ],
    [
      'mcpGateway',
      { mcpGateway: { replicas: 0 } },
      { 'mcpGateway.enabled to true': { 'mcpGateway.enabled': true }, 'to false': { 'mcpGateway.enabled': false } },
    ],
    [
      'podDisruptionBudget',
      { limitador: { storage: { disk: {} }, podDisruptionBudget: { minAvailable: 1 } } },
      { 'Set maxUnavailable: 1 with no minAvailable.': { 'limitador.podDisruptionBudget': { maxUnavailable: 1 } } },
    ],
    [
      'limitador.replicas',
      alone('limitador', 'direct', { storage: { disk: {} }, autoscaling: { maxReplicas: 2 } }),
      { 'with no autoscaling': { 'limitador.autoscaling': undefined } },
    ],
    ['scheduling', { scheduling }, accept],
    ['scheduling', { ...guest({}), scheduling }, accept],
    ['limitador.limits', { limitador: { limits } }, withoutKuadrant],
    ['limitador.metricLabelsDefault', { limitador: { metricLabelsDefault: 'descriptors[1]' } }, withoutKuadrant],
    [
      'authorino.caBundle',
      { authorino: { caBundle: { configMapRef: { name: 'ca', key: 'ca.crt' } }, volumes } },
      {
        'remove that volume': { 'authorino.volumes': undefined },
        'remove caBundle': { 'authorino.caBundle': undefined },
      },
    ],
  ]);
});

describe('versions and patches', () => {
  const patch = [{ op: 'add', path: '/metadata/labels/a', value: 'b' }];
  const name = 'kuadrant-operator-controller-manager';
  const twoTenants = { ...NO_KUADRANT, trustee: { tenants: [{ name: 'a' }, { name: 'b' }] } };

  followEach([
    [
      'authorino.logRedact',
      alone('authorino', 'direct', { logRedact: { addFields: ['pin'] } }, { version: '1.4.4' }),
      { 'version to 1.4.5': { version: '1.4.5' }, 'remove it': { 'authorino.logRedact': undefined } },
    ],
    ['trusteeVersion', { ...tenant({}), trusteeVersion: '0.20.0' }, { 'Use 0.21.0': { trusteeVersion: '0.21.0' } }],
    ['installCRDs', { installCRDs: false }, { 'crds.enabled': { installCRDs: undefined, 'crds.enabled': false } }],
    ['limitador.version', { limitador: { version: 'v2' } }, { image: { limitador: { image: 'a.example/b:v2' } } }],
    [
      'listener.port',
      { authorino: { listener: { port: 1 } } },
      { 'listener.ports.grpc': { 'authorino.listener': { ports: { grpc: 1 } } } },
    ],
    [
      'patches[0]',
      { ...twoTenants, patches: [{ kind: 'Deployment', name: 'trustee-deployment', patch }] },
      { 'Add its namespace': { 'patches.0.namespace': 'b' } },
    ],
    [
      'patches[0]',
      { patches: [{ kind: 'Deployment', name: name.slice(0, -1), patch }] },
      { [`Did you mean ${name}?`]: { 'patches.0.name': name } },
    ],
    [
      'patch[0]',
      { patches: [{ kind: 'Deployment', name, patch: [{ ...patch[0], value: undefined }] }] },
      { 'Add "value"': { 'patches.0.patch.0.value': 'b' } },
    ],
  ]);
});

test('following the remedy for crds.from meets no refusal', () => {
  const crds = manifestsOf().filter(({ kind }) => kind === 'CustomResourceDefinition');
  const all = releaseOf(crds).manifests;
  const some = releaseOf(crds.filter(({ spec }) => spec.names.kind === 'Limitador')).manifests;
  const add = 'Add the missing files';
  follow([
    'crds.from',
    { crds: { from: some } },
    {
      [add]: { 'crds.from': all },
      'remove this and set crds.from on each component': { 'crds.from': undefined, 'limitador.crds.from': some },
    },
  ]);
  follow([
    'authorino.crds.from',
    { crds: {}, authorino: { crds: { from: some } } },
    { [add]: { 'authorino.crds.from': all }, 'remove this': { authorino: undefined } },
  ]);
});

test('following the remedy for a value under custom ends the warning', () => {
  const warningsWith = (custom: object) =>
    planOf(lean({ custom }), (stack) => void exposeValue(stack, 'size', { default: 1 })).warnings.map(
      ({ remedy }) => remedy,
    );
  expect(warningsWith({ sise: 2 })).toEqual(['Use one of: custom.size.']);
  expect(warningsWith({ size: 2 })).toEqual([]);
  follow(['custom.size', { custom: { size: 2 } }, { 'Remove it': { custom: undefined } }]);
});

describe('OLM', () => {
  const registry = { containerRegistry: { containerRegistry: 'a.example/b' } };
  const written: Step = (plan) => {
    const warnings: Finding[] = [];
    Array.from(writeOlm(plan, { warn: (finding) => void warnings.push(finding) }));
    return warnings;
  };

  followEach(
    [
      [
        'olm.replaces',
        { olm: { version: '1.0.0', replaces: '1.0.0' } },
        { 'Raise olm.version': { 'olm.version': '1.0.1' } },
      ],
      [
        'olm.skips[0]',
        { olm: { version: '1.0.0', skips: ['1.0.0'] } },
        { 'Raise olm.version': { 'olm.version': '1.0.1' } },
      ],
      ['olm.bundleImage', {}, { 'Set it': { 'olm.bundleImage': 'a.example/b:1' }, ...registry }],
      ['olm.catalogImage', {}, { 'Set it': { 'olm.catalogImage': 'a.example/b:1' }, ...registry }],
      [
        'olm.serviceAccountName',
        {},
        {
          'Name an account': { 'olm.serviceAccountName': 'a' },
          'olm.noServiceAccount: true': { 'olm.noServiceAccount': true },
        },
      ],
    ],
    written,
  );
});

test("following the remedy for a tenant's entry in extraObjects meets no refusal", () => {
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'own', namespace: 'a' } };
  const include = [join(scratch({ 'own.json': JSON.stringify(object) }), 'own.json')];
  follow(
    ['extraObjects', { ...tenant({}), extraObjects: [object] }, { '`include`': { extraObjects: undefined, include } }],
    (plan) => {
      extraObjectsIn(plan);
      return checkPlan(plan);
    },
  );
});

describe('checks', () => {
  const second = {
    apiVersion: 'operator.authorino.kuadrant.io/v1beta1',
    kind: 'Authorino',
    metadata: { name: 'second', namespace: 'kuadrant-system' },
    spec: { clusterWide: true, listener: { tls: { enabled: false } }, oidcServer: { tls: { enabled: false } } },
  };

  const guarded = (controllerName: string) => [
    {
      apiVersion: gateway('a/edge').apiVersion,
      kind: 'GatewayClass',
      metadata: { name: 'istio' },
      spec: { controllerName },
    },
    gateway('a/edge'),
    authPolicy('a/login', { kind: 'Gateway', name: 'edge' }),
  ];
  const renamed = 'example.com/gateway';

  followEach(
    [
      [
        'skipped-gateway',
        { extraObjects: guarded('openshift.io/gateway-controller/v1') },
        { 'openshift: true': { openshift: true } },
      ],
      [
        'skipped-gateway',
        {
          extraObjects: guarded('openshift.io/gateway-controller/v1'),
          kuadrantOperator: { istioGatewayControllerNames: [renamed] },
        },
        { 'openshift: true': { openshift: true } },
      ],
      [
        'skipped-gateway',
        { extraObjects: guarded(renamed) },
        {
          'kuadrantOperator.istioGatewayControllerNames': { 'kuadrantOperator.istioGatewayControllerNames': [renamed] },
          'kuadrantOperator.envoyGatewayControllerNames': { 'kuadrantOperator.envoyGatewayControllerNames': [renamed] },
        },
      ],
      [
        'missing-target',
        { extraObjects: [authPolicy('a/login', { name: 'api' })] },
        { '`checks.external`': { 'checks.external': [{ kind: 'HTTPRoute', namespace: 'a', name: 'api' }] } },
      ],
      [
        'authorino-scope-overlap',
        { extraObjects: [second] },
        {
          '`kuadrant.io/managed=true` for that of Kuadrant and `!kuadrant.io/managed`': {
            'authorino.authConfigLabelSelectors': 'kuadrant.io/managed=true',
            'extraObjects.0.spec.authConfigLabelSelectors': '!kuadrant.io/managed',
          },
        },
      ],
    ],
    checkPlan,
  );
});

describeWith(['upstream'], 'a release from files', () => {
  const controlPlane = releaseOf(finalShape());
  const stay = { release: undefined };
  const env = [{ name: 'A', value: 'b' }];
  const noRelease = 'remove release';
  const of16 = (field: string, options: object, ways: Record<string, Change>): Case => [
    field,
    { release: controlPlane, crds: {}, ...options },
    ways,
  ];
  const released = upstreamRelease('1.5.2');
  const older = releaseOf(JSON.parse(JSON.stringify(upstreamRelease('1.4.6')).replaceAll('1.4.6', '1.4.4')));
  const withoutConsole = JSON.parse(JSON.stringify(released).replaceAll('CONSOLE_PLUGIN_PF5', 'OTHER'));
  const isCrd = ({ kind }: any): boolean => kind === 'CustomResourceDefinition';

  followEach([
    of16(
      'dnsOperator.replicas',
      { dnsOperator: { replicas: 2 } },
      { 'Remove it': { dnsOperator: undefined }, 'stay on a release': stay },
    ),
    of16(
      'dnsOperator.enabled',
      { dnsOperator: { enabled: false } },
      { 'Remove it': { dnsOperator: undefined }, 'stay on a release': stay },
    ),
    of16(
      'mcpGatewayVersion',
      { mcpGatewayVersion: '0.9.0' },
      {
        'mcpGateway.image and mcpGateway.brokerImage': {
          mcpGatewayVersion: undefined,
          mcpGateway: { image: 'a.example/b:1', brokerImage: 'a.example/c:1' },
        },
      },
    ),
    of16('version', { version: '1.5.2' }, { 'Remove it': { version: undefined } }),
    [
      'relatedImages.consolePluginPf5',
      {
        release: releaseOf(withoutConsole),
        kuadrantOperator: { relatedImages: { consolePluginPf5: 'a.example/b:1' } },
      },
      { containerRegistry: { kuadrantOperator: undefined, containerRegistry: 'a.example' } },
    ],
    [
      'authorino.logRedact',
      alone('authorino', 'direct', { logRedact: { addFields: ['pin'] } }, { release: older }),
      {
        'release the files of 1.4.5 or later': { release: releaseOf(released) },
        'remove it': { 'authorino.logRedact': undefined },
      },
    ],
    of16('kuadrantOperator.enabled', alone('authorino', 'operator'), {
      'Turn it on': { 'kuadrantOperator.enabled': true },
      [noRelease]: stay,
    }),
    of16(
      'authorino.env',
      { authorino: { env } },
      {
        'Remove it': { authorino: undefined },
        'move it under': { ...stay, authorino: { operator: { env } } },
        [noRelease]: { ...stay, ...ALONE, 'authorino.mode': 'direct' },
      },
    ),
    of16(
      'authorino.mode',
      { authorino: { mode: 'direct' } },
      { 'mode: operator': { 'authorino.mode': 'operator' }, [noRelease]: { ...stay, ...ALONE } },
    ),
    of16(
      'limitador.mode',
      { controller: {}, limitador: { mode: 'direct' } },
      { 'mode: operator': { 'limitador.mode': 'operator' }, 'remove release': stay },
    ),
    of16(
      'authorino.name',
      { authorino: { name: 'a' } },
      { 'Remove the name': { authorino: undefined }, [noRelease]: { ...stay, ...ALONE } },
    ),
    of16(
      'authorino.enabled',
      { authorino: { enabled: false } },
      {
        'Leave it on': { authorino: undefined },
        [noRelease]: { ...stay, authorino: { operator: { enabled: false }, crds: { enabled: false } } },
      },
    ),
    [
      'release',
      { release: releaseOf(released.filter((each) => !isCrd(each))), crds: {} },
      {
        'Add them to the files': { release: releaseOf(released) },
        'crds.from': { 'crds.from': releaseOf(released.filter(isCrd)).manifests },
        'crds.enabled to false': { 'crds.enabled': false },
      },
    ],
    [
      'dnsOperator.nodeSelector',
      { release: releaseOf(changedRelease()), scheduling: { nodeSelector: { 'kubernetes.io/os': 'other' } } },
      { 'under scheduling': { scheduling: undefined } },
    ],
  ]);
});
