import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../../src/core/finding';
import { PHASES, phaseSlug } from '../../../src/core/phase';
import { shardTenants } from '../../../src/synth/flux/shards';
import { scratch } from '../../support/cli';
import {
  add,
  documents,
  documentsIn,
  EVERYTHING,
  type Files,
  filesOf,
  GITOPS,
  LEAN,
  manifests,
  output,
  policy,
  tenants,
  under,
  unmarked,
} from '../../support/gitops';
import { describeWith } from '../../support/needs';
import { find, planOf } from '../../support/stack';

const write = (...args: Parameters<typeof planOf>) => filesOf('flux', planOf(...args));
const withFlux = (flux: object, ...names: string[]) =>
  write({ ...LEAN, ...tenants(...names), gitops: { ...GITOPS, flux } });
const kustomizations = (files: Files) => documentsIn(files, /^stack\/(phases|shards)\.yaml/);
const shardsOf = (files: Files) => documents(files['stack/shards.yaml']);
const MARKS = /^kustomize\.toolkit\.fluxcd\.io\/(name|namespace|substitute)$/;

test('chains a Kustomization for every phase, and deletes nothing when one goes', () => {
  const all = kustomizations(write(LEAN));
  const names = PHASES.map((phase) => `kuadrant-${phaseSlug(phase)}`);
  expect(all.map(({ metadata }) => metadata.name)).toEqual(names);
  expect(all.map(({ spec }) => spec.dependsOn?.[0].name)).toEqual([undefined, ...names.slice(0, -1)]);
  for (const { spec } of all) expect(spec).toMatchObject({ wait: true, prune: true, deletionPolicy: 'Orphan' });
});

test('gives each Kustomization the health expressions of its kinds', () => {
  const files = write(LEAN, (stack) => {
    add(stack, 'kuadrant.io/v1 AuthPolicy', 'auth', policy('Gateway', 'public'));
    add(stack, 'v1 PersistentVolumeClaim', 'data');
  });
  const kinds = kustomizations(files)
    .filter(({ spec }) => spec.healthCheckExprs)
    .map(({ metadata, spec }) => [metadata.name, spec.healthCheckExprs.map(({ kind }: any) => kind).sort()]);
  expect(Object.fromEntries(kinds)).toEqual({
    'kuadrant-30-workloads': ['Authorino', 'Limitador', 'PersistentVolumeClaim'],
    'kuadrant-60-kuadrant': ['Kuadrant'],
    'kuadrant-70-policies': ['AuthPolicy'],
  });
});

