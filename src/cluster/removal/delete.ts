import { KEEP_ANNOTATIONS } from '../../core/keep';
import { displayName, identityOf } from '../../core/manifest';
import { stageName } from '../../core/stages';
import type { Cluster } from '../client/cluster';
import { groupBy, inParallel, runsOf } from '../collections';
import { isWorkload } from '../rollout/health';
import { type Entry, keyOf, refOf } from '../state/inventory';
import {
  annotation,
  CERTIFICATE,
  CLAIM,
  CRD,
  INVENTORY_ANNOTATION,
  is,
  isCustom,
  type Live,
  ownedBy,
  ref,
} from '../objects';
import { isApplied, ownerOf } from '../ownership/owners';
import type { Session } from '../session';
import { untilGone } from '../rollout/wait';

/** An entry of the inventory whose object is in the cluster, and is still this stack's. */
export interface Held {
  readonly entry: Entry;
  readonly live: Live;
}

/** The inventory says where to look. Only the object itself can say that it is ours. */
export async function stillHeld({ cluster }: Session, inventory: string, entries: readonly Entry[]): Promise<Held[]> {
  const lives = await cluster.getAll(entries.map(refOf));
  return entries.flatMap((entry) => {
    const live = lives.get(keyOf(entry));
    if (!live || ownerOf(live, inventory).type !== 'ours') return [];
    return (is(live, CRD) ? isApplied(live) : annotation(live, INVENTORY_ANNOTATION) === inventory)
      ? { entry, live }
      : [];
  });
}

/**
 * The resources that must outlive these, as they are now. An operator makes its resource the owner of others that it
 * finds, even of another stack's.
 *
 * @param staying the entries of all stacks that are not to be deleted.
 */
export async function bystanders(
  { cluster }: Session,
  doomed: readonly Held[],
  staying: readonly Entry[],
): Promise<Live[]> {
  const namespaces = new Set(doomed.filter(({ live }) => isCustom(live)).map(({ entry }) => entry.namespace));
  const near = staying.filter((entry) => isCustom(entry) && namespaces.has(entry.namespace));
  return [...(await cluster.getAll(near.map(refOf))).values()];
}

/** The owners of an object, their owners, and so on. */
async function ancestors(cluster: Cluster, object: Live, found = new Set<string>()): Promise<Set<string>> {
  for (const owner of object.metadata.ownerReferences ?? []) {
    if (found.has(owner.uid)) continue;
    found.add(owner.uid);
    const live = await cluster.get(ref(owner, owner.name, object.metadata.namespace));
    if (live?.metadata.uid === owner.uid) await ancestors(cluster, live, found);
  }
  return found;
}

/** The volume claims that the garbage collector would take along with these objects. */
export async function claimsBelow({ cluster }: Session, doomed: readonly Held[]): Promise<Held[]> {
  const owners = doomed.filter(({ live }) => isCustom(live) && !is(live, CERTIFICATE) && live.metadata.namespace);
  const found = await inParallel(
    [...groupBy(owners, ({ entry }) => entry.namespace)],
    cluster.concurrency,
    async ([namespace, here]) => {
      const claims: Held[] = [];
      for (const live of await cluster.list(CLAIM, { namespace })) {
        const above = await ancestors(cluster, live);
        const owner = here.find((each) => above.has(each.live.metadata.uid))?.entry;
        if (owner) claims.push({ live, entry: { ...owner, ...CLAIM, name: live.metadata.name, kept: true } });
      }
      return claims;
    },
  );
  return found.flat();
}

/** Cuts claims loose from their owners. Record them in the inventory first, so that they can be purged later. */
export async function detach(
  { cluster, progress }: Session,
  inventory: string,
  claims: readonly Held[],
): Promise<void> {
  const annotations = { ...KEEP_ANNOTATIONS, [INVENTORY_ANNOTATION]: inventory };
  for (const { live } of claims) {
    await cluster.edit(live, () => ({ metadata: { ownerReferences: null, annotations } }));
    progress.done(`kept ${displayName(live)}, which its owner would have taken along`);
  }
}

/**
 * Deletes in the reverse of the order given. Each kind is gone, finalizers and all, before the next one goes, so a
 * resource never outlives its controller.
 *
 * @param staying objects that must survive even if one of the deleted owns them.
 */
export async function removeInReverse(
  session: Session,
  doomed: readonly Held[],
  staying: readonly Live[],
): Promise<void> {
  const { cluster, progress } = session;
  const owned = staying.filter(({ metadata }) => metadata.ownerReferences);
  // Tenants come one after another in the inventory. Sorting them by kind lets all of them go at once.
  const ranks = new Map<string, number>();
  const stepOf = ({ entry }: Held) => `${stageName(entry)} ${entry.tenant ? 'tenant' : ''} ${entry.kind}`;
  for (const held of doomed) if (!ranks.has(stepOf(held))) ranks.set(stepOf(held), ranks.size);
  const order = doomed.toSorted(
    (a, b) =>
      b.entry.phase - a.entry.phase ||
      Number(!b.entry.addon) - Number(!a.entry.addon) ||
      (ranks.get(stepOf(b)) ?? 0) - (ranks.get(stepOf(a)) ?? 0),
  );

  for (const batch of runsOf(order, stepOf)) {
    const lives = batch.map(({ live }) => live);
    await inParallel(lives, cluster.concurrency, async (live) => {
      // cert-manager can be set to own a Certificate's Secret, and the keys in it must stay.
      const orphan =
        is(live, CERTIFICATE) ||
        owned.some((other) => ownedBy(other, live.metadata.uid) && identityOf(other) !== identityOf(live));
      // A workload's pods end before their permissions and network policies go.
      const cascade = isWorkload(live) ? 'Foreground' : 'Background';
      if (!live.metadata.deletionTimestamp) await cluster.delete(live, orphan ? 'Orphan' : cascade);
      progress.done(`deleted ${displayName(live)}`);
    });
    await untilGone(session, lives);
  }
}
