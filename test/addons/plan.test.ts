import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart, Helm, JsonPatch } from 'cdk8s';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import { Addon, buildPlans, checkPlan, KuadrantStack, Phase, Resource } from '../../src';
import { KEEP_ANNOTATIONS } from '../../src/core/keep';
import { displayName } from '../../src/core/manifest';
import { readTree, scratch, umbrella, writeTree } from '../support/cli';
import { describeWith } from '../support/needs';
import { errorsOf, find, manifestsOf, planOf } from '../support/stack';
import { addon, ALONE, annotated, core, crd, deployment, hook, job, object, stepsOf, stream, webhook } from './support';

const widget = (name: string, body: object = {}) => object('example.com/v1', 'Widget', name, body);
const mounting = (secretName: string) => ({ volumes: [{ name: 'key', secret: { secretName } }] });
const WIDGETS = [
  hook(job('check'), 'post-install'),
  widget('stock'),
  webhook('widgets', 'example.com'),
  deployment('widgets'),
  hook(job('keys'), 'pre-install, pre-upgrade'),
  hook(core('ServiceAccount', 'keys'), 'pre-install,pre-upgrade', -1),
  hook(core('Pod', 'smoke'), 'test'),
  crd('Widget', 'example.com'),
];
const widgets = (more: object = {}) => addon('widgets', WIDGETS, { namespace: 'w', ...more });
const refusalOf = (options: object) => {
  const errors = errorsOf({ ...ALONE, ...options });
  expect(errors).toHaveLength(1);
  return errors[0]!;
};

