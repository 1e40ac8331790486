import type { DisruptionBudgetOptions, StackOptions, WorkloadOptions } from '../../../imports/options';
import type { Part } from '../../tree/definition';
import { type Labels, selectorLabels } from '../../values/labels';
import { Phase } from '../../core/phase';
import type { Requirement } from '../../core/plan';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { pullSecretsOf } from './context';
import type { Objects } from './objects';
import { addPreset } from './traits';

type Stack = Settings<StackOptions>;

/** What sets one Deployment apart from the others. The rest comes from `WorkloadOptions`. */
export interface Workload {
  readonly name: v.Val<string>;
  readonly phase: Phase;
  /** Immutable in a cluster, so upstream's wherever that is unique. */
  readonly selector: Labels;
  /** Upstream's labels on the Deployment. */
  readonly labels?: Labels;
  /** Upstream's labels on the pods, besides the selector. */
  readonly podLabels?: Labels;
  readonly replicas: v.Opt<number>;
  readonly strategy?: unknown;
  /** The container, without its environment and security context. */
  readonly container: Readonly<Record<string, unknown>>;
  readonly env?: v.Opt<readonly v.Opt<object>[]>;
  readonly securityContext?: v.Opt<object>;
  readonly podSecurityContext?: v.Opt<object>;
  /** More fields of the pod's spec, or replacements. */
  readonly pod?: Readonly<Record<string, unknown>>;
}

/** What Pod Security `restricted` asks of a pod. */
export const RESTRICTED_POD = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
/** What Pod Security `restricted` asks of a container. */
export const RESTRICTED_CONTAINER = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

/** An id for an image that has no numeric user, which `runAsNonRoot` needs. OpenShift refuses any but its own. */
export function fixedId(stack: Stack, id: number): v.Opt<number> {
  return v.when(v.not(stack.value('openshift')), id);
}

export function replicasOf(options: Settings<Pick<WorkloadOptions, 'replicas'>>, spread: v.Condition): v.Val<number> {
  return v.orElse(options.value('replicas'), v.when(spread, 2, 1));
}

export function resourcesOf(options: Settings<Pick<WorkloadOptions, 'resources'>>, fallback: object): v.Val<object> {
  return v.orElse(v.unlessEmpty(options.value('resources')), fallback);
}

/** An environment variable that is left out when it has no value. */
export function variable(name: string, value: v.Opt<string | number | boolean>): v.Opt<object> {
  return v.when(v.isSet(value), { name, value: literal(value) });
}

/** `--name=value`, left out when it has no value. */
export function flag(name: string, value: v.Opt<string | number | boolean>): v.Opt<string> {
  return v.when(v.isSet(value), v.text`--${name}=${literal(value)}`);
}

/** Text for a container's arguments or environment, where Kubernetes would expand `$(NAME)` and `$$`. */
export function literal(value: v.Opt<string | number | boolean>): v.Val<string> {
  return v.replace(v.text`${value}`, '$', '$$');
}

export const OWN_NAMESPACE = { fieldRef: { fieldPath: 'metadata.namespace' } };

export const SCHEDULING = ['nodeSelector', 'tolerations', 'affinity', 'priorityClassName'] as const;

/** Each of these fields of a pod's spec: its own, or else the stack's. */
export function schedulingOf(stack: Stack, own: (key: (typeof SCHEDULING)[number]) => unknown): object {
  const shared = stack.section('scheduling');
  return Object.fromEntries(
    SCHEDULING.map((key) => [key, v.orElse(v.unlessEmpty(own(key)), v.unlessEmpty(shared.value(key)))]),
  );
}

/** The fields of a pod's spec that say where it runs. */
export function placementOf(objects: Objects, options: Settings<WorkloadOptions>, stack: Stack): object {
  const spread = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map((topologyKey) => ({
    maxSkew: 1,
    topologyKey,
    // A preference, so that a small cluster still runs every pod.
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: { matchLabels: selectorLabels(objects.identity) },
  }));
  return {
    ...schedulingOf(stack, (key) => options.value(key)),
    topologySpreadConstraints: v.orElse(
      v.unlessEmpty(options.value('topologySpreadConstraints')),
      v.when(stack.value('highAvailability'), spread),
    ),
  };
}

