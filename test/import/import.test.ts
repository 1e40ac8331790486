import { toYamlStream } from '../../src/synth/yaml/emit';
import { readTree, scratch, umbrella } from '../support/cli';
import { describeWith } from '../support/needs';
import { find, manifestsOf } from '../support/stack';
import { appOf, authPolicy, gateway, imported, noteTexts, object, route } from './support';

const OPERATOR = 'kuadrant-operator-controller-manager';
const kuadrant = object('kuadrant.io/v1beta1', 'Kuadrant', 'platform/main', { spec: {} });
const subscription = (name: string, spec: object = {}) =>
  object('operators.coreos.com/v1alpha1', 'Subscription', 'platform/sub', { spec: { name, ...spec } });
const stored = (manifest: any, metadata: object = {}) => ({
  ...manifest,
  metadata: { ...manifest.metadata, uid: manifest.kind, resourceVersion: '1', ...metadata },
});
const install = (options: object = {}) => structuredClone(manifestsOf({ crds: { enabled: false }, ...options }));

describe('settings', () => {
  test("a Subscription's release and config become options, and the rest a patch", () => {
    const env = [
      { name: 'RATELIMIT_CHECK_SERVICE_FAILURE_MODE', value: 'deny' },
      { name: 'ISTIO_GATEWAY_CONTROLLER_NAMES', value: 'a/b,c/d' },
      { name: 'AUTH_SERVICE_TIMEOUT', value: 'soon' },
    ];
    const config = { env, nodeSelector: { pool: 'a' }, envFrom: [{ configMapRef: { name: 'more' } }] };
    const stack = imported([
      kuadrant,
      subscription('kuadrant-operator', { startingCSV: 'kuadrant-operator.v1.4.2', config }),
    ]);
    expect(stack.objects).toEqual([]);
    expect(stack.options).toEqual({
      version: '1.4.2',
      namespace: 'platform',
      kuadrantOperator: {
        resource: { name: 'main' },
        nodeSelector: { pool: 'a' },
        istioGatewayControllerNames: ['a/b', 'c/d'],
        services: { ratelimitCheck: { failureMode: 'deny' } },
        env: [env[2]],
      },
      patches: [
        {
          kind: 'Deployment',
          name: OPERATOR,
          patch: [{ op: 'add', path: '/spec/template/spec/containers/0/envFrom', value: config.envFrom }],
        },
      ],
    });
  });

  test("a vendor's operator is not replaced", () => {
    const stack = imported([kuadrant, subscription('rhcl-operator')]);
    expect(stack.options.kuadrantOperator).toEqual({ enabled: false });
    expect(stack.objects.map(({ kind }) => kind)).toEqual(['Kuadrant', 'Subscription']);
  });

  test('a release that is not built in keeps its images, and is said to be unknown', () => {
    const input = install({ kuadrantOperator: { image: 'quay.io/kuadrant/kuadrant-operator:v1.5.9' } });
    const stack = imported(input);
    expect(stack.options).toMatchObject({
      version: '1.5.2',
      kuadrantOperator: { image: expect.stringMatching(/v1.5.9$/) },
    });
    expect(noteTexts(stack)).toContain('Kuadrant 1.5.9 is not built in');
  });

  test('edits that no option has are patches that give the same pod', () => {
    const input = install();
    const pod = find(input, 'Deployment', OPERATOR).spec.template.spec;
    pod.containers.push({ name: 'proxy', image: 'example.com/proxy:1' });
    pod.containers[0].args.push('--zap-devel');
    pod.containers[0].livenessProbe.periodSeconds = 10;
    delete pod.containers[0].resources;
    pod.volumes.push({ name: 'cache', emptyDir: {} });
    pod.containers[0].volumeMounts.push({ name: 'cache', mountPath: '/a' }, { name: 'cache', mountPath: '/b' });
    expect(find(manifestsOf(imported(input).options), 'Deployment', OPERATOR).spec.template.spec).toEqual(pod);
  });

  test("one operator's pull policy does not become that of all", () => {
    const input = install({ imagePullPolicy: 'IfNotPresent' });
    delete find(input, 'Authorino').spec.imagePullPolicy;
    find(input, 'Deployment', OPERATOR).spec.template.spec.containers[0].imagePullPolicy = 'Always';
    const policies = manifestsOf(imported(input).options).flatMap(({ kind, metadata, spec }) =>
      kind === 'Deployment' && spec.template.spec.containers[0].imagePullPolicy === 'Always' ? metadata.name : [],
    );
    expect(policies).toEqual([OPERATOR]);
  });

  test('a permission that the stack lacks is listed', () => {
    const input = install();
    find(input, 'ClusterRole', 'dns-operator-manager-role').rules.push({
      apiGroups: ['a.io'],
      resources: ['bs'],
      verbs: ['get'],
    });
    expect(noteTexts(imported(input))).toBe('ClusterRole dns-operator-manager-role: has get bs.a.io');
  });

  test("a person's field is kept where an operator writes too, and the operator's is not", () => {
    const volumes = { items: [{ name: 'ca', mountPath: '/ca', configMaps: ['ca'] }] };
    const authorino = find(install({ namespace: 'platform' }), 'Authorino');
    const spec = { ...authorino.spec, volumes, tracing: { endpoint: 'rpc://from-kuadrant' }, healthz: {} };
    const writer = (manager: string, ...keys: string[]) => ({
      manager,
      operation: 'Update',
      fieldsV1: { 'f:spec': Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) },
    });
    const managedFields = [
      writer('kuadrant-operator', 'volumes', 'tracing', 'healthz'),
      writer('kubectl-patch', 'volumes'),
    ];
    const { options } = imported([kuadrant, stored({ ...authorino, spec }, { managedFields })]);
    expect([options.authorino, options.patches]).toEqual([{ volumes }, undefined]);
  });
});

