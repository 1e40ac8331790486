import { AUTHORINO_DIRECT_ONLY } from '../../src/components/authorino/options';
import { LIMITADOR_DIRECT_ONLY } from '../../src/components/limitador/options';
import { errorsOf, manifestsOf } from '../support/stack';
import { COMPONENTS, type Leaf, LEAVES, merged, SECTIONS } from './leaves';
import { alone, type Mode, NO_KUADRANT, REDIS } from './support';

const tls = { certSecretRef: { name: 'tls' } };
/** What must be set beside an option for it to be valid, or to count. It goes in the option's section. */
const COMPANIONS: readonly [RegExp, object][] = [
  [/serviceMonitor/, { serviceMonitor: { enabled: true } }],
  [/listener\.tls\.enabled/, { listener: { tls } }],
  [/oidcServer\.tls\.enabled/, { oidcServer: { tls } }],
  [/authorino\.volumes/, { volumes: { items: [{ name: 'ca', mountPath: '/ca', secrets: ['ca'] }] } }],
  [/autoscaling/, { autoscaling: { maxReplicas: 9 } }],
  [/storage\.redis\./, { storage: REDIS }],
  [/storage\.redis-cached/, { storage: { 'redis-cached': REDIS.redis } }],
];

function contextOf({ name }: Leaf, mode: Mode): object {
  const section = name.split('.')[0]!;
  const crds = /crds|CRDs/.test(name) ? {} : { crds: { enabled: false } };
  if (!SECTIONS.includes(section)) {
    const peers = name.startsWith('networkPeers') && { networkPolicies: true };
    const tenants = name === 'trusteeVersion' && { trustee: { tenants: [{ name: 'a' }] } };
    return { ...crds, ...peers, ...tenants, mcpGateway: { enabled: true } };
  }
  if (section === 'monitoring') return { ...crds, monitoring: { enabled: true } };
  const own = merged({}, ...COMPANIONS.filter(([pattern]) => pattern.test(name)).map(([, options]) => options));
  const options = name.includes('.operator.') ? { operator: own } : own;
  if (section === 'authorino' || section === 'limitador') return alone(section, mode, options, crds);
  return { ...crds, ...NO_KUADRANT, [section]: { enabled: true, ...options } };
}

/** The options of which two values give one output, and those that are refused. */
function ignored(leaves: readonly Leaf[], mode: Mode): string[] {
  return leaves.flatMap((leaf) => {
    try {
      const outputs = leaf.variants.map((variant) =>
        JSON.stringify(manifestsOf(merged(contextOf(leaf, mode), variant))),
      );
      return new Set(outputs).size === outputs.length ? [] : [leaf.name];
    } catch (error) {
      return [`${leaf.name}: ${String(error)}`];
    }
  });
}

const under = (prefixes: readonly string[]) => (leaf: Leaf) =>
  prefixes.some((prefix) => leaf.name === prefix || /^[.[]/.test(leaf.name.replace(prefix, '')));

test('each value of each shared setting gives another output', () => {
  const leaves = LEAVES.filter((leaf) => !under(SECTIONS)(leaf));
  expect(leaves.map(({ name }) => name)).toEqual(expect.arrayContaining(['version', 'crds.keep', 'openshift']));
  // That one only silences a warning.
  expect(ignored(leaves, 'operator')).toEqual(['scheduling.exceptOperands']);
});

test('each value of each option of monitoring does', () => {
  const leaves = LEAVES.filter(under(['monitoring']));
  expect(leaves.map(({ name }) => name)).toContain('monitoring.thresholds.downFor');
  expect(ignored(leaves, 'operator')).toEqual([]);
});

const OPERATORS = COMPONENTS.filter(
  ({ definition }) => definition.schema.properties!.image && !definition.schema.properties!.mode,
).map(({ path }) => path[0]!);

test.each(OPERATORS)('each value of each option of %s does', (section) => {
  const leaves = LEAVES.filter(under([section]));
  expect(leaves.length).toBeGreaterThan(50);
  expect(ignored(leaves, 'operator')).toEqual([]);
});

describe.each([
  ['authorino', AUTHORINO_DIRECT_ONLY],
  ['limitador', LIMITADOR_DIRECT_ONLY],
] as const)('%s', (server, directOnly) => {
  const leaves = LEAVES.filter(under([server]));
  const foreign = {
    operator: under(directOnly.map((key) => `${server}.${key}`)),
    direct: under([`${server}.operator`]),
  };

  test.each(['operator', 'direct'] as const)('in %s mode, each option has an effect or is refused', (mode) => {
    // In direct mode Limitador has no CRD.
    const idle = server === 'limitador' && mode === 'direct' ? ['limitador.crds.enabled', 'limitador.crds.keep'] : [];
    const own = leaves.filter((leaf) => !foreign[mode](leaf));
    expect(ignored(own, mode)).toEqual(idle);

    const others = leaves.filter(foreign[mode]);
    expect(others.length).toBeGreaterThan(50);
    const accepted = others.filter(({ variants }) => errorsOf(merged(alone(server, mode), variants[0])).length === 0);
    expect(accepted.map(({ name }) => name)).toEqual([]);
  });
});
