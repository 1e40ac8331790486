import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readTree, scratch, spawnUmbrella, umbrella } from '../support/cli';
import { documents, documentsIn } from '../support/gitops';
import { ROOT } from '../support/needs';
import { find } from '../support/stack';

const EXAMPLE = join(ROOT, 'examples/fleet');
const CLUSTERS = ['prod-eu', 'staging'];
const LEAN = 'crds: { enabled: false }\n';

async function synth(files: Record<string, string>, ...args: string[]) {
  const cwd = scratch(files);
  const outcome = await umbrella(['synth', ...args], { cwd });
  return { ...outcome, tree: existsSync(join(cwd, 'dist')) ? readTree(join(cwd, 'dist')) : {} };
}
const foldersOf = (tree: object) => [...new Set(Object.keys(tree).flatMap((path) => /^(.*?)\//.exec(path)?.[1] ?? []))];

describe('the example', () => {
  const sources = CLUSTERS.map((name) => join(EXAMPLE, 'clusters', `${name}.yaml`));

  test('is the same from stack files and from the app', async () => {
    const { status, tree } = await synth({}, ...sources, '--format', 'argocd');
    const cwd = scratch();
    expect([status, spawnUmbrella(['synth', EXAMPLE, '--format', 'argocd'], { cwd }).status]).toEqual([0, 0]);
    expect(readTree(join(cwd, 'dist'))).toEqual(tree);

    for (const name of CLUSTERS) {
      expect(find(documents(tree[`${name}/application.yaml`]), 'Application')).toMatchObject({
        metadata: { name: `kuadrant-${name}` },
        spec: { source: { path: `deploy/${name}/manifests` }, destination: { name } },
      });
    }
    const { generators } = find(documents(tree['prod-eu/application.yaml']), 'ApplicationSet').spec;
    expect(generators[0].git.directories).toEqual([{ path: 'deploy/prod-eu/tenants/*' }]);
    expect(tree).toHaveProperty(['prod-eu/tenants/payments/manifests.yaml']);
  });

  test("points each Kustomization into its own cluster's folder", async () => {
    const { tree } = await synth({}, ...sources, '--format', 'flux');
    for (const name of CLUSTERS) {
      const paths = documentsIn(tree, new RegExp(`^${name}/stack/(phases|shards)`)).map(({ spec }) => spec.path);
      expect(paths.length).toBeGreaterThanOrEqual(8);
      for (const path of paths) {
        expect(path).toMatch(`./deploy/${name}/stack/`);
        expect(tree).toHaveProperty([`${path.replace('./deploy/', '')}/kustomization.yaml`]);
      }
    }
  });
});

describe('several SOURCEs', () => {
  const files = { 'a.yaml': LEAN, 'b/umbrella.yaml': LEAN, 'other/A.json': '{}', 'main.ts': '' };

  test('are named after their files, or the folders of umbrella.yaml, and are otherwise as they are alone', async () => {
    const { tree } = await synth(files, 'a.yaml', 'b');
    expect(foldersOf(tree)).toEqual(['a', 'b']);
    expect(tree['a/20-operators.yaml']).toEqual((await synth(files, 'a.yaml')).tree['20-operators.yaml']);
  });

  test('may be one, with --fleet', async () => {
    expect(foldersOf((await synth(files, 'a.yaml', '--fleet')).tree)).toEqual(['a']);
  });

  test.each([
    [['a.yaml', 'other/A.json'], 'would share the folder'],
    [['a.yaml', 'main.ts'], 'an app must be the only SOURCE'],
    [['a.yaml', 'b', '--out', '-'], 'this is a fleet'],
    [['a.yaml', 'b', '--format', 'flux'], 'a.yaml: gitops.repoUrl: is missing'],
  ])('are refused as %j', async (args, message) => {
    expect(await synth(files, ...args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
      tree: {},
    });
  });

  test('give one stack with --stack, but never over the folder of all', async () => {
    const cwd = scratch({ 'a.yaml': 'crds: { enabled: false }', 'b.yaml': 'extends: a.yaml\nnamespace: of-b' });
    const run = (...flags: string[]) => umbrella(['synth', 'a.yaml', 'b.yaml', ...flags], { cwd });
    const lone = await umbrella(['synth', 'b.yaml', '--out', '-'], { cwd });
    expect((await run('--stack', 'b', '--out', '-')).stdout).toBe(lone.stdout);
    expect((await run('--stack', 'c')).stderr).toContain('Choose one with --stack: a, b.');
    expect((await umbrella(['images', 'a.yaml', '--stack', 'c'], { cwd })).stderr).toContain('has no stack c');
    await run();
    expect(await run('--stack', 'b')).toMatchObject({ status: 2, stderr: expect.stringContaining('the stack a') });
  });

  test('report the faults of all, and a shared one once', async () => {
    const broken = {
      'base.yaml': '\nverison: 1',
      'a.yaml': 'extends: base.yaml',
      'b.yaml': 'extends: base.yaml',
      'c.yaml': 'x: 1',
    };
    const { stderr } = await synth(broken, 'a.yaml', 'b.yaml', 'c.yaml');
    expect(stderr.match(/\w+\.yaml:\d/g)).toEqual(['base.yaml:2', 'c.yaml:1']);
  });
});

describe('extends', () => {
  const printed = async (files: Record<string, string>) => {
    const { status, stdout, stderr } = await synth(files, 'prod/eu.yaml', '--out', '-');
    if (status !== 0) throw new Error(stderr);
    return stdout;
  };
  const configMap = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: shared, namespace: kuadrant-system }';

  test('merges maps, replaces lists, and reads each path beside its own file', async () => {
    const layered = {
      'shared/root.yaml': `${LEAN}include: [maps.yaml]\nimagePullSecrets: [a, b]\ndnsOperator: { replicas: 2, podAnnotations: { a: x } }`,
      'shared/maps.yaml': configMap,
      'base.yaml': 'extends: shared/root.yaml\nversion: 1.5.0',
      'prod/pin.yaml': 'version: 1.5.1',
      'prod/eu.yaml':
        'extends: [../base.yaml, pin.yaml]\nimagePullSecrets: [c]\ndnsOperator: { replicas: null, podAnnotations: { b: z } }',
    };
    const flat = {
      'prod/maps.yaml': configMap,
      'prod/eu.yaml': `${LEAN}version: 1.5.1\ninclude: [maps.yaml]\nimagePullSecrets: [c]\ndnsOperator: { replicas: 2, podAnnotations: { a: x, b: z } }`,
    };
    expect(await printed(layered)).toEqual(await printed(flat));
  });

  test('reaches one parent by 2^40 ways, and lays it over the earlier layers each time', async () => {
    const ladder = Array.from({ length: 40 }, (_, step) => [
      [`prod/${step}.yaml`, `extends: [${step}a.yaml, ${step}b.yaml]`],
      [`prod/${step}a.yaml`, `extends: ${step + 1}.yaml\nnamespace: overridden\ncommonLabels: { a${step}: x }`],
      [`prod/${step}b.yaml`, `extends: ${step + 1}.yaml`],
    ]);
    const ends = { 'prod/eu.yaml': 'extends: 0.yaml', 'prod/40.yaml': `${LEAN}namespace: root` };
    const labels = ladder.map((_, step) => `a${step}: x`).join(', ');
    expect(await printed({ ...Object.fromEntries(ladder.flat()), ...ends })).toEqual(
      await printed({ 'prod/eu.yaml': `${LEAN}namespace: root\ncommonLabels: { ${labels} }` }),
    );
  });

  test.each([
    [{}, 'prod/eu.yaml:1: extends: there is no file ../base.yaml'],
    [{ 'base.yaml': 'extends: prod/eu.yaml' }, 'base.yaml:1: extends: prod/eu.yaml leads back to this file'],
    [{ 'base.yaml': '\n\ninclude: [gone.yaml]' }, 'base.yaml:3: include[0]: there is no file'],
    [{ 'base.yaml': 'formatVersion: 2' }, 'base.yaml:1: formatVersion'],
  ])('names the file at fault in %j', async (files, message) => {
    await expect(printed({ 'prod/eu.yaml': 'extends: ../base.yaml', ...files })).rejects.toThrow(message);
  });
});
