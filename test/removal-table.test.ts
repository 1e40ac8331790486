/** Holds the table in docs/reference/removal.md to what the tools do. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KUADRANT_OPERATOR, GATEWAY_CRDS, NS, pathOf, POLICIES, Rig } from './cluster/support/rig';
import { scratch } from './support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from './support/control-plane';
import { documents, filesOf, GITOPS } from './support/gitops';
import { describeWith, ROOT } from './support/needs';
import { planOf } from './support/stack';
import { chartsOf, SLOW } from './synth/helm/support';

type Fates = Record<string, 'kept' | 'deleted'>;
type Name = readonly [kind: string, name: string, namespace?: string];

const [HEADER, , ...ROWS] = /^\| Way [^]*?\n\n/m
  .exec(readFileSync(join(ROOT, 'docs/reference/removal.md'), 'utf8'))![0]
  .trim()
  .split('\n')
  .map((line) => line.slice(2, -2).split(' | '));

const WAYS = {
  uninstall: '`umbrella uninstall`',
  apply: '`umbrella apply` of a stack without them',
  helm: '`helm uninstall` of every release',
  argocd: 'A prune or a cascading delete in Argo CD',
  flux: 'A prune in Flux',
  olm: 'Deleting the ClusterExtension of OLM v1',
  kubectl: '`kubectl delete` of the YAML or Kustomize output',
};

function documented(way: keyof typeof WAYS): Fates {
  const row = ROWS.find(([name]) => name === WAYS[way])!;
  return Object.fromEntries(HEADER!.map((column, index) => [column, row[index]]).slice(1));
}

const [OWN_POLICY, OTHER_POLICY] = POLICIES;
const OWN = [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } },
  {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'orders', namespace: 'shop' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  },
  { ...OWN_POLICY, metadata: { ...OWN_POLICY!.metadata, annotations: { 'cdk8s-umbrella/external': 'Gateway/edge' } } },
];
const OPTIONS = {
  gitops: GITOPS,
  containerRegistry: 'registry.example.com/team',
  include: [join(scratch({ 'own.yaml': OWN.map((it) => `---\n${JSON.stringify(it)}\n`).join('') }), 'own.yaml')],
};

const AUTH_CRD: Name = ['CustomResourceDefinition', 'authpolicies.kuadrant.io'];
const LIMIT_CRD: Name = ['CustomResourceDefinition', 'ratelimitpolicies.kuadrant.io'];
/** For each column, an object that stands for it, and those that it would be deleted with. */
const COLUMNS: Record<string, readonly Name[]> = {
  Operators: [['Deployment', KUADRANT_OPERATOR, NS]],
  CRDs: [AUTH_CRD],
  Namespaces: [['Namespace', 'shop']],
  'Volume claims': [
    ['PersistentVolumeClaim', 'orders', 'shop'],
    ['Namespace', 'shop'],
  ],
  'Policies in the stack': [['AuthPolicy', 'login', 'default'], AUTH_CRD],
  'Other policies': [['RateLimitPolicy', 'fair', 'default'], LIMIT_CRD],
};

async function fates(isDeleted: (name: Name) => boolean | Promise<boolean>): Promise<Fates> {
  const entries = Object.entries(COLUMNS).map(async ([column, names]) => {
    return [column, (await Promise.all(names.map(isDeleted))).includes(true) ? 'deleted' : 'kept'];
  });
  return Object.fromEntries(await Promise.all(entries));
}

test('every row of the table is tested', () => {
  expect(ROWS.map(([way]) => way)).toEqual(Object.values(WAYS));
});

/** The objects of an output, with CRDs cut short, which are slow to parse. */
const objectsOf = (texts: readonly string[]): any[] =>
  texts
    .flatMap((text) => text.split('\n---\n'))
    .flatMap((text) => documents(/^kind: CustomResourceDefinition$/m.test(text) ? text.split('\nspec:')[0] : text));
