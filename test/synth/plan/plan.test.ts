import { join } from 'node:path';
import { ApiObject, App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { buildPlans, declareExternal, KuadrantStack, OptionsError, Phase, type Plan, setPhase } from '../../../src';
import { scratch } from '../../support/cli';
import { errorsOf, planOf } from '../../support/stack';

const NO_CRDS = { crds: { enabled: false } };
const VERSIONS: Record<string, string> = {
  Deployment: 'apps/v1',
  ClusterRole: 'rbac.authorization.k8s.io/v1',
  Gateway: 'gateway.networking.k8s.io/v1',
  HTTPRoute: 'gateway.networking.k8s.io/v1',
  AuthPolicy: 'kuadrant.io/v1',
};

function add(scope: Construct, kind: string, name = kind.toLowerCase(), more: object = {}): ApiObject {
  return new ApiObject(scope, name, { apiVersion: VERSIONS[kind] ?? 'v1', kind, metadata: { name, ...more } });
}

const own = (plan: Plan) => plan.objects.filter(({ component, manifest }) => !component && !manifest.metadata.labels);
const placesOf = (plan: Plan) => own(plan).map(({ manifest, phase }) => [manifest.metadata.name, phase]);
const at = (plan: Plan, kind: string, name = kind.toLowerCase()) => {
  const index = plan.objects.findIndex(({ manifest }) => manifest.kind === kind && manifest.metadata.name === name);
  return { index, ...plan.objects[index]! };
};

describe('phases', () => {
  test('the stack comes in the order that its operators need', () => {
    const plan = planOf({ mcpGateway: { enabled: true } });
    const phases = plan.objects.map(({ phase }) => phase);
    expect(phases).toEqual(phases.toSorted());
    const running = plan.objects.filter(({ manifest }) =>
      /^(Deployment|Authorino|Limitador|Kuadrant)$/.test(manifest.kind),
    );
    expect(running.map(({ manifest, phase }) => [manifest.metadata.name, phase])).toEqual([
      ['authorino-operator', Phase.OPERATORS],
      ['dns-operator-controller-manager', Phase.OPERATORS],
      ['limitador-operator-controller-manager', Phase.OPERATORS],
      ['authorino', Phase.WORKLOADS],
      ['limitador', Phase.WORKLOADS],
      ['kuadrant-operator-controller-manager', Phase.KUADRANT_OPERATOR],
      ['mcp-gateway-controller', Phase.EXTENSIONS],
      ['kuadrant', Phase.KUADRANT],
    ]);
    const kindsIn = (wanted: Phase) =>
      new Set(plan.objects.filter(({ phase }) => phase === wanted).map((o) => o.manifest.kind));
    expect([...kindsIn(Phase.CRDS)]).toEqual(['Namespace', 'CustomResourceDefinition']);
    expect([...kindsIn(Phase.CONFIG)].join(' ')).toBe(
      'ServiceAccount ClusterRole ClusterRoleBinding Role RoleBinding ConfigMap',
    );
  });

  test("a user's objects go by kind, whatever the order of construction", () => {
    const wanted = [
      ['Namespace', Phase.CRDS],
      ['Secret', Phase.CONFIG],
      ['Service', Phase.WORKLOADS],
      ['Deployment', Phase.WORKLOADS],
      ['Gateway', Phase.POLICIES],
      ['HTTPRoute', Phase.POLICIES],
      ['AuthPolicy', Phase.POLICIES],
    ] as const;
    fc.assert(
      fc.property(fc.shuffledSubarray([...wanted], { minLength: wanted.length }), (order) => {
        const plan = planOf(NO_CRDS, (stack) => order.forEach(([kind]) => add(stack, kind)));
        expect(placesOf(plan)).toEqual(wanted.map(([kind, phase]) => [kind.toLowerCase(), phase]));
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  test('setPhase holds for all below a construct, and the nearest one or an annotation wins', () => {
    const plan = planOf(NO_CRDS, (stack, app) => {
      const chart = new Chart(app, 'late');
      setPhase(chart, Phase.POLICIES);
      add(chart, 'Secret', 'inherits');
      setPhase(add(chart, 'Secret', 'own'), Phase.OPERATORS);
      add(chart, 'Secret', 'annotated', { annotations: { 'cdk8s-umbrella/phase': 'kuadrant-operator' } });
      add(stack.chartFor(Phase.EXTENSIONS), 'Secret', 'charted');
      setPhase(stack.dnsOperator!.object('Deployment'), Phase.WORKLOADS);
    });
    expect(placesOf(plan)).toEqual([
      ['own', Phase.OPERATORS],
      ['annotated', Phase.KUADRANT_OPERATOR],
      ['charted', Phase.EXTENSIONS],
      ['inherits', Phase.POLICIES],
    ]);
    expect(at(plan, 'Deployment', 'dns-operator-controller-manager').phase).toBe(Phase.WORKLOADS);
  });

  test('setPhase refuses what is no phase, and a whole component', () => {
    const stack = new KuadrantStack(new App(), 'kuadrant', NO_CRDS);
    expect(() => setPhase(stack, 9 as number)).toThrow(/kuadrant: 9 is not a phase/);
    expect(() => setPhase(stack.limitador!, Phase.POLICIES)).toThrow(/spans several phases/);
  });
});

describe('addDependency', () => {
  test("moves a user's object after what it depends on", () => {
    const plan = planOf(NO_CRDS, (stack) => {
      add(stack, 'ConfigMap', 'a').addDependency(add(stack, 'ConfigMap', 'b'));
      add(stack, 'Secret', 'after-limitador').addDependency(stack.limitador!);
      add(stack, 'Secret', 'after-all').addDependency(stack);
    });
    expect(placesOf(plan)).toEqual([
      ['b', Phase.CONFIG],
      ['a', Phase.CONFIG],
      ['after-limitador', Phase.WORKLOADS],
      ['after-all', Phase.KUADRANT],
    ]);
    expect(at(plan, 'Secret', 'after-limitador').index).toBeGreaterThan(at(plan, 'Limitador').index);
    expect(plan.objects.at(-1)!.manifest.metadata.name).toBe('after-all');
  });

  test('moves what a component depends on earlier, and the component stays', () => {
    const plan = planOf(NO_CRDS, (stack) => {
      const gateway = add(stack, 'Gateway');
      gateway.addDependency(add(stack, 'HTTPRoute'));
      stack.kuadrantOperator!.node.addDependency(gateway);
    });
    const operator = at(plan, 'Deployment', 'kuadrant-operator-controller-manager');
    expect(placesOf(plan)).toEqual(['httproute', 'gateway'].map((name) => [name, Phase.KUADRANT_OPERATOR]));
    expect(operator.phase).toBe(Phase.KUADRANT_OPERATOR);
    expect(operator.index).toBeGreaterThan(at(plan, 'Gateway').index);
  });

  test('holds for any graph with no cycle', () => {
    const kinds = fc.array(fc.constantFrom('Secret', 'Service', 'Deployment', 'AuthPolicy'), {
      minLength: 8,
      maxLength: 8,
    });
    const edges = fc.array(fc.tuple(fc.nat(7), fc.nat(7))).map((all) => all.filter(([from, to]) => from < to));
    fc.assert(
      fc.property(kinds, edges, (kinds, edges) => {
        const app = new App();
        const objects = kinds.map((kind, index) => add(new Chart(app, `c${index}`), kind, `o${index}`));
        for (const [from, to] of edges) (to % 2 ? objects[from]! : objects[from]!.chart).addDependency(objects[to]!);
        const plan = buildPlans(app)[0]!;
        const position = (index: number) => at(plan, kinds[index]!, `o${index}`).index;
        const phases = plan.objects.map(({ phase }) => phase);
        expect(phases).toEqual(phases.toSorted());
        expect(edges.filter(([from, to]) => position(from) < position(to))).toEqual([]);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test('orders a chain of 10,000 charts, each waiting for the next', () => {
    const app = new App();
    const names = Array.from({ length: 10_000 }, (_, index) => `c${String(index).padStart(5, '0')}`);
    const charts = names.map((name) => add(new Chart(app, name), 'Secret', name).chart);
    charts.slice(1).forEach((chart, index) => charts[index]!.addDependency(chart));
    expect(buildPlans(app)[0]!.objects.map(({ manifest }) => manifest.metadata.name)).toEqual(names.toReversed());
  });

  test('a cycle is refused, naming its members', () => {
    const cycle = (stack: Construct) => {
      const [a, b] = [add(stack, 'Secret', 'a'), add(stack, 'Secret', 'b')];
      a.addDependency(b);
      b.addDependency(a);
    };
    expect(() => planOf(NO_CRDS, cycle)).toThrow('kuadrant/a → kuadrant/b → kuadrant/a');
  });

  test('a stock synthesis beforehand does not upset the Plan', () => {
    const build = (stack: Construct) => void add(stack, 'AuthPolicy');
    const after = planOf(NO_CRDS, (stack, app) => (build(stack), void app.synthYaml()));
    expect(after.objects).toEqual(planOf(NO_CRDS, build).objects);
  });
});

describe('include', () => {
  const yaml = (kind: string, name: string, phase?: string) =>
    `apiVersion: ${VERSIONS[kind] ?? 'v1'}\nkind: ${kind}\nmetadata:\n  name: ${name}\n` +
    (phase ? `  annotations: { cdk8s-umbrella/phase: ${phase} }\n` : '');

  test('takes files and folders, and gives each manifest a phase, a namespace and its line', () => {
    const folder = scratch({
      'mine/a.yaml': [yaml('AuthPolicy', 'policy'), yaml('Deployment', 'late', 'Extensions')].join('---\n'),
      'mine/deep/b.yml': yaml('ClusterRole', 'role'),
      'mine/README.md': 'Not a manifest.',
      'one.yaml': yaml('Secret', 'secret'),
    });
    const plan = planOf({ ...NO_CRDS, namespace: 'edge', include: [join(folder, 'mine'), join(folder, 'one.yaml')] });
    expect(
      own(plan).map(({ manifest: { metadata }, phase, location }) => [metadata.namespace, phase, location]),
    ).toEqual([
      [undefined, Phase.CONFIG, { file: join(folder, 'mine/deep/b.yml'), line: 1 }],
      ['edge', Phase.CONFIG, { file: join(folder, 'one.yaml'), line: 1 }],
      ['edge', Phase.EXTENSIONS, { file: join(folder, 'mine/a.yaml'), line: 6 }],
      ['edge', Phase.POLICIES, { file: join(folder, 'mine/a.yaml'), line: 1 }],
    ]);
  });

  test('refuses each unknown phase with its place and the known ones', () => {
    const file = join(
      scratch({ 'a.yaml': [yaml('Secret', 'a', 'last'), yaml('Secret', 'b', '3')].join('---\n') }),
      'a.yaml',
    );
    expect(errorsOf({ include: [file] })).toMatchObject([
      {
        location: { file, line: 1 },
        message: '"last" is not a phase',
        remedy: expect.stringContaining('crds, config'),
      },
      { location: { file, line: 7 }, object: 'Secret b' },
    ]);
  });
});

test("a chart's namespace is taken off cluster-scoped objects, also of kinds that a CRD defines", () => {
  const plan = planOf(NO_CRDS, (stack) => {
    add(stack, 'ClusterRole');
    new ApiObject(stack, 'widget', { apiVersion: 'example.com/v1', kind: 'Widget' });
    const spec = { group: 'example.com', scope: 'Cluster', names: { kind: 'Widget' } };
    new ApiObject(stack, 'crd', { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', spec });
  });
  expect(own(plan).map(({ manifest }) => manifest.metadata.namespace)).toEqual([undefined, undefined, undefined]);
});

test('what is declared external on a component holds for its objects', () => {
  const secret = { group: '', kind: 'Secret', name: 'redis' };
  const plan = planOf(NO_CRDS, (stack) => declareExternal(stack.limitador!, secret));
  expect([at(plan, 'Limitador').external, at(plan, 'Authorino').external]).toEqual([[secret], undefined]);
});

test('each stack has a Plan, and all share what is outside them', () => {
  const app = new App();
  add(new Chart(app, 'common'), 'Secret', 'shared');
  for (const name of ['east', 'west'])
    add(new KuadrantStack(app, name, { ...NO_CRDS, namespace: name }), 'Secret', name);
  const plans = buildPlans(app);
  expect(
    plans.map((plan) => [plan.name, plan.namespace, plan.components.length, placesOf(plan).map(([name]) => name)]),
  ).toEqual([
    ['east', 'east', 4, ['shared', 'east']],
    ['west', 'west', 4, ['shared', 'west']],
  ]);
  expect(plans[1]!.objects).toHaveLength(plans[0]!.objects.length);
});

test("the app's own validations run, and all failures come together", () => {
  const app = new App();
  for (const id of ['a', 'b']) new Construct(app, id).node.addValidation({ validate: () => ['is wrong'] });
  expect(() => buildPlans(app)).toThrow(OptionsError);
  expect(() => buildPlans(app)).toThrow('error: a: is wrong\nerror: b: is wrong');
});
