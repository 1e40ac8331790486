import { parse } from 'yaml';
import { find, manifestsOf } from '../support/stack';
import { alone, containerOf, direct, ofKind, podOf, REDIS } from './support';

const deploymentOf = (options?: object): any => find(direct('limitador', options), 'Deployment');
const PORTS = '--http-port 8080 --rls-port 8081';
const FILE = '/home/limitador/etc/limitador-config.yaml';
const URL = '$(LIMITADOR_OPERATOR_REDIS_URL)';
const CACHE = { 'flush-period': 1, 'max-cached': 2, 'response-timeout': 3, 'batch-size': 4 };
const LIMIT = { namespace: 'api', max_value: 5, seconds: 60 };

test.each([
  [{}, `${PORTS} ${FILE} memory`],
  [{ listener: { http: { port: 1 }, grpc: { port: 2 } } }, `--http-port 1 --rls-port 2 ${FILE} memory`],
  [{ rateLimitHeaders: 'NONE' }, `--rate-limit-headers NONE ${PORTS} ${FILE} memory`],
  [{ rateLimitHeaders: 'DRAFT_VERSION_03' }, `--rate-limit-headers DRAFT_VERSION_03 ${PORTS} ${FILE} memory`],
  [{ telemetry: 'basic' }, `${PORTS} ${FILE} memory`],
  [{ telemetry: 'exhaustive' }, `--limit-name-in-labels ${PORTS} ${FILE} memory`],
  [{ tracing: { endpoint: 'rpc://otel:4317' } }, `--tracing-endpoint rpc://otel:4317 ${PORTS} ${FILE} memory`],
  [{ verbosity: 1 }, `-v ${PORTS} ${FILE} memory`],
  [{ verbosity: 4 }, `-vvvv ${PORTS} ${FILE} memory`],
  [{ metricLabelsDefault: 'descriptors[1]' }, `${PORTS} --metric-labels-default descriptors[1] ${FILE} memory`],
  [{ storage: REDIS }, `${PORTS} ${FILE} redis ${URL}`],
  [{ storage: { 'redis-cached': REDIS.redis } }, `${PORTS} ${FILE} redis_cached ${URL}`],
  [
    { storage: { 'redis-cached': { ...REDIS.redis, options: CACHE } } },
    `${PORTS} ${FILE} redis_cached ${URL} --flush-period 1 --max-cached 2 --response-timeout 3 --batch-size 4`,
  ],
  [{ storage: { disk: {} } }, `${PORTS} ${FILE} disk /var/lib/limitador/data`],
  [{ storage: { disk: { optimize: 'disk' } } }, `${PORTS} ${FILE} disk --optimize disk /var/lib/limitador/data`],
])('%j goes to the resource as it is, and in direct mode gives %s', (options, args) => {
  expect(find(manifestsOf(alone('limitador', 'operator', options)), 'Limitador').spec).toEqual(options);
  expect(containerOf(deploymentOf(options)).args).toEqual(args.split(' '));
});

test('resources and podDisruptionBudget go to the fields that the resource has for them', () => {
  const [resources, budget] = [{ limits: { memory: '1Gi' } }, { minAvailable: '50%' }];
  const manifests = manifestsOf({ limitador: { resources, podDisruptionBudget: budget } });
  expect(find(manifests, 'Limitador').spec).toEqual({ resourceRequirements: resources, pdb: budget });
});