describe('order', () => {
  test('each add-on is a unit, in the listed order, and the rest of the stack is as it is without them', () => {
    const extraObjects = [object('cert-manager.io/v1', 'ClusterIssuer', 'ca', { spec: { selfSigned: {} } })];
    const plan = planOf({ extraObjects, addons: [widgets(), addon('a', [deployment('a')], { namespace: 'w' })] });
    expect(stepsOf(plan)).toEqual([
      ['widgets 10-crds', ['Namespace w', 'CustomResourceDefinition widgets.example.com']],
      ['widgets 30-pre-hooks', ['ServiceAccount w/keys', 'Job w/keys']],
      ['widgets 50-main', ['Deployment w/widgets', 'ValidatingWebhookConfiguration widgets']],
      ['widgets 60-resources', ['Widget w/stock']],
      ['widgets 70-post-hooks', ['Job w/check']],
      ['a 50-main', ['Deployment w/a']],
    ]);
    expect(plan.objects.slice(9)).toEqual(planOf({ extraObjects }).objects);
  });

  test('hooks go by weight, each Job ends a step, and comes after the other hooks of its weight', () => {
    const pre = (manifest: object, weight: number) => hook(manifest, 'pre-install', weight);
    const objects = [pre(job('a'), 10), pre(job('b'), 9), pre(webhook('z', 'example.com'), 9), pre(job('c'), -2)];
    expect(stepsOf(planOf({ ...ALONE, addons: [addon('x', objects, { namespace: 'default' })] }))).toEqual([
      ['x 30-pre-hooks', ['Job default/c']],
      ['x 31-pre-hooks', ['ValidatingWebhookConfiguration z', 'Job default/b']],
      ['x 32-pre-hooks', ['Job default/a']],
    ]);
  });

  test('the order of the documents in its source changes nothing', () => {
    const source = [...WIDGETS, core('ConfigMap', 'a'), core('ConfigMap', 'b'), hook(job('late'), 'post-install', 5)];
    const manifestsFrom = (objects: object[]) => manifestsOf({ ...ALONE, addons: [addon('x', objects)] });
    const expected = manifestsFrom(source);
    fc.assert(
      fc.property(fc.shuffledSubarray(source, { minLength: source.length }), (shuffled) => {
        expect(manifestsFrom(shuffled)).toEqual(expected);
      }),
      { seed: 16, numRuns: 5 },
    );
  });

  test('the construct needs no stack, and takes the shared settings itself', () => {
    const app = new App();
    new Addon(app, 'w', { ...widgets(), containerRegistry: 'mirror.example.com' });
    const [plan] = buildPlans(app);
    expect(stepsOf(plan!)).toEqual(stepsOf(planOf({ ...ALONE, addons: [widgets()] })));
    expect(plan!.components[0]!.images).toContain('mirror.example.com/widgets:1.0');
  });

  test('an object that a chart has as a hook and also to last is applied once, as early as the hook', () => {
    const lasting = core('ConfigMap', 'settings', { data: { for: 'good' } });
    const plan = planOf({
      ...ALONE,
      addons: [addon('x', [lasting, hook(core('ConfigMap', 'settings'), 'pre-install')], { namespace: 'default' })],
    });
    expect(plan.objects).toMatchObject([{ addon: { step: '30-pre-hooks' }, manifest: { data: { for: 'good' } } }]);
  });

  test("what an add-on's pods need of the user's comes with it, after the add-on whose kind it is", () => {
    const inDb = { metadata: { namespace: 'db' } };
    const issuerRef = { kind: 'ClusterIssuer', name: 'ca' };
    const plan = planOf({
      ...ALONE,
      imagePullSecrets: ['pull'],
      addons: [
        addon('certs', [crd('Certificate', 'cert-manager.io'), crd('ClusterIssuer', 'cert-manager.io', 'Cluster')]),
        addon('db', [deployment('db', mounting('tls'))], { namespace: 'db' }),
      ],
      extraObjects: [
        core('Namespace', 'db', { metadata: { labels: { mine: 'yes' } } }),
        core('Secret', 'pull', inDb),
        core('Secret', 'unrelated', inDb),
        annotated(core('ResourceQuota', 'quota', inDb), { 'cdk8s-umbrella/needed-by': 'db' }),
        object('cert-manager.io/v1', 'Certificate', 'tls', { ...inDb, spec: { secretName: 'tls', issuerRef } }),
        object('cert-manager.io/v1', 'ClusterIssuer', 'ca'),
      ],
    });
    expect(stepsOf(plan).slice(1)).toEqual([
      ['db 10-crds', ['Namespace db']],
      ['db 20-prerequisites', ['ResourceQuota db/quota', 'Secret db/pull', 'ClusterIssuer ca', 'Certificate db/tls']],
      ['db 50-main', ['Deployment db/db']],
    ]);
    const manifests = plan.objects.map(({ manifest }) => manifest);
    expect(find(manifests, 'Namespace').metadata.labels).toEqual({ mine: 'yes' });
    expect(plan.objects.at(-1)).toMatchObject({ phase: Phase.CONFIG, manifest: { metadata: { name: 'unrelated' } } });
  });

  test("an add-on in the stack's namespace takes that along, unchanged", () => {
    const plan = planOf({ crds: { enabled: false }, addons: [addon('a', [deployment('a')])] });
    expect(plan.objects.filter(({ manifest }) => manifest.kind === 'Namespace')).toMatchObject([
      { addon: { name: 'a' }, component: undefined, manifest: find(manifestsOf(), 'Namespace') },
    ]);
  });

  test("an add-on's policy comes after Kuadrant, which defines its kind", () => {
    const policy = object('kuadrant.io/v1', 'AuthPolicy', 'login');
    const { objects } = planOf({ addons: [addon('a', [deployment('a'), policy])] });
    expect(objects.at(-1)).toMatchObject({ phase: Phase.POLICIES, component: 'kuadrant/addons.a', manifest: policy });
    expect(objects.at(-1)).not.toHaveProperty('addon');
  });

  test('an add-on that needs a later one is refused, and the other order is accepted', () => {
    const addons = [addon('user', [widget('w')]), widgets()];
    expect(refusalOf({ addons })).toMatchObject({ remedy: 'List widgets before user.' });
    expect(errorsOf({ ...ALONE, addons: addons.toReversed() })).toEqual([]);
  });

  test('the construct gives what the option does, and what it depends on comes with it', () => {
    const options = widgets();
    expect(manifestsOf(ALONE, (stack) => new Addon(stack, 'w', options))).toEqual(
      manifestsOf({ ...ALONE, addons: [options] }),
    );
    const plan = planOf({ ...ALONE, addons: [options] }, (stack, app) => {
      const chart = new Chart(app, 'mine', { namespace: 'default' });
      const [first, second] = ['first', 'second'].map((name) => new Resource(chart, name, core('ConfigMap', name)));
      second!.addDependency(first!);
      stack.addons.get('widgets')!.node.addDependency(second!);
    });
    expect(stepsOf(plan)[1]).toEqual([
      'widgets 20-prerequisites',
      ['ConfigMap default/first', 'ConfigMap default/second'],
    ]);
  });

  test.each([
    ['on its own', () => undefined],
    ['beside a chart that depends on it', (stack: Chart) => new Chart(stack.node.root, 'later').addDependency(stack)],
  ])("a stock App's files sort in the Plan's order, for a stack %s", (_, extend) => {
    const app = new App({ outdir: scratch() });
    const options = {
      crds: { enabled: false },
      addons: [widgets(), addon('a', [deployment('a')], { namespace: 'a' })],
    };
    extend(new KuadrantStack(app, 'kuadrant', options));
    app.synth();
    const written = readdirSync(app.outdir)
      .sort()
      .flatMap((file) => parseAllDocuments(readFileSync(join(app.outdir, file), 'utf8')))
      .flatMap((document) => document.toJS() ?? []);
    const planned = manifestsOf(options);
    const ofAddons = planned.findIndex(({ metadata }) => metadata.name === 'kuadrant-system');
    // The first file holds a Namespace and a CRD, in either order.
    expect(written.slice(0, 2)).toEqual(expect.arrayContaining(planned.slice(0, 2)));
    expect(written.slice(2, ofAddons)).toEqual(planned.slice(2, ofAddons));
    expect(written.map(displayName).sort()).toEqual(planned.map(displayName).sort());
  });
});

