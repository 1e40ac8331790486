import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { App } from 'cdk8s';
import { AuthPolicy, Gateway, KuadrantStack, synthesize, UnconfirmedRemovalError } from '../../src';
import { run } from '../../src/cli/run';
import { FORMATS } from '../../src/synth/formats';
import { readTree, scratch, umbrella, writeTree } from '../support/cli';
import { LEAN } from '../support/gitops';

// The image's files exist only after a build.
jest.mock('../../src/synth/controller/image', () => ({ imageFiles: () => [['Dockerfile', '']] }));

const REGISTRY = 'registry.example.com/team';
const BASE = { ...LEAN, containerRegistry: REGISTRY, controller: { image: `${REGISTRY}/umbrella:1` } };
const TENANTS = ['billing', 'research', 'payments', 'support'];

const policy = (name: string, route = name, namespace = 'shop') => ({
  apiVersion: 'kuadrant.io/v1',
  kind: 'AuthPolicy',
  metadata: { name, namespace, annotations: { 'cdk8s-umbrella/external': `HTTPRoute/${route}` } },
  spec: {
    targetRef: { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', name: route },
    rules: { authentication: { token: { jwt: { issuerUrl: 'https://id.example.com' } } } },
  },
});
const POLICIES = [policy('cart'), policy('admin', 'admin', 'kuadrant-system')];

/** The stack's own settings are in a base, so that the formats which need `gitops` work when that base is empty. */
const inputs = ({ tenants = TENANTS, policies = POLICIES as object[], more = {} } = {}) => ({
  'umbrella.yaml': JSON.stringify({ extends: 'base.yaml', ...BASE, include: ['policies'] }),
  'base.yaml': JSON.stringify({ trustee: { tenants: tenants.map((name) => ({ name })) }, ...more }),
  'policies/all.yaml': policies.map((it) => `---\n${JSON.stringify(it)}\n`).join(''),
});

async function repository(format: string, files: Record<string, string> = inputs(), ...sources: string[]) {
  const cwd = scratch(files);
  expect(await umbrella(['synth', ...sources, '--format', format], { cwd })).toMatchObject({ status: 0 });
  const output = readTree(cwd);
  /** Each run starts from the first output. */
  return async (changed: Record<string, string>, ...args: string[]) => {
    const copy = scratch({ ...output, ...changed });
    const before = readTree(join(copy, 'dist'));
    const outcome = await umbrella(['synth', '--format', format, ...args], { cwd: copy });
    return { ...outcome, changed: JSON.stringify(readTree(join(copy, 'dist'))) !== JSON.stringify(before) };
  };
}

const refused = (text: RegExp) => ({ status: 2, changed: false, stderr: expect.stringMatching(text) });
const written = (text: RegExp) => ({ status: 0, changed: true, stderr: expect.stringMatching(text) });
const SILENT = { status: 0, changed: true, stderr: expect.not.stringMatching(/warning: dist/) };

describe.each(Object.keys(FORMATS))('--format %s', (format) => {
  let synth: Awaited<ReturnType<typeof repository>>;
  beforeAll(async () => {
    synth = await repository(format);
  }, 60_000);

  test('refuses an empty stack file, and an empty include folder', async () => {
    expect(await synth({ 'base.yaml': '' })).toMatchObject(
      refused(/4 tenants: .*billing[^]*nothing in base.yaml[^]*--yes/),
    );
    expect(await synth({ 'policies/all.yaml': '' })).toMatchObject(
      refused(/AuthPolicy shop\/cart, which applies to HTTPRoute shop\/cart[^]*nothing in \S*policies/),
    );
  }, 60_000);

  test('stops a script at a mistyped tenant and a renamed policy', async () => {
    const tenants = ['biling', ...TENANTS.slice(1)];
    const policies = [POLICIES[0]!, policy('prod-admin', 'admin', 'kuadrant-system')];
    expect(await synth(inputs({ tenants, policies }))).toMatchObject(
      refused(/dist: [^]*tenant billing to biling, AuthPolicy kuadrant-system\/admin to/),
    );
  }, 60_000);

  test('is silent on an upgrade in which one tenant leaves and one comes', async () => {
    const next = inputs({ tenants: [...TENANTS.slice(1), 'legal'], more: { version: '1.5.1' } });
    expect(await synth(next)).toMatchObject(SILENT);
  }, 60_000);
});

describe('a script', () => {
  let synth: Awaited<ReturnType<typeof repository>>;
  beforeAll(async () => {
    synth = await repository('yaml');
  });

  test('agrees to an empty input with --yes', async () => {
    expect(await synth({ 'umbrella.yaml': '' })).toMatchObject(refused(/nothing in umbrella.yaml/));
    expect(await synth({ 'umbrella.yaml': '' }, '--yes')).toMatchObject({ status: 0, changed: true });
  });

  test('is stopped when most tenants go, unless it has --yes', async () => {
    expect(await synth(inputs({ tenants: ['billing'] }))).toMatchObject(refused(/3 of 4 tenants would go/));
    expect(await synth(inputs({ tenants: ['billing'] }), '--yes')).toMatchObject(SILENT);
  });

  test('is told of a route that loses its AuthPolicy, even with --yes', async () => {
    for (const policies of [POLICIES.slice(1), [policy('cart', 'crat'), POLICIES[1]!]]) {
      expect(await synth(inputs({ policies }), '--yes')).toMatchObject(
        written(/HTTPRoute shop\/cart: is left with no AuthPolicy/),
      );
    }
  });

  test.each(['helm', 'flux', 'olm', 'controller'])(
    'may change between yaml and %s in silence',
    async (format) => {
      expect(await synth({}, '--format', format)).toMatchObject(SILENT);
      expect(await (await repository(format))({}, '--format', 'yaml')).toMatchObject(SILENT);
    },
    60_000,
  );
});

test("a script is told that a departing tenant's Secret goes with it, and how to keep it", async () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'vault', namespace: 'billing' } };
  const synth = await repository('argocd', inputs({ policies: [...POLICIES, secret] }));
  const tenants = TENANTS.slice(1);
  expect(await synth(inputs({ tenants }))).toMatchObject(written(/will delete its Secret billing\/vault/));

  const kept = { ...secret, metadata: { ...secret.metadata, annotations: { 'cdk8s-umbrella/keep': 'true' } } };
  const marked = await repository('argocd', inputs({ policies: [...POLICIES, kept] }));
  expect(await marked(inputs({ tenants }))).toMatchObject(SILENT);
}, 60_000);