describe('direct mode', () => {
  test("has the operator's names, selector, probes and defaults, and no permissions", () => {
    const manifests = direct('limitador', { name: 'edge' });
    expect(manifests.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
      'Namespace kuadrant-system',
      'ConfigMap limitador-limits-config-edge',
      'Service limitador-edge',
      'Deployment limitador-edge',
    ]);
    const deployment = find(manifests, 'Deployment');
    const probe = { httpGet: { path: '/status', port: 8080 }, initialDelaySeconds: 5, periodSeconds: 10 };
    expect(deployment.spec.selector).toEqual({ matchLabels: { app: 'limitador', 'limitador-resource': 'edge' } });
    expect(deployment.spec).toMatchObject({ replicas: 1, strategy: { type: 'RollingUpdate' } });
    expect(podOf(deployment).automountServiceAccountToken).toBe(false);
    expect(containerOf(deployment)).toMatchObject({
      name: 'limitador',
      command: ['limitador-server'],
      imagePullPolicy: 'IfNotPresent',
      resources: { requests: { cpu: '250m', memory: '32Mi' }, limits: { cpu: '500m', memory: '64Mi' } },
      livenessProbe: { ...probe, timeoutSeconds: 2, failureThreshold: 3 },
      readinessProbe: { ...probe, timeoutSeconds: 5, failureThreshold: 3 },
    });
  });

  test('the headless Service and the probes follow the ports', () => {
    const manifests = direct('limitador', { listener: { http: { port: 9000 }, grpc: { port: 9001 } } });
    expect(find(manifests, 'Service').spec).toMatchObject({
      clusterIP: 'None',
      ports: [
        { name: 'http', port: 9000, targetPort: 'http' },
        { name: 'grpc', port: 9001, targetPort: 'grpc' },
      ],
    });
    expect(containerOf(find(manifests, 'Deployment'))).toMatchObject({
      ports: [{ containerPort: 9000 }, { containerPort: 9001 }],
      readinessProbe: { httpGet: { port: 9000 } },
    });
  });

  test('image wins over version', () => {
    expect(containerOf(deploymentOf({ version: 'v2' })).image).toBe('quay.io/kuadrant/limitador:v2');
    expect(containerOf(deploymentOf({ version: 'v2', image: 'own.example/l:1' })).image).toBe('own.example/l:1');
  });

  test('replicas, affinity and imagePullSecrets are copied, and resourceRequirements replaces the default', () => {
    const term = { topologyKey: 'zone' };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    const [imagePullSecrets, resourceRequirements] = [[{ name: 'own' }], { limits: { cpu: '1' } }];
    const deployment = deploymentOf({ replicas: 3, affinity, imagePullSecrets, resourceRequirements });
    expect(deployment.spec.replicas).toBe(3);
    expect(podOf(deployment)).toMatchObject({ affinity, imagePullSecrets });
    expect(containerOf(deployment).resources).toEqual(resourceRequirements);
  });

  test.each([{ maxUnavailable: 1 }, { minAvailable: '50%' }])('pdb %j', (pdb) => {
    const { spec } = find(direct('limitador', { pdb }), 'PodDisruptionBudget', 'limitador-limitador');
    expect(spec).toEqual({ ...pdb, selector: expect.anything() });
  });

  test('limits read back unchanged, with the lists that the server needs', () => {
    const awkward = { ...LIMIT, name: 'on', conditions: ['a == "x: #y"\n|| b == \'\\\''], variables: ['é'] };
    const fileOf = (limits?: object[]) =>
      find(direct('limitador', { limits }), 'ConfigMap').data['limitador-config.yaml'];
    expect(parse(fileOf([LIMIT, awkward]))).toEqual([{ ...LIMIT, conditions: [], variables: [] }, awkward]);
    expect(parse(fileOf())).toEqual([]);
  });

  test('a change of limits leaves the pods alone, and the file is mounted so that they see it', () => {
    const deployment = deploymentOf({ limits: [LIMIT] });
    expect(deployment).toEqual(deploymentOf({ limits: [{ ...LIMIT, max_value: 6 }] }));
    expect(containerOf(deployment).volumeMounts).toEqual([{ name: 'config-file', mountPath: '/home/limitador/etc' }]);
  });

  test.each(['redis', 'redis-cached'])('%s reads its URL from the Secret', (storage) => {
    expect(containerOf(deploymentOf({ storage: { [storage]: REDIS.redis } })).env).toEqual([
      { name: 'LIMITADOR_OPERATOR_REDIS_URL', valueFrom: { secretKeyRef: { name: 'redis', key: 'URL' } } },
    ]);
  });

  test('disk storage has a claim that one pod at a time can write', () => {
    const claimOf = (disk: object) => find(direct('limitador', { storage: { disk } }), 'PersistentVolumeClaim').spec;
    const accessModes = ['ReadWriteOnce'];
    const named = { storageClassName: 'fast', volumeName: 'pv' };
    expect(claimOf({})).toEqual({ accessModes, resources: { requests: { storage: '1Gi' } } });
    expect(claimOf({ persistentVolumeClaim: { ...named, resources: { requests: '2Gi' } } })).toEqual({
      ...named,
      accessModes,
      resources: { requests: { storage: '2Gi' } },
    });
    const deployment = deploymentOf({ storage: { disk: {} } });
    expect(deployment.spec.strategy).toEqual({ type: 'Recreate' });
    expect(podOf(deployment).securityContext.fsGroup).toBe(1000);
    expect(podOf(deployment).volumes[1]).toEqual({
      name: 'storage',
      persistentVolumeClaim: { claimName: 'limitador-limitador' },
    });
    expect(containerOf(deployment).volumeMounts[1]).toEqual({ name: 'storage', mountPath: '/var/lib/limitador/data' });
    expect(ofKind(direct('limitador', { storage: REDIS }), 'PersistentVolumeClaim')).toEqual([]);
  });
});