describe('objects', () => {
  test('what a controller made is left out, and so is what installers wrote', () => {
    const policy = authPolicy('apps/mine', { name: 'api' });
    const marks = { finalizers: ['a.io/b'], annotations: { 'meta.helm.sh/release-name': 'api' } };
    const stack = imported([
      { ...stored(policy, marks), status: { a: 1 } },
      stored(authPolicy('apps/owned', { name: 'api' }), {
        ownerReferences: [{ apiVersion: 'a/v1', kind: 'OIDCPolicy', name: 'a' }],
      }),
      stored(object('authorino.kuadrant.io/v1beta3', 'AuthConfig', 'apps/a', {}), {
        labels: { 'kuadrant.io/managed': 'true' },
      }),
    ]);
    expect(stack.objects).toEqual([policy]);
    expect(noteTexts(stack)).toMatch(/owned by OIDCPolicy a[^]*applied by the Helm release/);
    expect(stack.options.checks).toEqual({ external: [{ kind: 'HTTPRoute', namespace: 'apps', name: 'api' }] });
  });

  test("a Secret's values are found where they are misplaced or written as text, and a mention of one is not", () => {
    const stringData = { key: 'hunter2' };
    const text = toYamlStream([object('v1', 'Secret', 'apps/inner', { stringData })]);
    const empty = (name: string) => object('v1', 'Secret', `apps/${name}`, { type: 'Opaque', data: {} });
    const reference = { kind: 'Secret', name: 'tls' };
    const script = `kubectl apply -f - <<EOF\n${text.replace('hunter2', '$KEY')}EOF`;
    const stack = imported([
      object('v1', 'Secret', 'apps/misspelt', { stringdata: stringData }),
      stored(empty('indented'), { stringData }),
      stored(empty('copied'), { annotations: { 'a.io/original': JSON.stringify({ kind: 'Secret', stringData }) } }),
      object('v1', 'ConfigMap', 'apps/wraps', { data: { 'secret.yaml': text } }),
      empty('empty'),
      object('v1', 'ConfigMap', 'apps/mentions', {
        data: { a: JSON.stringify(reference), b: '"kind: Secret"', script },
      }),
      object('a.io/v1', 'Listener', 'apps/refers', { spec: { reference } }),
    ]);
    expect(JSON.stringify(stack)).not.toContain('hunter2');
    expect(stack.objects.map(({ metadata }) => metadata.name).sort()).toEqual(['empty', 'mentions', 'refers']);
    expect(noteTexts(stack)).toContain(
      'Secret apps/misspelt\nSecret apps/indented\nSecret apps/copied\nConfigMap apps/wraps',
    );
  });

  test('an app has targets as objects, and declares those outside the input', async () => {
    const app = await appOf(
      imported([
        gateway('edge/public'),
        route('apps/api', { name: 'public', namespace: 'edge', sectionName: 'http' }),
        authPolicy('apps/auth', { name: 'api' }),
        authPolicy('apps/other', { name: 'legacy' }),
      ]),
    );
    expect(Object.keys(app)).toEqual(['main.ts']);
    for (const code of [
      "parentRefs: [publicGateway.listener('http')]",
      'targetRef: apiRoute,',
      "const legacyRoute = HttpRoute.fromName('legacy', { namespace: 'apps' });",
      'targetRef: legacyRoute,',
      "external: [{ kind: 'Service', namespace: 'apps', name: 'api' }]",
    ])
      expect(app['main.ts']).toContain(code);
  });
});

