import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, JsonPatch, Lazy, type ResolutionContext } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import {
  Authorino,
  buildPlans,
  DnsOperator,
  KuadrantOperator,
  KuadrantStack,
  Limitador,
  McpGateway,
  Phase,
} from '../../src';
import { checkPlan } from '../../src/checks';
import { identityOf } from '../../src/core/manifest';
import { scratch } from '../support/cli';
import { errorsOf, find, manifestsOf, planOf } from '../support/stack';
import { containerOf, DIRECT, EVERYTHING, namesOf, NO_KUADRANT, ofKind } from './support';
import { SECTIONS } from './leaves';

const NO_CRDS = { crds: { enabled: false } };
const CONSTRUCTS = { KuadrantOperator, Authorino, Limitador, DnsOperator, McpGateway };

const parsed = (text: string): any[] => parseAllDocuments(text, { version: '1.1' }).flatMap((d) => d.toJS() ?? []);
const planned = (app: App): any[] => buildPlans(app)[0]!.objects.map(({ manifest }) => manifest);
const byIdentity = (manifests: readonly any[]) => Object.fromEntries(manifests.map((m) => [identityOf(m), m]));
const errorsIn = (app: App) => checkPlan(buildPlans(app)[0]!).filter(({ severity }) => severity === 'error');

function stockFiles(app: App): any[] {
  app.synth();
  const names = readdirSync(app.outdir).sort();
  return names.flatMap((name) => parsed(readFileSync(join(app.outdir, name), 'utf8')));
}

const policy = (scope: Construct): ApiObject =>
  new ApiObject(scope, 'policy', { apiVersion: 'kuadrant.io/v1', kind: 'AuthPolicy', metadata: { name: 'api' } });

beforeEach(() => void jest.spyOn(console, 'warn').mockImplementation(() => undefined));
afterEach(() => jest.restoreAllMocks());