export function deployment(
  id: string,
  objects: Objects,
  options: Settings<WorkloadOptions>,
  stack: Stack,
  workload: Workload,
): Part {
  const container = {
    imagePullPolicy: stack.value('imagePullPolicy'),
    ...workload.container,
    env: v.unlessEmpty(v.override(workload.env, options.value('env'))),
    securityContext: v.merge(RESTRICTED_CONTAINER, workload.securityContext),
  };
  const template = {
    metadata: {
      labels: objects.labels({ ...workload.selector, ...workload.podLabels }, options.value('podLabels')),
      annotations: v.unlessEmpty(options.value('podAnnotations')),
    },
    spec: {
      containers: [container],
      securityContext: v.merge(RESTRICTED_POD, workload.podSecurityContext),
      imagePullSecrets: pullSecretsOf(stack),
      ...placementOf(objects, options, stack),
      ...workload.pod,
    },
  };
  const { name, phase, labels, replicas, strategy, selector } = workload;
  const spec = { replicas, strategy, selector: { matchLabels: selector }, template };
  return objects.part(id, phase, { apiVersion: 'apps/v1', kind: 'Deployment', name, labels, spec });
}

/** Whether a disruption budget is wanted, and its one bound. */
export interface Budget {
  readonly enabled: v.Val<boolean>;
  readonly bounds: { readonly minAvailable: unknown; readonly maxUnavailable: unknown };
}

/** @param given the budget's options, which are at `key` */
export function budgetOf(
  options: Settings<unknown>,
  stack: Stack,
  replicas: v.Val<number>,
  given: v.Opt<DisruptionBudgetOptions>,
  key = 'podDisruptionBudget',
): Budget {
  const [min, max] = [v.get(given, 'minAvailable'), v.get(given, 'maxUnavailable')];
  const implied = v.or(v.isSet(min), v.isSet(max), v.and(stack.value('highAvailability'), v.gt(replicas, 1)));
  const enabled = v.named(options.nameOf(`${key}.enabled`), v.orElse(v.get(given, 'enabled'), implied));
  options.refuse(
    v.and(v.isSet(min), v.isSet(max)),
    key,
    'has both minAvailable and maxUnavailable, and Kubernetes takes only one',
    'Remove one of them.',
  );
  if (!v.isDeferred([enabled, replicas, min, max])) {
    options.warn(
      enabled === true && blocksDrains(replicas as number, min, max),
      key,
      `never lets any of the ${replicas as number} pod(s) be evicted, so it blocks every drain of their nodes`,
      // More replicas would not always help, and some servers refuse them.
      'Set maxUnavailable: 1 with no minAvailable.',
    );
  }
  return { enabled, bounds: { minAvailable: min, maxUnavailable: v.when(v.not(v.isSet(min)), v.orElse(max, 1)) } };
}

function blocksDrains(replicas: number, min: unknown, max: unknown): boolean {
  // Kubernetes rounds both percentages up.
  const pods = (bound: unknown): number =>
    typeof bound === 'number' ? bound : Math.ceil((parseInt(String(bound), 10) * replicas) / 100);
  return replicas > 0 && (min === undefined ? pods(max ?? 1) === 0 : pods(min) >= replicas);
}

export function budgetPart(
  id: string,
  objects: Objects,
  { name, phase, labels }: Pick<Workload, 'name' | 'phase' | 'labels'>,
  { enabled, bounds }: Budget,
  matchLabels = selectorLabels(objects.identity),
): Part {
  const spec = { ...bounds, selector: { matchLabels } };
  const kind = 'PodDisruptionBudget';
  return objects.part(id, phase, { apiVersion: 'policy/v1', kind, name, labels, spec, when: enabled });
}

const prometheusOperator = (plural: string): Requirement => ({
  name: 'the Prometheus operator',
  anyOf: [[`${plural}.monitoring.coreos.com`]],
  remedy: 'Install the Prometheus operator, or turn monitoring and serviceMonitor off.',
});

const BY_KIND: Readonly<Record<string, Requirement>> = {
  ServiceMonitor: prometheusOperator('servicemonitors'),
  PodMonitor: prometheusOperator('podmonitors'),
  PrometheusRule: prometheusOperator('prometheusrules'),
  Certificate: {
    name: 'cert-manager',
    anyOf: [['certificates.cert-manager.io', 'issuers.cert-manager.io']],
    remedy: `${addPreset('cert-manager')} Or name an existing Secret in place of the certificate.`,
  },
};

/** The other projects' APIs that these parts are made of. */
export function requirementsOf(parts: readonly Part[]): Requirement[] {
  const kinds = new Set(parts.filter(({ when = true }) => when === true).map(({ manifest }) => manifest.kind));
  return [...kinds].flatMap((kind) => BY_KIND[kind] ?? []);
}
