import { join } from 'node:path';
import { ApiObject, App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  addCheck,
  buildPlans,
  type Check,
  checkPlan,
  declareExternal,
  exempt,
  KuadrantStack,
  Phase,
  Resource,
  setPhase,
} from '../../src';
import { toYamlStream } from '../../src/synth/yaml/emit';
import { scratch, umbrella } from '../support/cli';
import { planOf } from '../support/stack';
import { deployment, limit, service, stream } from './support/examples';

const inChart = (build: (chart: Chart) => void, options = {}) =>
  planOf(options, (_stack, app) => build(new Chart(app, 'mine', { namespace: 'kuadrant-system' })));
const summary = (...args: Parameters<typeof inChart>) =>
  checkPlan(inChart(...args)).map(({ severity, check }) => `${severity} ${check}`);
const ports = [{ port: 80 }];
const selecting = (chart: Chart, name: string, selector: object) =>
  new Resource(chart, name, { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { selector, ports } });
const SHARED = { 'control-plane': 'controller-manager' };

const direct = { enabled: true, mode: 'direct', serviceMonitor: { enabled: true } } as const;
const watched = { serviceMonitor: { enabled: true }, podDisruptionBudget: { enabled: true }, replicas: 2 };

test.each<object>([
  {},
  { crds: { enabled: false }, createNamespace: false, namespace: 'api' },
  { openshift: true, networkPolicies: true, mcpGateway: { enabled: true } },
  {
    highAvailability: true,
    kuadrantOperator: watched,
    dnsOperator: watched,
    authorino: { operator: watched },
    limitador: { operator: watched },
  },
  { networkPolicies: true, kuadrantOperator: { enabled: false }, authorino: direct, limitador: direct },
  { networkPolicies: true, trustee: { operator: { enabled: true }, tenants: [{ name: 'a' }, { name: 'b' }] } },
])('sound options give no finding, and their YAML passes umbrella check: %j', async (options) => {
  const plan = planOf(options);
  expect(checkPlan(plan)).toEqual([]);
  const stdin = toYamlStream(plan.objects.map(({ manifest }) => manifest));
  expect((await umbrella(['check', '-'], { stdin })).status).toBe(0);
});

test('one run reports an overlap, an empty selection and a duplicate, each with both sides', () => {
  const findings = checkPlan(
    inChart((chart) => {
      selecting(chart, 'wide', SHARED);
      selecting(chart, 'lost', { app: 'nobody' });
      new Resource(chart, 'twin', { apiVersion: 'v1', kind: 'Service', metadata: { name: 'wide' }, spec: { ports } });
    }),
  );
  expect(findings).toMatchObject([
    { severity: 'error', check: 'selector-matches-none', location: { path: 'mine/lost' } },
    {
      severity: 'error',
      check: 'selector-overlap',
      location: { path: 'mine/wide' },
      message: expect.stringMatching(
        /kuadrant-operator-controller-manager.*Deployment kuadrant-system\/authorino, made from/,
      ),
    },
    {
      severity: 'error',
      check: 'duplicate-object',
      location: { path: 'mine/twin' },
      message: expect.stringContaining('(mine/wide)'),
    },
  ]);
});

test('pods that an operator makes can be selected', () => {
  expect(summary((chart) => selecting(chart, 'mine', { 'limitador-resource': 'limitador' }))).toEqual([]);
});

test('so can a workload that is declared to be made elsewhere', () => {
  const elsewhere = { group: 'apps', kind: 'Deployment', name: 'legacy' };
  expect(summary((chart) => declareExternal(selecting(chart, 'mine', { app: 'legacy' }), elsewhere))).toEqual([]);
});

test('a Namespace in a phase after its contents is an error', () => {
  const findings = summary((chart) => {
    setPhase(
      new Resource(chart, 'ns', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } }),
      Phase.POLICIES,
    );
    new Resource(chart, 'map', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'map', namespace: 'shop' } });
  });
  expect(findings).toEqual(['error resource-before-namespace']);
});

