import { ageColumn, type Api, conditionColumn, resource } from '../../apis/api';
import { affinity, localObjectReference, quantity, resourceRequirements } from '../../apis/kubernetes';
import { choice, describe, int32, integer, intOrString, list, object, rules, string } from '../../apis/schema';
import { conditions, observedGeneration, status } from '../../apis/status';

const configSecretRef = describe('The Secret whose URL key holds the address of Redis.', localObjectReference);

const storage = object(
  'Where counters are kept. With none of these, each pod counts in its own memory.',
  {
    redis: object('In Redis, shared by all pods.', { configSecretRef }),
    'redis-cached': object('In Redis, behind a cache in each pod: faster, and less exact.', {
      configSecretRef,
      options: object('Tunes the cache.', {
        'batch-size': integer('How many counters one flush writes, 100 unless set.'),
        'flush-period': integer('Milliseconds between flushes, 1000 unless set.'),
        'max-cached': integer('How many counters the cache holds, 10000 unless set.'),
        'response-timeout': integer('Milliseconds to wait for Redis, 350 unless set.'),
      }),
    }),
    disk: object('On a volume, which allows one replica only.', {
      optimize: choice('Whether to favour speed or space.', ['throughput', 'disk']),
      persistentVolumeClaim: object('The claim that the operator makes.', {
        storageClassName: string('Its storage class.'),
        volumeName: string('An existing PersistentVolume to bind.'),
        resources: object(
          'Its size, which does not count when volumeName is set.',
          { requests: describe('The space to ask for, such as 1Gi.', quantity) },
          { required: ['requests'] },
        ),
      }),
    }),
  },
  { title: 'LimitadorStorage' },
);

const limit = object(
  'One rate limit.',
  {
    name: string('A name for logs and metrics.'),
    namespace: string('The rate limit domain that it applies to. This is not a Kubernetes namespace.'),
    max_value: integer('How many hits one window allows.'),
    seconds: integer('The length of the window.'),
    conditions: list('CEL tests that a request must all pass to be counted.', string()),
    variables: list('CEL expressions. Each combination of their values has its own counter.', string()),
  },
  { title: 'LimitadorLimit', required: ['conditions', 'max_value', 'namespace', 'seconds', 'variables'] },
);

export const limitadorSpec = object(
  'How the Limitador server runs.',
  {
    image: string("The server's image, in place of the operator's default."),
    version: string('A tag of quay.io/kuadrant/limitador. Deprecated: use image.', {
      'x-lifecycle': { replacedBy: 'image' },
    }),
    imagePullSecrets: list('Secrets for pulling the image.', localObjectReference),
    replicas: integer('How many pods to run.'),
    affinity,
    resourceRequirements,
    pdb: object(
      'A PodDisruptionBudget for the pods. Set one of its two fields.',
      {
        maxUnavailable: intOrString('How many pods, or what percentage, may be down at once.'),
        minAvailable: intOrString('How many pods, or what percentage, must stay up.'),
      },
      {
        title: 'LimitadorPdb',
        ...rules({
          'set minAvailable or maxUnavailable, not both': '!has(self.minAvailable) || !has(self.maxUnavailable)',
        }),
      },
    ),
    listener: object(
      "The server's ports.",
      {
        http: object('The HTTP API and metrics.', { port: int32('The port, 8080 unless set.') }),
        grpc: object("Envoy's rate limit service.", { port: int32('The port, 8081 unless set.') }),
      },
      { title: 'LimitadorListener' },
    ),
    storage,
    limits: list('The limits to enforce. Under Kuadrant, kuadrant-operator writes these.', limit),
    rateLimitHeaders: choice('Which RateLimit headers responses carry.', ['NONE', 'DRAFT_VERSION_03']),
    telemetry: choice('exhaustive adds the name of the limit to metrics.', ['basic', 'exhaustive']),
    metricLabelsDefault: string('A CEL expression for extra metric labels. Under Kuadrant, its operator writes this.'),
    tracing: object('OpenTelemetry tracing.', { endpoint: string("The collector's URL.") }, { required: ['endpoint'] }),
    verbosity: integer('How much to log, from 1 (warnings) to 4 (traces).', { minimum: 1, maximum: 4 }),
  },
  {
    title: 'LimitadorSpec',
    ...rules({
      'storage.disk works with one replica only: lower replicas, or use Redis':
        '!(has(self.storage) && has(self.storage.disk) && has(self.replicas) && self.replicas > 1)',
    }),
  },
);

export const limitadorApi: Api = {
  group: 'limitador.kuadrant.io',
  kind: 'Limitador',
  plural: 'limitadors',
  versions: [
    {
      name: 'v1alpha1',
      columns: [conditionColumn('Ready', { priority: 2 }), ageColumn],
      schema: resource('A Limitador rate limit server, run by limitador-operator.', {
        spec: limitadorSpec,
        status: status('LimitadorStatus', {
          conditions,
          observedGeneration,
          service: object('Where the server can be reached.', {
            host: string("The Service's host name."),
            ports: object('Its ports.', { grpc: int32('The gRPC port.'), http: int32('The HTTP port.') }),
          }),
        }),
      }),
    },
  ],
};

export const APIS: readonly Api[] = [limitadorApi];
