import { formatSelector, labelSelector } from '../../core/selector';
import { dig, type Manifest } from '../../core/manifest';
import type { HealthRule } from '../../core/plan';
import { isJob } from '../../core/stages';
import type { Cluster } from '../client/cluster';
import {
  annotation,
  conditionOf,
  CRD,
  DEPLOYMENT,
  is,
  listAt,
  type Live,
  numberAt,
  ownedBy,
  POD,
  REPLICA_SET,
  textAt,
} from '../objects';

/** `failing` is a fault that waiting is unlikely to mend. */
export interface Health {
  readonly state: 'healthy' | 'progressing' | 'failing';
  readonly detail: string;
}

const HEALTHY: Health = { state: 'healthy', detail: '' };
const progressing = (detail: string): Health => ({ state: 'progressing', detail });
const failing = (detail: string): Health => ({ state: 'failing', detail });
const explain = (record: unknown): string =>
  [textAt(record, 'reason'), textAt(record, 'message')].filter(Boolean).join(': ');
const REVISION = 'deployment.kubernetes.io/revision';
const BAD_IMAGE = /^(ErrImage|ImagePullBackOff|InvalidImageName)/;

function isBehind(live: Live, observed: unknown): boolean {
  return typeof observed === 'number' && observed < (live.metadata.generation ?? 0);
}

function workloadHealth(live: Live): Health {
  const status = (field: string) => numberAt(live, 'status', field) ?? 0;
  if (isBehind(live, status('observedGeneration'))) return progressing('the rollout has not begun');
  const stalled = conditionOf(live, 'Progressing');
  if (stalled?.reason === 'ProgressDeadlineExceeded') return failing(explain(stalled));
  const [wanted, updated, ready, all] =
    live.kind === 'DaemonSet'
      ? [status('desiredNumberScheduled'), status('updatedNumberScheduled'), status('numberAvailable'), 0]
      : [
          numberAt(live, 'spec', 'replicas') ?? 1,
          status('updatedReplicas'),
          status('availableReplicas'),
          status('replicas'),
        ];
  const partial =
    textAt(live, 'spec', 'updateStrategy', 'type') === 'OnDelete' ||
    dig(live, 'spec', 'updateStrategy', 'rollingUpdate', 'partition');
  if (ready >= wanted && (partial || (updated >= wanted && all <= updated))) return HEALTHY;
  const refusal = conditionOf(live, 'ReplicaFailure');
  if (refusal?.status === 'True') return failing(explain(refusal));
  return progressing(`${updated} of ${wanted} pods updated, ${ready} available`);
}

function resourceHealth(live: Live, rule: HealthRule): Health {
  if (isBehind(live, dig(live, 'status', 'observedGeneration')))
    return progressing('its operator has not seen the change');
  if (rule.readyField && dig(live, 'status', rule.readyField) !== true)
    return progressing(`status.${rule.readyField} is not true`);
  for (const { type, tolerated = [], failed = [] } of rule.conditions) {
    const condition = conditionOf(live, type);
    if (!condition || isBehind(live, condition.observedGeneration))
      return progressing(`its operator has not reported ${type}`);
    if (condition.status === 'True' || tolerated.includes(String(condition.reason))) continue;
    return (failed.includes(String(condition.reason)) ? failing : progressing)(`not ${type}: ${explain(condition)}`);
  }
  return HEALTHY;
}

export function isWorkload(object: Manifest): boolean {
  return object.apiVersion === 'apps/v1' && ['Deployment', 'StatefulSet', 'DaemonSet'].includes(object.kind);
}

/** Whether there is more to an object's health than that it exists. */
export function hasHealth(object: Manifest, rules: readonly HealthRule[]): boolean {
  return isWorkload(object) || isJob(object) || is(object, CRD, ...rules);
}

