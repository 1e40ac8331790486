import { AUTHORINO_DIRECT_ONLY } from '../../src/components/authorino/options';
import { LIMITADOR_DIRECT_ONLY } from '../../src/components/limitador/options';
import type { Finding } from '../../src/core/finding';
import { errorsOf, planOf } from '../support/stack';
import { LEAVES, merged } from './leaves';
import { alone, NO_KUADRANT, REDIS } from './support';

/** Settings by their dotted path. Undefined removes one. */
type Change = Record<string, unknown>;

function changed(options: object, change: Change): any {
  const copy = JSON.parse(JSON.stringify(options));
  for (const [path, value] of Object.entries(change)) {
    const keys = path.split('.');
    const holder = keys.slice(0, -1).reduce((above, key) => (above[key] ??= {}), copy);
    if (value === undefined) delete holder[keys.at(-1)!];
    else holder[keys.at(-1)!] = value;
  }
  return copy;
}

const lean = (options: object): any => ({ crds: { enabled: false }, ...options });

function findingsOf(options: object): readonly Finding[] {
  const errors = errorsOf(lean(options));
  return errors.length > 0 ? errors : planOf(lean(options)).warnings;
}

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
const DIRECT_ELSEWHERE = inTenant({ mode: 'direct', name: 'a' });
const secretRef = { name: 'a' };
const rego = 'package policy\n';

/** Options with one finding, and for each phrase of its remedy the change that it asks for. */
const CASES: [field: string, options: object, ways: Record<string, Change>][] = [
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
    },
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
    { 'Set that too': inTenant({ 'attestationPolicy.rego': rego }) },
  ],
  [
    'rootKey',
    tenant({ tokenSigner: { rootKey: 'root.crt' } }),
    { 'Set that too': inTenant({ 'tokenSigner.secretRef': secretRef }) },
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
    { 'Set it': inTenant({ 'intelTrustAuthority.apiKeySecretRef': { ...secretRef, key: 'a' } }) },
  ],
];

test.each(CASES)('following the remedy for %s ends the finding, and meets no refusal', (field, options, ways) => {
  const finding = findingsOf(options).find((each) => each.field?.endsWith(field));
  for (const [phrase, change] of Object.entries(ways)) {
    expect(finding?.remedy).toContain(phrase);
    const after = findingsOf(changed(options, change));
    expect(after.filter(({ severity, message }) => severity === 'error' || message === finding?.message)).toEqual([]);
  }
});