test('an empty file stays the default stack, and a change that it brings is told', async () => {
  const synth = await repository('yaml', { 'umbrella.yaml': 'containerRegistry: registry.example.com/team' });
  expect(await synth({ 'umbrella.yaml': '' })).toMatchObject(written(/dist: changes, though there is nothing in/));
  const again = await repository('yaml', { 'umbrella.yaml': '' });
  expect(await again({})).toMatchObject({ ...SILENT, changed: false });
}, 60_000);

test("what a chart's values switch off counts as removed", async () => {
  const synth = await repository('helm', { 'umbrella.yaml': 'mcpGateway: { enabled: true }' });
  expect(await synth({ 'umbrella.yaml': '' })).toMatchObject(refused(/This removes mcp-gateway\./));
}, 60_000);

test('a fleet may lose one stack with a warning, and not most of them', async () => {
  const lean = JSON.stringify({ crds: { enabled: false } });
  const files = {
    'a.yaml': JSON.stringify({ ...BASE, trustee: { tenants: [{ name: 'x' }] } }),
    'b.yaml': lean,
    'c.yaml': lean,
  };
  const synth = await repository('yaml', files, 'a.yaml', 'b.yaml', 'c.yaml');
  expect(await synth({}, 'a.yaml', 'b.yaml')).toMatchObject(written(/folder of 1 of 3 stacks: c\./));
  expect(await synth({}, 'a.yaml', '--fleet')).toMatchObject(refused(/2 of 3 stacks: b, c/));
  expect(await synth({})).toMatchObject(refused(/3 of 3 stacks/));
  expect(await synth({ 'a.yaml': '' }, 'a.yaml', 'b.yaml', 'c.yaml')).toMatchObject(
    refused(/dist\/a: [^]*1 tenant: x/),
  );
}, 60_000);

test.each([
  ['n', 1, 4],
  ['y', 0, 1],
])('on a terminal, a doubtful removal is a question: %s', async (answer, status, tenants) => {
  const cwd = scratch(inputs());
  await umbrella(['synth'], { cwd });
  writeTree(cwd, inputs({ tenants: ['billing'] }));
  let printed = '';
  const stderr = new Writable({ write: (chunk, _, done) => ((printed += chunk), done()) });
  const terminal = <T extends object>(stream: T) => Object.assign(stream, { isTTY: true });
  const io = {
    stdin: terminal(Readable.from([`${answer}\n`])),
    stdout: stderr,
    stderr: terminal(stderr),
    cwd,
    env: {},
  };
  expect(await run(['synth'], io)).toBe(status);
  expect(printed).toMatch(/3 of 4 tenants would go[^]*Go on\? \[y\/N\]/);
  expect(Object.keys(readTree(join(cwd, 'dist'))).filter((path) => path.includes('tenant'))).toHaveLength(tenants);
});

test('synthesize refuses a renamed stack, and an app with nothing in it', () => {
  const outdir = join(scratch(), 'dist');
  const synth = (id: string) => {
    const app = new App();
    const stack = new KuadrantStack(app, id, BASE);
    AuthPolicy.apiKey(stack, 'auth', { targetRef: Gateway.fromName('public'), keyLabels: { app: 'shop' } });
    synthesize(app, { outdir, onWarning: () => undefined });
  };
  synth('kuadrant');
  expect(() => synth('prod')).toThrow(/looks like a rename[^]*kuadrant-auth-\w+ to \S*prod-auth/);
  expect(() => synthesize(new App(), { outdir, onWarning: () => undefined })).toThrow('allowRemovals');
  expect(() => synthesize(new App(), { outdir, onWarning: () => undefined })).toThrow(UnconfirmedRemovalError);
  expect(synthesize(new App(), { outdir, onWarning: () => undefined, allowRemovals: true }).files).toEqual([]);
});
