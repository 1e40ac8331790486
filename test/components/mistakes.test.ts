import { errorsOf, planOf } from '../support/stack';
import { alone, type Mode, NO_KUADRANT, REDIS, type Server } from './support';

const LIMIT = { namespace: 'api', max_value: 5, seconds: 60 };
const DISK = { disk: {} };
const inBothModes = (server: Server, options: object, field: string, cause: RegExp, shared?: object): Case[] =>
  (['operator', 'direct'] as Mode[]).map((mode) => [`${server}.${field}`, cause, alone(server, mode, options, shared)]);

type Case = [field: string, cause: RegExp, options: object];

const ERRORS: Case[] = [
  ['authorino.mode', /needs authorino-operator/, { authorino: { mode: 'direct' } }],
  ['limitador.mode', /needs limitador-operator/, { limitador: { mode: 'direct' } }],
  ['authorino.enabled', /needs authorino/, { authorino: { enabled: false } }],
  ['limitador.enabled', /needs limitador/, { limitador: { enabled: false } }],
  ['authorino.name', /only for the instance named authorino/, { authorino: { name: 'mine' } }],
  ['limitador.name', /only for the instance named limitador/, { limitador: { name: 'mine' } }],
  ['authorino.authConfigLabelSelectors', /kuadrant.io\/auth=true/, { authorino: { authConfigLabelSelectors: 'a=b' } }],
  ['authorino.listener.ports.grpc', /only this port/, { authorino: { listener: { ports: { grpc: 0 } } } }],
  ['authorino.resources', /cannot set this/, { authorino: { resources: { limits: { cpu: '1' } } } }],
  ['limitador.nodeSelector', /cannot set this/, { limitador: { nodeSelector: { a: 'b' } } }],
  ['limitador.limits', /replaces this list/, { limitador: { limits: [LIMIT] } }],
  ['limitador.metricLabelsDefault', /owns this field/, { limitador: { metricLabelsDefault: 'x' } }],
  ['mcpGateway.replicas', /at most 1/, { mcpGateway: { enabled: true, replicas: 2 } }],
  [
    'dnsOperator.podDisruptionBudget',
    /both minAvailable and maxUnavailable/,
    { dnsOperator: { podDisruptionBudget: { minAvailable: 1, maxUnavailable: 1 } } },
  ],
  ['authorino.operator', /no operator in direct mode/, alone('authorino', 'direct', { operator: { replicas: 2 } })],
  ...[{ enabled: true }, { minReplicas: 2 }, { minReplicas: 3, maxReplicas: 2 }].map((autoscaling): Case => [
    'authorino.autoscaling.maxReplicas',
    /must be set, and no less than minReplicas/,
    alone('authorino', 'direct', { autoscaling }),
  ]),
  [
    'limitador.replicas',
    /only one pod/,
    alone('limitador', 'direct', { storage: DISK, autoscaling: { maxReplicas: 2 } }),
  ],
  ...inBothModes('authorino', { listener: { tls: { enabled: true } } }, 'listener.tls.enabled', /no certificate/),
  ...inBothModes(
    'authorino',
    { oidcServer: { tls: { enabled: true, certSecretRef: {} } } },
    'oidcServer.tls.enabled',
    /no certificate/,
  ),
  ...inBothModes('authorino', { listener: { ports: { grpc: 0, http: 0 } } }, 'listener.ports', /both are off/),
  ...inBothModes('authorino', { healthz: { port: 8080 } }, 'healthz.port', /same port as metrics.port/),
  ...inBothModes('authorino', { volumes: { items: [{ mountPath: '/a' }] } }, 'volumes.items', /no name/),
  ...inBothModes('limitador', { storage: DISK, replicas: 2 }, 'replicas', /only one pod/),
  ...inBothModes('limitador', { storage: { ...DISK, ...REDIS } }, 'storage', /several storages/),
  ...inBothModes('limitador', { storage: { redis: {} } }, 'storage', /configSecretRef.name/),
  ...inBothModes('limitador', { listener: { grpc: { port: 8080 } } }, 'listener.grpc.port', /same port/),
  ...inBothModes('limitador', { pdb: { minAvailable: 1, maxUnavailable: 1 } }, 'pdb', /both/),
  ...inBothModes(
    'limitador',
    { pdb: { maxUnavailable: 1 }, podDisruptionBudget: { enabled: true } },
    'pdb',
    /the same as/,
  ),
  ...inBothModes(
    'limitador',
    { resources: { limits: { cpu: '1' } }, resourceRequirements: {} },
    'resourceRequirements',
    /the same as/,
  ),
];

