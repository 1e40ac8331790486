// Faults that users have reported of Kuadrant, Trustee, cdk8s and their like, each as far as synthesis can prevent it.
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { parse, parseAllDocuments } from 'yaml';
import {
  AuthPolicy,
  Authorino,
  buildPlans,
  checkPlan,
  Gateway,
  HttpRoute,
  KuadrantStack,
  type KuadrantStackProps,
  Phase,
  type Plan,
  RateLimitPolicy,
  Resource,
} from '../src';
import { KEEP_ANNOTATIONS } from '../src/core/keep';
import { readTree, scratch, umbrella } from './support/cli';
import { errorsOf, find, manifestsOf, planOf } from './support/stack';

const CRD = 'CustomResourceDefinition';
const OPERATOR = 'kuadrant-operator-controller-manager';
const EVERYTHING = {
  mcpGateway: { enabled: true },
  trustee: { operator: { enabled: true }, tenants: [{ name: 'a' }] },
};
const gitops = { repoUrl: 'https://git.example.com/platform.git', path: 'prod' };

async function synth(options: object, format = 'yaml', env = {}): Promise<Record<string, string>> {
  const cwd = scratch({ 'umbrella.yaml': JSON.stringify({ gitops, ...options }) });
  expect(await umbrella(['synth', '--format', format, '--out', 'out'], { cwd, env })).toMatchObject({ status: 0 });
  return readTree(join(cwd, 'out'));
}

const objectsIn = (files: Record<string, string>, folder = ''): any[] =>
  Object.entries(files)
    .filter(([name]) => name.startsWith(folder) && name.endsWith('.yaml'))
    .flatMap(([, text]) => parseAllDocuments(text).map((document) => document.toJS()))
    .filter((object) => object?.metadata);
const withChart = (build: (chart: Chart) => unknown, options: KuadrantStackProps = {}): Plan =>
  planOf(options, (_stack, app) => build(new Chart(app, 'mine', { namespace: 'shop' })));
const verdicts = (plan: Plan): string[] => checkPlan(plan).map(({ severity, check }) => `${severity} ${check}`);
const wave = (object: any): number => Number(object.metadata.annotations?.['argocd.argoproj.io/sync-wave'] ?? 0);

