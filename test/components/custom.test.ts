/** A component of one's own, made with the public API alone. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, JsonPatch } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { parse } from 'yaml';
import { QuotaOperator } from '../../examples/custom-component/quota-operator';
import {
  Authorino,
  buildPlans,
  checkPlan,
  CustomComponent,
  type CustomComponentProps,
  exposeValue,
  interpolate,
  KuadrantStack,
  type KuadrantStackProps,
  Phase,
  Resource,
  setPhase,
} from '../../src';
import { KEEP_ANNOTATIONS } from '../../src/core/keep';
import { identityOf } from '../../src/core/manifest';
import { type FormatName, FORMATS } from '../../src/synth/formats';
import { buildGraph } from '../../src/synth/graph/model';
import { render } from '../../src/synth/render';
import { scratch } from '../support/cli';
import { describeWith } from '../support/needs';
import { find, manifestsOf, planOf } from '../support/stack';
import {
  chartsOf,
  comparable,
  documentsOf,
  type Extend,
  HELMS,
  templateBoth,
  tryTemplate,
} from '../synth/helm/support';
import { containerOf, envOf, podOf } from './support';

const NO_CRDS = { crds: { enabled: false } };
const SHARED: KuadrantStackProps = {
  containerRegistry: 'mirror.example.com/team',
  imagePullPolicy: 'Never',
  imagePullSecrets: ['pull', 'own'],
};
const CACHE = { name: 'cache', version: '8.0' };

const withOperator: Extend = (stack) => void new QuotaOperator(stack, 'quota');

function cronJob(scope: Construct, image: string): ApiObject {
  const spec = {
    restartPolicy: 'Never',
    imagePullSecrets: [{ name: 'own' }, { name: 'other' }],
    initContainers: [{ name: 'first', image: 'busybox:1.36', imagePullPolicy: 'Always' }],
    containers: [{ name: 'main', image, args: ['--helper', 'docker.io/tools/helper:2'] }],
  };
  const template = { metadata: { labels: { 'app.kubernetes.io/name': 'sweeper' } }, spec };
  return new ApiObject(scope, 'sweep', {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    spec: { schedule: '@daily', jobTemplate: { spec: { template } } },
  });
}

function filesOf(format: FormatName, options: KuadrantStackProps = {}): Record<string, string> {
  const app = new App();
  withOperator(new KuadrantStack(app, 'kuadrant', options), app);
  return Object.fromEntries(render({ apps: [app], plans: buildPlans(app) }, FORMATS[format], () => undefined));
}

beforeEach(() => void jest.spyOn(console, 'warn').mockImplementation(() => undefined));
afterEach(() => jest.restoreAllMocks());

describe('its objects', () => {
  test('get the labels, keep markers, phases and shared settings, and pass the checks', () => {
    const plan = planOf({ ...SHARED, namespace: 'edge' }, withOperator);
    const own = plan.objects.filter(({ component }) => component === 'kuadrant/quota');
    expect(own.map(({ manifest, phase }) => [manifest.kind, manifest.metadata.namespace, phase])).toEqual([
      ['CustomResourceDefinition', undefined, Phase.CRDS],
      ['ServiceAccount', 'edge', Phase.CONFIG],
      ['ClusterRole', undefined, Phase.CONFIG],
      ['ClusterRoleBinding', undefined, Phase.CONFIG],
      ['Deployment', 'edge', Phase.EXTENSIONS],
    ]);
    const manifests = own.map(({ manifest }) => manifest);
    const deployment = find(manifests, 'Deployment');
    for (const { metadata } of [...manifests, deployment.spec.template]) {
      expect(metadata.labels).toMatchObject({
        'app.kubernetes.io/name': 'quota-operator',
        'app.kubernetes.io/component': 'controller',
        'app.kubernetes.io/version': 'v1.2.0',
        'app.kubernetes.io/managed-by': 'cdk8s-umbrella',
      });
    }
    expect(find(manifests, 'CustomResourceDefinition').metadata.annotations).toEqual(KEEP_ANNOTATIONS);
    const images = ['quota-operator', 'quota-meter'].map((name) => `mirror.example.com/team/${name}:v1.2.0`);
    expect([containerOf(deployment).image, envOf(deployment).RELATED_IMAGE_METER]).toEqual(images);
    expect(containerOf(deployment).imagePullPolicy).toBe('Never');
    expect(podOf(deployment).imagePullSecrets).toEqual([{ name: 'pull' }, { name: 'own' }]);
    expect(plan.components.at(-1)).toMatchObject({ images, crds: ['quotas.platform.example.com'], namespace: 'edge' });
    expect(checkPlan(plan)).toEqual([]);
  });

  test('keep their own labels and pull secrets, and a declared image is mirrored wherever it stands', () => {
    const manifests = manifestsOf({ ...NO_CRDS, ...SHARED }, (stack) => {
      const images = ['docker.io/tools/helper:2'];
      const digest = `localhost:5000/a/b/sweep@sha256:${'0'.repeat(64)}`;
      cronJob(new CustomComponent(stack, 'cache', { ...CACHE, images }), digest);
    });
    const { metadata, spec } = find(manifests, 'CronJob', 'sweep').spec.jobTemplate.spec.template;
    expect(metadata.labels).toMatchObject({
      'app.kubernetes.io/name': 'sweeper',
      'app.kubernetes.io/instance': 'cache',
    });
    expect(spec).toMatchObject({
      imagePullSecrets: [{ name: 'other' }, { name: 'pull' }, { name: 'own' }],
      initContainers: [{ image: 'mirror.example.com/team/busybox:1.36', imagePullPolicy: 'Never' }],
      containers: [
        {
          image: `mirror.example.com/team/sweep@sha256:${'0'.repeat(64)}`,
          args: ['--helper', 'mirror.example.com/team/helper:2'],
        },
      ],
    });
  });

  test('are as written, but for the labels, when nothing shared is set', () => {
    const pod = (make: (stack: Construct) => Construct) =>
      find(
        manifestsOf(NO_CRDS, (stack) => void cronJob(make(stack), 'a/b:1')),
        'CronJob',
      ).spec.jobTemplate.spec.template.spec;
    expect(pod((stack) => new CustomComponent(stack, 'cache', CACHE))).toEqual(pod((stack) => stack));
  });

  test('may name another phase, be patched, and be added after a first synthesis', () => {
    const app = new App();
    const cache = new CustomComponent(new KuadrantStack(app, 'kuadrant', NO_CRDS), 'cache', CACHE);
    const job = cronJob(cache, 'a/b:1');
    setPhase(job, Phase.KUADRANT);
    buildPlans(app);
    job.addJsonPatch(JsonPatch.replace('/spec/schedule', '@hourly'));
    const annotations = { 'cdk8s-umbrella/phase': 'policies' };
    new Resource(cache, 'late', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { annotations } });
    expect(buildPlans(app)[0]!.objects.filter(({ component }) => component === 'kuadrant/cache')).toMatchObject([
      { phase: Phase.KUADRANT, manifest: { spec: { schedule: '@hourly' } } },
      {
        phase: Phase.POLICIES,
        manifest: { metadata: { name: 'late', labels: { 'app.kubernetes.io/name': 'cache' } } },
      },
    ]);
  });

  test('do not include those of a component below it', () => {
    const { objects } = planOf({ ...NO_CRDS, kuadrantOperator: { enabled: false } }, (stack) => {
      const outer = new CustomComponent(stack, 'outer', CACHE);
      new QuotaOperator(outer, 'quota');
      new Authorino(outer, 'auth', { mode: 'direct' });
    });
    expect(new Set(objects.map(({ component }) => component))).toEqual(
      new Set(['kuadrant/outer/quota', 'kuadrant/outer/auth']),
    );
  });

  test('are the same in a stock App', () => {
    const app = new App({ outdir: scratch() });
    withOperator(new KuadrantStack(app, 'kuadrant', { ...NO_CRDS, ...SHARED }), app);
    app.synth();
    const written = readdirSync(app.outdir).flatMap((name) =>
      documentsOf(readFileSync(join(app.outdir, name), 'utf8')),
    );
    const byIdentity = (all: any[]) => Object.fromEntries(all.map((each) => [identityOf(each), each]));
    expect(byIdentity(written)).toEqual(byIdentity(manifestsOf({ ...NO_CRDS, ...SHARED }, withOperator)));
  });
});

test.each<[object, RegExp]>([
  [{ name: 'Quota Operator' }, /cache: name: .*lower-case/],
  [{ name: 'authorino' }, /cache: name: authorino is the name of a built-in component/],
  [{ version: undefined }, /version/],
  [{ version: '1.0+build' }, /cache: version: .*label value/],
  [{ phase: 9 }, /cache: phase/],
  [{ health: [{ group: 'a.io', kind: 'A', version: 'v1' }] }, /health\[0\].*conditions/],
  [{ containerRegistry: 'https://a.example' }, /cache: containerRegistry/],
])('%j is refused', (props, message) => {
  expect(() => new CustomComponent(new App(), 'cache', { ...CACHE, ...props } as CustomComponentProps)).toThrow(
    message,
  );
});

describe('it has a place', () => {
  test('in the graph', () => {
    const boxes = buildGraph(planOf(NO_CRDS, withOperator)).stack.boxes.at(-2)!;
    expect(boxes).toMatchObject({
      title: '50-extensions',
      boxes: [{ title: 'quota-operator', nodes: [{ lines: ['Deployment', 'quota-operator'] }] }],
    });
  });

  test('in the OLM bundle', () => {
    const { spec } = parse(filesOf('olm')['bundle/manifests/kuadrant-umbrella.clusterserviceversion.yaml']!);
    const valuesOf = (list: any[], key: string) => list.map((each) => each[key]);
    expect(valuesOf(spec.install.spec.deployments, 'name')).toContain('quota-operator');
    expect(valuesOf(spec.install.spec.clusterPermissions, 'serviceAccountName')).toContain('quota-operator');
    expect(valuesOf(spec.customresourcedefinitions.owned, 'kind')).toContain('Quota');
    expect(valuesOf(spec.relatedImages, 'image')).toContain('registry.example.com/platform/quota-meter:v1.2.0');
  });

  test("in Argo CD's health checks", () => {
    const gitops = { repoUrl: 'https://git.example.com/platform.git', path: 'prod' };
    expect(Object.values(filesOf('argocd', { ...NO_CRDS, gitops })).join()).toContain('platform.example.com_Quota');
  });
});

describeWith(HELMS, 'its Helm values', () => {
  const extend: Extend = (stack, app) => {
    withOperator(stack, app);
    const cache = new CustomComponent(stack, 'cache', CACHE);
    cronJob(cache, exposeValue(cache, 'cache.sweepImage', { default: 'docker.io/tools/sweep:1' }));
    const tag = exposeValue(cache, 'cache.tag', { default: '8.0' });
    new kplus.Deployment(cache, 'cache', { containers: [{ image: interpolate`docker.io/valkey/valkey:${tag}` }] });
    const pinned = new CustomComponent(stack, 'pinned', {
      name: 'pinned',
      version: '1',
      containerRegistry: 'a.example',
    });
    new kplus.Deployment(pinned, 'pinned', { containers: [{ image: 'b.example/{{ x }}:1' }] });
  };
  const custom = { quotaOperator: { replicas: 3 }, cache: { tag: '9.1', sweepImage: 'ghcr.io/x/y/z:2' } };
  let folder: string;
  beforeAll(() => void (folder = chartsOf(NO_CRDS, extend)));

  test.each<[string, KuadrantStackProps]>([
    ['helm', {}],
    ['helm', { custom }],
    ['helm', { ...SHARED, custom, namespace: 'edge' }],
    ['helm3', { ...SHARED, custom }],
  ])('%s gives what a synthesis does for %j', async (helm, values) => {
    const { namespace = 'kuadrant-system' } = values;
    const installed = await templateBoth(helm, folder, values, '--namespace', namespace);
    const synthesized = manifestsOf({ ...NO_CRDS, ...values }, extend);
    expect(comparable(installed, namespace)).toEqual(comparable(synthesized, namespace));
    expect(find(installed, 'Deployment', 'quota-operator').spec.replicas).toBe(values.custom ? 3 : 1);
    expect(containerOf(find(installed, 'Deployment', 'cache')).image).toBe(
      `${values.containerRegistry ?? 'docker.io/valkey'}/valkey:${values.custom ? '9.1' : '8.0'}`,
    );
  });

  test('are checked by the chart', async () => {
    const values = { custom: { quotaOperator: { replicas: -1 } } };
    const { status, stderr } = await tryTemplate('helm', join(folder, 'kuadrant'), values);
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('replicas') });
  });
});
