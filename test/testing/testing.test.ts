import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart, Testing, YamlOutputType } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import type { IConstruct } from 'constructs';
import { parseAllDocuments } from 'yaml';
import * as library from '../../src';
import { addCheck, AuthPolicy, CheckError, HttpRoute, KuadrantStack, RateLimitPolicy, synthesize } from '../../src';
import { files, findings, manifest, manifests } from '../../src/testing';
import { readTree, scratch } from '../support/cli';
import { ROOT } from '../support/needs';

const NO_CRDS = { crds: { enabled: false } };
const targetRef = HttpRoute.fromName('shop');
const named = (name: string) => ({ metadata: { name } });
const objectsIn = (texts: string[]) =>
  texts.flatMap((text) => parseAllDocuments(text).flatMap((it) => it.toJS() ?? []));
const ids = (objects: any[]) => objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`);
const brokenLimit = (scope: Chart) =>
  RateLimitPolicy.perUser(scope, 'limit', { targetRef, limit: 1, window: '1s', user: 'auth.identity.(' });

describe('manifests', () => {
  test('of a stack are what synth writes, in its order, with included files', () => {
    const folder = scratch({ 'own.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: included }\n' });
    const stack = new KuadrantStack(new App(), 'k', { ...NO_CRDS, include: [join(folder, 'own.yaml')] });
    new kplus.ConfigMap(stack, 'own', named('own'));
    const written = Object.entries(files(stack)).toSorted(([a], [b]) => (a < b ? -1 : 1));
    expect(manifests(stack)).toEqual(objectsIn(written.map(([, text]) => text)));
    expect(manifests(stack).map(({ metadata }) => metadata.name)).toEqual(expect.arrayContaining(['included', 'own']));
  });

  test('of a component, a chart or an object are only its own', () => {
    const app = new App();
    const stack = new KuadrantStack(app, 'k', NO_CRDS);
    const chart = new Chart(app, 'k2');
    const map = new kplus.ConfigMap(chart, 'map', named('map'));
    expect(ids(manifests(stack.limitador!)).sort()).toEqual(
      ids(stack.limitador!.objects.map((each) => each.toJson())).sort(),
    );
    for (const scope of [chart, map]) expect(manifests(scope)).toMatchObject([named('map')]);
    expect(manifests(app)).toHaveLength(manifests(stack).length + 1);
  });

  test('of a fleet hold each stack, and a shared object once', () => {
    const app = new App();
    const [a, b] = ['a', 'b'].map((id) => new KuadrantStack(app, id, { ...NO_CRDS, namespace: id }));
    new kplus.ConfigMap(new Chart(app, 'shared'), 'map', named('map'));
    expect(manifests(app)).toHaveLength(manifests(a!).length + manifests(b!).length + 1);
    expect(manifest(b!, 'Kuadrant').metadata.namespace).toBe('b');
  });

  test('are copies', () => {
    const stack = new KuadrantStack(new App(), 'k', NO_CRDS);
    const before = JSON.stringify(manifests(stack));
    for (const { metadata } of manifests(stack)) Object.assign(metadata.labels!, { changed: 'yes' });
    expect(JSON.stringify(manifests(stack))).toBe(before);
  });

  test('of a component that is off say so', () => {
    expect(() => manifests(new KuadrantStack(new App(), 'k').mcpGateway!)).toThrow('switched off');
  });
});

test('manifest gives exactly one object, or says what there is', () => {
  const stack = new KuadrantStack(new App(), 'k', NO_CRDS);
  for (const name of ['limitador', 'kuadrant-system/limitador'])
    expect(manifest(stack, 'Limitador', name).kind).toBe('Limitador');
  expect(() => manifest(stack, 'Deployment')).toThrow(/several objects of kind Deployment\n.*dns-operator/);
  expect(() => manifest(stack, 'Deployment', 'api')).toThrow(/no Deployment api\n.*dns-operator/);
  expect(() => manifest(stack, 'deployment')).toThrow(/no deployment\n.*Deployment, /);
});

describe('findings', () => {
  test('are none for a sound stack', () => {
    const stack = new KuadrantStack(new App(), 'k');
    AuthPolicy.apiKey(stack, 'auth', { targetRef, keyLabels: { app: 'shop' } });
    expect(findings(stack)).toEqual([]);
  });

  test("hold warnings, errors and the app's own checks, each under the constructs that it is about", () => {
    const app = new App();
    const stack = new KuadrantStack(app, 'k', { custom: { idle: 1 } });
    const limit = brokenLimit(new Chart(app, 'beside', { namespace: 'shop' }));
    addCheck(app, {
      ...{ id: 'own', severity: 'warning', summary: 'a', reason: 'b', remedy: 'c' },
      run: ({ objects }, report) =>
        report(
          objects.find(({ manifest }) => manifest.kind === 'Limitador')!,
          { message: 'd' },
        ),
    });
    const checks = (scope: IConstruct) => findings(scope).map(({ check }) => check);
    expect(checks(stack)).toEqual(expect.arrayContaining(['options', 'invalid-expression', 'own']));
    expect(checks(app)).toEqual(checks(stack));
    expect(checks(limit)).toContain('invalid-expression');
    expect(checks(limit)).not.toContain('own');
    expect(checks(stack.limitador!)).toEqual(['own']);
    expect(checks(stack.dnsOperator!)).toEqual([]);
  });

  test.each(['@marcbachmann/cel-js', 're2js'])('never blame the stack when %s cannot be loaded', (name) => {
    jest.isolateModules(() => {
      jest.doMock(name, () => {
        throw new Error('it is broken');
      });
      try {
        const own = jest.requireActual<typeof library>('../../src');
        const stack = new own.KuadrantStack(new App(), 'k');
        own.RateLimitPolicy.perUser(stack, 'a', { targetRef: own.HttpRoute.fromName('a'), limit: 1, window: '1s' });
        const run = () => own.checkPlan(own.buildPlans(stack.node.root)[0]!);
        expect(run).toThrow(own.LibraryError);
        expect(run).toThrow(`cannot load ${name}: it is broken`);
      } finally {
        jest.dontMock(name);
      }
    });
  });
});

test('files are those of synthesize, and need a stack that passes the checks', () => {
  const [app, outdir] = [new App(), scratch()];
  const stack = new KuadrantStack(app, 'k', NO_CRDS);
  synthesize(app, { format: 'kustomize', outdir, onWarning: () => undefined });
  const rendered = files(stack, { format: 'kustomize' });
  expect(Object.keys(rendered)).toContain('kustomization.yaml');
  expect(readTree(outdir)).toMatchObject(rendered);
  brokenLimit(stack);
  expect(() => files(stack)).toThrow(CheckError);
});

test.each([YamlOutputType.FILE_PER_APP, YamlOutputType.FILE_PER_CHART])(
  'Testing.synth gives the whole stack, and a stock App still writes each object once (%#)',
  (yamlOutputType) => {
    const app = new App({ outdir: scratch(), yamlOutputType });
    const stack = new KuadrantStack(app, 'k', NO_CRDS);
    new kplus.ConfigMap(stack, 'own');
    const expected = ids(Testing.synth(stack)).sort();
    expect(Testing.synth(stack)).toEqual(manifests(stack));
    app.synth();
    expect(ids(objectsIn(Object.values(readTree(app.outdir)))).sort()).toEqual(expected);
    expect(ids(objectsIn([app.synthYaml()])).sort()).toEqual(expected);
    expect(ids(app.charts.flatMap((chart) => chart.toJson())).sort()).toEqual(expected);
  },
);

test('every kind of UmbrellaError that an app can meet is exported', () => {
  const sources = Object.keys(readTree(join(ROOT, 'src'))).filter((file) => !/^(cli|cluster)\//.test(file));
  const classes = sources.flatMap(
    (file) => readFileSync(join(ROOT, 'src', file), 'utf8').match(/(?<=class )\w+(?= extends \w+Error\b)/g) ?? [],
  );
  expect(classes).toContain('CheckError');
  // Only the package tells these apart. To an app each is an OptionsError, and has that name.
  expect(classes.filter((name) => !(name in library))).toEqual(['KustomizeError', 'RepeatedKeyError', 'UnclosedError']);
});
