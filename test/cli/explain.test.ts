import { App } from 'cdk8s';
import { KuadrantStack } from '../../src';
import { explain, openRoutes } from '../../src/testing';
import { ANONYMOUS, auth, gateway, keyed, limited, limits, route, when } from '../checks/effective/support';
import { scratch, umbrella } from '../support/cli';

const stream = (...manifests: object[]) => manifests.map((each) => JSON.stringify(each)).join('\n---\n');
const routes = [gateway(), route('api', ['/orders', '/health'])];
const [onEdge, capped] = [auth('all', 'Gateway edge'), limits('api', 'HTTPRoute api rule-1')];
const shop = [...routes, onEdge, capped, auth('health', 'HTTPRoute api rule-2', ANONYMOUS)];
const project = (manifests: object[], options = '') => ({
  'umbrella.yaml': `include: [shop.yaml]\n${options}`,
  'shop.yaml': stream(...manifests),
});

test('lists each rule with where its protection comes from', async () => {
  expect(await umbrella(['explain'], { cwd: scratch(project(shop)) })).toEqual({
    status: 0,
    stderr: '',
    stdout: [
      '[authenticated] HTTPRoute shop/api rule 0 (api.example.com /orders*) on shop/edge, listener https',
      '  authentication  key: apiKey, from AuthPolicy shop/all',
      '  authorization   none',
      '  limit           all: 5 per 1m, from RateLimitPolicy shop/api',
      '',
      '[OPEN] HTTPRoute shop/api rule 1 (api.example.com /health*) on shop/edge, listener https',
      '  authentication  anyone: anonymous, from AuthPolicy shop/health',
      '  authorization   none',
      '  limit           none',
      '  overridden      authentication key: apiKey, from AuthPolicy shop/all, by AuthPolicy shop/health',
      '',
      '2 route rules on listeners: 1 open, 0 partly open.\n',
    ].join('\n'),
  });
});

test('a stack, its folder, its manifests, standard input and the testing helper give the same JSON', async () => {
  const cwd = scratch(project(shop));
  const expected = explain(shop);
  expect(expected).toMatchObject({
    formatVersion: 1,
    paths: [
      {
        gateway: 'shop/edge',
        route: 'shop/api',
        listener: 'https',
        rule: 0,
        authentication: ['key'],
        authorization: [],
        limits: ['all'],
      },
      { rule: 1 },
    ],
  });
  for (const source of ['umbrella.yaml', '.', 'shop.yaml', '-']) {
    const { stdout } = await umbrella(['explain', source, '--output', 'json'], { cwd, stdin: stream(...shop) });
    expect(JSON.parse(stdout)).toEqual(expected);
  }
  const stack = new KuadrantStack(new App(), 'kuadrant', { include: [`${cwd}/shop.yaml`] });
  expect(explain(stack)).toEqual(expected);
  expect([openRoutes(stack).length, openRoutes(stack, { except: ['/health'] }).length]).toEqual([1, 0]);
});

test('--request takes headers, and says what it does not know', async () => {
  const gold = limits('api', 'HTTPRoute api', limited('gold', when("request.headers['x-tier'] == 'gold'")));
  const ask = (...flags: string[]) =>
    umbrella(['explain', '-', '--request', ...flags], { stdin: stream(...routes, onEdge, gold) });
  const { stdout } = await ask('POST https://api.example.com/orders', '-H', 'X-Tier: free');
  expect(stdout).toMatch(/rule 0[^]*\(not for this request\)[^]*depends on credentials \(key\)/);
  expect((await ask('GET https://example.org/')).stdout).toContain('No route in the input serves');
});

test('--against exits 1 when protection is lost, and prints Markdown in which names stay text', async () => {
  const odd = auth('all', 'Gateway edge', keyed('a`b\n@team'));
  const cwd = scratch({ 'old.yaml': stream(...routes, odd), 'new.yaml': stream(...routes) });
  const { status, stdout } = await umbrella(['explain', 'new.yaml', '--against', 'old.yaml', '-o', 'markdown'], {
    cwd,
  });
  expect(status).toBe(1);
  expect(stdout.split('\n').slice(0, 5)).toEqual([
    '**2 changes in protection, 2 for the worse.**',
    '',
    '- **WEAKER**: `HTTPRoute shop/api rule 0 (api.example.com /orders*) on shop/edge, listener https`',
    '  - access: `authenticated becomes OPEN`',
    '  - lost: `` authentication a`b @team: apiKey, from AuthPolicy shop/all ``',
  ]);
  expect((await umbrella(['explain', 'old.yaml', '--against', 'new.yaml'], { cwd })).status).toBe(0);
});

test('a file that cannot be read may hide a route, so the run fails', async () => {
  const cwd = scratch({ 'all/a.yaml': stream(...shop), 'all/b.yaml': 'apiVersion: v1\nkind: [' });
  expect(await umbrella(['explain', 'all'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('b.yaml'),
  });
});

test('so does a second version of a policy, and not a mere copy', async () => {
  const run = (twin: object) => umbrella(['explain', '-'], { stdin: stream(...shop, twin) });
  expect(await run(auth('all', 'Gateway edge', ANONYMOUS))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('differs from'),
  });
  expect((await run(onEdge)).status).toBe(0);
});

test.each([
  [['--request', 'GET /orders'], 'a whole URL'],
  [['-H', 'a: b'], 'needs --request'],
  [['--against', 'absent'], 'absent: cannot be read'],
  [['--against', 'empty'], 'no stack and no Kubernetes object in empty'],
  [['--against', ''], 'is empty'],
  [['.', 'shop.yaml'], 'the only SOURCE'],
  [['--kuadrant', '1.4.6'], 'is for manifests'],
])('%j is a wrong call', async (flags, cause) => {
  const outcome = await umbrella(['explain', ...flags], { cwd: scratch({ ...project(shop), 'empty/.keep': '' }) });
  expect(outcome).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
});

test('a stack can demand that nothing else is open', async () => {
  const synth = (demand: string) =>
    umbrella(['synth', '--out', '-'], { cwd: scratch(project(shop, `checks: { requireAuthentication: ${demand} }`)) });
  expect(await synth('{}')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('requests for /health* get in with no credentials'),
  });
  expect((await synth('{ except: [/health] }')).status).toBe(0);
});