describe('what its objects get', () => {
  test('CRDs and its Namespace are kept, Jobs last, and hook annotations and placeholders go', () => {
    const manifests = manifestsOf({ ...ALONE, addons: [widgets()] });
    expect(find(manifests, 'CustomResourceDefinition').metadata.annotations).toEqual(KEEP_ANNOTATIONS);
    expect(find(manifests, 'Namespace').metadata.annotations).toEqual(KEEP_ANNOTATIONS);
    expect(JSON.stringify(manifests)).not.toMatch(/helm\.sh\/hook|ttlSeconds|caBundle|smoke/);
    const unkept = manifestsOf({ ...ALONE, crds: { keep: false }, addons: [widgets({ createNamespace: false })] });
    expect(unkept[0].metadata).toEqual({ name: 'widgets.example.com', labels: expect.anything() });
  });

  test('a hook Job changes with the rest of its add-on exactly if it is to run at an upgrade', () => {
    const [before, after] = [[], [core('ConfigMap', 'new')]].map((more) =>
      manifestsOf({ ...ALONE, addons: [addon('widgets', [...WIDGETS, ...more])] }),
    );
    expect(find(after!, 'Job', 'check')).toEqual(find(before!, 'Job', 'check'));
    expect(find(after!, 'Job', 'keys').spec.template).not.toEqual(find(before!, 'Job', 'keys').spec.template);
  });

  test('no label is added that would make a selector choose otherwise', () => {
    const selector = { 'app.kubernetes.io/name': 'x', 'app.kubernetes.io/managed-by': 'Helm' };
    const server = deployment('server');
    server.metadata.labels = selector;
    server.spec.selector.matchLabels = server.spec.template.metadata.labels = selector;
    const service = core('Service', 'x', { spec: { selector, ports: [{ port: 80 }] } });
    const manifests = manifestsOf({ ...ALONE, addons: [addon('x', [server, service, job('other')])] });
    expect(find(manifests, 'Service').spec.selector).toEqual(selector);
    expect(find(manifests, 'Deployment')).toMatchObject({
      metadata: { labels: { 'app.kubernetes.io/managed-by': 'cdk8s-umbrella', 'cdk8s-umbrella/addon': 'x' } },
      spec: { template: { metadata: { labels: selector } } },
    });
    expect(find(manifests, 'Deployment').spec.selector).toEqual({ matchLabels: selector });
    expect(find(manifests, 'Job').spec.template.metadata.labels).toEqual({
      app: 'other',
      'app.kubernetes.io/instance': 'x',
      'app.kubernetes.io/component': 'addon',
      'app.kubernetes.io/part-of': 'x',
      'cdk8s-umbrella/addon': 'x',
    });
  });

  test('the registry reaches its pods and the images that it starts, and the pull settings its pods', () => {
    const container = { args: ['--solver-image=quay.io/a/solver:v1', '--url=quay.io/a/solver:v10'] };
    const settings = core('ConfigMap', 'c', {
      data: { 'c.yaml': 'limits:\n  image: a.io/b/limits:1\nx: a.io/proxy:2' },
    });
    const plan = planOf({
      ...ALONE,
      containerRegistry: 'mirror.example.com/m',
      imagePullPolicy: 'Always',
      imagePullSecrets: ['pull'],
      addons: [addon('x', [deployment('x', { container }), settings], { images: ['a.io/proxy:2'] })],
    });
    const manifests = plan.objects.map(({ manifest }) => manifest);
    expect(find(manifests, 'Deployment').spec.template.spec).toMatchObject({
      imagePullSecrets: [{ name: 'pull' }],
      containers: [
        {
          image: 'mirror.example.com/m/x:1.0',
          imagePullPolicy: 'Always',
          args: ['--solver-image=mirror.example.com/m/solver:v1', '--url=quay.io/a/solver:v10'],
        },
      ],
    });
    expect(find(manifests, 'ConfigMap').data['c.yaml']).toBe(
      'limits:\n  image: mirror.example.com/m/limits:1\nx: mirror.example.com/m/proxy:2',
    );
    expect(plan.components[0]!.images).toEqual(
      ['x:1.0', 'proxy:2', 'limits:1', 'solver:v1'].map((image) => `mirror.example.com/m/${image}`),
    );
  });

  test('patches reach it, from the options and from an app', () => {
    const patches = [
      { kind: 'Deployment', name: 'widgets', patch: [{ op: 'add' as const, path: '/spec/replicas', value: 3 }] },
    ];
    const manifests = manifestsOf({ ...ALONE, patches, addons: [widgets()] }, (stack) =>
      stack.addons.get('widgets')!.object('Deployment').addJsonPatch(JsonPatch.add('/spec/paused', true)),
    );
    expect(find(manifests, 'Deployment').spec).toMatchObject({ replicas: 3, paused: true });
  });

  test("a CRD is the earlier add-on's, with a warning if the later one's differs, until that is excluded", () => {
    const second = (scope: string, more?: object) =>
      planOf({
        ...ALONE,
        addons: [widgets(), addon('b', [crd('Widget', 'example.com', scope), deployment('b')], more)],
      });
    expect(second('Namespaced').warnings).toEqual([]);
    const { warnings, objects } = second('Cluster');
    expect(warnings).toMatchObject([{ field: 'addons[1]', remedy: expect.stringContaining('addons[1].exclude') }]);
    expect(objects.filter(({ manifest }) => manifest.kind === 'CustomResourceDefinition')).toMatchObject([
      { addon: { name: 'widgets' } },
    ]);
    expect(second('Cluster', { exclude: [{ name: '*.example.com' }] }).warnings).toEqual([]);
  });
});

