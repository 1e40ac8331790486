import { join } from 'node:path';
import type { FormatName } from '../../../src/synth/formats';
import { scratch } from '../../support/cli';
import { CONTROL_PLANE, type ControlPlane, START_TIMEOUT, startControlPlane } from '../../support/control-plane';
import { add, documents, documentsIn, EVERYTHING, filesOf, GITOPS, output, policy } from '../../support/gitops';
import { describeWith } from '../../support/needs';
import { find, planOf } from '../../support/stack';

jest.mock('../../../src/synth/controller/image', () => ({ imageFiles: () => [] }));

const DIGEST = `sha256:${'ab'.repeat(32)}`;
const TUNED = {
  ...EVERYTHING,
  imagePullSecrets: ['pull'],
  gitops: {
    ...GITOPS,
    repoUrl: 'git@git.example.com:platform.git',
    revision: 'refs/tags/v1',
    name: 'a'.repeat(40),
    argocd: { destination: { name: 'edge' }, automated: false, pruneRemovedTenants: true },
    flux: {
      decryptionSecretName: 'age',
      secretName: 'git',
      serviceAccountName: 'deployer',
      kubeConfigSecretName: 'edge',
      shards: 2,
      timeout: '90s',
    },
  },
  olm: {
    version: '2.0.0-rc.1',
    replaces: '1.5.2',
    skips: ['1.5.3'],
    catalogImage: `registry.example.com:5000/team/catalog@${DIGEST}`,
    serviceAccountName: 'installer',
  },
};

describeWith([...CONTROL_PLANE, 'flux', 'upstream'], "against the tools' own CRDs", () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await startControlPlane({ controllers: false });
    const flux = output('flux', ['install', '--export', '--components=source-controller,kustomize-controller']);
    await plane.installCrds(
      flux.split(/^---$/m).filter((text) => /^ {2}name: (gitrepositories|kustomizations)\./m.test(text)),
    );
    await plane.installNeighbours('argo-cd/application', 'olm-v0', 'olm-v1');
    for (const name of ['argocd', 'flux-system', 'kuadrant-system', 'umbrella-system']) {
      await plane.request('POST', '/api/v1/namespaces', { metadata: { name } });
    }
  }, START_TIMEOUT);
  afterAll(() => plane?.stop());

  async function accepted(items: any[]): Promise<string[]> {
    const args = ['create', '--dry-run=server', '--validate=strict', '-o', 'name', '-f', '-'];
    const { stdout } = await plane.kubectl(args, { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
    expect(stdout.trim().split('\n')).toHaveLength(items.length);
    return [...new Set(items.map(({ kind }) => kind))].sort();
  }

  describe.each([
    ['the defaults', EVERYTHING],
    ['every option', TUNED],
  ])('with %s', (_name, options) => {
    const plan = planOf(options, (stack) =>
      add(stack, 'kuadrant.io/v1 AuthPolicy', 'auth', policy('Gateway', 'public')),
    );
    const written = (format: FormatName, path: RegExp) => documentsIn(filesOf(format, plan, 'Prod EU'), path);

    test("Argo CD's objects are valid, and so is a tenant's Application", async () => {
      const objects = written('argocd', /^(application|health\/|manifests\/71-)/);
      const { apiVersion, spec } = find(objects, 'ApplicationSet');
      const tenant = JSON.parse(JSON.stringify(spec.template).replace(/\{\{ \.path\.\w+ \}\}/g, 'tenant-a'));
      expect(await accepted([...objects, { apiVersion, kind: 'Application', ...tenant }])).toEqual([
        'Application',
        'ApplicationSet',
        'ConfigMap',
      ]);
    });

    test("Flux's objects are valid", async () => {
      const objects = written('flux', /^stack\/(source|phases|shards)/);
      expect(await accepted(objects)).toEqual(['GitRepository', 'Kustomization']);
      // Flux puts the name in a label of everything that it applies.
      for (const { metadata } of objects) expect(metadata.name.length).toBeLessThanOrEqual(63);
    });

    test("OLM's objects are valid, and so are the Deployments in the CSV", async () => {
      const objects = written('olm', /^install\/|clusterserviceversion/);
      const deployments = find(objects, 'ClusterServiceVersion').spec.install.spec.deployments.map(
        ({ name, label, spec }: any) => ({
          apiVersion: 'apps/v1',
          kind: 'Deployment',
          metadata: { name, labels: label },
          spec,
        }),
      );
      expect(await accepted([...objects, ...deployments])).toEqual([
        ...['CatalogSource', 'ClusterCatalog', 'ClusterExtension', 'ClusterServiceVersion'],
        ...['Deployment', 'OperatorGroup', 'Subscription'],
      ]);
    });
  });

  test("the controller's bundle and what installs it are valid", async () => {
    const files = filesOf('controller', planOf({ controller: { image: 'registry.example.com/team/umbrella:1' } }));
    expect(await accepted(documentsIn(files, /^olm\/install\/|clusterserviceversion/))).toEqual([
      ...['CatalogSource', 'ClusterCatalog', 'ClusterExtension', 'ClusterServiceVersion'],
      ...['OperatorGroup', 'Subscription'],
    ]);
  });

  test('a misspelt field would have been refused', async () => {
    const [application] = documents(filesOf('argocd', planOf({ gitops: GITOPS }))['application.yaml']);
    application.spec.syncPolicy.syncOption = [];
    await expect(accepted([application])).rejects.toThrow('unknown field');
  });

  test("the health patch leaves Argo CD's other settings", async () => {
    const input = filesOf('argocd', planOf({ gitops: GITOPS }))['health/argocd-cm.yaml'];
    await plane.kubectl([
      '-n',
      'argocd',
      'create',
      'configmap',
      'argocd-cm',
      '--from-literal=url=https://cd.example.com',
    ]);
    const file = join(scratch({ 'patch.yaml': input! }), 'patch.yaml');
    const { stdout } = await plane.kubectl([
      '-n',
      'argocd',
      'patch',
      'configmap',
      'argocd-cm',
      '--patch-file',
      file,
      '-o',
      'json',
    ]);
    await plane.kubectl(['-n', 'argocd', 'delete', 'configmap', 'argocd-cm']);
    expect(JSON.parse(stdout).data).toEqual({ url: 'https://cd.example.com', ...documents(input)[0].data });
  });
});