export function healthOf(live: Live | undefined, rules: readonly HealthRule[]): Health {
  if (!live) return progressing('it does not exist');
  if (live.metadata.deletionTimestamp) return failing('it is being deleted');
  if (isWorkload(live)) return workloadHealth(live);
  if (is(live, CRD)) {
    if (conditionOf(live, 'Established')?.status === 'True') return HEALTHY;
    const names = conditionOf(live, 'NamesAccepted');
    return names?.status === 'False' ? failing(explain(names)) : progressing('not Established');
  }
  if (isJob(live)) {
    if (conditionOf(live, 'Failed')?.status === 'True') return failing(explain(conditionOf(live, 'Failed')));
    return conditionOf(live, 'Complete')?.status === 'True' ? HEALTHY : progressing('not complete');
  }
  const rule = rules.find((each) => is(live, each));
  return rule ? resourceHealth(live, rule) : HEALTHY;
}

/** A workload's pods, by ownership, since selectors can overlap. `newest` leaves out those of earlier rollouts. */
export async function podsOf(
  cluster: Cluster,
  workload: Live,
  { newest = false, terminating = false } = {},
): Promise<Live[]> {
  const selector = formatSelector(labelSelector(dig(workload, 'spec', 'selector')) ?? []);
  const options = { namespace: workload.metadata.namespace, labelSelector: selector };
  const owners = is(workload, DEPLOYMENT)
    ? (await cluster.list(REPLICA_SET, options)).filter(
        (set) =>
          ownedBy(set, workload.metadata.uid) &&
          (!newest || annotation(set, REVISION) === annotation(workload, REVISION)),
      )
    : [workload];
  const pods = await cluster.list(POD, options);
  return pods.filter(
    (pod) =>
      (terminating || !pod.metadata.deletionTimestamp) && owners.some(({ metadata }) => ownedBy(pod, metadata.uid)),
  );
}

export function isReady(pod: Live): boolean {
  return !pod.metadata.deletionTimestamp && conditionOf(pod, 'Ready')?.status === 'True';
}

/** When a pod's programs last started: the API server's time of its creation, or the node's of a later restart. */
export function startOf(pod: Live): number {
  const restarts = listAt(pod, 'status', 'containerStatuses')
    .filter(({ restartCount }) => restartCount)
    .map((container) => Date.parse(textAt(container, 'state', 'running', 'startedAt') ?? '') || 0);
  return Math.max(Date.parse(pod.metadata.creationTimestamp), ...restarts);
}

function podFault(pod: Live): Health | undefined {
  const name = `pod ${pod.metadata.namespace}/${pod.metadata.name}`;
  for (const container of [
    ...listAt(pod, 'status', 'initContainerStatuses'),
    ...listAt(pod, 'status', 'containerStatuses'),
  ]) {
    const waiting = dig(container, 'state', 'waiting');
    const reason = textAt(waiting, 'reason');
    if (!reason || reason === 'PodInitializing') continue;
    const hopeless = BAD_IMAGE.test(reason) || (reason === 'CrashLoopBackOff' && Number(container.restartCount) >= 3);
    return (hopeless ? failing : progressing)(`${name}, container ${String(container.name)}: ${explain(waiting)}`);
  }
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False') return progressing(`${name}: ${explain(scheduled)}`);
  return isReady(pod)
    ? undefined
    : progressing(`${name} is ${textAt(pod, 'status', 'phase') ?? 'Pending'} and not ready`);
}

/** `healthOf`, with the pod and the cause for a workload or a Job that is not healthy. */
export async function diagnose(
  cluster: Cluster,
  live: Live | undefined,
  rules: readonly HealthRule[],
): Promise<Health> {
  const health = healthOf(live, rules);
  if (health.state === 'healthy' || !live || !(isWorkload(live) || isJob(live))) return health;
  if (isWorkload(live) && isBehind(live, numberAt(live, 'status', 'observedGeneration') ?? 0)) return health;
  const faults = (await podsOf(cluster, live, { newest: true })).flatMap((pod) => podFault(pod) ?? []);
  const fault = faults.find(({ state }) => state === 'failing') ?? faults[0];
  if (!fault) return health;
  return health.state === 'failing' ? failing(`${fault.detail} (${health.detail})`) : fault;
}