describe('Kuadrant and Trustee', () => {
  test.each(['yaml', 'kustomize'])(
    'kuadrant-operator#1784: CRDs and operators come before kuadrant-operator in %s',
    async (format) => {
      const objects = objectsIn(await synth({}, format));
      const after = objects.slice(objects.indexOf(find(objects, 'Deployment', OPERATOR)) + 1);
      expect(objects.filter(({ kind }) => kind === CRD)).toHaveLength(18);
      expect(after.filter(({ kind }) => kind === CRD || kind === 'Deployment')).toEqual([]);
    },
  );

  test('kserve#1425: the Plan names the APIs that must be there before the first write', () => {
    const needed = planOf().components.flatMap(({ requires = [] }) =>
      requires.filter((one) => !one.optionalFor).flatMap(({ anyOf }) => anyOf.flat()),
    );
    expect(needed).toEqual(
      expect.arrayContaining(['httproutes.gateway.networking.k8s.io', 'envoyfilters.networking.istio.io']),
    );
  });

  test('kuadrant-operator#728: settings reach the workload, and an unknown one fails', () => {
    const kuadrantOperator = {
      image: 'example.com/op:1',
      replicas: 2,
      resources: { limits: { cpu: '3' } },
      nodeSelector: { pool: 'infra' },
    };
    expect(
      find(manifestsOf({ kuadrantOperator, imagePullSecrets: ['pull'] }), 'Deployment', OPERATOR).spec,
    ).toMatchObject({
      replicas: 2,
      template: {
        spec: {
          nodeSelector: { pool: 'infra' },
          imagePullSecrets: [{ name: 'pull' }],
          containers: [{ image: 'example.com/op:1', resources: { limits: { cpu: '3' } } }],
        },
      },
    });
    expect(errorsOf({ kuadrantOperator: { replica: 2 } })).toMatchObject([{ field: 'kuadrantOperator.replica' }]);
  });

  test('authorino-operator#216: another namespace leaves no trace of the default one', async () => {
    expect(Object.values(await synth({ namespace: 'api', networkPolicies: true })).join()).not.toContain(
      'kuadrant-system',
    );
  });

  test('kuadrant-operator#1173: every CRD fits client-side apply, and Argo CD applies server-side', async () => {
    const sizes = manifestsOf(EVERYTHING).map((manifest) => JSON.stringify(manifest).length);
    expect(Math.max(...sizes)).toBeLessThan(250_000);
    expect(parse((await synth({}, 'argocd'))['application.yaml']!).spec.syncPolicy.syncOptions).toContain(
      'ServerSideApply=true',
    );
  });

  test('kuadrant-operator#1894: one setting mirrors every image, and a command lists them', async () => {
    const options = { ...EVERYTHING, containerRegistry: 'mirror.example.com/team' };
    const emitted = JSON.stringify(manifestsOf(options).filter(({ kind }) => kind !== CRD));
    const images = [...emitted.matchAll(/(?:"image"|RELATED_IMAGE_\w+","value"):"([^"]+)"/g)].map(([, image]) => image);
    const { stdout } = await umbrella(['images'], { cwd: scratch({ 'umbrella.yaml': JSON.stringify(options) }) });
    expect(images).toContainEqual(expect.stringContaining('/wasm-shim:'));
    expect(images.filter((image) => !image!.startsWith('mirror.example.com/team/'))).toEqual([]);
    expect(stdout.split('\n')).toEqual(expect.arrayContaining(images));
  });

  test("kuadrant-operator#1077: a protected wasm image expects its pull secret in each gateway's namespace", () => {
    const spec = { gatewayClassName: 'eg', listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] };
    const options = {
      containerRegistry: 'mirror.example.com/team',
      kuadrantOperator: { protectedRegistry: 'mirror.example.com' },
    };
    expect(checkPlan(withChart((chart) => new Gateway(chart, 'edge', { spec }), options))).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('shop/wasm-plugin-pull-secret') },
    ]);
    expect(verdicts(withChart((chart) => new Gateway(chart, 'edge', { spec })))).toEqual([]);
  });

  test('kuadrant-operator#798: one option makes Authorino and Limitador highly available', () => {
    const manifests = manifestsOf({
      highAvailability: true,
      limitador: { storage: { redis: { configSecretRef: { name: 'redis' } } } },
    });
    expect(find(manifests, 'Authorino').spec.replicas).toBeGreaterThan(1);
    expect(find(manifests, 'Limitador').spec).toMatchObject({
      replicas: 2,
      affinity: { podAntiAffinity: {} },
      pdb: {},
    });
  });

  test('kuadrant-operator#1318: replicas that count in memory are flagged, and the limits are left to the operator', () => {
    expect(planOf({ limitador: { replicas: 2 } }).warnings).toMatchObject([
      { field: expect.stringContaining('limitador') },
    ]);
    expect(find(manifestsOf(), 'Limitador').spec?.limits).toBeUndefined();
    const plan = planOf();
    const objects = plan.objects.map((one) =>
      one.manifest.kind === 'Limitador' ? { ...one, manifest: { ...one.manifest, spec: { limits: [] } } } : one,
    );
    expect(verdicts({ ...plan, objects })).toEqual(['error operator-owned-field']);
  });

  test("kuadrant-operator#274: a standalone Authorino within the reach of Kuadrant's is flagged", () => {
    const beside = (mine: string | undefined, kuadrants: string | undefined) =>
      verdicts(
        withChart(
          (chart) =>
            new Authorino(chart, 'own', {
              mode: 'direct',
              namespace: 'shop',
              crds: { enabled: false },
              authConfigLabelSelectors: mine,
            }),
          {
            authorino: { authConfigLabelSelectors: kuadrants },
          },
        ),
      );
    expect(beside(undefined, undefined)).toEqual(['warning authorino-scope-overlap']);
    expect(beside('!kuadrant.io/managed', 'kuadrant.io/managed=true')).toEqual([]);
  });

  test('kuadrant-operator#2022: a target that is neither defined nor declared fails synthesis', () => {
    const targeting = (targetRef: any) =>
      verdicts(withChart((chart) => AuthPolicy.apiKey(chart, 'auth', { targetRef, keyLabels: { app: 'a' } })));
    expect(targeting({ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', name: 'api' })).toEqual([
      'error missing-target',
    ]);
    expect(targeting(HttpRoute.fromName('api'))).toEqual([]);
  });

  test('kuadrant-operator#1499: a limit on auth data with no AuthPolicy over its route is flagged', () => {
    const limited = (authenticated: boolean) =>
      withChart((chart) => {
        const targetRef = HttpRoute.fromName('api');
        RateLimitPolicy.perUser(chart, 'limit', { targetRef, limit: 5, window: '1m' });
        if (authenticated) AuthPolicy.apiKey(chart, 'auth', { targetRef, keyLabels: { app: 'a' } });
      });
    expect(verdicts(limited(false))).toEqual(['warning auth-without-policy']);
    expect(verdicts(limited(true))).toEqual([]);
  });

  test('kuadrant-operator#538: the Kuadrant resource is in a later phase than its controller, so it is removed first', () => {
    const { objects } = planOf();
    const phases = objects.filter(({ manifest }) => manifest.kind === 'Deployment').map(({ phase }) => phase);
    expect(objects.find(({ manifest }) => manifest.kind === 'Kuadrant')!.phase).toBeGreaterThan(Math.max(...phases));
  });

  test('kuadrant-operator#2178: a release that runs its own child operators is refused', () => {
    expect(errorsOf({ version: '1.6.0' })).toMatchObject([{ field: 'version' }]);
  });

  test("trustee-operator#115: tenants share nothing, and a new one leaves the other's file as it was", async () => {
    const one = await synth({ trustee: { tenants: [{ name: 'a' }] } });
    const two = await synth({ trustee: { tenants: [{ name: 'a' }, { name: 'b' }] } });
    expect(two).toMatchObject(Object.fromEntries(Object.entries(one).filter(([name]) => name.endsWith('.yaml'))));
    const own = objectsIn(two, '71-tenant-b');
    expect(own.length).toBeGreaterThan(5);
    expect(new Set(own.map(({ metadata }) => metadata.namespace ?? metadata.name))).toEqual(new Set(['b']));
  });

  test('trustee#1532: HTTPS takes a Secret, and plain HTTP is an explicit choice', () => {
    const tenant = (https?: object) =>
      JSON.stringify(planOf({ trustee: { tenants: [{ name: 'a', https }] } }).objects.filter((one) => one.tenant));
    expect(tenant()).not.toContain('insecure_http = true');
    expect(tenant({ secretRef: { name: 'own-tls' } })).toContain('"own-tls"');
    expect(tenant({ enabled: false })).toContain('insecure_http = true');
  });
});

