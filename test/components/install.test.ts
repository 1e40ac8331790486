import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { Authorino, Limitador, type Plan } from '../../src';
import { writeYaml } from '../../src/synth/yaml';
import { toYamlStream } from '../../src/synth/yaml/emit';
import { scratch } from '../support/cli';
import {
  CONTROL_PLANE,
  CONTROL_PLANE_1_29,
  type ControlPlane,
  eventually,
  START_TIMEOUT,
  startControlPlane,
} from '../support/control-plane';
import { describeWith, UPSTREAM } from '../support/needs';
import { manifestsOf, planOf } from '../support/stack';
import { merged } from './leaves';
import { alone, DIRECT, MCP, ofKind, REDIS } from './support';

const RESTRICTED = {
  'pod-security.kubernetes.io/enforce': 'restricted',
  'pod-security.kubernetes.io/warn': 'restricted',
};
const SERVER_SIDE = ['--server-side'];
const PRODUCTION = { highAvailability: true, networkPolicies: true, imagePullSecrets: ['pull'] };
const monitored = { serviceMonitor: { enabled: true } };

for (const [version, programs] of [
  [undefined, CONTROL_PLANE],
  ['1.29', CONTROL_PLANE_1_29],
] as const) {
  describeWith([...programs, 'upstream'], `on Kubernetes ${version ?? 'newest'}, under Pod Security restricted`, () => {
    let cluster: ControlPlane;
    beforeAll(async () => {
      cluster = await startControlPlane({ version });
      await cluster.installNeighbours('gateway-api/referencegrants', 'prometheus-operator/servicemonitors');
      await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: 'gateways' } });
    }, START_TIMEOUT);
    afterAll(() => cluster?.stop());

    const list = async (path: string): Promise<any[]> => (await cluster.request('GET', path)).body.items;

    /** Applies the files in the order of their names, with nothing in between but a wait for the CRDs. */
    async function apply(plan: Plan, flags: readonly string[]): Promise<string> {
      await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: plan.namespace, labels: RESTRICTED } });
      const folder = scratch(Object.fromEntries(writeYaml(plan)) as Record<string, string>);
      const files = readdirSync(folder).sort();
      const applyAll = async (names: string[]): Promise<string> => {
        const args = names.flatMap((name) => ['-f', join(folder, name)]);
        const { stdout, stderr } = await cluster.kubectl(['apply', '--validate=strict', ...flags, ...args]);
        expect(stderr).not.toMatch(/PodSecurity|unknown field|deprecated/);
        return stdout;
      };
      const first = await applyAll(files.filter((name) => name.startsWith('0')));
      await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all', '--timeout=180s']);
      return first + (await applyAll(files.filter((name) => !name.startsWith('0'))));
    }

    /** Every pod is admitted, and each Service leads to the pods of one Deployment, which is its own. */
    async function expectRunning(plan: Plan): Promise<void> {
      const manifests: any[] = plan.objects.map(({ manifest }) => manifest);
      const deployments = ofKind(manifests, 'Deployment');
      const scope = `namespaces/${plan.namespace}`;
      await eventually('every Deployment to be rolled out', async () =>
        (await list(`/apis/apps/v1/${scope}/deployments`)).every(
          ({ spec, status }) => status.readyReplicas === spec.replicas && status.replicas === spec.replicas,
        ),
      );
      const owner = (pod: string) => pod.replace(/-[a-z0-9]+-[a-z0-9]+$/, '');
      const wanted = ofKind(manifests, 'Service').map(({ metadata }) => {
        const component = plan.objects.find(({ manifest }) => manifest.metadata === metadata)!.component;
        const { manifest }: any = plan.objects.find(
          (o) => o.component === component && deployments.includes(o.manifest),
        )!;
        return [metadata.name, Array(manifest.spec.replicas ?? 1).fill(manifest.metadata.name)];
      });
      await eventually('the EndpointSlices', async () => {
        const found = (await list(`/apis/discovery.k8s.io/v1/${scope}/endpointslices`)).map(
          ({ metadata, endpoints, ports }) => {
            expect(ports.length).toBeGreaterThan(0);
            return [metadata.labels['kubernetes.io/service-name'], endpoints.map((e: any) => owner(e.targetRef.name))];
          },
        );
        expect(Object.fromEntries(found)).toEqual(Object.fromEntries(wanted));
        return true;
      });
    }

    /** The generation and the writers of each object, and all of it but the status. */
    async function stateOf(plan: Plan): Promise<unknown[]> {
      const input = toYamlStream(
        plan.objects.map(({ manifest: { apiVersion, kind, metadata } }) => ({ apiVersion, kind, metadata })),
      );
      const { stdout } = await cluster.kubectl(['get', '-f', '-', '-o', 'json', '--show-managed-fields'], { input });
      return JSON.parse(stdout).items.map(
        ({ status: _, metadata: { resourceVersion: __, ...metadata }, ...rest }: any) => ({
          ...rest,
          metadata: {
            ...metadata,
            managedFields: metadata.managedFields?.filter((f: any) => f.manager.startsWith('kubectl')),
          },
        }),
      );
    }

    async function install(plan: Plan, flags: readonly string[]): Promise<void> {
      await apply(plan, flags);
      await expectRunning(plan);
      const before = await stateOf(plan);
      expect(before).toHaveLength(plan.objects.length);
      await apply(plan, flags);
      expect(await stateOf(plan)).toEqual(before);
    }

    // In this order, so that client-side apply is the one to create the CRDs.
    test('the default stack installs client-side, and a second apply changes nothing', async () => {
      await install(planOf(), []);
    });

    test('a production stack with mcp-gateway installs server-side, and a second apply changes nothing', async () => {
      const options = { ...PRODUCTION, mcpGateway: MCP, limitador: { storage: REDIS }, kuadrantOperator: monitored };
      await install(planOf({ ...options, namespace: 'production' }), [...SERVER_SIDE, '--force-conflicts']);
    });

    test.each([
      ['server', SERVER_SIDE],
      ['client', []],
    ])('several direct servers share a namespace: %s-side', async (side, flags) => {
      const options = merged(DIRECT, PRODUCTION, {
        namespace: `direct-${side}`,
        crds: { enabled: false },
        authorino: { ...monitored, clusterWide: true, listener: { tls: { certSecretRef: { name: 'tls' } } } },
        limitador: { storage: REDIS, limits: [{ namespace: 'api', max_value: 5, seconds: 1 }] },
      });
      const plan = planOf(options, (stack) => {
        new Authorino(stack, 'b', { mode: 'direct', name: 'b', replicas: 1, autoscaling: { maxReplicas: 3 } });
        new Limitador(stack, 'c', { mode: 'direct', name: 'c', storage: { disk: {} } });
      });
      await install(plan, flags);
    });

    test('a change of limits rolls no pod, and the storage can move to disk and back', async () => {
      const generations: number[] = [];
      const limits = [{ namespace: 'api', max_value: 5, seconds: 1 }];
      for (const options of [{}, { limits }, { storage: { disk: {} } }, { storage: REDIS }]) {
        await apply(planOf(alone('limitador', 'direct', options, { namespace: 'changes' })), SERVER_SIDE);
        const [deployment] = await list('/apis/apps/v1/namespaces/changes/deployments');
        generations.push(deployment.metadata.generation);
      }
      expect(generations).toEqual([1, 1, 2, 3]);
    });

    test('the API server takes every Authorino and Limitador sample in both modes', async () => {
      const manifests = (['authorino', 'limitador'] as const).flatMap((server) => {
        const folder = join(UPSTREAM, 'samples', server === 'authorino' ? 'Authorino' : 'Limitador');
        return readdirSync(folder).flatMap((file, index) =>
          (['operator', 'direct'] as const).flatMap((mode) => {
            // One sample has a placeholder that no StorageClass can be named, which we warn of.
            const text = readFileSync(join(folder, file), 'utf8').replace('customClass', 'custom');
            const options = { ...parse(text).spec, name: `sample${index}` };
            const { objects } = planOf(
              alone(server, mode, options, { namespace: 'default', crds: { enabled: false } }),
            );
            return objects
              .filter(({ part }) => /^(resource|deployment|claim|service)$/.test(part ?? ''))
              .map((o) => o.manifest);
          }),
        );
      });
      await cluster.installCrds(ofKind(manifestsOf(), 'CustomResourceDefinition'));
      const args = ['create', '--dry-run=server', '--validate=strict', '--warnings-as-errors', '-f', '-'];
      const { stdout } = await cluster.kubectl(args, { input: toYamlStream(manifests) });
      expect(manifests.length).toBeGreaterThan(60);
      expect(stdout.trim().split('\n')).toHaveLength(manifests.length);
    });
  });
}
