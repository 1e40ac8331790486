/** Add-ons in the formats that hand plain manifests to a tool. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { documents, documentsIn, output, unmarked } from '../../support/gitops';
import { describeWith } from '../../support/needs';
import { find } from '../../support/stack';
import { ADDONS, list, Project, widgets } from '../addons';

const project = new Project();
const ARGO = 'argocd.argoproj.io/';
const FLUX = 'kustomize.toolkit.fluxcd.io/';
let plain: any[];
const inOrder = (objects: any[]) => objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
const MILESTONES = [
  ...['CustomResourceDefinition gadgets.example.org', 'CustomResourceDefinition widgets.example.com', 'Job prepare'],
  ...['Deployment widgets', 'Widget first', 'Job verify', 'Deployment authorino-operator'],
];
const milestones = (objects: any[]) => inOrder(objects).filter((name) => MILESTONES.includes(name));

beforeAll(async () => {
  plain = documentsIn((await project.synth('yaml')).files, /\.yaml$/);
});

test('under Argo CD each step is a wave before the phases, and a Job is a hook of its wave', async () => {
  const objects = documentsIn((await project.synth('argocd')).files, /^manifests\//);
  expect(unmarked(objects, /^argocd/)).toEqual(unmarked(plain, /^argocd/));
  const waves = MILESTONES.map((name) => objects[inOrder(objects).indexOf(name)]).map(({ metadata }) =>
    Number(metadata.annotations[`${ARGO}sync-wave`]),
  );
  expect(waves).toEqual([...new Set(waves)].sort((a, b) => a - b));
  expect(waves.at(-2)).toBeLessThan(0);
  const hooks = objects.filter(({ metadata }) => metadata.annotations[`${ARGO}hook`] === 'Sync');
  expect(inOrder(hooks)).toEqual(['Job prepare', 'Job verify']);
});

test('under OLM the add-ons stand beside the bundle, and the command says so', async () => {
  const { files, stderr } = await project.synth('olm');
  expect(stderr).toContain('OLM neither installs nor upgrades them');
  expect(milestones(documentsIn(files, /^addons\//))).toEqual(MILESTONES.slice(0, -1));
  expect(
    Object.keys(files).filter((path) => /widgets|gadgets/.test(files[path]!) && /^(bundle|before|after)/.test(path)),
  ).toEqual([]);
});

describe('under Flux', () => {
  const namesOf = (files: Record<string, string>) =>
    documents(files['stack/phases.yaml']).map((it) => it.metadata.name);

  test('a Job for upgrades is made anew when it changes, and one for the install runs once', async () => {
    const objects = documentsIn((await project.synth('flux')).files, /addons\/.*\/00-/);
    expect(find(objects, 'Job', 'prepare').metadata.annotations).toEqual({ [`${FLUX}force`]: 'enabled' });
    expect(find(objects, 'Job', 'verify').metadata.annotations).toEqual({ [`${FLUX}ssa`]: 'IfNotPresent' });
  });

  test('reordering the add-ons renames no Kustomization, and a long name fits in a label', async () => {
    const addons = [ADDONS[0], { ...ADDONS[1], name: 'w'.repeat(40) }];
    const own = new Project();
    const before = namesOf((await own.synth('flux', { addons })).files);
    const after = namesOf((await own.synth('flux', { addons: addons.toReversed() })).files);
    expect(after).not.toEqual(before);
    expect(after.toSorted()).toEqual([...new Set(before)].sort());
    expect(before.filter((name) => name.length > 63)).toEqual([]);
  });

  test('an object may move to an earlier add-on, and not to a later one, whatever their names', async () => {
    const own = new Project();
    const map = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
    const addons = ['z', 'a'].map((name) => ({ name, manifests: `${name}.json` }));
    const put = (z: object[], a: object[]) =>
      own.synth('flux', { addons }, { 'z.json': list([map('z'), ...z]), 'a.json': list([map('a'), ...a]) });
    await put([], [map('moves')]);
    expect((await put([map('moves')], [])).status).toBe(0);
    expect(await put([], [map('moves')])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Flux would delete'),
    });
  });
});

describeWith(['kustomize', 'flux'], 'judged by the real tools', () => {
  test('Kustomize builds the objects of the YAML format, in their order', async () => {
    const { out } = await project.synth('kustomize', {}, { 'widgets.json': list(widgets()) });
    const built = documents(output('kustomize', ['build', out]));
    expect(built).toEqual(plain);
    expect(milestones(built)).toEqual(MILESTONES);
  });

  test('Flux builds each step, and each waits for the one before', async () => {
    const all = documents((await project.synth('flux')).files['stack/phases.yaml']);
    const names = all.map(({ metadata }) => metadata.name);
    expect(all.map(({ spec }) => spec.dependsOn?.[0].name)).toEqual([undefined, ...names.slice(0, -1)]);
    const built = all.slice(0, names.indexOf('kuadrant-00-crds')).map((kustomization) => {
      const { metadata, spec } = kustomization;
      const file = join(project.dir, 'kustomization.json');
      writeFileSync(file, JSON.stringify(kustomization));
      const args = [metadata.name, '--path', spec.path, '--kustomization-file', file, '--dry-run'];
      return documents(output('flux', ['build', 'kustomization', ...args], project.dir));
    });
    expect(built.map(milestones).filter((step) => step.length > 0)).toEqual(MILESTONES.slice(0, -1).map((it) => [it]));
    expect(unmarked(built.flat(), /^kustomize/)).toEqual(unmarked(plain.slice(0, built.flat().length), /^kustomize/));
  });
});