describe('refusals', () => {
  test.each([
    [hook(job('j'), 'pre-delete'), 'runs only at pre-delete'],
    [hook(job('j'), 'post-upgrade'), 'runs only at post-upgrade'],
    [hook(job('j'), 'pre-install,post-install'), 'would have to run twice'],
    [hook(core('Pod', 'p'), 'pre-install'), 'is a Pod'],
  ])('a hook that cannot be honoured (%#), and the exclusion that the remedy spells out', (manifest, reason) => {
    const options = addon('x', [deployment('x'), manifest]);
    const { message, remedy } = refusalOf({ addons: [options] });
    expect(message).toContain(reason);
    const exclude = parseAllDocuments(remedy!.split('.exclude: ')[1]!)[0]!.toJS();
    expect(planOf({ ...ALONE, addons: [{ ...options, exclude }] }).warnings).toEqual([]);
  });

  test('a Job that Helm would also run at another moment, and an idle exclusion, are warned of', () => {
    const options = addon('x', [hook(job('j'), 'post-install,pre-upgrade')], { exclude: [{ name: 'a.' }] });
    expect(planOf({ ...ALONE, addons: [options] }).warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining('matches no object'),
      expect.stringContaining('and not at pre-upgrade'),
    ]);
  });

  test.each<[string, () => object[], string, RegExp]>([
    ['no source', () => [{ name: 'x' }], 'addons[0]', /names nothing/],
    ['two sources', () => [widgets({ chart: 'c' })], 'addons[0].chart', /together with manifests/],
    ['an empty file', () => [addon('x', [])], 'addons[0].manifests', /holds no manifests/],
    [
      'a chart as manifests',
      () => [{ name: 'x', manifests: scratch({ 'Chart.yaml': '' }) }],
      'addons[0].manifests',
      /is a Helm chart/,
    ],
    ['a chart that is not vendored', () => [{ name: 'x', chart: 'c' }], 'addons[0].chart', /not vendored/],
    ['one name twice', () => [widgets(), widgets()], 'addons[1].name', /already is an add-on/],
    ["a component's name", () => [widgets({ name: 'limitador' })], 'addons[0].name', /built-in/],
  ])('%s', (_, addons, field, message) => {
    expect(refusalOf({ addons: addons() })).toMatchObject({ field, message: expect.stringMatching(message) });
  });

  test('an object that is needed by no add-on of that name', () => {
    const extraObjects = [annotated(core('ConfigMap', 'c'), { 'cdk8s-umbrella/needed-by': 'gadgets' })];
    expect(refusalOf({ extraObjects, addons: [widgets()] }).remedy).toBe('Use one of: widgets.');
  });
});

