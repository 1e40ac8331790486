import {
  affinity,
  envVar,
  podSecurityContext,
  probe,
  resourceRequirements,
  securityContext,
  toleration,
  topologySpreadConstraint,
} from '../../apis/kubernetes';
import { boolean, choice, describe, integer, list, object, onlyInMode, type Schema, string } from '../../apis/schema';
import { annotations, duration, image, labels, objectName, podCount } from './names';

export const pullPolicy = (description: string, more?: Schema): Schema =>
  choice(description, ['Always', 'IfNotPresent', 'Never'], more);

export const crds = object(
  'The CRDs of this component. A field left out here is taken from the top-level `crds`.',
  {
    enabled: boolean('Emit the CRDs. Turn this off when something else installs them.', { default: true }),
    keep: boolean('Mark them so that Helm, Argo CD and Flux never delete them, and with them every policy.', {
      default: true,
    }),
    from: string("A file or folder that holds upstream's own CRD files, to emit in place of ours.", {
      minLength: 1,
      format: 'path',
    }),
  },
  { title: 'CrdOptions' },
);

const podDisruptionBudget = object(
  'A PodDisruptionBudget for the pods.',
  {
    enabled: boolean('Emit it.', {
      'x-default': 'true when a bound is set, or with `highAvailability` and more than one replica',
    }),
    minAvailable: podCount('How many pods must stay up.'),
    maxUnavailable: podCount('How many pods may be down at once.', { 'x-default': '1, unless `minAvailable` is set' }),
  },
  { title: 'DisruptionBudgetOptions' },
);

const serviceMonitor = object(
  "A monitor for the pods' metrics. It needs the Prometheus operator's CRDs.",
  {
    enabled: boolean('Emit it.', {
      'x-default': '`monitoring.enabled`, unless Kuadrant makes a monitor for these pods',
    }),
    interval: duration('How often to scrape.', { 'x-default': '`monitoring.interval`' }),
    scrapeTimeout: duration('How long a scrape may take.', { 'x-default': "Prometheus's own" }),
    labels: labels('Labels that your Prometheus selects monitors by, besides `monitoring.labels`.'),
  },
  { title: 'ServiceMonitorOptions' },
);

/** What every Deployment that we emit takes. */
export const workload = {
  image: image('The whole image reference, by tag or digest. `containerRegistry` does not apply to it.'),
  replicas: integer('How many pods to run.', {
    minimum: 0,
    maximum: 10_000,
    'x-default': '1, or 2 with `highAvailability`',
  }),
  resources: describe('Requests and limits. Unless empty, they replace the default whole.', resourceRequirements, {
    'x-default': "upstream's",
  }),
  nodeSelector: labels('Labels that a node must have.'),
  tolerations: list('Taints that the pods accept.', toleration),
  affinity,
  topologySpreadConstraints: list('How to spread the pods.', topologySpreadConstraint, {
    'x-default': 'none, or over nodes and zones with `highAvailability`',
  }),
  priorityClassName: objectName("The pods' PriorityClass."),
  env: list('More environment variables. One with the name of ours replaces it.', envVar),
  labels: labels('More labels for every object but the CRDs, and for the pods. They never join a selector.'),
  annotations: annotations('More annotations for every object but the CRDs.'),
  podLabels: labels('More labels for the pods only.'),
  podAnnotations: annotations('More annotations for the pods only.'),
  podDisruptionBudget,
  serviceMonitor,
};

export const scheduling = object(
  "Where every component's pods run. A component's own setting replaces the one here.",
  {
    nodeSelector: workload.nodeSelector,
    tolerations: workload.tolerations,
    affinity,
    priorityClassName: workload.priorityClassName,
    exceptOperands: boolean('Accept, with no warning, that these do not reach the pods that an operator makes.', {
      default: false,
    }),
  },
  { title: 'SchedulingOptions' },
);

export const workloadSchema = object('Settings of a Deployment.', workload, { title: 'WorkloadOptions' });

/** What every operator takes. */
export const operator = {
  ...workload,
  logLevel: choice('How much the operator logs.', ['debug', 'info', 'warn', 'error'], { default: 'info' }),
  logMode: choice('JSON logs, or readable ones.', ['production', 'development'], { default: 'production' }),
};

export const operatorSchema = onlyInMode(
  'operator',
  object(
    'Settings of the operator.',
    {
      enabled: boolean('Emit the operator. Turn this off when it is installed some other way.', { default: true }),
      ...operator,
    },
    { title: 'OperatorOptions' },
  ),
);

/** What only a server that we run ourselves takes. */
export const direct = {
  livenessProbe: describe('Fields that replace those of the liveness probe.', probe),
  readinessProbe: describe('Fields that replace those of the readiness probe.', probe),
  securityContext: describe("Fields that replace those of the container's security context.", securityContext),
  podSecurityContext: describe("Fields that replace those of the pod's security context.", podSecurityContext),
  autoscaling: object(
    'A HorizontalPodAutoscaler, which then decides the number of pods.',
    {
      enabled: boolean('Emit it.', { 'x-default': 'true when `minReplicas` or `maxReplicas` is set' }),
      minReplicas: integer('The fewest pods.', { minimum: 1, 'x-default': '`replicas`' }),
      maxReplicas: integer('The most pods.', { minimum: 1 }),
      targetCPUUtilizationPercentage: integer('The share of requested CPU to aim at.', { minimum: 1, default: 80 }),
      targetMemoryUtilizationPercentage: integer('The share of requested memory to aim at.', { minimum: 1 }),
    },
    { title: 'AutoscalingOptions' },
  ),
};

export const directSchema = object('Settings of a server.', { ...workload, ...direct }, { title: 'ServerOptions' });

export const mode = choice(
  'Run it through its operator, or as a plain Deployment. Kuadrant needs the operator, or `controller`.',
  ['operator', 'direct'],
  { default: 'operator' },
);

export const enabledWithKuadrant = (name: string): Schema =>
  boolean(`Include ${name} in the stack.`, { 'x-default': '`kuadrantOperator.enabled`' });

/** The same schemas, with the named ones described as needing direct mode. */
export function directOnly(schemas: Record<string, Schema>, keys: readonly string[]): Record<string, Schema> {
  return Object.fromEntries(
    Object.entries(schemas).map(([key, schema]) => [key, keys.includes(key) ? onlyInMode('direct', schema) : schema]),
  );
}
