/** The operators are the oracle: for each of upstream's examples, direct mode must make what they make. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { CONTROL_PLANE, type ControlPlane, eventually, START_TIMEOUT } from '../support/control-plane';
import { startControlPlane } from '../support/control-plane';
import { UPSTREAM } from '../support/needs';
import { manifestsOf } from '../support/stack';
import { applyAll, forbidden, type Node, startNode } from './support/node';
import { describeLive } from './support/programs';

const OPERATORS = ['authorino-operator', 'limitador-operator'];
const PATHS: Record<string, string> = {
  Deployment: '/apis/apps/v1/namespaces/NS/deployments',
  Service: '/api/v1/namespaces/NS/services',
  PersistentVolumeClaim: '/api/v1/namespaces/NS/persistentvolumeclaims',
  PodDisruptionBudget: '/apis/policy/v1/namespaces/NS/poddisruptionbudgets',
  ConfigMap: '/api/v1/namespaces/NS/configmaps',
};

const tls = { certSecretRef: { name: 'cert' } };
/** Upstream's examples leave some fields out, so these two set every one. */
const EVERYTHING: Record<string, object> = {
  Authorino: {
    replicas: 3,
    imagePullPolicy: 'Never',
    supersedingHostSubsets: true,
    listener: { port: 9001, ports: { http: 0 }, timeout: 50, maxHttpRequestBodySize: 10, tls },
    oidcServer: { port: 9003, tls },
    healthz: { port: 9005 },
    tracing: { endpoint: 'rpc://collector:4317', insecure: true, tags: { team: 'a' } },
    volumes: { items: [{ name: 'ca', mountPath: '/etc/ca', configMaps: ['a', 'b'], secrets: ['c'] }] },
  },
  Limitador: {
    replicas: 2,
    version: 'v2.3.0',
    telemetry: 'exhaustive',
    metricLabelsDefault: 'descriptors[1]',
    pdb: { minAvailable: 1 },
    affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] } },
    listener: { http: { port: 9080 }, grpc: { port: 9081 } },
    storage: {
      'redis-cached': {
        configSecretRef: { name: 'redisconfig' },
        options: { 'batch-size': 1, 'flush-period': 2, 'max-cached': 3, 'response-timeout': 4 },
      },
    },
  },
};

function examples(kind: string): [string, any][] {
  const folder = join(UPSTREAM, 'samples', kind);
  // One example names a storage class that the API server refuses in a claim, from the operator as from us.
  const read = (file: string) => readFileSync(join(folder, file), 'utf8').replace('customClass', 'custom-class');
  const samples = readdirSync(folder).map((file): [string, any] => [file, parse(read(file))]);
  return [...samples, ['every other field', { ...samples[0]![1], spec: EVERYTHING[kind] }]];
}

/** The Secrets that the operators insist on before they deploy anything. */
function secretsFor(spec: object, namespace: string) {
  const names = new Set(
    [...JSON.stringify(spec ?? {}).matchAll(/SecretRef":\{"name":"([^"]+)"/g)].map(([, name]) => name),
  );
  const stringData = { URL: 'redis://redis' };
  return [...names].map((name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, stringData }));
}

/** An object's spec without the additions that docs/guides/direct-mode.md lists, and without what the server allocates. */
function comparable(kind: string, object: any, server: string): unknown {
  if (kind === 'ConfigMap') return Object.values<string>(object.data).map((text) => parse(text));
  const spec = structuredClone(object.spec);
  if (kind !== 'Deployment') delete spec.selector;
  if (spec.clusterIP !== 'None') for (const field of ['clusterIP', 'clusterIPs']) delete spec[field];
  if (kind !== 'Deployment') return spec;
  delete spec.template.metadata;
  const pod = spec.template.spec;
  for (const field of ['securityContext', 'enableServiceLinks', 'automountServiceAccountToken']) delete pod[field];
  const added = server === 'authorino' ? ['livenessProbe', 'readinessProbe', 'resources', 'ports'] : [];
  for (const field of ['securityContext', ...added]) delete pod.containers[0][field];
  return spec;
}

const withoutManager = ({ 'app.kubernetes.io/managed-by': _, ...labels }: Record<string, string> = {}) => labels;

describeLive(OPERATORS, [...CONTROL_PLANE, 'upstream'], 'direct mode against the operators', () => {
  let cluster: ControlPlane;
  let node: Node;
  beforeAll(async () => {
    cluster = await startControlPlane({ audit: true });
    node = startNode(cluster, OPERATORS);
    const stack = { kuadrantOperator: { enabled: false }, authorino: { enabled: true }, limitador: { enabled: true } };
    await applyAll(cluster, manifestsOf(stack));
  }, START_TIMEOUT);
  afterAll(async () => {
    await node?.stop();
    await cluster?.stop();
  });

  const list = async (kind: string, namespace: string): Promise<any[]> =>
    (await cluster.request('GET', PATHS[kind]!.replace('NS', namespace))).body.items.filter(
      ({ metadata }: any) => metadata.ownerReferences,
    );

  let count = 0;
  describe.each(['Authorino', 'Limitador'])('%s', (kind) => {
    test.each(examples(kind))('%s', async (_, { apiVersion, metadata: { name }, spec }) => {
      const [namespace, server] = [`example-${count++}`, kind.toLowerCase()];
      const section = { enabled: true, mode: 'direct', name, ...spec };
      const all = manifestsOf({ namespace, kuadrantOperator: { enabled: false }, [server]: section });
      const ours = all.filter((manifest) => manifest.kind in PATHS);
      const resource = {
        apiVersion,
        kind,
        metadata: { name, namespace },
        spec: JSON.parse(JSON.stringify(spec ?? {})),
      };
      if (resource.spec.storage === null) delete resource.spec.storage;
      await applyAll(cluster, [all[0], ...secretsFor(spec, namespace), resource]);

      const theirs = (await eventually(
        'the operator',
        async () => {
          const made = await Promise.all(
            Object.keys(PATHS).map(async (of) => (await list(of, namespace)).map((item) => ({ ...item, kind: of }))),
          );
          return made.flat().length >= ours.length && made.flat();
        },
        60_000,
      )) as any[];
      const names = (objects: any[]) => objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`).sort();
      expect(names(ours)).toEqual(names(theirs));

      for (const manifest of ours) {
        const made = theirs.find(
          (other) => other.kind === manifest.kind && other.metadata.name === manifest.metadata.name,
        );
        // A dry run fills in the same defaults as the operator's object got.
        const path = `${PATHS[manifest.kind]!.replace('NS', 'default')}?dryRun=All`;
        const filled = await cluster.request('POST', path, { ...manifest, metadata: { name: manifest.metadata.name } });
        expect(filled.status).toBe(201);
        expect(comparable(manifest.kind, filled.body, server)).toEqual(comparable(manifest.kind, made, server));
        expect(manifest.metadata.labels).toMatchObject(withoutManager(made.metadata.labels));
        if (manifest.kind !== 'Deployment') continue;
        expect(manifest.spec.template.metadata.labels).toMatchObject(
          withoutManager(made.spec.template.metadata.labels),
        );
      }
    });
  });

  test('the operators were never refused a request', () => expect(forbidden(cluster)).toEqual([]));
});