describe('checks', () => {
  test("the user's resources are checked against its CRDs", () => {
    const findingsFor = (size: unknown) =>
      checkPlan(
        planOf({ ...ALONE, namespace: 'w', addons: [widgets()], extraObjects: [widget('mine', { spec: { size } })] }),
      );
    expect(findingsFor(1)).toEqual([]);
    expect(findingsFor('big')).toMatchObject([{ check: 'schema-violation', severity: 'error', field: 'spec.size' }]);
  });

  test.each([
    object('batch/v1', 'Job', 'j', { metadata: { annotations: { 'helm.sh/hook': 'pre-install,pre-upgrade' } } }),
    object('apps/v1', 'Deployment', 'd', { spec: { template: { spec: { containers: 'none' } } } }),
    core('ConfigMap', 'c', { data: 'text' }),
    core('ConfigMap', 'c', { metadata: { labels: { version: 1 } } }),
  ])('a broken object in it is a finding with its place (%#)', (broken) => {
    expect(checkPlan(planOf({ ...ALONE, addons: [addon('x', [broken])] }))).toContainEqual(
      expect.objectContaining({ severity: 'error', location: expect.objectContaining({ line: 1 }) }),
    );
  });

  test('a dozen findings of one check in it are one, and an error stays an error', () => {
    const many = Array.from({ length: 12 }, (_, index) => deployment(`d${index}`, { image: `a.io/d${index}:latest` }));
    const findings = checkPlan(planOf({ ...ALONE, addons: [addon('x', [...many, deployment('e', { volumez: [] })])] }));
    expect(findings).toMatchObject([
      { check: 'floating-image-tag', message: expect.stringMatching(/^in the add-on x, .*11 more findings/) },
      { check: 'schema-violation', location: { file: expect.stringContaining('all.yaml') } },
    ]);
  });

  test("a selector that reaches two of the add-on's own workloads is a warning, and one that reaches the user's an error", () => {
    const service = core('Service', 's', { spec: { selector: { tier: 'a' }, ports: [{ port: 80 }] } });
    const [a, b] = ['a', 'b'].map((name) => deployment(name));
    for (const each of [a, b]) each.spec.template.metadata.labels.tier = 'a';
    const severities = (own: object[], extraObjects: any[]) =>
      checkPlan(planOf({ ...ALONE, extraObjects, addons: [addon('x', own)] })).map(({ severity }) => severity);
    expect(severities([service, a, b], [])).toEqual(['warning']);
    expect(severities([service, a], [b])).toEqual(['error']);
  });

  test('an issuer before the operator that the user includes is warned of, and each way out ends that', () => {
    const operator = [crd('Issuer', 'cert-manager.io'), deployment('issuer'), webhook('issuer', 'cert-manager.io')];
    const issuer = object('cert-manager.io/v1', 'Issuer', 'ca');
    const warningsOf = (options: object) => planOf({ ...ALONE, ...options }).warnings;
    expect(warningsOf({ extraObjects: [...operator, issuer] })).toMatchObject([
      { object: 'Issuer kuadrant-system/ca' },
    ]);
    expect(warningsOf({ extraObjects: [issuer], addons: [addon('x', operator)] })).toEqual([]);
    const later = annotated(issuer, { 'cdk8s-umbrella/phase': 'policies' });
    expect(warningsOf({ extraObjects: [...operator, later] })).toEqual([]);
  });

  test("a hook among the user's own objects points at add-ons, which order it", () => {
    const objects = [hook(job('wait'), 'post-install'), webhook('operator', 'example.com')];
    expect(planOf({ ...ALONE, extraObjects: objects }).warnings).toMatchObject([
      { object: 'Job kuadrant-system/wait', remedy: expect.stringContaining('addons') },
    ]);
    expect(planOf({ ...ALONE, addons: [addon('x', objects)] }).warnings).toEqual([]);
    const placed = annotated(job('wait'), { 'helm.sh/hook': 'post-install', 'cdk8s-umbrella/phase': 'policies' });
    expect(planOf({ ...ALONE, extraObjects: [placed] }).warnings).toEqual([]);
  });
});

