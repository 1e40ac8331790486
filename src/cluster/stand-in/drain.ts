/**
 * Gateways find a headless Service's pods through DNS, and let a request through when the pod that they ask has ended. So
 * a pod must leave its Service well before it ends. The stack's own pods wait in a preStop hook. An operator's pods have
 * none, so their ReplicaSet is held apart from the Deployment while the stack takes that over, and is drained afterwards.
 */
import { dig, displayName, type StringMap } from '../../core/manifest';
import { formatSelector, mapSelector } from '../../core/selector';
import type { StandIn } from '../../core/stand-in';
import type { Cluster } from '../client/cluster';
import { DEPLOYMENT, type Live, MANAGER, mapAt, numberAt, ownedBy, POD, REPLICA_SET, SERVICE } from '../objects';
import { isOurs, ourFields, union } from '../ownership/fields';
import { isApplied } from '../ownership/owners';
import { healthOf } from '../rollout/health';
import { until } from '../rollout/wait';
import type { Session } from '../session';
import { beside, editPod, selectedBy } from './objects';

/** On a ReplicaSet: the Deployment that it is held apart from. */
const HELD = 'cdk8s-umbrella/held-from';
const PAUSE_MANAGER = `${MANAGER}-pause`;
const UNATTENDED = 'The server keeps running. Check that kube-controller-manager does too.';

const selectorOf = (workload: Live): StringMap => mapAt(workload, 'spec', 'selector', 'matchLabels');
const hasPods = (set: Live): boolean => Boolean(numberAt(set, 'spec', 'replicas'));
const removing = (keys: readonly string[]) => Object.fromEntries(keys.map((key) => [key, null]));

async function heldSets(cluster: Cluster, { drainSeconds, deployment, resource }: StandIn): Promise<Live[]> {
  if (drainSeconds === undefined) return [];
  const labelSelector = formatSelector(mapSelector({ [HELD]: deployment }));
  return cluster.list(REPLICA_SET, { namespace: resource.namespace, labelSelector });
}

const serviceOf = async (cluster: Cluster, standIn: StandIn): Promise<Live | undefined> =>
  standIn.service && cluster.get(beside(standIn, SERVICE, standIn.service.name));

/** The labels whose loss takes a pod out of the Service. One that lost a label of its set's selector would be replaced. */
function spareLabels(service: Live | undefined, set: Live): string[] {
  return Object.keys(mapAt(service, 'spec', 'selector')).filter((key) => !(key in selectorOf(set)));
}

/** Pauses a Deployment until our next apply, which removes the field in the same write that changes the pods. */
async function pauseUntilApplied(session: Session, deployment: Live): Promise<void> {
  const { cluster } = session;
  const pause = (live: Live) => (dig(live, 'spec', 'paused') ? undefined : { spec: { paused: true } });
  await cluster.edit(deployment, pause, PAUSE_MANAGER);
  await cluster.edit(deployment, (live) => {
    const entries = live.metadata.managedFields ?? [];
    const paused = entries.find(({ manager }) => manager === PAUSE_MANAGER);
    if (!paused) return undefined;
    const ours = { ...paused, manager: MANAGER, operation: 'Apply', fieldsV1: union(ourFields(live), paused.fieldsV1) };
    return { metadata: { managedFields: [ours, ...entries.filter((entry) => entry !== paused && !isOurs(entry))] } };
  });
  await until(session, UNATTENDED, async () => {
    const live = await cluster.get(deployment);
    const seen = numberAt(live, 'status', 'observedGeneration') === live?.metadata.generation;
    return seen ? [] : [`${displayName(deployment)} to pause`];
  });
}

/** Keeps a Deployment's present pods running through its next rollout. It must be applied next. */
export async function hold(session: Session, deployment: Live): Promise<void> {
  const { cluster, progress } = session;
  const { name, uid } = deployment.metadata;
  // Otherwise it would make the same pods again.
  await pauseUntilApplied(session, deployment);
  const sets = (await selectedBy(cluster, deployment, REPLICA_SET)).filter((set) => ownedBy(set, uid));
  // Even when it is paused, a Deployment with no pods scales up the latest revision that it has left.
  for (const set of sets.filter((each) => !hasPods(each))) await cluster.delete(set);
  for (const set of sets.filter(hasPods)) {
    await cluster.edit(set, ({ metadata: { ownerReferences = [] } }) => ({
      metadata: {
        labels: { ...removing(Object.keys(selectorOf(deployment))), [HELD]: name },
        // The Deployment stays an owner, so that deleting it leaves no pods behind.
        ownerReferences: ownerReferences.map((owner) => ({ ...owner, controller: false })),
      },
    }));
    progress.done(`left the pods of ${displayName(set)} running until gateways use the new ones`);
  }
}

/** Takes the held pods out of the Service, and ends them once gateways have forgotten them. */
export async function drain(session: Session, standIn: StandIn): Promise<void> {
  const { cluster, progress, timeout } = session;
  const sets = await heldSets(cluster, standIn);
  if (sets.length === 0) return;
  const service = await serviceOf(cluster, standIn);
  for (const set of sets) {
    const spare = spareLabels(service, set);
    for (const pod of await selectedBy(cluster, set, POD)) {
      await editPod(cluster, pod, ({ metadata: { labels = {} } }) =>
        spare.some((key) => key in labels) ? { metadata: { labels: removing(spare) } } : undefined,
      );
    }
  }

  const wait = 1000 * (standIn.drainSeconds ?? 0);
  const end = Date.now() + wait;
  // Each round reads from the cluster, which is how a run that has been interrupted comes to stop.
  await until({ ...session, timeout: timeout + wait }, 'Run the command again.', async () =>
    Date.now() < end ? (await heldSets(cluster, standIn)).map((set) => `gateways to forget ${displayName(set)}`) : [],
  );
  for (const set of sets) {
    await cluster.delete(set);
    progress.done(`deleted ${displayName(set)}, whose pods have been drained`);
  }
}

/** Whether the stack's own pods and Service have taken over from the held pods. */
async function isSuperseded({ cluster }: Session, standIn: StandIn): Promise<boolean> {
  const sets = await heldSets(cluster, standIn);
  if (sets.length === 0) return false;
  const live = await cluster.get(beside(standIn, DEPLOYMENT, standIn.deployment));
  if (!live || !isApplied(live) || healthOf(live, []).state !== 'healthy') return false;
  const service = await serviceOf(cluster, standIn);
  return sets.every((set) => spareLabels(service, set).length > 0);
}

/** Undoes `hold` for a stack that turns back, so that the operator finds its pods where it left them. */
export async function release(session: Session, standIn: StandIn): Promise<void> {
  const { cluster } = session;
  const deployment = beside(standIn, DEPLOYMENT, standIn.deployment);
  // A Deployment that has all its new pods would end the returned ones at once, while gateways still ask them.
  if (await isSuperseded(session, standIn)) await drain(session, standIn);
  for (const set of await heldSets(cluster, standIn)) {
    await cluster.edit(set, ({ metadata: { ownerReferences = [] } }) => ({
      metadata: {
        labels: { ...selectorOf(set), [HELD]: null },
        ownerReferences: ownerReferences.map((owner) => ({ ...owner, controller: true })),
      },
    }));
  }
  await cluster.edit(deployment, (live) => (dig(live, 'spec', 'paused') ? { spec: { paused: null } } : undefined));
}
