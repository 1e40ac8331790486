import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ModuleKind, ScriptTarget, transpile } from 'typescript';
import * as library from '../../src';
import { deleteInventory, type Entry, readInventories, saveInventory } from '../../src/cluster/state/inventory';
import { displayName, type Manifest } from '../../src/core/manifest';
import { buildPlans } from '../../src/synth/plan';
import { scratch, umbrella, UMBRELLA_ARGS } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith, ROOT } from '../support/needs';
import { planOf } from '../support/stack';
import { ownerRef } from './support/operators';
import { CERT_MANAGER_CRDS, GATEWAY_CRDS, policy, Rig, stubCrd } from './support/rig';

/** The user's own objects in examples/protected-api, after an edit of its source. */
function example(edit = (source: string) => source): Manifest[] {
  const source = edit(readFileSync(join(ROOT, 'examples/protected-api/main.ts'), 'utf8'));
  const code = transpile(source.replace('app.synth()', 'exports.app = app'), {
    module: ModuleKind.CommonJS,
    target: ScriptTarget.ES2022,
  });
  const exported: any = {};
  const load = (name: string) => (name === 'cdk8s-umbrella' ? library : jest.requireActual(name));
  new Function('require', 'exports', code)(load, exported);
  return buildPlans(exported.app)[0]!.objects.flatMap(({ component, manifest }) =>
    component || manifest.metadata.name === 'kuadrant-system' ? [] : manifest,
  );
}