describe('the commands', () => {
  const files = (addons: object[]) => ({
    'umbrella.json': JSON.stringify({ crds: { enabled: false }, addons }),
    'widgets.yaml': stream(WIDGETS),
  });
  const listed = [{ name: 'widgets', manifests: 'widgets.yaml', namespace: 'w' }];

  test('synth adds files ahead of the others, and warns before a commit removes the add-on', async () => {
    const cwd = scratch(files([]));
    await umbrella(['synth'], { cwd });
    const without = readTree(join(cwd, 'dist'));
    writeTree(cwd, files(listed));
    expect(await umbrella(['synth'], { cwd })).toMatchObject({
      status: 0,
      stderr: expect.not.stringContaining('warning'),
    });
    const manifests = (tree: object) => Object.entries(tree).filter(([name]) => name.endsWith('.yaml'));
    const now = manifests(readTree(join(cwd, 'dist')));
    expect(now.slice(5)).toEqual(manifests(without));
    expect(now[0]![0]).toBe('00-addon-01-widgets-10-crds.yaml');
    writeTree(cwd, files([]));
    expect((await umbrella(['synth'], { cwd })).stderr).toContain('Without the add-on widgets');
  });

  test('images and graph have it', async () => {
    const cwd = scratch(files(listed));
    expect((await umbrella(['images'], { cwd })).stdout).toMatch(
      /^example.com\/tools\/check:1.0\n.*keys:1.0\n.*widgets:1.0\n/,
    );
    expect((await umbrella(['graph'], { cwd })).stdout).toMatch(
      /add-on widgets[^]*30-pre-hooks[^]*70-post-hooks[^]*00-crds/,
    );
  });
});