describe('exemptions', () => {
  test('exempt covers one check, and survives into the YAML', async () => {
    const plan = inChart((chart) => {
      exempt(selecting(chart, 'wide', SHARED), 'selector-overlap', 'Both answer health checks');
      exempt(selecting(chart, 'lost', { app: 'nobody' }), 'selector-overlap', 'The wrong check');
    });
    expect(checkPlan(plan).map(({ check }) => check)).toEqual(['selector-matches-none']);
    const stdin = toYamlStream(plan.objects.map(({ manifest }) => manifest));
    expect(await umbrella(['check', '-'], { stdin })).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('1 exempted'),
    });
  });

  test('exempt reaches into a cdk8s-plus construct', () => {
    const make = (chart: Chart) => new kplus.Deployment(chart, 'app', { containers: [{ image: 'app' }] });
    expect(summary(make)).toEqual(['warning floating-image-tag', 'warning pod-security']);
    expect(summary((chart) => exempt(make(chart), 'pod-security', 'Old image'))).toEqual([
      'warning floating-image-tag',
    ]);
  });

  test("exempt reaches a component's objects", () => {
    const options = { dnsOperator: { image: 'example.com/dns:latest' } };
    expect(checkPlan(planOf(options))).toMatchObject([{ check: 'floating-image-tag' }]);
    expect(
      checkPlan(planOf(options, (stack) => exempt(stack.dnsOperator!, 'floating-image-tag', 'A test cluster'))),
    ).toEqual([]);
  });

  test('exempt refuses a blank reason, a wildcard, and a construct with no objects', () => {
    const chart = new Chart(new App(), 'empty');
    expect(() => exempt(chart, 'pod-security', ' ')).toThrow('has no reason');
    expect(() => exempt(chart, '*', 'All')).toThrow('the id of one check');
    expect(() => exempt(chart, 'pod-security', 'Early')).toThrow('no Kubernetes object here');
  });

  test('the stack file exempts, and declares what included manifests refer to', async () => {
    const synth = (checks: string) => {
      const manifests = stream(
        deployment('a', 'app: a'),
        service('lost', 'selector: { app: b }, ports: [{ port: 80 }]'),
        limit(''),
      );
      const cwd = scratch({ 'mine.yaml': manifests, 'umbrella.yaml': `include: [mine.yaml]\nchecks: { ${checks} }` });
      return umbrella(['synth', join(cwd, 'umbrella.yaml'), '--out', '-']);
    };
    const exemption = (name: string) =>
      `exemptions: [{ check: selector-matches-none, reason: Later, kind: Service, name: ${name} }, { check: pod-security, reason: Later }]`;
    const refused = await synth(exemption('other'));
    expect(refused).toMatchObject({ status: 1, stdout: '' });
    expect(refused.stderr).toMatch(/mine.yaml:\d+: .*\[selector-matches-none\][^]*\[missing-target\]/);
    expect(await synth(`${exemption('lost')}, external: [{ kind: HTTPRoute, name: api }]`)).toMatchObject({
      status: 0,
      stderr: '',
    });
    expect(await synth('exemptions: [{ check: missing-target }]')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('reason'),
    });
  });

  test('a selector in a namespace where the stack has no pods is only a warning', () => {
    const spec = { selector: { app: 'theirs' }, ports };
    const metadata = { name: 'theirs', namespace: 'mesh' };
    expect(
      summary((chart) => new ApiObject(chart, 'theirs', { apiVersion: 'v1', kind: 'Service', metadata, spec })),
    ).toEqual(['warning selector-matches-none']);
  });

  test("so is the network policy that cdk8s-plus writes for another's pods", () => {
    const findings = summary((chart) => {
      const app = new kplus.Deployment(chart, 'app', { containers: [{ image: 'app:1' }] });
      app.connections.allowTo(kplus.Pods.select(chart, 'redis', { labels: { app: 'redis' } }));
    });
    expect(findings.sort()).toEqual(['warning pod-security', 'warning selector-matches-none']);
  });

  test('a mistyped id in the options is reported', () => {
    const plan = planOf({ checks: { exemptions: [{ check: 'pod-securty', reason: 'Old' }] } });
    expect(checkPlan(plan)).toMatchObject([
      { check: 'invalid-exemption', message: expect.stringContaining('did you mean pod-security') },
    ]);
  });
});

describe('checks of your own', () => {
  const check = (id: string, run: Check['run']): Check => ({
    id,
    severity: 'error',
    summary: 's',
    reason: 'r',
    remedy: 'm',
    run,
  });
  const onKuadrant = (id: string) =>
    check(id, (input, report) =>
      input.ofKind({ group: 'kuadrant.io', kind: 'Kuadrant' }).forEach((one) => report(one, { message: 'no' })),
    );

  test('hold for the stack that they are added to, or on the App for all', () => {
    const app = new App();
    addCheck(new KuadrantStack(app, 'east'), onKuadrant('only-east'));
    new KuadrantStack(app, 'west');
    addCheck(app, onKuadrant('everywhere'));
    expect(buildPlans(app).map((plan) => checkPlan(plan).map((finding) => finding.check))).toEqual([
      ['only-east', 'everywhere'],
      ['everywhere'],
    ]);
  });

  test.each<[string, Check['run']]>([
    ['is not a function', (input) => (input as any).nothing()],
    ['asynchronous', async () => Promise.reject(new Error('late'))],
    ['report takes', (_input, report) => report('text' as any, { message: '' })],
  ])('one that does not finish is an error: %s', (cause, run) => {
    const plan = planOf({}, (stack) => addCheck(stack, check('mine', run)));
    expect(checkPlan(plan)).toMatchObject([
      { check: 'mine', severity: 'error', message: expect.stringContaining(cause) },
    ]);
  });

  test('may not take the id of another', () => {
    expect(() => checkPlan(planOf({}, (stack) => addCheck(stack, onKuadrant('pod-security'))))).toThrow(
      'Two checks have the id',
    );
  });
});