describe('one by one', () => {
  test.each(Object.entries(CONSTRUCTS))(
    "%s works alone, and takes its chart's namespace and labels",
    (_name, construct) => {
      const app = new App();
      const chart = new Chart(app, 'chart', { namespace: 'edge', labels: { team: 'a' } });
      new construct(chart, 'it', { version: '1.5.0', containerRegistry: 'mirror.example' });
      const manifests = chart.toJson();
      expect(find(manifests, 'Deployment').metadata).toMatchObject({ namespace: 'edge', labels: { team: 'a' } });
      expect(containerOf(find(manifests, 'Deployment')).image).toMatch(/^mirror.example\//);
      expect(ofKind(manifests, 'ClusterRole').filter(({ metadata }) => metadata.namespace)).toEqual([]);
      expect(manifests[0].kind).toBe('CustomResourceDefinition');
      expect(JSON.stringify(manifests)).not.toContain('kuadrant-system');
      expect(byIdentity(planned(app))).toEqual(byIdentity(manifests));
    },
  );

  test('a component needs no chart', () => {
    const app = new App({ outdir: scratch() });
    new Limitador(app, 'limits', { mode: 'direct' });
    expect(stockFiles(app).map(({ kind }) => kind)).toEqual(['ConfigMap', 'Service', 'Deployment']);
  });

  test('in any order they come to the stack, in the same order', () => {
    const shared = { ...NO_CRDS, networkPolicies: true };
    const wanted = manifestsOf({ ...shared, createNamespace: false, mcpGateway: { enabled: true } });
    fc.assert(
      fc.property(fc.shuffledSubarray(Object.entries(CONSTRUCTS), { minLength: 5 }), (order) => {
        const app = new App();
        for (const [id, construct] of order) new construct(new Chart(app, id), 'it', shared);
        expect(planned(app)).toEqual(wanted);
      }),
      { seed: 1, numRuns: 20 },
    );
  });

  test.each([Authorino, Limitador])(
    'direct mode is refused beside kuadrant-operator, in either order: %p',
    (construct) => {
      const steps = [
        (scope: Construct) => new construct(scope, 'server', { mode: 'direct' }),
        (scope: Construct) => new KuadrantOperator(scope, 'kuadrant'),
      ];
      for (const order of [steps, steps.toReversed()]) {
        const chart = new Chart(new App(), 'chart');
        expect(() => order.forEach((step) => step(chart))).toThrow(
          /chart\/server: mode: direct mode cannot run together/,
        );
      }
      const stack = new KuadrantStack(new App(), 'stack', DIRECT);
      expect(() => new KuadrantOperator(stack, 'late')).toThrow(/direct mode cannot run together/);
    },
  );

  test("props are validated, and the error has the construct's path", () => {
    const chart = new Chart(new App(), 'chart');
    expect(() => new DnsOperator(chart, 'dns', { replica: 2 } as object)).toThrow(/chart\/dns: replica: unknown key/);
    expect(() => new KuadrantStack(chart, 'stack', { namespace: 'A' })).toThrow(/chart\/stack: namespace/);
  });
});

test('every subset of components passes the checks, or is refused naming what is missing', () => {
  const keys = SECTIONS;
  for (let bits = 0; bits < 2 ** keys.length; bits++) {
    const on = keys.filter((_, index) => bits & (1 << index));
    const options = Object.fromEntries(keys.map((key) => [key, { enabled: on.includes(key) }]));
    const missing = on.includes('kuadrantOperator')
      ? ['authorino', 'limitador'].filter((key) => !on.includes(key))
      : [];
    expect(errorsOf(options).map(({ field }) => field)).toEqual(missing.map((key) => `${key}.enabled`));
    if (missing.length > 0) continue;
    const plan = planOf(options);
    expect(plan.components).toHaveLength(on.length);
    expect(checkPlan(plan).filter(({ severity }) => severity === 'error')).toEqual([]);
  }
});

describe('several instances', () => {
  const shared = { highAvailability: true, networkPolicies: true };

  test.each(['direct', 'operator'] as const)('share a namespace and a cluster with no clash: %s', (mode) => {
    const app = new App();
    const stack = new KuadrantStack(app, 'stack', { ...NO_KUADRANT, ...shared });
    // The first two would have one name if namespace and name were joined with a dash.
    const places = [
      ['a-b', 'c'],
      ['a', 'b-c'],
      ['a', 'c'],
    ] as const;
    for (const [index, [namespace, name]] of places.entries()) {
      const own = { mode, namespace, name };
      new Authorino(stack, `auth${index}`, { ...own, clusterWide: true, authConfigLabelSelectors: `shard=${index}` });
      new Limitador(stack, `limits${index}`, { ...own, replicas: 1 });
    }
    const manifests = planned(app);
    expect(Object.keys(byIdentity(manifests))).toHaveLength(manifests.length);
    expect(ofKind(manifests, 'Deployment')).toHaveLength(mode === 'direct' ? 6 : 2);
    expect(ofKind(manifests, 'NetworkPolicy')).toHaveLength(mode === 'direct' ? 6 : 8);
    const found = checkPlan(buildPlans(app)[0]!).filter(({ check }) => /selector|duplicate|scope/.test(check));
    expect([found, errorsIn(app)]).toEqual([[], []]);
  });

  test("a named instance beside Kuadrant is the user's own, and an overlap with Kuadrant's is a warning", () => {
    const plan = planOf({}, (stack) => {
      new Authorino(stack, 'mine', { name: 'mine', mode: 'direct' });
      new Limitador(stack, 'limits', { name: 'mine', limits: [{ namespace: 'api', max_value: 1, seconds: 1 }] });
    });
    expect(
      find(
        plan.objects.map(({ manifest }) => manifest),
        'Limitador',
        'mine',
      ).spec.limits,
    ).toHaveLength(1);
    const findings = checkPlan(plan);
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
    expect(findings.filter(({ check }) => check === 'authorino-scope-overlap')).toMatchObject([
      { severity: 'warning' },
    ]);
  });

  test('only the first configures the operator', () => {
    const second = (stack: Construct) => void new Authorino(stack, 'b', { name: 'b', operator: { replicas: 2 } });
    expect(() => planOf({}, second)).toThrow(/an earlier instance already brings it/);
  });
});

describe('in a stock App', () => {
  /** The phases of the objects in the order that stock synthesis gives them. */
  function phasesOf(build: (app: App) => void, synth: (app: App) => any[]): number[] {
    const [stock, ours] = [new App({ outdir: scratch() }), new App()];
    [stock, ours].forEach(build);
    const phases = new Map(buildPlans(ours)[0]!.objects.map(({ manifest, phase }) => [identityOf(manifest), phase]));
    const found = synth(stock).map((manifest) => phases.get(identityOf(manifest))!);
    expect(found).toHaveLength(phases.size);
    return found;
  }

  describe.each<[string, (app: App) => any[]]>([
    ['files', stockFiles],
    ['synthYaml', (app) => parsed(app.synthYaml())],
  ])('%s come in phase order', (_name, synth) => {
    test.each<[string, (app: App) => void]>([
      ['for a stack', (app) => new KuadrantStack(app, 'kuadrant', { ...NO_CRDS, ...EVERYTHING })],
      ['with a long id', (app) => new KuadrantStack(app, 'production-'.repeat(7), NO_CRDS)],
      ['with a policy below the stack', (app) => policy(new KuadrantStack(app, 'kuadrant', NO_CRDS))],
      ['with a component added later', (app) => new McpGateway(new KuadrantStack(app, 'kuadrant', NO_CRDS), 'mcp')],
      [
        'with an earlier chart that depends on the stack',
        (app) => {
          const chart = new Chart(app, 'api', { namespace: 'api' });
          policy(chart);
          chart.addDependency(new KuadrantStack(app, 'kuadrant', NO_CRDS));
        },
      ],
    ])('%s', (_case, build) => {
      const phases = phasesOf(build, synth);
      expect(phases).toEqual(phases.toSorted());
    });
  });

  test("a component's object may depend on one of the user's in the stack", () => {
    const app = new App({ outdir: scratch() });
    const stack = new KuadrantStack(app, 'kuadrant', NO_CRDS);
    stack.limitador!.object('Limitador').addDependency(new kplus.Secret(stack, 'redis'));
    const kinds = stockFiles(app).map(({ kind }) => kind);
    expect(kinds.indexOf('Secret')).toBeLessThan(kinds.indexOf('Limitador'));
  });

  test('the Plan has the same objects, with cdk8s-plus objects, patches, lazy values and resolvers', () => {
    const resolve = (context: ResolutionContext) => context.value === '@zone' && context.replaceValue('eu-1');
    const build = (): App => {
      const app = new App({ outdir: scratch(), resolvers: [{ resolve }] });
      const stack = new KuadrantStack(app, 'kuadrant', {
        ...EVERYTHING,
        dnsOperator: { podAnnotations: { zone: '@zone' } },
      });
      new kplus.Deployment(stack, 'web', { containers: [{ image: 'web:1', portNumber: 80 }] }).exposeViaService();
      new kplus.ConfigMap(stack.chartFor(Phase.CONFIG), 'settings', { data: { zone: '@zone' } });
      const deployment = stack.dnsOperator!.object('Deployment');
      deployment.addJsonPatch(JsonPatch.add('/spec/template/spec/containers/0/args/-', '--extra'));
      deployment.metadata.addAnnotation('late', Lazy.any({ produce: () => 'value' }));
      return app;
    };
    const manifests = planned(build());
    expect(byIdentity(manifests)).toEqual(byIdentity(stockFiles(build())));
    const deployment = find(manifests, 'Deployment', 'dns-operator-controller-manager');
    expect(containerOf(deployment).args.at(-1)).toBe('--extra');
    expect(deployment.metadata.annotations).toEqual({ late: 'value' });
    expect(deployment.spec.template.metadata.annotations).toEqual({ zone: 'eu-1' });
  });

  test('warnings are printed once, and not at all when a Plan has them', () => {
    const build = (): App => {
      const app = new App({ outdir: scratch() });
      new KuadrantStack(app, 'kuadrant', { ...NO_CRDS, limitador: { replicas: 2 } });
      return app;
    };
    expect(buildPlans(build())[0]!.warnings).toHaveLength(1);
    expect(console.warn).not.toHaveBeenCalled();
    build().synth();
    expect(jest.mocked(console.warn).mock.calls).toEqual([[expect.stringContaining('each pod counts alone')]]);
  });
});

describe('patching', () => {
  test('object() lists the candidates when it cannot choose', () => {
    const { kuadrantOperator } = new KuadrantStack(new App(), 'kuadrant');
    expect(() => kuadrantOperator!.object('Service')).toThrow(/several of kind Service.*kuadrant-operator-wasm/);
    expect(() => kuadrantOperator!.object('Pod')).toThrow(/no Pod object\. It has/);
    expect(kuadrantOperator!.object('Service', 'kuadrant-operator-wasm').name).toBe('kuadrant-operator-wasm');
  });

  test('a patch survives a kuadrant-operator that is added later', () => {
    const chart = new Chart(new App(), 'chart');
    new Authorino(chart, 'auth', NO_CRDS).object('Authorino').addJsonPatch(JsonPatch.add('/spec/replicas', 3));
    new KuadrantOperator(chart, 'kuadrant', NO_CRDS);
    expect(find(chart.toJson(), 'Authorino').spec).toMatchObject({ replicas: 3, clusterWide: true });
  });

  test('a patch reaches no other stack', () => {
    const before = JSON.stringify(manifestsOf(EVERYTHING));
    const patched = manifestsOf(EVERYTHING, ({ dnsOperator }) => {
      dnsOperator!.object('Deployment').addJsonPatch(JsonPatch.remove('/spec/template/spec/containers/0/command/0'));
      const crd = dnsOperator!.object('CustomResourceDefinition', 'dnsrecords.kuadrant.io');
      crd.addJsonPatch(JsonPatch.remove('/spec/names/kind'));
    });
    expect(JSON.stringify(patched)).not.toBe(before);
    expect(JSON.stringify(manifestsOf(EVERYTHING))).toBe(before);
  });
});

test('synthesis reads no clock, randomness or kubeconfig, and leaves its props alone', () => {
  const options = { ...EVERYTHING, highAvailability: true, imagePullSecrets: ['pull'] };
  const copy = JSON.stringify(options);
  const first = JSON.stringify(planOf(options));
  const spies = [jest.spyOn(Date, 'now'), jest.spyOn(Math, 'random')];
  jest.replaceProperty(process, 'env', { KUBECONFIG: '/nowhere', LANG: 'tr_TR', TZ: 'Asia/Tokyo' });
  const second = JSON.stringify(planOf(Object.fromEntries(Object.entries(options).reverse())).objects);
  expect(spies.map((spy) => spy.mock.calls.length)).toEqual([0, 0]);
  expect(first).toContain(second);
  expect(JSON.stringify(options)).toBe(copy);
  expect(namesOf(manifestsOf(options), 'Secret')).toEqual([]);
});