const among = (objects: readonly any[], [kind, name]: Name) =>
  objects.find((it) => it?.kind === kind && it.metadata?.name === name);

test.each([
  ['argocd', 'argocd.argoproj.io/sync-options', /Prune=false.*Delete=false/],
  ['flux', 'kustomize.toolkit.fluxcd.io/prune', /^disabled$/],
] as const)('%s deletes what is in its tree and lacks its marker', async (format, key, marker) => {
  const objects = objectsOf(Object.values(filesOf(format, planOf(OPTIONS))));
  const isDeleted = (name: Name) => {
    const object = among(objects, name);
    return object !== undefined && !marker.test(object.metadata.annotations?.[key] ?? '');
  };
  expect(Object.values(COLUMNS).filter(([name]) => !among(objects, name!))).toEqual([COLUMNS['Other policies']]);
  expect(await fates(isDeleted)).toEqual(documented(format));
});

test('OLM v1 deletes what is in the bundle', async () => {
  const files = Object.entries(filesOf('olm', planOf(OPTIONS)));
  const bundled = objectsOf(files.flatMap(([path, text]) => (path.startsWith('bundle/manifests/') ? text : [])));
  const { deployments } = bundled.find(({ kind }) => kind === 'ClusterServiceVersion').spec.install.spec;
  bundled.push(...deployments.map(({ name }: any) => ({ kind: 'Deployment', metadata: { name } })));
  expect(await fates((name) => among(bundled, name) !== undefined)).toEqual(documented('olm'));
});

describeWith([...CONTROL_PLANE, 'helm3'], 'on a real API server', () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start();
    await rig.cp.installCrds(GATEWAY_CRDS);
  }, START_TIMEOUT);
  afterAll(() => rig?.cp.stop());
  jest.setTimeout(SLOW);

  const live = () =>
    fates(async ([kind, name, namespace]) => {
      const { status, body } = await rig.cp.request('GET', pathOf(kind, namespace, name));
      return status === 404 || body.metadata.deletionTimestamp !== undefined;
    });
  /** Each way starts from a whole install. */
  const expectInstalled = async () => expect(Object.values(await live())).not.toContain('deleted');

  test('umbrella uninstall', async () => {
    await rig.must('apply', OPTIONS, '--no-wait');
    await rig.create(OTHER_POLICY);
    await expectInstalled();
    await rig.must('uninstall', OPTIONS, '--yes');
    expect(await live()).toEqual(documented('uninstall'));
  });

  test('umbrella apply', async () => {
    await rig.must('apply', OPTIONS, '--no-wait');
    await expectInstalled();
    await rig.must(
      'apply',
      { kuadrantOperator: { enabled: false }, dnsOperator: { enabled: true } },
      '--no-wait',
      '--yes',
    );
    expect(await live()).toEqual(documented('apply'));
  });

  test('helm uninstall', async () => {
    const cwd = chartsOf(OPTIONS);
    const helm = (...args: string[]) => rig.cp.run('helm3', [...args, '--namespace', NS], { cwd });
    for (const chart of ['kuadrant', 'kuadrant-instance'])
      await helm('install', chart, `./${chart}`, '--take-ownership');
    await expectInstalled();
    await helm('uninstall', 'kuadrant-instance', 'kuadrant');
    expect(await live()).toEqual(documented('helm'));
  });

  test('kubectl delete', async () => {
    const folder = scratch(filesOf('yaml', planOf(OPTIONS)));
    await rig.cp.kubectl(['apply', '--server-side', '--force-conflicts', '--filename', folder]);
    await expectInstalled();
    // It fails on the custom resources whose CRDs it has just deleted.
    await rig.cp.kubectl(['delete', '--wait=false', '--filename', folder], { allowFailure: true });
    await eventually('the other policy to go', async () => !(await rig.get('RateLimitPolicy', 'fair', 'default')));
    expect(await live()).toEqual(documented('kubectl'));
  });
});
