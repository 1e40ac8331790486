import type { Finding } from '../../../src/core/finding';
import { dig } from '../../../src/core/manifest';
import { Phase } from '../../../src/core/phase';
import {
  add,
  changed,
  documents,
  documentsIn,
  EVERYTHING,
  type Files,
  filesOf,
  GITOPS,
  LEAN,
  manifests,
  tenants,
  unmarked,
  workload,
} from '../../support/gitops';
import { find, planOf } from '../../support/stack';

const [WAVE, SYNC, COMPARE] = ['sync-wave', 'sync-options', 'compare-options'].map(
  (key) => `argocd.argoproj.io/${key}`,
) as [string, string, string];
const write = (...args: Parameters<typeof planOf>) => filesOf('argocd', planOf(...args));
const withArgoCd = (argocd: object) => write({ ...LEAN, ...tenants('a'), gitops: { ...GITOPS, argocd } });
const synced = (files: Files) => documentsIn(files, /^(manifests|tenants)\//);
const applicationOf = (files: Files) => find(documents(files['application.yaml']), 'Application');
const setOf = (files: Files) => find(documentsIn(files, /^(application|manifests\/71-)/), 'ApplicationSet');

describe('a whole stack', () => {
  const plan = planOf(EVERYTHING);
  const files = filesOf('argocd', plan);
  const objects = synced(files).filter(({ kind }) => kind !== 'ApplicationSet');

  test("is the Plan's objects, apart from Argo CD's marks", () => {
    const marks = /^argocd\.argoproj\.io\/(sync-wave|compare-options)$/;
    expect(unmarked(objects, marks)).toEqual(unmarked(manifests(plan)));
  });

  test('has a wave for each phase', () => {
    expect(objects.map(({ metadata }) => metadata.annotations[WAVE])).toEqual(
      plan.objects.map(({ phase }) => String(phase * 10)),
    );
  });

  test('has one Application, which applies on the server and deletes nothing when it goes', () => {
    const { metadata, spec } = applicationOf(files);
    expect(metadata.finalizers).toBeUndefined();
    expect(spec.source).toEqual({ repoURL: GITOPS.repoUrl, targetRevision: 'main', path: 'clusters/prod/manifests' });
    expect(spec.syncPolicy.syncOptions).toEqual(['ServerSideApply=true']);
    // Without `directory.recurse`, Argo CD reads one level.
    expect(Object.keys(files).filter((path) => /^manifests\/.*\//.test(path))).toEqual([]);
  });

  test('ignores the fields that operators own, and declares none of them', () => {
    const ignored: any[] = applicationOf(files).spec.ignoreDifferences;
    expect(
      find(
        ignored.map((it) => ({ ...it, metadata: it })),
        'Limitador',
      ).jsonPointers,
    ).toEqual(expect.arrayContaining(['/spec/limits', '/spec/metricLabelsDefault']));
    for (const { kind, name, jsonPointers } of ignored) {
      for (const pointer of jsonPointers)
        expect(dig(find(objects, kind, name), ...pointer.split('/').slice(1))).toBeUndefined();
    }
  });

  test('finds each tenant by its folder, and keeps them all if the ApplicationSet goes', () => {
    const { metadata, spec } = setOf(files);
    expect(spec.generators[0].git.directories).toEqual([{ path: 'clusters/prod/tenants/*' }]);
    expect(Object.keys(files).filter((path) => path.startsWith('tenants/'))).toEqual(
      ['123', 'kustomization', 'tenant-a'].map((name) => `tenants/${name}/manifests.yaml`),
    );
    expect(spec.syncPolicy).toEqual({ preserveResourcesOnDeletion: true });
    expect(spec.template.spec.syncPolicy.syncOptions).toEqual(['ServerSideApply=true']);
    expect(metadata.annotations).toMatchObject({ [WAVE]: '70', [SYNC]: 'Prune=false,Delete=false' });
  });

  test('keeps namespaces and CRDs from pruning and from deletion', () => {
    const kept = objects.filter(({ kind }) => ['Namespace', 'CustomResourceDefinition'].includes(kind));
    expect(kept.length).toBeGreaterThan(20);
    for (const { metadata } of kept) {
      expect(metadata.annotations).toMatchObject({ [SYNC]: 'Prune=false,Delete=false', [COMPARE]: 'IgnoreExtraneous' });
    }
  });
});

test.each([
  [{ 'helm.sh/resource-policy': 'keep', [SYNC]: 'Validate=false' }, 'Validate=false,Prune=false,Delete=false'],
  [{ 'kustomize.toolkit.fluxcd.io/prune': 'disabled', [SYNC]: ' Prune=confirm, ' }, 'Prune=confirm,Delete=false'],
  [{ [SYNC]: 'Replace=true' }, 'Replace=true'],
])("merges into a user's sync options: %j", (annotations, expected) => {
  const files = write(LEAN, (stack) => add(stack, 'v1 Secret', 'mine', { metadata: { annotations } }));
  expect(find(synced(files), 'Secret', 'mine').metadata.annotations[SYNC]).toBe(expected);
});

test("leaves a user's wave", () => {
  const files = write(LEAN, (stack) =>
    add(stack, 'v1 Secret', 'mine', { metadata: { annotations: { [WAVE]: '15' } } }),
  );
  expect(find(synced(files), 'Secret', 'mine').metadata.annotations[WAVE]).toBe('15');
});

test('puts a claim in the wave of its first pod, and in the last if it has none', () => {
  const mount = (claimName: string) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });
  const files = write(LEAN, (stack) => {
    for (const name of ['now', 'later', 'data-db-0', 'backups']) add(stack, 'v1 PersistentVolumeClaim', name);
    add(stack, 'apps/v1 Deployment', 'a', workload('a', mount('now')));
    add(stack, 'apps/v1 Deployment', 'b', workload('b', mount('later')), Phase.KUADRANT);
    add(
      stack,
      'apps/v1 StatefulSet',
      'db',
      workload('db', {}, { volumeClaimTemplates: [{ metadata: { name: 'data' } }] }),
    );
    add(stack, 'batch/v1 CronJob', 'backup', { spec: { jobTemplate: workload('backup', mount('backups')) } });
  });
  const claims = synced(files).filter(({ kind }) => kind === 'PersistentVolumeClaim');
  expect(Object.fromEntries(claims.map(({ metadata }) => [metadata.name, metadata.annotations[WAVE]]))).toEqual({
    now: '30',
    later: '60',
    'data-db-0': '30',
    backups: '70',
  });
});

test('keeps the ApplicationSet out of a cluster that Argo CD does not run in', () => {
  const files = withArgoCd({ destination: { name: 'edge' } });
  expect(documents(files['application.yaml']).map(({ kind }) => kind)).toEqual(['Application', 'ApplicationSet']);
  expect(synced(files).filter(({ apiVersion }) => apiVersion.startsWith('argoproj'))).toEqual([]);
  expect(applicationOf(files).spec.destination).toEqual({ name: 'edge', namespace: 'kuadrant-system' });
  expect(setOf(files).spec.template.spec.destination).toEqual({ name: 'edge', namespace: '{{ .path.basename }}' });
});

test('takes its own options', () => {
  const files = withArgoCd({ namespace: 'gitops', project: 'platform', automated: false, pruneRemovedTenants: true });
  const set = setOf(files);
  for (const { metadata } of [applicationOf(files), set, ...documents(files['health/argocd-cm.yaml'])]) {
    expect(metadata.namespace).toBe('gitops');
  }
  for (const { spec } of [applicationOf(files), set.spec.template]) {
    expect([spec.project, spec.syncPolicy.automated]).toEqual(['platform', undefined]);
  }
  expect(set.spec.syncPolicy.preserveResourcesOnDeletion).toBe(false);
  expect(() => withArgoCd({ destination: { name: 'a', server: 'https://a.example.com' } })).toThrow(
    'gitops.argocd.destination',
  );
});

describe('a failed sync', () => {
  const refreshes = (files: Files) => [
    applicationOf(files).spec.syncPolicy.retry.refresh,
    documents(setOf(files).spec.templatePatch ?? '')[0]?.spec.syncPolicy.retry.refresh,
  ];

  test('is retried with the newest commit, and nothing that Argo CD syncs has a field that 3.1 refuses', () => {
    const files = withArgoCd({});
    expect(refreshes(files)).toEqual([true, true]);
    expect(setOf(files).spec.template.spec.syncPolicy.retry).not.toHaveProperty('refresh');
  });

  test.each([{ retryRefresh: false }, { automated: false }])('stays on its commit with %j', (options) => {
    expect(refreshes(withArgoCd(options))).toEqual([undefined, undefined]);
  });
});

test('changes no manifest for a new revision', () => {
  expect(changed(write(LEAN), write({ ...LEAN, gitops: { ...GITOPS, revision: 'next' } }))).toEqual([
    'application.yaml',
  ]);
});

test('keeps braces in a revision out of the template', () => {
  const { spec } = setOf(write({ ...LEAN, ...tenants('a'), gitops: { ...GITOPS, revision: 'a{{b}}' } }));
  expect(spec.template.spec.source.targetRevision).toBe('a{{ "{{" }}b}}');
});

test('refuses text that would make Argo CD skip a file', () => {
  const data = { notes: 'use +argocd:skip-file-rendering' };
  expect(() => write(LEAN, (stack) => add(stack, 'v1 ConfigMap', 'notes', { data }))).toThrow(
    'ConfigMap apps/notes holds',
  );
});

test("the Application's folder exists when the stack is only tenants on another cluster", () => {
  const gitops = { ...GITOPS, argocd: { destination: { name: 'far' } } };
  const files = write({ kuadrantOperator: { enabled: false }, ...tenants('a'), gitops });
  expect(Object.keys(files).filter((path) => path.startsWith('manifests/'))).toEqual(['manifests/.gitkeep']);
});

test.each([
  ['.deploy/prod', ['gitops.path']],
  ['./deploy/v1.5', []],
  ['.', []],
])('warns only of a path that hides the tenants: %s', (path, fields) => {
  const warnings: Finding[] = [];
  filesOf('argocd', planOf({ ...LEAN, ...tenants('a'), gitops: { ...GITOPS, path } }), '', warnings);
  expect(warnings.map(({ field }) => field)).toEqual(fields);
});
