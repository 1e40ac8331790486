import type { Manifest } from '../../core/manifest';
import type { StandIn } from '../../core/stand-in';
import type { Cluster } from '../client/cluster';
import { DEPLOYMENT, type Live, ref, type Type } from '../objects';

/** An object in the namespace of a stand-in's resource. */
export function beside({ resource }: StandIn, type: Type, name: string): Manifest {
  return ref(type, name, resource.namespace);
}

/** The operator's Deployments, in any namespace, since each serves the whole cluster. */
export function operatorsOf(cluster: Cluster, { operator }: StandIn): Promise<Live[]> {
  return cluster.list(DEPLOYMENT, { fieldSelector: `metadata.name=${operator.deployment}` });
}
