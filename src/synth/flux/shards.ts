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

type Tenants = ReadonlyMap<string, readonly PlanObject[]>;

const DEFAULT_SHARDS = 16;
/** The counts that a remedy suggests, up to the most that the option takes. */
const COUNTS = [DEFAULT_SHARDS, 32, 64, 128, 256];
/** A Kustomization lists its objects in its status, and etcd takes 1.5 MiB for one object. */
const MAX_INVENTORY_BYTES = 1_300_000;

const inventoryBytes = ({ manifest: { apiVersion, kind, metadata } }: PlanObject): number =>
  apiVersion.length + kind.length + metadata.name.length + (metadata.namespace?.length ?? 0) + 20;

function divide(tenants: Tenants, count: number): Shard[] {
  const shards = Array.from({ length: count }, (_, index): Shard => ({
    name: `${String(index + 1).padStart(String(count).length, '0')}-of-${count}`,
    tenants: new Map(),
  }));
  for (const [tenant, objects] of tenants) {
    // Installed clusters depend on this function. Changing it would move tenants between shards that prune.
    const index = createHash('sha256').update(tenant).digest().readUInt32BE(0) % count;
    shards[index]?.tenants.set(tenant, objects);
  }
  return shards;
}

const objectsOf = ({ tenants }: Shard): PlanObject[] => [...tenants.values()].flat();
const isTooLarge = (shard: Shard): boolean =>
  objectsOf(shard).reduce((sum, object) => sum + inventoryBytes(object), 0) > MAX_INVENTORY_BYTES;

/** Every shard, also the empty ones: only a Kustomization that stays can prune its last tenant. */
export function shardTenants(plan: Plan, tenants: Tenants, given?: number): Shard[] {
  const shards = divide(tenants, given ?? (tenants.size > 0 ? DEFAULT_SHARDS : 0));
  const large = shards.find(isTooLarge);
  if (!large) return shards;
  const enough = COUNTS.find((count) => count > shards.length && !divide(tenants, count).some(isTooLarge));
  const message = `shard ${large.name} would hold ${objectsOf(large).length} objects, more than a Kustomization can list`;
  const remedy = enough ? `Raise it to ${enough}.` : "Move some of the tenants' objects to another stack.";
  throw new OptionsError([optionProblem(plan, 'gitops.flux.shards', message, remedy)]);
}
