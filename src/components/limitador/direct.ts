import type { LimitadorOptions } from '../../../imports/options';
import type { Part, Rendering } from '../../tree/definition';
import { KEEP_ANNOTATIONS } from '../../core/keep';
import { selectorLabels } from '../../values/labels';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { type Context, pullSecretsOf } from '../base/context';
import { scaleOf, serverParts } from '../base/server';
import { budgetPart, literal, replicasOf, requirementsOf } from '../base/workload';
import { budgetFor, checkScale, type Instance, policyPart, serverMonitor } from './instance';

const CONFIG_FOLDER = '/home/limitador/etc';
export const CONFIG_FILE = 'limitador-config.yaml';
export const STATUS_PATH = '/status';
/**
 * How long gateways can go on sending requests to a pod that has left the headless Service. CoreDNS keeps an answer for
 * up to 30 seconds, and Envoy asks again every 5.
 */
export const DRAIN_SECONDS = 40;
const DATA_FOLDER = '/var/lib/limitador/data';
const REDIS_URL = 'LIMITADOR_OPERATOR_REDIS_URL';
const RESOURCES = { requests: { cpu: '250m', memory: '32Mi' }, limits: { cpu: '500m', memory: '64Mi' } };
// The defaults, stated so that we own them: left to the API server, they would stay and block a later move to disk.
const ROLLING = { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: '25%' } };
const VERBOSITY = [undefined, '-v', '-vv', '-vvv', '-vvvv'];
const CACHE_FLAGS = ['flush-period', 'max-cached', 'response-timeout', 'batch-size'] as const;

/** `--name value` as two arguments, or none without a value. */
function pair(name: string, value: v.Opt<string | number>): v.Opt<string>[] {
  return [v.when(v.isSet(value), `--${name}`), v.when(v.isSet(value), literal(value))];
}

/** What kuadrant-operator would have limitador-operator put on the command line. */
export interface FromKuadrant {
  readonly metricLabelsDefault: string;
  readonly tracingEndpoint?: string;
}

/** The order matters: flags, the limits file, the storage, and then the storage's own flags. */
function argsOf(
  options: Settings<LimitadorOptions>,
  { ports, storage, disk, redis }: Instance,
  kuadrant?: FromKuadrant,
): v.Opt<string>[] {
  const cached = v.get(storage, 'redis-cached');
  const verbosity = options.value('verbosity');
  return [
    ...pair('rate-limit-headers', options.value('rateLimitHeaders')),
    v.when(v.eq(options.value('telemetry'), 'exhaustive'), '--limit-name-in-labels'),
    ...pair('tracing-endpoint', kuadrant?.tracingEndpoint ?? v.get(options.value('tracing'), 'endpoint')),
    ...VERBOSITY.map((flag, level) => flag && v.when(v.eq(verbosity, level), flag)),
    '--http-port',
    v.text`${ports.http}`,
    '--rls-port',
    v.text`${ports.grpc}`,
    ...pair('metric-labels-default', kuadrant?.metricLabelsDefault ?? options.value('metricLabelsDefault')),
    `${CONFIG_FOLDER}/${CONFIG_FILE}`,
    v.when(redis, v.when(v.isSet(cached), 'redis_cached', 'redis'), v.when(disk, 'disk', 'memory')),
    v.when(redis, `$(${REDIS_URL})`),
    ...CACHE_FLAGS.flatMap((name) => pair(name, v.get(v.get(cached, 'options'), name))),
    ...pair('optimize', v.get(v.get(storage, 'disk'), 'optimize')),
    v.when(disk, DATA_FOLDER),
  ];
}

/** YAML with a limit on each line, so that a diff shows which one changed. */
function limitsFile({ limits }: Instance): v.Val<string> {
  const lines = v.each(limits, (limit) => v.text`- ${v.json(limit)}\n`);
  return v.orElse(v.unlessEmpty(v.join(lines, '')), '[]\n');
}

function claimPart({ objects, workload, storage, disk, selector }: Instance): Part {
  const claim = v.get(v.get(storage, 'disk'), 'persistentVolumeClaim');
  return objects.part('claim', Phase.WORKLOADS, {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    name: workload,
    labels: selector,
    annotations: KEEP_ANNOTATIONS,
    spec: {
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: v.orElse(v.get(v.get(claim, 'resources'), 'requests'), '1Gi') } },
      storageClassName: v.get(claim, 'storageClassName'),
      volumeName: v.get(claim, 'volumeName'),
    },
    when: disk,
  });
}

