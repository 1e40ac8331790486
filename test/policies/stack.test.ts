import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { parseAllDocuments } from 'yaml';
import { CRDS, loadCrd } from '../../imports/crds';
import {
  AuthPolicy,
  Gateway,
  HttpRoute,
  KuadrantStack,
  Phase,
  PlanPolicy,
  RateLimitPolicy,
  TokenRateLimitPolicy,
} from '../../src';
import { checkPlan } from '../../src/checks';
import { readTree, scratch, spawnUmbrella } from '../support/cli';
import { CONTROL_PLANE, type ControlPlane, START_TIMEOUT, startControlPlane } from '../support/control-plane';
import { describeWith, ROOT } from '../support/needs';
import { find, planOf } from '../support/stack';
import { GATEWAY_GROUP as group, listeners, named } from './support';

const keyLabels = { app: 'toys' };

test('what is made in a stack goes in its namespace, in the last phase, after its target', () => {
  const plan = planOf({ namespace: 'api-system' }, (stack) => {
    const gateway = new Gateway(stack, 'gateway', { spec: { gatewayClassName: 'istio', listeners } });
    const targetRef = new HttpRoute(stack, 'route', { spec: { parentRefs: [gateway] } });
    AuthPolicy.apiKey(stack, 'auth', { targetRef, keyLabels, keys: [new kplus.Secret(stack, 'key')] });
    RateLimitPolicy.perUser(stack, 'limit', { targetRef, limit: 1, window: '1s' });
  });
  const last = plan.objects.filter(({ phase }) => phase === Phase.POLICIES);
  expect(last.map(({ manifest }) => `${manifest.metadata.namespace}/${manifest.kind}`)).toEqual(
    ['Gateway', 'HTTPRoute', 'AuthPolicy', 'RateLimitPolicy'].map((kind) => `api-system/${kind}`),
  );
  expect(checkPlan(plan).filter(({ severity }) => severity === 'error')).toEqual([]);
});

test('no check objects to a ready-made policy', () => {
  const plan = planOf({}, (stack) => {
    const [key, jwt, token] = ['key', 'jwt', 'token'].map((name) => ({ targetRef: HttpRoute.fromName(name) }));
    const audiences = ['toys'];
    AuthPolicy.apiKey(stack, 'key', { ...key!, keyLabels });
    AuthPolicy.jwt(stack, 'jwt', { ...jwt!, issuerUrl: 'https://id.example.com', audiences });
    AuthPolicy.kubernetesToken(stack, 'token', { ...token!, audiences, subjects: [{ kind: 'Group', name: 'ci' }] });
    RateLimitPolicy.perUser(stack, 'requests', { ...key!, limit: 1, window: '1s' });
    TokenRateLimitPolicy.perUser(stack, 'tokens', { ...jwt!, limit: 1, window: '1s' });
  });
  expect(checkPlan(plan).filter(({ object }) => /Policy /.test(object ?? ''))).toEqual([]);
});

test("a chart inside a stack knows where the stack's API keys belong", () => {
  const chart = new Chart(new KuadrantStack(new App(), 'kuadrant', { namespace: 'api-system' }), 'shop', {
    namespace: 'shop',
  });
  const props = { targetRef: HttpRoute.fromName('toys'), keyLabels, keys: [new kplus.Secret(chart, 'key')] };
  expect(() => AuthPolicy.apiKey(chart, 'auth', props)).toThrow('Put the Secret in api-system');
});

test("in a stock App, a chart inside a stack comes after the stack's own objects", () => {
  const outdir = scratch();
  const app = new App({ outdir });
  const chart = new Chart(new KuadrantStack(app, 'kuadrant'), 'api', { namespace: 'shop' });
  AuthPolicy.apiKey(chart, 'auth', { targetRef: HttpRoute.fromName('toys'), keyLabels });
  app.synth();
  const kinds = Object.values(readTree(outdir)).flatMap((text) => text.match(/^kind: \w+$/gm) ?? []);
  expect(kinds.slice(-2)).toEqual(['kind: Kuadrant', 'kind: AuthPolicy']);
});

describe('a target that is not in the app', () => {
  const errorsWith = (targetRef: any) =>
    checkPlan(
      planOf({}, (stack) => new PlanPolicy(stack, 'plans', { ...named('plans'), spec: { targetRef, plans: [] } })),
    ).filter(({ severity }) => severity === 'error');

  test('fails synthesis', () => {
    expect(errorsWith({ group, kind: 'HTTPRoute', name: 'toys' })).toMatchObject([
      { location: { path: 'kuadrant/plans' }, message: expect.stringContaining('toys') },
    ]);
  });

  test('passes when it is said to be made elsewhere', () => {
    expect(errorsWith(HttpRoute.fromName('toys'))).toEqual([]);
  });
});

describe('examples/protected-api', () => {
  let manifests: any[];
  let stderr: string;
  beforeAll(() => {
    const outcome = spawnUmbrella(['synth', join(ROOT, 'examples/protected-api/main.ts'), '--out', '-']);
    expect(outcome).toMatchObject({ status: 0 });
    manifests = parseAllDocuments(outcome.stdout).map((document) => document.toJS());
    stderr = outcome.stderr;
  });

  test('ties its policies to its gateway and route, with no warning about them', () => {
    const targets = ['TLSPolicy', 'DNSPolicy', 'AuthPolicy', 'RateLimitPolicy'].map(
      (kind) => find(manifests, kind).spec.targetRef.name,
    );
    expect(targets).toEqual(['public', 'public', 'toystore', 'toystore']);
    expect(find(manifests, 'HTTPRoute').spec.rules[0].backendRefs).toEqual([{ name: 'toystore', port: 8080 }]);
    expect(stderr).not.toMatch(/warning.*toystore/);
  });

  describeWith([...CONTROL_PLANE, 'upstream'], 'on a real API server', () => {
    let cluster: ControlPlane;
    beforeAll(async () => {
      cluster = await startControlPlane({ controllers: false });
      await cluster.installNeighbours('gateway-api');
      await cluster.installCrds(CRDS.filter((crd) => crd.group === 'kuadrant.io').map(({ name }) => loadCrd(name)));
    }, START_TIMEOUT);
    afterAll(() => cluster?.stop());

    test('its own objects are accepted whole', async () => {
      const items = manifests.filter(({ metadata }) => (metadata.namespace ?? metadata.name) === 'toystore');
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
      const { stdout } = await cluster.kubectl(['create', '--validate=strict', '-f', '-'], { input });
      expect(stdout.match(/ created$/gm)).toHaveLength(9);
    });
  });
});
