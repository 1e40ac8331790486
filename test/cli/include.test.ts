import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildKustomization } from '../../src/readers/kustomize';
import { scratch, umbrella } from '../support/cli';
import { documents } from '../support/gitops';
import { describeWith } from '../support/needs';

const STACK = { 'umbrella.yaml': 'kuadrantOperator: { enabled: false }\ninclude: [mine]\n' };
const configMap = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\n`;
const synth = (cwd: string) => umbrella(['synth', '--out', '-'], { cwd });

test('follows a linked folder, and not round in a circle', async () => {
  const cwd = scratch({ ...STACK, 'mine/a.yaml': configMap('a'), 'mine/README': '', 'shared/b.yaml': configMap('b') });
  symlinkSync('../shared', join(cwd, 'mine/shared'));
  symlinkSync('../mine', join(cwd, 'shared/back'));
  expect(documents((await synth(cwd)).stdout).map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
});

test('refuses a link that leads nowhere', async () => {
  const cwd = scratch({ ...STACK, 'mine/a.yaml': configMap('a') });
  symlinkSync('../shared', join(cwd, 'mine/shared'));
  expect(await synth(cwd)).toMatchObject({ status: 2, stderr: expect.stringContaining('mine/shared') });
});

test('drops what the server wrote from an object that was saved with kubectl get', async () => {
  const object = { apiVersion: 'v1', kind: 'ConfigMap', data: { a: 'b' } };
  const metadata = { name: 'a', namespace: 'apps', annotations: { mine: 'stays' } };
  const saved = {
    ...object,
    metadata: {
      ...metadata,
      annotations: { ...metadata.annotations, 'kubectl.kubernetes.io/last-applied-configuration': '{}' },
      uid: '5d5b3c1e-0000-4000-8000-000000000000',
      resourceVersion: '123',
      generation: 3,
      creationTimestamp: '2024-01-01T00:00:00Z',
      managedFields: [{ manager: 'kubectl' }],
    },
    status: { observedGeneration: 3 },
  };
  const { stdout } = await synth(scratch({ ...STACK, 'mine/a.json': JSON.stringify(saved) }));
  expect(documents(stdout)).toEqual([{ ...object, metadata }]);
});

describeWith(['kustomize', 'kubectl'], 'a Kustomize folder', () => {
  const files = {
    ...STACK,
    'base/a.yaml': configMap('a'),
    'base/kustomization.yaml': 'resources: [a.yaml]\n',
    'mine/patch.yaml': `${configMap('a')}data: { b: c }\n`,
    'mine/kustomization.yaml': 'resources: [../base]\nnamespace: prod\npatches: [{ path: patch.yaml }]\n',
  };

  test('is built, and its patches are not taken for objects', async () => {
    expect(documents((await synth(scratch(files))).stdout)).toEqual([
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace: 'prod' }, data: { b: 'c' } },
    ]);
  });

  test('is built by kubectl where there is no kustomize, and says so where there is neither', () => {
    const [folder, PATH] = [join(scratch(files), 'mine'), scratch()];
    expect(() => buildKustomization(folder, { PATH })).toThrow('needs kustomize or kubectl');
    symlinkSync(execFileSync('which', ['kubectl'], { encoding: 'utf8' }).trim(), join(PATH, 'kubectl'));
    expect(buildKustomization(folder, { PATH })).toBe(buildKustomization(folder));
  });

  test("gives Kustomize's own complaint", async () => {
    const { status, stderr } = await synth(scratch({ ...files, 'base/kustomization.yaml': 'resources: [b.yaml]\n' }));
    expect(status).toBe(2);
    expect(stderr).toMatch(/mine.kustomization.yaml: kustomize cannot build it: .*b\.yaml/);
  });
});

test.each([
  'resources: [https://user:token@git.example.com/a.git//b]',
  'components: ["git@git.example.com:a/b"]',
  'patches: [{ path: "https://example.com/patch.yaml" }]',
  'configMapGenerator: [{ name: a, files: ["key=https://example.com/a"] }]',
  'transformers: [plugin.yaml]',
])('refuses what a base would fetch, before any program runs: %s', (text) => {
  const cwd = scratch({
    'kustomization.yaml': 'resources: [base]',
    'base/kustomization.yaml': text,
    'base/plugin.yaml': 'kind: PatchTransformer\npath: https://example.com/patch.yaml',
  });
  const build = () => buildKustomization(cwd, { PATH: scratch() });
  expect(build).toThrow(/base.kustomization.yaml: names .*example.com.*nothing is fetched/);
  expect(build).not.toThrow('token');
});
