import { join } from 'node:path';
import { ApiObject, App, Chart, JsonPatch } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { parseAllDocuments } from 'yaml';
import { buildPlans, exposeValue, KuadrantStack, Resource } from '../../src';
import { KEEP_ANNOTATIONS } from '../../src/core/keep';
import { FORMATS } from '../../src/synth/formats';
import { render } from '../../src/synth/render';
import { scratch } from '../support/cli';
import { GITOPS } from '../support/gitops';

const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
const NAMES = ['own-namespace', 'own-claim', 'owns.example.com', 'own-included'];

function appWith(annotations: Record<string, string> = {}, options = {}): App {
  const app = new App();
  const included = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'own-included', annotations } };
  const include = [join(scratch({ 'own.json': JSON.stringify(included) }), 'own.json')];
  const stack = new KuadrantStack(app, 'kuadrant', { kuadrantOperator: { enabled: false }, include, ...options });
  new kplus.Namespace(new Chart(app, 'outside'), 'namespace', { metadata: { name: 'own-namespace', annotations } });
  new Resource(stack, 'claim', {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'own-claim', annotations },
    spec: { resources: { requests: { storage: exposeValue(stack, 'size', { default: '1Gi' }) } } },
  });
  const metadata = { name: 'owns.example.com', annotations };
  new ApiObject(stack, 'crd', { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata });
  new kplus.ConfigMap(stack, 'settings', { metadata: { name: 'settings' } });
  return app;
}

const planned = (app: App) => buildPlans(app)[0]!.objects.map(({ manifest }) => manifest);
const stock = (app: App) => parseAllDocuments(app.synthYaml()).map((document) => document.toJS());
const annotationsOf = (manifests: any[], names = NAMES) =>
  names.map((name) => manifests.find((it) => it?.metadata.name === name).metadata.annotations);

describe.each([
  ['the Plan', planned],
  ['a stock App', stock],
])('in %s', (_, manifestsOf) => {
  test("the user's Namespaces, CRDs and claims are kept, and nothing else", () => {
    const manifests = manifestsOf(appWith());
    expect(annotationsOf(manifests)).toEqual(NAMES.map(() => KEEP_ANNOTATIONS));
    expect(annotationsOf(manifests, ['settings'])).toEqual([undefined]);
  });

  test('an annotation is the way out', () => {
    const optOut = { 'cdk8s-umbrella/keep': 'false' };
    expect(annotationsOf(manifestsOf(appWith(optOut)))).toEqual(NAMES.map(() => optOut));
    expect(() => manifestsOf(appWith({ 'cdk8s-umbrella/keep': 'no' }))).toThrow('"no" is neither "true" nor "false"');
  });

  test('the same annotation keeps an object of any other kind', () => {
    const [app, annotations] = [appWith(), { 'cdk8s-umbrella/keep': 'true' }];
    new kplus.Secret(app.node.findChild('kuadrant'), 'vault', { metadata: { name: 'vault', annotations } });
    expect(annotationsOf(manifestsOf(app), ['vault'])).toEqual([{ ...annotations, ...KEEP_ANNOTATIONS }]);
  });

  test('what the user has told a tool stands', () => {
    const given = { [SYNC_OPTIONS]: 'Prune=confirm, Replace=true', 'kustomize.toolkit.fluxcd.io/prune': 'enabled' };
    expect(annotationsOf(manifestsOf(appWith(given)))[0]).toEqual({
      ...given,
      [SYNC_OPTIONS]: 'Prune=confirm,Replace=true,Delete=false',
      'helm.sh/resource-policy': 'keep',
    });
  });

  test('a patch of all annotations does not take the markers away', () => {
    const app = appWith();
    const crd = app.node.findChild('kuadrant').node.findChild('crd') as ApiObject;
    crd.addJsonPatch(JsonPatch.add('/metadata/annotations', { team: 'a' }));
    expect(annotationsOf(manifestsOf(app), ['owns.example.com'])).toEqual([{ team: 'a', ...KEEP_ANNOTATIONS }]);
  });
});

// The controller's output holds the options, and not the objects.
test.each(Object.entries(FORMATS).filter(([name]) => name !== 'controller'))(
  '--format %s carries the markers',
  (name, format) => {
    const app = appWith({}, { gitops: GITOPS, kuadrantOperator: { enabled: name === 'olm' } });
    const documents = [...render({ apps: [app], plans: buildPlans(app) }, format, () => undefined)].flatMap(
      ([, text]) => text.split(/^---$/m),
    );
    for (const own of NAMES) {
      const document = documents.find((text) => text.includes(`\n  name: ${own}\n`));
      for (const [key, value] of Object.entries(KEEP_ANNOTATIONS)) expect(document).toContain(`${key}: ${value}`);
    }
  },
);