describe('cdk8s', () => {
  test("cdk8s#2140: CRDs can be left out per component, and no prerequisite's are bundled", () => {
    const groups = (options: KuadrantStackProps) =>
      manifestsOf(options)
        .filter(({ kind }) => kind === CRD)
        .map(({ spec }) => spec.group);
    expect(groups(EVERYTHING).filter((group) => !/kuadrant\.io$|^confidentialcontainers\.org$/.test(group))).toEqual(
      [],
    );
    expect(groups({ limitador: { crds: { enabled: false } } })).toEqual(
      groups({}).filter((group) => group !== 'limitador.kuadrant.io'),
    );
  });

  test('cdk8s#849: the order of construction does not change the order of the output', () => {
    const kinds = ['Service', 'ConfigMap', 'Namespace', 'ServiceAccount'];
    const order = (list: string[]) =>
      withChart((chart) =>
        list.map((kind) => new Resource(chart, kind, { apiVersion: 'v1', kind, metadata: { name: 'shop' } })),
      ).objects.map(({ phase, location }) => `${phase} ${location.path}`);
    expect(order(kinds.toReversed())).toEqual(order(kinds));
  });

  test('cdk8s-core#1658: a construct is visited once, however many tenants there are', () => {
    const app = new App();
    new KuadrantStack(app, 'kuadrant', {
      trustee: { tenants: Array.from({ length: 100 }, (_, at) => ({ name: `t${at}` })) },
    });
    const validate = jest.fn(() => []);
    new Construct(app, 'probe').node.addValidation({ validate });
    expect(buildPlans(app)[0]!.objects.filter(({ phase }) => phase === Phase.POLICIES).length).toBeGreaterThan(1000);
    expect(validate).toHaveBeenCalledTimes(1);
  });

  test('cdk8s#2303: a kubeconfig does not reach the output', async () => {
    const config = 'current-context: mine\ncontexts: [{ name: mine, context: { namespace: my-laptop } }]\n';
    const plain = await synth(EVERYTHING);
    const KUBECONFIG = join(scratch({ config }), 'config');
    const replaced = jest.replaceProperty(process, 'env', { ...process.env, KUBECONFIG });
    expect(await synth(EVERYTHING, 'yaml', { KUBECONFIG }).finally(() => replaced.restore())).toEqual(plain);
  });

  test('cdk8s#2152: free-form fields pass through a construct', () => {
    const rules = {
      authentication: {
        open: { anonymous: {}, defaults: { plan: { value: { tiers: [1, { Gold: true }], value: 'x' } } } },
      },
    };
    const plan = withChart(
      (chart) => new AuthPolicy(chart, 'auth', { spec: { targetRef: HttpRoute.fromName('api'), rules } }),
    );
    expect(
      find(
        plan.objects.map(({ manifest }) => manifest),
        'AuthPolicy',
      ).spec.rules,
    ).toEqual(rules);
    expect(verdicts(plan)).toEqual([]);
  });
});

