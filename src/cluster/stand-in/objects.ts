import { dig, type Manifest } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { formatSelector, labelSelector } from '../../core/selector';
import { STAND_IN_MANAGER, type StandIn } from '../../core/stand-in';
import type { Cluster, Patch } from '../client/cluster';
import { refused } from '../client/transport';
import { DEPLOYMENT, type Live, ref, type Type } from '../objects';
import type { Survey } from '../rollout/survey';

export function standInsOf({ components }: Plan): StandIn[] {
  return components.flatMap(({ standIn }) => standIn ?? []);
}

/** The stand-ins of the last rollout whose operator the Plan has again. */
export function returning(plan: Plan, { inventory }: Survey): StandIn[] {
  const operands = plan.components.flatMap((component) => component.operands ?? []);
  return (inventory.standIns ?? []).filter(({ deployment, resource }) =>
    operands.some(({ name, namespace }) => name === deployment && namespace === resource.namespace),
  );
}

/** An object in the namespace of a stand-in's resource. */
export function beside({ resource }: StandIn, type: Type, name: string): Manifest {
  return ref(type, name, resource.namespace);
}

/** The operator's Deployments, in any namespace, since each serves the whole cluster. */
export function operatorsOf(cluster: Cluster, { operator }: StandIn): Promise<Live[]> {
  return cluster.list(DEPLOYMENT, { fieldSelector: `metadata.name=${operator.deployment}` });
}

/** What a workload's selector matches. A server's pods serve whether or not its Deployment controls them. */
export function selectedBy(cluster: Cluster, workload: Live, type: Type): Promise<Live[]> {
  const selector = formatSelector(labelSelector(dig(workload, 'spec', 'selector')) ?? []);
  return cluster.list(type, { namespace: workload.metadata.namespace, labelSelector: selector });
}

/** Changes a pod, which may end at any moment. */
export async function editPod(cluster: Cluster, pod: Live, change: (live: Live) => Patch | undefined): Promise<void> {
  await cluster.edit(pod, change, STAND_IN_MANAGER).catch((error: unknown) => {
    if (!refused(error, 404)) throw error;
  });
}