test("keeps what another tool's marker keeps", () => {
  const annotations = { 'helm.sh/resource-policy': 'keep' };
  const files = write(LEAN, (stack) => add(stack, 'v1 Secret', 'mine', { metadata: { annotations } }));
  expect(find(documentsIn(files, /10-config\.yaml/), 'Secret', 'mine').metadata.annotations).toEqual({
    ...annotations,
    'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  });
});

test('warns of an object that needs a namespace and has none', () => {
  const warnings: Finding[] = [];
  const plan = planOf(LEAN, (stack) => {
    for (const type of ['v1 ConfigMap', 'v1 PersistentVolume', 'example.com/v1 Widget']) {
      add(stack, type, 'bare', { metadata: { namespace: undefined } });
    }
  });
  filesOf('flux', plan, '', warnings);
  expect(warnings.map(({ object }) => object)).toEqual(['ConfigMap bare']);
});

test('decrypts with SOPS in every Kustomization, and warns where it was not told to', () => {
  const encrypted = { data: { key: 'ENC[AES256_GCM,data:YQ==,type:str]' }, sops: { mac: 'ENC[b]', version: '3.9.0' } };
  const run = (flux: object) => {
    const warnings: Finding[] = [];
    const options = { ...LEAN, ...tenants('a'), gitops: { ...GITOPS, flux } };
    const plan = planOf(options, (stack) => add(stack, 'v1 Secret', 'mine', encrypted));
    return { files: filesOf('flux', plan, '', warnings), warned: warnings.map(({ object }) => object) };
  };
  expect(run({}).warned).toEqual(['Secret apps/mine']);
  const { files, warned } = run({ decryptionSecretName: 'age' });
  expect(warned).toEqual([]);
  expect(find(documentsIn(files, /10-config\.yaml/), 'Secret', 'mine')).toMatchObject(encrypted);
  for (const { spec } of kustomizations(files)) {
    expect(spec.decryption).toEqual({ provider: 'sops', secretRef: { name: 'age' } });
  }
});

describe('the source', () => {
  const sourceOf = (gitops: object) =>
    documents(write({ ...LEAN, gitops: { ...GITOPS, ...gitops } })['stack/source.yaml'])[0].spec;

  test.each([
    ['release/1', { branch: 'release/1' }],
    ['refs/tags/v1', { name: 'refs/tags/v1' }],
    ['ab'.repeat(20), { commit: 'ab'.repeat(20) }],
  ])('follows %s', (revision, ref) => expect(sourceOf({ revision }).ref).toEqual(ref));

  test.each([
    ['v1.2.3', 1],
    ['1a2b3c4', 1],
    ['refs/tags/v1.2.3', 0],
    ['release-1.2.3', 0],
    ['ab'.repeat(20), 0],
  ])('at %s gets %i warnings that it is taken for a branch', (revision, count) => {
    const warnings: Finding[] = [];
    filesOf('flux', planOf({ ...LEAN, gitops: { ...GITOPS, revision } }), '', warnings);
    expect(warnings.filter(({ field }) => field === 'gitops.revision')).toHaveLength(count);
  });

  test("spells out Git's short form", () => {
    expect(sourceOf({ repoUrl: 'git@git.example.com:team/a.git', flux: { secretName: 'key' } })).toMatchObject({
      url: 'ssh://git@git.example.com/team/a.git',
      secretRef: { name: 'key' },
    });
  });

  test('can be one that exists', () => {
    const files = write({ ...LEAN, gitops: { path: '.', flux: { sourceRef: { name: 'flux-system' } } } });
    expect(files['stack/source.yaml']).toBeUndefined();
    expect(kustomizations(files)[0].spec).toMatchObject({
      path: './stack/00-crds',
      sourceRef: { kind: 'GitRepository', name: 'flux-system' },
    });
  });

  test.each([
    [{ revision: 'HEAD' }, 'gitops.revision'],
    [{ repoUrl: 'git://git.example.com/a.git' }, 'gitops.repoUrl'],
    [{ flux: { sourceRef: { name: 'a' }, secretName: 'b' } }, 'gitops.flux.secretName'],
  ])('is refused for %j', (gitops, field) => expect(() => sourceOf(gitops)).toThrow(field));
});

describe('shards', () => {
  test('are the same in every release', () => {
    // printf tenant-a | sha256sum: the eighth digit, plus one.
    expect(Object.keys(withFlux({}, 'tenant-a', 'tenant-b')).filter((path) => path.endsWith('.tenant.yaml'))).toEqual([
      'stack/tenants/16-of-16/tenant-a.tenant.yaml',
      'stack/tenants/16-of-16/tenant-b.tenant.yaml',
    ]);
  });

  test('wait for the Kuadrant resource, and not for the policies', () => {
    for (const { spec } of shardsOf(withFlux({}, 'a')))
      expect(spec.dependsOn).toEqual([{ name: 'kuadrant-60-kuadrant' }]);
  });

  test('stay when their last tenant goes, so that they can prune it', () => {
    expect(shardsOf(withFlux({}, 'a'))).toEqual(shardsOf(withFlux({}, 'a', 'b', 'c')));
    expect(shardsOf(withFlux({ shards: 2 }))).toHaveLength(2);
  });

  test('share no name or path with those of another count, so none of the old ones can prune', () => {
    const [before, after] = [withFlux({ shards: 2 }, 'a', 'b', 'c'), withFlux({ shards: 3 }, 'a', 'b', 'c')];
    for (const { metadata, spec } of shardsOf(before)) {
      expect(spec.deletionPolicy).toBe('Orphan');
      expect(shardsOf(after).map((shard) => shard.metadata.name)).not.toContain(metadata.name);
      expect(Object.keys(under('./clusters/prod', after)).filter((path) => path.startsWith(spec.path))).toEqual([]);
    }
    expect(unmarked(documentsIn(after, /\.tenant\./))).toEqual(unmarked(documentsIn(before, /\.tenant\./)));
  });

  test('hold 10,000 tenants evenly by default, and refuse more than a Kustomization can list', () => {
    const plan = planOf({ ...LEAN, ...tenants('tenant-00000') });
    const objects = plan.objects.filter(({ tenant }) => tenant);
    const many = new Map(Array.from({ length: 10_000 }, (_, index) => [`tenant-${index}`, objects]));
    for (const shard of shardTenants(plan, many)) expect(Math.abs(shard.tenants.size - 625)).toBeLessThan(100);
    expect(() => shardTenants(plan, many, 2)).toThrow('gitops.flux.shards');
  });
});

describeWith(['flux'], 'flux build', () => {
  function build(root: string, kustomization: any): any[] {
    const file = join(scratch(), 'kustomization.json');
    writeFileSync(file, JSON.stringify(kustomization));
    const { metadata, spec } = kustomization;
    const args = [metadata.name, '--path', spec.path, '--kustomization-file', file, '--dry-run'];
    return documents(output('flux', ['build', 'kustomization', ...args], root));
  }

  test("gives the Plan's objects, each once and in its phase, apart from Flux's marks", () => {
    const plan = planOf({ ...EVERYTHING, gitops: { ...GITOPS, flux: { shards: 4 } } });
    const files = filesOf('flux', plan);
    const root = scratch(under(GITOPS.path, files));
    const built = kustomizations(files).map((kustomization) => build(root, kustomization));
    const expected = (keep: (object: (typeof plan.objects)[number]) => boolean) =>
      unmarked(manifests({ ...plan, objects: plan.objects.filter(keep) }));
    for (const phase of PHASES) {
      expect(unmarked(built[phase]!, MARKS)).toEqual(expected((object) => object.phase === phase && !object.tenant));
    }
    expect(unmarked(built.slice(PHASES.length).flat(), MARKS)).toEqual(expected(({ tenant }) => tenant !== undefined));
  });

  test("leaves users' text alone once substitution is switched on", () => {
    const texts = { braces: 'echo ${HOME} ${cluster}', dollars: 'kill $$', plain: 'costs $5' };
    const files = write(LEAN, (stack) => {
      for (const [name, text] of Object.entries(texts)) add(stack, 'v1 ConfigMap', name, { data: { text } });
      const annotations = { 'kustomize.toolkit.fluxcd.io/substitute': 'enabled' };
      add(stack, 'v1 ConfigMap', 'wanted', { metadata: { annotations }, data: { text: 'in ${cluster}' } });
    });
    const config = find(kustomizations(files), 'Kustomization', 'kuadrant-10-config');
    config.spec.postBuild = { substitute: { cluster: 'prod' } };
    const built = build(scratch(under(GITOPS.path, files)), config);
    for (const [name, text] of Object.entries({ ...texts, wanted: 'in prod' })) {
      expect(find(built, 'ConfigMap', name).data).toEqual({ text });
    }
  });

  test('of a folder that Flux was bootstrapped on gives only the Kustomizations, and keeps Flux', () => {
    const files = withFlux({ shards: 1 }, 'a');
    const own = 'apiVersion: v1\nkind: Namespace\nmetadata: { name: flux-system }\n';
    const root = scratch(under(GITOPS.path, { ...files, 'flux-system/components.yaml': own }));
    const [first] = kustomizations(files);
    const built = build(root, { ...first, spec: { ...first.spec, path: `./${GITOPS.path}` } });
    expect(built.map(({ kind }) => kind).sort()).toEqual([
      'GitRepository',
      ...Array(9).fill('Kustomization'),
      'Namespace',
    ]);
  });
});