describe('umbrella import', () => {
  const input = toYamlStream([gateway('edge/public')]);
  const run = async (files: Record<string, string>, ...args: string[]) => {
    const cwd = scratch(files);
    return { ...(await umbrella(['import', ...args], { cwd, stdin: input })), tree: readTree(cwd) };
  };

  test.each([[[]], [['--typescript', '--dependency', 'file:a.tgz']]])("writes no Secret's value: %j", async (flags) => {
    const secret = object('v1', 'Secret', 'apps/key', { stringData: { api_key: 'hunter2' } });
    const template = object('template.openshift.io/v1', 'Template', 'apps/t', { objects: [secret] });
    const files = { 'a.yaml': toYamlStream([secret, template]) };
    const { tree, ...outcome } = await run(files, 'a.yaml', '-', '--out', 'new', ...flags);
    expect(outcome.status).toBe(0);
    expect(JSON.stringify([outcome, { ...tree, 'a.yaml': '' }])).not.toContain('hunter2');
    expect(tree['new/IMPORT-NOTES.md']).toContain('- Secret apps/key\n- Template apps/t\n');
    expect(outcome.stdout).toContain('with 1 object of your own');
  });

  test.each([
    [{ 'new/umbrella.yaml': '' }, ['-'], 'new/umbrella.yaml already exists'],
    [{ 'new/manifests/mine.yaml': '' }, ['-'], 'new/manifests already exists'],
    [{ new: '' }, ['-'], 'new: cannot be written'],
    [{}, [], 'either files or a cluster'],
    [{}, ['-', '--from-cluster'], 'either files or a cluster'],
    [{}, ['-', '--context', 'a'], 'are for a cluster'],
    [{}, ['gone'], 'no such file or folder'],
    [{ 'a/values.yaml': 'a: 1' }, ['a'], 'nothing to import'],
    [{ 'a.yaml': 'apiVersion: v1\nkind: Service' }, ['a.yaml'], 'metadata.name: is missing'],
    [{ 'a/b.yaml': input.replace('kind:', 'Kind:') }, ['-', 'a'], 'Write Kind as kind'],
    [{ 'a.yaml': input.replace('spec:', '---\nspec:') }, ['a.yaml'], 'apiVersion: is missing'],
    [{ 'a.yaml': input.replace('80', '81') }, ['-', 'a.yaml'], 'Gateway edge/public is defined in two ways'],
  ])('changes nothing when it refuses: %j %j', async (files, args, message) => {
    const { status, stderr, tree } = await run(files, ...args, '--out', 'new');
    expect({ status, stderr, tree }).toEqual({ status: 2, stderr: expect.stringContaining(message), tree: files });
  });

  test('--namespace places the objects that state none', async () => {
    const { tree } = await run(
      { 'a.yaml': toYamlStream([gateway('edge/a')]).replace(/ *namespace.*\n/, '') },
      'a.yaml',
      '-n',
      'b',
      '-o',
      '.',
    );
    expect(tree['manifests/b/gateway-a.yaml']).toContain('namespace: b');
  });

  describeWith(['kustomize'], 'of a Kustomize folder', () => {
    test('takes what Kustomize builds', async () => {
      const kustomization = 'resources: [a.yaml]\nnamePrefix: prod-\nsecretGenerator: [{ name: key, literals: [a=b] }]';
      const { tree } = await run({ 'k/a.yaml': input, 'k/kustomization.yaml': kustomization }, 'k', '--out', 'new');
      expect(Object.keys(tree).filter((name) => name.startsWith('new/m'))).toEqual([
        'new/manifests/edge/gateway-prod-public.yaml',
      ]);
    });
  });
});

test('a null that the stack cannot keep is listed', () => {
  const spec = { source: { helm: { valuesObject: { resources: null } } }, metadata: { creationTimestamp: null } };
  const stack = imported([object('argoproj.io/v1alpha1', 'Application', 'argocd/shop', { spec })]);
  expect(noteTexts(stack)).toContain('sets spec.source.helm.valuesObject.resources to null.');
});