export const configMapOf = ({ name }: Instance): string => `limitador-limits-config-${name}`;

/**
 * The Deployment, Service, configuration and claim that limitador-operator would make.
 * @param kuadrant given under Kuadrant, where the controller writes the limits.
 */
export function direct(context: Context<LimitadorOptions>, instance: Instance, kuadrant?: FromKuadrant): Rendering {
  const { options, stack } = context;
  const { workload: name, objects, ports, selector, disk } = instance;
  const scale = scaleOf(options, replicasOf(options, instance.spread));
  checkScale(context, instance, scale.most);
  const config = configMapOf(instance);
  const place = { name, phase: Phase.WORKLOADS, labels: selector };
  // The server ends at once on SIGTERM, and Kuadrant lets through the requests that it can then not count.
  // With a disk the next pod waits for this one, so lingering would only make the gap longer.
  const lingers = v.and(kuadrant !== undefined, v.not(disk));
  const probe = (timeoutSeconds: number) => ({
    httpGet: { path: STATUS_PATH, port: ports.http, scheme: 'HTTP' },
    initialDelaySeconds: 5,
    periodSeconds: 10,
    timeoutSeconds,
    successThreshold: 1,
    failureThreshold: 3,
  });

  const parts = [
    // No checksum on the pods and no subPath: the server reloads this file, and a restart would reset its counters.
    // Under Kuadrant it waits for the server's phase, in which the operator is stopped if it made this before.
    objects.part('limits', kuadrant ? Phase.WORKLOADS : Phase.CONFIG, {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      name: config,
      labels: selector,
      data: kuadrant ? undefined : { [CONFIG_FILE]: limitsFile(instance) },
    }),
    // Under Kuadrant it must also hold for the operator's pods, which lose our selector's labels while they drain.
    kuadrant ? policyPart(context, instance, selector, true) : policyPart(context, instance),
    claimPart(instance),
    objects.part('service', Phase.WORKLOADS, {
      apiVersion: 'v1',
      kind: 'Service',
      name,
      labels: selector,
      spec: {
        type: 'ClusterIP',
        clusterIP: 'None',
        selector: selectorLabels(objects.identity),
        ports: Object.entries(ports).map(([name, port]) => ({ name, port, protocol: 'TCP', targetPort: name })),
      },
    }),
    ...serverParts(objects, options, stack, {
      name,
      scale,
      selector,
      labels: selector,
      // The old pod holds the database's lock, so it must be gone first.
      strategy: v.when(disk, { type: 'Recreate' }, ROLLING),
      container: {
        name: 'limitador',
        image: instance.image,
        imagePullPolicy: v.orElse(stack.value('imagePullPolicy'), 'IfNotPresent'),
        command: ['limitador-server'],
        args: argsOf(options, instance, kuadrant),
        ports: Object.entries(ports).map(([name, containerPort]) => ({ name, containerPort, protocol: 'TCP' })),
        resources: v.orElse(instance.resources, RESOURCES),
        // The hook's own `sleep` action needs Kubernetes 1.30.
        lifecycle: v.when(lingers, { preStop: { exec: { command: ['sleep', `${DRAIN_SECONDS}`] } } }),
        volumeMounts: [
          { name: 'config-file', mountPath: CONFIG_FOLDER },
          v.when(disk, { name: 'storage', mountPath: DATA_FOLDER }),
        ],
      },
      env: [
        v.when(instance.redis, {
          name: REDIS_URL,
          valueFrom: { secretKeyRef: { name: instance.redisSecret, key: 'URL' } },
        }),
      ],
      livenessProbe: probe(2),
      readinessProbe: probe(5),
      writes: disk,
      pod: {
        automountServiceAccountToken: false,
        terminationGracePeriodSeconds: v.when(lingers, DRAIN_SECONDS + 10),
        imagePullSecrets: v.orElse(v.unlessEmpty(options.value('imagePullSecrets')), pullSecretsOf(stack)),
        volumes: [
          { name: 'config-file', configMap: { name: config } },
          v.when(disk, { name: 'storage', persistentVolumeClaim: { claimName: name } }),
        ],
      },
    }),
    budgetPart('budget', objects, place, budgetFor(context, scale.least)),
    serverMonitor(context, instance),
  ];
  return {
    parts,
    describe: () => ({
      version: objects.identity.version as string,
      namespace: objects.namespace as string,
      images: [instance.image as string],
      requires: requirementsOf(parts),
    }),
  };
}