describeWith(['helm'], 'charts', () => {
  const chart = (template: string) => ({
    'chart/Chart.yaml': 'apiVersion: v2\nname: small\nversion: 0.1.0\nappVersion: v2.0.0\n',
    'chart/values.yaml': 'settings: { kept: a, dropped: b }\n',
    'chart/crds/widget.yaml': stream([crd('Widget', 'example.com')]),
    'chart/templates/all.yaml': template,
  });
  const stack = (values: object) => ({
    'umbrella.json': JSON.stringify({ ...ALONE, addons: [{ name: 'small', chart: 'chart', namespace: 's', values }] }),
  });

  test('a vendored chart is rendered with its name, its namespace and its values, where null removes a default', async () => {
    const template = `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: "{{ .Release.Name }}-{{ .Release.Namespace }}" }\ndata: {{ toJson .Values.settings }}\n`;
    const cwd = scratch({ ...chart(template), ...stack({ settings: { dropped: null, added: 'c' } }) });
    expect(await umbrella(['vendor'], { cwd })).toMatchObject({ status: 0 });
    const { stdout } = await umbrella(['synth', '--out', '-'], { cwd });
    const written = parseAllDocuments(stdout).map((document) => document.toJS());
    expect(written.map(displayName)).toEqual([
      'Namespace s',
      'CustomResourceDefinition widgets.example.com',
      'ConfigMap s/small-s',
    ]);
    expect(written[2].data).toEqual({ kept: 'a', added: 'c' });
    expect(written[2].metadata.labels).toMatchObject({ 'app.kubernetes.io/version': 'v2.0.0' });
  });

  test('a chart that generates a key is refused and leaves no file, until its values name a Secret', async () => {
    const template = `{{ if not .Values.existingSecret }}\napiVersion: v1\nkind: Secret\nmetadata: { name: key }\nstringData: { key: {{ randAlphaNum 20 | quote }} }\n{{ end }}\n`;
    const cwd = scratch({ ...chart(template), ...stack({}) });
    expect((await umbrella(['vendor'], { cwd })).stderr).toMatch(/renders differently[^]*addons\[0\]\.values/);
    expect(readdirSync(cwd).sort()).toEqual(['chart', 'umbrella.json']);
    writeTree(cwd, stack({ existingSecret: 'mine' }));
    expect(await umbrella(['vendor'], { cwd })).toMatchObject({ status: 0 });
  });

  test("cdk8s's Helm construct is pointed at add-ons when its chart has a webhook, and not otherwise", () => {
    const warningsFor = (manifest: object) => {
      const app = new App();
      new Helm(new Chart(app, 'mine'), 'small', { chart: join(scratch(chart(stream([manifest]))), 'chart') });
      return buildPlans(app)[0]!.warnings;
    };
    expect(warningsFor(webhook('operator', 'example.com'))).toMatchObject([
      { location: { path: 'mine/small' }, remedy: expect.stringContaining('Addon') },
    ]);
    expect(warningsFor(deployment('a'))).toEqual([]);
  });
});
