import { App, Chart, type ResolutionContext } from 'cdk8s';
import fc from 'fast-check';
import { buildPlans, KuadrantStack, OptionsError, TrusteeTenant } from '../../src';
import { PLAIN_RENDERINGS } from '../../src/components/base/stencil';
import { trusteeTenant } from '../../src/components/trustee/definition';
import { manifestStream } from '../../src/synth/yaml';
import { errorsOf, planOf } from '../support/stack';
import { tenantOptions } from './trustee/arbitrary';
import { AWKWARD, MICROSERVICES, only } from './trustee/support';

const { repeated } = trusteeTenant;
const pick = fc.constantFrom;
const names = (count: number): string[] => Array.from({ length: count }, (_, index) => `t${index}`);

/** For each varying option, values of which the first is harmless, and some of the others break a rule. */
const VALUES: Record<string, readonly unknown[]> = {
  labels: [{ team: 'a' }, {}, { app: 'other', 'app.kubernetes.io/name': 'mine' }],
  annotations: [{ note: AWKWARD }, {}, { 'helm.sh/resource-policy': 'drop' }],
  podLabels: [{ tier: 'b' }, {}, { app: 'other' }],
  podAnnotations: [{ note: 'a' }, {}, { 'checksum/config': 'mine' }],
  secrets: [
    [{ name: 'a', keys: ['x', 'y'] }],
    [],
    [
      { name: 'b', keys: ['x'], type: 't', repository: 'r', optional: false },
      { name: 'c', keys: ['z'] },
    ],
    [{ name: 'trustee-https', keys: ['tls.key'] }],
    [{ name: 'a', keys: ['x'], namespace: 't0' }],
  ],
  referenceValues: [{ mr_td: [AWKWARD], snp_bootloader: [0, 3] }, {}, { svn: false }, { 'a/b': 1 }],
  'resourcePolicy.rego': [`package policy\n# ${AWKWARD}`, '', 'package policy\n', 'package other'],
  'attestationPolicy.rego': ['package policy\n', '', 'package policy\n# b', 'no package'],
  'attestationPolicy.deviceRego': ['', 'package policy\n'],
  'access.users': [[AWKWARD], []],
  'access.groups': [['team'], [], ['a', 'b'], ['system:authenticated']],
  'access.serviceAccounts': [[{ name: 'ci' }], [], [{ name: 'ci', namespace: 'tools' }]],
  'https.dnsNames': [['kbs.example.com'], [], ['kbs-service']],
  'https.ipAddresses': [['192.0.2.1'], []],
  'networkPolicy.from': [[{ podSelector: {} }], [{ ipBlock: { cidr: '192.0.2.0/24' } }]],
  'service.annotations': [{ note: AWKWARD }, {}],
};

const pathsOf = (tree: object): string[] =>
  Object.entries(tree).flatMap(([key, inner]) => (inner === true ? key : pathsOf(inner).map((at) => `${key}.${at}`)));

test('every varying option is tried', () => {
  expect(['name', ...Object.keys(VALUES)].sort()).toEqual(pathsOf(repeated!.varying({ name: 'a' })).sort());
});

function entry(name: string, paths: readonly string[], choose: (index: number) => number): object {
  const options: any = { name };
  for (const [index, path] of paths.entries()) {
    const [section, key] = path.split('.') as [string, string?];
    const value = VALUES[path]![choose(index) % VALUES[path]!.length];
    options[section] = key ? { ...options[section], [key]: value } : value;
  }
  return options;
}

function outcome(options: object): object {
  try {
    const { objects, components, warnings } = planOf(options);
    const places = objects.map(({ manifest: _, ...place }) => place);
    return { yaml: manifestStream(objects), places, components, warnings };
  } catch (error) {
    if (error instanceof OptionsError) return { errors: error.findings };
    throw error;
  }
}

function withoutStencils<T>(action: () => T): T {
  const replaced = jest.replaceProperty(trusteeTenant, 'repeated', undefined);
  try {
    return action();
  } finally {
    replaced.restore();
  }
}

afterEach(() => jest.restoreAllMocks());