test.each(ERRORS)('error at %s: %s', (field, cause, options) => {
  expect(errorsOf(options)).toMatchObject([{ severity: 'error', field, message: expect.stringMatching(cause) }]);
});

const blocks = (replicas: number, podDisruptionBudget: object): Case => [
  'dnsOperator.podDisruptionBudget',
  /blocks every drain/,
  { dnsOperator: { replicas, podDisruptionBudget } },
];

test.each<Case>([
  ...inBothModes('limitador', { replicas: 2 }, 'replicas', /each pod counts alone/),
  ['limitador.replicas', /counts alone/, alone('limitador', 'direct', { autoscaling: { maxReplicas: 2 } })],
  ...inBothModes('limitador', {}, 'storage', /leaves Limitador at one pod/, { highAvailability: true }),
  ...inBothModes('limitador', { pdb: { minAvailable: 1 } }, 'pdb', /blocks every drain/),
  ...inBothModes('authorino', { podDisruptionBudget: { minAvailable: 1 } }, 'podDisruptionBudget', /every drain/),
  ...inBothModes(
    'limitador',
    { storage: { disk: { persistentVolumeClaim: { storageClassName: 'fastDisk' } } } },
    'storage.disk.persistentVolumeClaim.storageClassName',
    /refuse the claim/,
  ),
  blocks(2, { minAvailable: 2 }),
  blocks(2, { minAvailable: '51%' }),
  blocks(3, { maxUnavailable: 0 }),
  blocks(3, { maxUnavailable: '0%' }),
  ['authorino.listener.tls', /without TLS/, { authorino: { listener: { tls: { certSecretRef: { name: 'tls' } } } } }],
  ['authorino', /is off/, { ...NO_KUADRANT, authorino: { mode: 'direct' } }],
  ['networkPeers', /no effect/, { networkPeers: { gateways: [{ podSelector: {} }] } }],
  ['mcpGateway', /beta/, { mcpGateway: { enabled: true } }],
  ['kuadrantOperator.components', /beta/, { kuadrantOperator: { components: { developerPortal: { enabled: true } } } }],
])('warning at %s: %s', (field, cause, options) => {
  const message = expect.stringMatching(cause);
  expect(planOf(options).warnings).toMatchObject([{ severity: 'warning', field, message }]);
});

test.each([
  {},
  { highAvailability: true, networkPolicies: true, limitador: { storage: REDIS } },
  { highAvailability: true, limitador: { replicas: 1 } },
  { limitador: { storage: DISK } },
  { dnsOperator: { replicas: 2, podDisruptionBudget: { minAvailable: '50%' } } },
  { dnsOperator: { podDisruptionBudget: { maxUnavailable: '1%' } } },
  { authorino: { authConfigLabelSelectors: 'kuadrant.io/managed=true,!shard' } },
  alone('authorino', 'operator', { authConfigLabelSelectors: 'a=b' }),
  { authorino: { resources: {}, tolerations: [] }, mcpGateway: { enabled: false } },
])('nothing is said of %j', (options) => {
  expect(planOf(options).warnings).toEqual([]);
});

test('one run reports the mistakes of every component, each with a remedy', () => {
  const errors = errorsOf({
    authorino: { mode: 'direct' },
    limitador: { storage: DISK, replicas: 2, limits: [LIMIT] },
  });
  expect(errors.map(({ location, field, remedy }) => [location.path, field, Boolean(remedy)])).toEqual([
    ['kuadrant/authorino', 'authorino.mode', true],
    ['kuadrant/limitador', 'limitador.limits', true],
    ['kuadrant/limitador', 'limitador.replicas', true],
  ]);
});
