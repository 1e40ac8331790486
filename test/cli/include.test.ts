import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, umbrella } from '../support/cli';
import { documents } from '../support/gitops';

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

test('says that it does not run Kustomize', async () => {
  const cwd = scratch({ ...STACK, 'mine/a.yaml': configMap('a'), 'mine/kustomization.yaml': 'resources: [a.yaml]\n' });
  const { status, stderr } = await synth(cwd);
  expect(status).toBe(2);
  expect(stderr).toContain('mine/kustomization.yaml: is for Kustomize');
});