describe('retention, selectors and Argo CD', () => {
  test('cert-manager#5817, argo-cd#17819: CRDs and namespaces carry the keep marker of every tool', () => {
    const kept = manifestsOf(EVERYTHING).filter(({ kind }) => kind === CRD || kind === 'Namespace');
    expect(kept.length).toBeGreaterThan(20);
    for (const { metadata } of kept) expect(metadata.annotations).toMatchObject(KEEP_ANNOTATIONS);
  });

  test('awx-operator#1855: CRDs are templates of the chart, which Helm upgrades', async () => {
    const holders = Object.entries(await synth({}, 'helm')).filter(([, text]) => text.includes(`kind: ${CRD}`));
    expect(holders.length).toBeGreaterThan(0);
    expect(holders.map(([name]) => name).filter((name) => /^[^/]+\/crds\//.test(name))).toEqual([]);
  });

  test("argocd-operator#750: a webhook Service that also reaches another operator's pod fails, naming both", () => {
    const spec = { selector: { 'control-plane': 'controller-manager' }, ports: [{ port: 443 }] };
    const plan = planOf({}, (stack) => new Resource(stack, 'webhook', { apiVersion: 'v1', kind: 'Service', spec }));
    expect(checkPlan(plan)).toMatchObject([
      { severity: 'error', check: 'selector-overlap', message: expect.stringContaining(OPERATOR) },
    ]);
    expect(checkPlan(plan)[0]!.message).toContain('Deployment kuadrant-system/authorino,');
  });

  test('volsync#696: the Plan lists changed selectors, and OLM gets those Deployments under new names', async () => {
    const reselected = planOf().components.flatMap((component) => component.reselected ?? []);
    expect(reselected).toEqual(['limitador-operator-controller-manager']);
    const { deployments } = find(objectsIn(await synth({}, 'olm')), 'ClusterServiceVersion').spec.install.spec;
    expect(deployments).toHaveLength(4);
    expect(deployments.map(({ name }: any) => name)).not.toContain(reselected[0]);
  });

  test('test-infra#1110, kuadrant-operator#1784: Argo CD orders by waves inside one Application', async () => {
    const objects = objectsIn(await synth({}, 'argocd'), 'manifests/');
    const waves = [
      objects.find(({ kind }) => kind === CRD),
      find(objects, 'Deployment', 'authorino-operator'),
      find(objects, 'Deployment', OPERATOR),
      find(objects, 'Kuadrant'),
    ].map(wave);
    expect(waves).toEqual([...new Set(waves)].sort((a, b) => a - b));
    expect(objects.filter(({ kind }) => kind === 'Application')).toEqual([]);
  });

  test('pomerium-helm#155: no output holds a key, a random value, a lookup or a hook that makes one', async () => {
    expect(manifestsOf(EVERYTHING).filter(({ kind }) => kind === 'Secret' || kind === 'Job')).toEqual([]);
    const charts = await synth(EVERYTHING, 'helm');
    expect(
      Object.values(charts)
        .join()
        .match(/\{\{[^}]*\b(rand[A-Z]\w+|gen(CA|PrivateKey|\w*Cert)|uuidv4|now|lookup "v1" "Secret")[^}]*/g),
    ).toBeNull();
    expect(await synth(EVERYTHING, 'helm')).toEqual(charts);
  });
});