const TENANTS = ['billing', 'payments', 'search', 'mail'];
const BROKERED = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'card-vault', namespace: 'billing' } };
const FILLER = { ...BROKERED, apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret' };
const stream = (objects: readonly object[]) => objects.map((each) => JSON.stringify(each)).join('\n---\n');
const without = (objects: readonly Manifest[], kind: string) => objects.filter((each) => each.kind !== kind);

describeWith(CONTROL_PLANE, 'the stack of examples/protected-api, with tenants', () => {
  let rig: Rig;
  let api: Manifest[];
  let installed: string[];

  /** The stack as a project, with these changes. Each tenant's own objects come and go with it. */
  function project({ tenants = TENANTS, objects = api, files = {} as Record<string, string> } = {}): string {
    const billing = tenants.includes('billing');
    return scratch({
      'umbrella.yaml': JSON.stringify({
        include: ['api', ...(billing ? ['billing.yaml'] : [])],
        trustee: { tenants: tenants.map((name) => ({ name, secrets: [{ name: 'card-vault', keys: ['key'] }] })) },
      }),
      ...(objects.length > 0 ? { 'api/all.yaml': stream(objects) } : { 'api/.git': '' }),
      'billing.yaml': stream([{ ...BROKERED, stringData: { key: 'irreplaceable' } }, FILLER]),
      ...files,
    });
  }
  const run = (cwd: string, ...argv: string[]) =>
    umbrella([...argv, '--kubeconfig', rig.cp.kubeconfig, '--no-wait'], { cwd });

  const get = async (...what: string[]) => JSON.parse((await rig.cp.kubectl(['get', ...what, '-o', 'json'])).stdout);

  /** Every object that somebody would miss. One that was deleted and made again has another uid. */
  async function everything(): Promise<string[]> {
    const kinds =
      'namespaces,secrets,services,deployments,kuadrants,gateways,httproutes,certificates,' +
      'authpolicies,ratelimitpolicies,dnspolicies,tlspolicies';
    const { items } = await get(kinds, '--all-namespaces');
    return items.map((each: any) => `${displayName(each)} ${each.metadata.uid} ${each.metadata.deletionTimestamp}`);
  }

  beforeAll(async () => {
    rig = await Rig.start();
    await rig.cp.installCrds([...GATEWAY_CRDS, ...CERT_MANAGER_CRDS, stubCrd('ExternalSecret', 'external-secrets.io')]);
    api = example();
    const outcome = await run(project(), 'apply');
    if (outcome.status !== 0) throw new Error(outcome.stderr);
    installed = await everything();
  }, 2 * START_TIMEOUT);
  afterAll(() => rig?.cp.stop());

  const generatedNames = (source: string) =>
    source.replace('new StableChart(', "new (require('cdk8s').Chart)(").replace("app, 'kuadrant'", "app, 'prod'");
  const PROTECTS = /AuthPolicy toystore\/auth, which applies to HTTPRoute toystore\/toystore\b/;

  test.each<[string, () => string, RegExp[]]>([
    [
      'a stack file of 0 bytes',
      () => project({ files: { 'umbrella.yaml': '' } }),
      [/There is nothing in umbrella.yaml/, PROTECTS, /the key broker of 4 tenants: billing, /],
    ],
    ['an include folder that holds nothing', () => project({ objects: [] }), [/There is nothing in \S*api,/, PROTECTS]],
    ['a list of tenants cut to one', () => project({ tenants: ['mail'] }), [/3 of 4 tenants would go/]],
    [
      'a mistyped tenant',
      () => project({ tenants: ['biling', ...TENANTS.slice(1)] }),
      [/the key broker of 1 tenant: billing\b/, /tenant billing to biling/],
    ],
    [
      'names that come from a renamed stack',
      () => project({ objects: example(generatedNames) }),
      [/AuthPolicy toystore\/auth to toystore\/prod-toystore-auth-c8/, PROTECTS, /DNS records for api.toystore/],
    ],
  ])('%s stops apply, which names what would go', async (_name, make, expected) => {
    const { status, stderr } = await run(make(), 'apply');
    for (const pattern of [...expected, /There was no answer, so nothing was changed/]) expect(stderr).toMatch(pattern);
    expect(status).toBe(2);
  });

  test('so does empty standard input', async () => {
    const argv = [...UMBRELLA_ARGS, 'apply', '-', '--kubeconfig', rig.cp.kubeconfig];
    const outcome = await new Promise((done) => {
      const child = execFile(process.execPath, argv, (error, _stdout, stderr) => done({ status: error?.code, stderr }));
      child.stdin?.end();
    });
    expect(outcome).toEqual({ status: 2, stderr: expect.stringMatching(/There is nothing in[^]*no answer/) });
  });

  test('a dry run and a diff tell the same', async () => {
    const cwd = project({ objects: [] });
    for (const argv of [['apply', '--dry-run'], ['diff']]) {
      const { stderr } = await run(cwd, ...argv);
      expect(stderr).toMatch(/its DNS records for api.toystore.example.com are deleted[^]*An apply would ask first/);
      expect(stderr).toMatch(PROTECTS);
    }
  });

  test("with the example's stable names, renaming the stack and the chart deletes nothing", async () => {
    const objects = example((source) =>
      source.replace("app, 'kuadrant'", "app, 'prod'").replace("stack, 'toystore'", "stack, 'shop'"),
    );
    expect((await run(project({ objects }), 'apply')).stdout).toMatch(/ 0 created, .* 0 pruned/);
  });

  test('after all of that, nothing is lost', async () => {
    expect(installed).toEqual(expect.arrayContaining([expect.stringMatching(/^AuthPolicy toystore\/auth /)]));
    expect(await everything()).toEqual(installed);
  });

  test("a removed AuthPolicy goes unasked, with a warning unless another's policy covers the Gateway", async () => {
    const cwd = project({ objects: without(api, 'AuthPolicy') });
    const targetRef = { group: 'gateway.networking.k8s.io', kind: 'Gateway', name: 'public' };
    const rules = { authentication: { anyone: { anonymous: {} } } };
    await rig.create(policy('AuthPolicy', 'theirs', { targetRef, rules }, 'toystore'));
    expect((await run(cwd, 'apply', '--dry-run')).stderr).not.toContain('route-left-open');
    await rig.delete('AuthPolicy', 'theirs', 'toystore');

    const { status, stderr } = await run(cwd, 'apply');
    expect(stderr.match(/HTTPRoute toystore\/toystore: is left with no AuthPolicy/g)).toHaveLength(1);
    expect(status).toBe(0);
    expect(await rig.list('AuthPolicy')).toEqual([]);
  });

  test('one tenant leaves unasked, and its brokered Secrets stay, also one that a pruned resource owns', async () => {
    const filler = await get('externalsecret/card-vault', '--namespace', 'billing');
    const metadata = { name: 'filled', namespace: 'billing', ownerReferences: [ownerRef(filler)] };
    await rig.create({ kind: 'Secret', metadata });

    const { status, stderr } = await run(project({ tenants: TENANTS.slice(1) }), 'apply');
    expect(stderr).toContain('kept Secret billing/card-vault');
    expect(stderr).toContain('deleted ExternalSecret billing/card-vault');
    expect(status).toBe(0);
    expect(await rig.list('Deployment', 'billing')).toEqual([]);
    expect((await rig.get('Secret', 'card-vault', 'billing')).data).toEqual({ key: btoa('irreplaceable') });
    await eventually('the Secret to lose its owner', async () => {
      const filled = await rig.get('Secret', 'filled', 'billing');
      return filled && !filled.metadata.ownerReferences;
    });
  });

  test('a stack of tenants that changes its namespace needs --inventory once', async () => {
    const options = { kuadrantOperator: { enabled: false }, trustee: { tenants: [{ name: 'alone' }] } };
    const moved = { ...options, namespace: 'elsewhere' };
    await rig.must('apply', options);
    const advice = async (command: string) => {
      const { status, stderr } = await rig.umbrella(command, moved, '--yes');
      expect(status).toBe(1);
      return /add --inventory ([-\w]+)/.exec(stderr)![1]!;
    };
    const name = await advice('apply');
    expect(await advice('uninstall')).toBe(name);
    await rig.must('apply', moved, '--inventory', name);
    expect((await rig.must('apply', moved)).stdout).toContain(`Applied ${name}: 0 created, 0 updated`);
    await rig.must('uninstall', moved, '--yes');
    expect(await rig.list('Deployment', 'alone')).toEqual([]);
  });

  test('the inventory of 20,000 tenants is stored, read back and deleted', async () => {
    const plan = planOf({ kuadrantOperator: { enabled: false }, trustee: { tenants: [{ name: 'one' }] } });
    const entries = Array.from({ length: 20_000 }, (_, index) => `tenant-${index}`).flatMap((tenant) =>
      plan.objects.map(({ manifest: { apiVersion, kind, metadata }, phase }): Entry => {
        const place = metadata.namespace ? { name: metadata.name, namespace: tenant } : { name: tenant };
        return { apiVersion, kind, ...place, phase, component: 'trustee-tenant', tenant };
      }),
    );
    const stored = async () =>
      (await rig.list('ConfigMap', 'default')).filter(({ metadata }) => metadata.name.startsWith('umbrella-large'));
    await rig.session(plan, undefined, async (session) => {
      await saveInventory(session, { name: 'large', namespace: 'large', entries });
      expect((await stored()).length).toBeGreaterThan(2);
      const read = (await readInventories(session)).find(({ name }) => name === 'large');
      // Jest would take minutes to compare them, or to show a difference.
      expect(JSON.stringify(read?.entries) === JSON.stringify(entries)).toBe(true);
      await deleteInventory(session, 'large');
    });
    expect(await stored()).toEqual([]);
  });
});