test('a stencil gives the bytes, traits, warnings and errors of a plain rendering', () => {
  const render = jest.spyOn(trusteeTenant, 'render');
  const choices = fc.array(pick(0, 0, 0, 1, 1, 1, 2, 2, 3, 4), { minLength: 16, maxLength: 16 });
  let filled = 0;
  fc.assert(
    fc.property(
      fc.oneof(
        tenantOptions,
        pick({}, { replicas: 3, ...MICROSERVICES }, { mode: 'operator', operator: { multiTenant: true } }),
      ),
      fc.subarray(Object.keys(VALUES), { maxLength: 6 }),
      fc.tuple(choices, choices),
      pick(...Array<string>(20).fill('last'), 'kube-system', 't0', 'trustee-operator-system'),
      pick({}, { openshift: true, highAvailability: true, imagePullSecrets: ['a'] }),
      (defaults, paths, [first, second], name, shared) => {
        const tenants = [
          ...names(PLAIN_RENDERINGS + 1).map((name) => entry(name, paths, () => 0)),
          entry('other', paths, (index) => first[index]!),
          entry(name, paths, (index) => second[index]!),
        ];
        const options = only({ defaults, tenants }, shared);
        render.mockClear();
        const fast = outcome(options);
        if ('yaml' in fast && render.mock.calls.length < tenants.length) filled++;
        expect(fast).toEqual(withoutStencils(() => outcome(options)));
      },
    ),
    { seed: 20_260_103, numRuns: 200 },
  );
  expect(filled).toBeGreaterThan(30);
});

test('tenants that all differ share what they have in common, and give the bytes of plain renderings', () => {
  let built = 0;
  fc.assert(
    fc.property(tenantOptions, tenantOptions, fc.array(fc.boolean(), { minLength: 3, maxLength: 5 }), (a, b, picks) => {
      const tenants = picks.map((first, index) => ({
        ...(first ? a : b),
        name: `t${index}`,
        resources: { limits: { memory: `${3000 + index}Mi` } },
      }));
      const fast = outcome(only({ tenants }));
      if ('yaml' in fast) built++;
      expect(fast).toEqual(withoutStencils(() => outcome(only({ tenants }))));
    }),
    { seed: 20_260_104, numRuns: 40 },
  );
  expect(built).toBeGreaterThan(10);

  const { objects } = planOf(only({ tenants: names(3).map((name, index) => ({ name, replicas: index + 1 })) }));
  const pods = objects.flatMap(({ manifest }: any) =>
    manifest.kind === 'Deployment' ? manifest.spec.template.spec : [],
  );
  expect(pods).toHaveLength(3);
  expect(pods[2]).toBe(pods[1]);
});

test('a resolver that changes a shared part in place changes it for its own object only', () => {
  const resolve = ({ obj, key, value }: ResolutionContext): void => {
    if (key.join('.') === 'spec.names' && obj.name.startsWith('authpolicies.')) value.shortNames = ['mine'];
    if (key.join('.') === 'spec.template.spec' && obj.metadata.namespace === 't2') value.hostname = 'mine';
  };
  const changed = (app: App): string[] => {
    const tenants = names(4).map((name, index) => ({ name, replicas: index + 1 }));
    new KuadrantStack(app, 'stack', { trustee: { tenants } });
    const manifests = buildPlans(app)[0]!.objects.map(({ manifest }) => manifest);
    return manifests
      .filter((manifest) => JSON.stringify(manifest).includes('"mine"'))
      .map(({ metadata }) => metadata.namespace ?? metadata.name);
  };
  expect(changed(new App({ resolvers: [{ resolve }] }))).toEqual(['authpolicies.kuadrant.io', 't2']);
  expect(changed(new App())).toEqual([]);
});

test('tenants that are alike are rendered a fixed number of times, in a stack or not', () => {
  const render = jest.spyOn(trusteeTenant, 'render');
  expect(errorsOf(only({ tenants: names(50).map((name) => ({ name })) }))).toEqual([]);
  expect(render).toHaveBeenCalledTimes(PLAIN_RENDERINGS + 1);

  render.mockClear();
  const app = new App();
  const chart = new Chart(app, 'chart');
  for (const name of names(50)) new TrusteeTenant(chart, name, { name });
  expect(render).toHaveBeenCalledTimes(PLAIN_RENDERINGS + 1);

  new TrusteeTenant(chart, 'own', { name: 'own', containerRegistry: 'r.example' });
  const { components } = buildPlans(app)[0]!;
  expect(components.filter(({ images }) => images?.[0]?.startsWith('r.example/'))).toMatchObject([{ tenant: 'own' }]);
});
