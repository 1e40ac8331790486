import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readTree, scratch, umbrella, writeTree } from '../../support/cli';
import { LEAN, tenants } from '../../support/gitops';

const PRUNE = { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' };
const inPhase = (phase: string) => ({ 'cdk8s-umbrella/phase': phase });
const secret = (annotations: object = {}, namespace = 'apps') => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: '123', namespace, annotations: { note: 'a\n\n---\nname: b\n', ...annotations } },
});

/** Synthesizes one state after another into one folder. */
function repository(format: string, ...more: string[]) {
  const cwd = scratch();
  const synth = (objects: object[], options: object = {}) => {
    writeTree(cwd, {
      'umbrella.yaml': JSON.stringify({ ...LEAN, include: objects.length > 0 ? ['mine.json'] : [], ...options }),
      'mine.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }),
    });
    return umbrella(['synth', 'umbrella.yaml', '--format', format, ...more], { cwd });
  };
  return { cwd, synth, status: async (...args: Parameters<typeof synth>) => (await synth(...args)).status };
}

describe('under Flux, a move to a later phase', () => {
  test('is refused, and the output stays as it was', async () => {
    const { cwd, synth } = repository('flux');
    await synth([secret()]);
    const before = readTree(join(cwd, 'dist'));
    const { status, stderr } = await synth([secret({ ...inPhase('policies'), ...PRUNE })]);
    expect(status).toBe(1);
    expect(stderr).toContain('Secret apps/123: from dist/stack/10-config/10-config.yaml to dist/stack/70-policies/');
    expect(readTree(join(cwd, 'dist'))).toEqual(before);
  });

  test('is allowed once the earlier output has the marker', async () => {
    const { status } = repository('flux');
    expect(await status([secret(PRUNE)])).toBe(0);
    expect(await status([secret(inPhase('policies'))])).toBe(0);
  });

  test('is allowed once the old file is removed', async () => {
    const { cwd, status } = repository('flux');
    await status([secret()]);
    rmSync(join(cwd, 'dist/stack/10-config/10-config.yaml'));
    expect(await status([secret(inPhase('policies'))])).toBe(0);
  });

  test('is seen in a fleet, and in files with CRLF', async () => {
    const { cwd, status } = repository('flux', '--fleet');
    await status([secret()]);
    const files = Object.entries(readTree(cwd)).map(([path, text]) => [path, text.replaceAll('\n', '\r\n')]);
    writeTree(cwd, Object.fromEntries(files));
    expect(await status([secret(inPhase('workloads'))])).toBe(1);
  });
});

test('Flux may move an object to an earlier phase, drop it, and reshard', async () => {
  const { status } = repository('flux');
  const shards = (count: number) => ({ ...tenants('a', 'b'), gitops: { ...LEAN.gitops, flux: { shards: count } } });
  expect(await status([secret(inPhase('policies'))], shards(2))).toBe(0);
  expect(await status([secret()], shards(2))).toBe(0);
  expect(await status([], shards(3))).toBe(0);
});

describe.each(['flux', 'argocd'])('under --format %s', (format) => {
  const namespace = (annotations: object = { 'cdk8s-umbrella/keep': 'false' }) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'shop', annotations },
  });

  test('a new tenant cannot take over a namespace that would be pruned on the way', async () => {
    const { synth, status } = repository(format);
    await synth([namespace(), secret({}, 'shop')]);
    const refusal = await synth([secret({}, 'shop')], tenants('shop'));
    expect(refusal.status).toBe(1);
    expect(refusal.stderr).toMatch(/Namespace shop: from [^]*Secret shop\/123: from/);

    expect(await status([namespace(PRUNE), secret(PRUNE, 'shop')])).toBe(0);
    expect(await status([secret({}, 'shop')], tenants('shop'))).toBe(0);
  });

  test('an object may move from one cluster of a fleet to another', async () => {
    const cwd = scratch({ 'a.json': JSON.stringify(secret()), 'b.json': JSON.stringify(secret(inPhase('policies'))) });
    for (const [one, two] of [
      [['a.json'], []],
      [[], ['b.json']],
    ]) {
      const text = (include: unknown) => JSON.stringify({ ...LEAN, include });
      writeTree(cwd, { 'one.yaml': text(one), 'two.yaml': text(two) });
      expect((await umbrella(['synth', 'one.yaml', 'two.yaml', '--format', format], { cwd })).status).toBe(0);
    }
  });
});

test('a CRD that leaves an OLM bundle gets a warning', async () => {
  const { synth } = repository('olm');
  const options = { containerRegistry: 'registry.example.org/a', crds: { enabled: true } };
  expect((await synth([], options)).stderr).not.toContain('no longer holds');
  const { status, stderr } = await synth([], { ...options, crds: { enabled: false } });
  expect(status).toBe(0);
  expect(stderr).toMatch(/warning: dist\/bundle: no longer holds .*authpolicies\.kuadrant\.io.*OLM v1 deletes/);
});
