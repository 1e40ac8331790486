import { type Api, resource } from '../../../apis/api';
import { localObjectReference } from '../../../apis/kubernetes';
import { before, boolean, describe, int32, integer, list, map, object, string } from '../../../apis/schema';
import { keyedByType, looseCondition, status } from '../../../apis/status';

const tls = object(
  "The server's TLS.",
  {
    enabled: boolean('Serve TLS. The operator takes a missing value as true.'),
    certSecretRef: describe(
      'The Secret with tls.crt and tls.key.',
      localObjectReference,
      before('1.4.4', { properties: { name: string("The object's name.") } }),
    ),
  },
  { title: 'AuthorinoTls' },
);

const volume = object(
  'ConfigMaps and Secrets that are mounted together in one folder.',
  {
    name: string("The volume's name."),
    mountPath: string('The absolute path of the folder.'),
    configMaps: list('ConfigMaps to mount, by name.', string()),
    secrets: list('Secrets to mount, by name.', string()),
    items: list(
      'The keys to mount. All of them, when left out.',
      object(
        undefined,
        {
          key: string('The key.'),
          path: string('Its file, relative to the folder.'),
          mode: int32("The file's permission bits."),
        },
        { required: ['key', 'path'] },
      ),
    ),
  },
  { title: 'AuthorinoVolume', required: ['mountPath'] },
);

export const authorinoSpec = object(
  'How the Authorino server runs.',
  {
    image: string("The server's image, in place of the operator's default."),
    imagePullPolicy: string('Always, IfNotPresent or Never.'),
    replicas: int32('How many pods to run.'),
    clusterWide: boolean('Watch AuthConfigs and Secrets in every namespace, and not only in this one.'),
    authConfigLabelSelectors: string('Serve only the AuthConfigs that match this label selector.'),
    secretLabelSelectors: string('Watch only the Secrets that match this label selector.'),
    supersedingHostSubsets: boolean("Let an AuthConfig claim a host that another one's wildcard already covers."),
    evaluatorCacheSize: integer("The size of each evaluator's cache, in megabytes."),
    logLevel: string('debug, info or error.'),
    logMode: string('production for JSON logs, or development for readable ones.'),
    listener: object(
      'The authorization service.',
      {
        ports: object('Its ports. 0 turns one off.', {
          grpc: int32('The gRPC port, 50051 unless set.'),
          http: int32('The HTTP port, 5001 unless set.'),
        }),
        port: int32('The gRPC port. Deprecated: use ports.grpc.', {
          'x-lifecycle': { replacedBy: 'listener.ports.grpc' },
        }),
        tls,
        timeout: integer('How long one authorization may take, in milliseconds.'),
        maxHttpRequestBodySize: integer('The largest body that the HTTP port takes, in bytes.'),
      },
      { title: 'AuthorinoListener', required: ['tls'] },
    ),
    oidcServer: object(
      'The server that publishes the keys of Festival Wristband tokens.',
      { port: int32('Its port, 8083 unless set.'), tls },
      { title: 'AuthorinoOidcServer', required: ['tls'] },
    ),
    healthz: object('The health endpoints.', { port: int32('Their port, 8081 unless set.') }),
    metrics: object('Prometheus metrics.', {
      port: int32('Their port, 8080 unless set.'),
      deep: boolean('Report on every evaluator, and not only on those that ask for it.'),
    }),
    tracing: object(
      'OpenTelemetry tracing.',
      {
        endpoint: string("The collector's URL, with rpc:// or http://."),
        insecure: boolean('Connect without TLS.'),
        tags: map('Attributes to put on every trace.', string()),
      },
      { title: 'AuthorinoTracing', required: ['endpoint'] },
    ),
    volumes: object(
      'Files to mount in the pods, such as CA certificates.',
      { items: list('The volumes.', volume), defaultMode: int32('The permission bits of their files.') },
      { title: 'AuthorinoVolumes' },
    ),
  },
  { title: 'AuthorinoSpec', required: ['listener', 'oidcServer'] },
);

export const authorinoApi: Api = {
  group: 'operator.authorino.kuadrant.io',
  kind: 'Authorino',
  plural: 'authorinos',
  versions: [
    {
      name: 'v1beta1',
      schema: resource('An Authorino authorization server, run by authorino-operator.', {
        spec: authorinoSpec,
        status: status('AuthorinoStatus', {
          conditions: list('What the operator last saw.', looseCondition, keyedByType),
        }),
      }),
    },
  ],
};
