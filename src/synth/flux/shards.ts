import { createHash } from 'node:crypto';
import { OptionsError } from '../../core/finding';
import type { Plan, PlanObject } from '../../core/plan';
import { optionProblem } from '../gitops/settings';

export interface Shard {
  /**
   * Such as `03-of-16`. The count is part of it, and so of the Kustomization's name and path. With another count, an
   * old Kustomization finds no folder and prunes nothing; had it found fewer tenants, it would delete the rest before
   * their new shard had taken them over.
   */
  readonly name: string;
  readonly tenants: Map<string, readonly PlanObject[]>;
}

const DEFAULT_SHARDS = 16;
/** A Kustomization lists its objects in its status, and etcd takes 1.5 MiB for one object. */
const MAX_INVENTORY_BYTES = 1_300_000;

const inventoryBytes = ({ manifest: { apiVersion, kind, metadata } }: PlanObject): number =>
  apiVersion.length + kind.length + metadata.name.length + (metadata.namespace?.length ?? 0) + 20;

/** Every shard, also the empty ones: only a Kustomization that stays can prune its last tenant. */
export function shardTenants(plan: Plan, tenants: ReadonlyMap<string, readonly PlanObject[]>, given?: number): Shard[] {
  const count = given ?? (tenants.size > 0 ? DEFAULT_SHARDS : 0);
  const shards = Array.from({ length: count }, (_, index): Shard => ({
    name: `${String(index + 1).padStart(String(count).length, '0')}-of-${count}`,
    tenants: new Map(),
  }));
  for (const [tenant, objects] of tenants) {
    // Installed clusters depend on this function. Changing it would move tenants between shards that prune.
    const index = createHash('sha256').update(tenant).digest().readUInt32BE(0) % count;
    shards[index]?.tenants.set(tenant, objects);
  }
  for (const shard of shards) {
    const objects = [...shard.tenants.values()].flat();
    if (objects.reduce((sum, object) => sum + inventoryBytes(object), 0) <= MAX_INVENTORY_BYTES) continue;
    const message = `shard ${shard.name} would hold ${objects.length} objects, more than a Kustomization can list`;
    throw new OptionsError([optionProblem(plan, 'gitops.flux.shards', message, 'Raise it.')]);
  }
  return shards;
}
