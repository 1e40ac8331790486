import { UmbrellaError } from '../core/finding';
import { isKept } from '../core/keep';
import { displayName, identityOf } from '../core/manifest';
import { Phase } from '../core/phase';
import { count, groupBy, inParallel, some } from './collections';
import { typeOf } from './crds';
import { deleteInventory, type Entry, type Inventory, keyOf, saveInventory } from './inventory';
import { withLock } from './lock';
import {
  CLAIM,
  CRD,
  DEPLOYMENT,
  DNS_RECORD,
  is,
  isCustom,
  type Live,
  NAMESPACE,
  ownedBy,
  ref,
  SECRET,
} from './objects';
import { claimsBelow, detach, type Held, removeInReverse, stillHeld } from './remove';
import type { Session } from './session';
import { entriesOf, survey } from './survey';

/** What `uninstall` keeps unless it is named. */
export const PURGEABLE = {
  policies:
    "the stack's own policies, gateways, routes, Secrets and objects with a keep marker; with crds, all resources of those CRDs",
  'dns-records': 'DNSRecords, and so the records at the DNS provider',
  volumes: 'volume claims',
  tenants: "tenants' namespaces, with their keys and secrets",
  namespaces: 'the other namespaces that umbrella created, with all that is in them',
  crds: 'the CRDs',
} as const;
export type Purgeable = keyof typeof PURGEABLE;

/** What an uninstall would do. */
export interface Removal {
  readonly inventory: Inventory;
  /** The entries as stored, which are none when the inventory was lost. */
  readonly recorded: readonly Entry[];
  readonly doomed: readonly Held[];
  readonly kept: ReadonlyMap<Purgeable, readonly Held[]>;
  /** Kept claims that have to be cut loose from their owners first. */
  readonly claims: readonly Held[];
  /** Resources that stay and have finalizers, which nothing will serve once the operators are gone. */
  readonly stranded: readonly Live[];
}

/** Gateways and routes stay with the policies: a running operator deletes the DNS records of a gateway that goes. */
function categoryOf({ entry, live }: Held): Purgeable | undefined {
  if (is(live, CRD)) return 'crds';
  if (is(live, NAMESPACE)) return entry.tenant ? 'tenants' : 'namespaces';
  if (is(live, CLAIM)) return 'volumes';
  if (is(live, DNS_RECORD)) return 'dns-records';
  const own = !entry.component && (isCustom(live) || is(live, SECRET));
  return own || entry.kept || isKept(live) ? 'policies' : undefined;
}

/** An object that is not in the inventory, and goes before everything that is. */
function outsider(live: Live): Held {
  const { apiVersion, kind, metadata } = live;
  return {
    live,
    entry: { apiVersion, kind, name: metadata.name, namespace: metadata.namespace, phase: Phase.POLICIES },
  };
}

function refuse(cause: string, objects: readonly Live[], remedy: string): void {
  if (objects.length > 0)
    throw new UmbrellaError(
      `${cause}: ${some([...new Set(objects.map(displayName))])}.\n  Nothing was deleted. ${remedy}`,
      1,
    );
}

async function assess(session: Session, purge: ReadonlySet<Purgeable>): Promise<Removal> {
  const { cluster, plan } = session;
  const state = await survey(session);
  const { inventory } = state;
  // The objects' own annotations stand in for an inventory that was lost.
  const entries = inventory.entries.length > 0 ? inventory.entries : entriesOf(state);
  let held = await stillHeld(session, inventory.name, entries);
  if (inventory.entries.length === 0 && held.every(({ live }) => is(live, CRD))) held = [];
  const goes = (each: Held) => [undefined, ...purge].includes(categoryOf(each));
  const doomed = held.filter(goes);
  const ofKind = (kind: typeof CRD) => doomed.filter(({ live }) => is(live, kind)).map(({ live }) => live);
  const [crds, namespaces] = [ofKind(CRD), new Set(ofKind(NAMESPACE).map(({ metadata }) => metadata.name))];

  for (const other of state.others) {
    const keys = new Set(
      other.entries
        .filter(({ kept }) => !kept)
        .flatMap((entry) => [keyOf(entry), identityOf(ref(NAMESPACE, entry.namespace ?? ''))]),
    );
    const shared = [...crds, ...ofKind(NAMESPACE)].filter((live) => keys.has(identityOf(live)));
    refuse(`The stack ${other.name} still uses`, shared, 'Uninstall that stack first.');
  }

  const names = new Set([
    ...plan.components.flatMap((component) => component.crds ?? []),
    ...held.filter(({ live }) => is(live, CRD)).map(({ entry }) => entry.name),
  ]);
  const served = [...(await cluster.getAll([...names].map((name) => ref(CRD, name)))).values()];
  const resources =
    held.length > 0 ? (await inParallel(served, cluster.concurrency, (crd) => cluster.list(typeOf(crd)))).flat() : [];
  const uids = new Set(doomed.map(({ live }) => live.metadata.uid));
  const others = resources.filter(({ metadata }) => !uids.has(metadata.uid));
  const purgedTypes = crds.map(typeOf);
  const swept = (live: Live) => is(live, ...purgedTypes) || namespaces.has(live.metadata.namespace ?? '');
  const collected = (live: Live) => live.metadata.ownerReferences?.some(({ uid }) => uids.has(uid)) ?? false;

  // A record goes with its policy, and the operator also deletes it when the policy's gateway goes.
  const gateways = new Set(
    doomed
      .filter(({ live }) => is(live, { group: 'gateway.networking.k8s.io', kind: 'Gateway' }))
      .map(({ entry }) => entry.namespace),
  );
  const records = others.filter((live) => is(live, DNS_RECORD));
  const endangered = records.filter(
    (live) =>
      swept(live) ||
      collected(live) ||
      (live.metadata.ownerReferences && gateways.has(live.metadata.namespace)) ||
      others.some((owner) => swept(owner) && ownedBy(live, owner.metadata.uid)),
  );
  if (!purge.has('dns-records'))
    refuse(
      'This would delete records at the DNS provider, through',
      endangered,
      'Add dns-records to --purge if you mean it.',
    );

  const made = (live: Live) => live.metadata.ownerReferences?.length || live.metadata.labels?.['kuadrant.io/managed'];
  const policies = others.filter((live) => !is(live, DNS_RECORD) && swept(live) && !made(live));
  const keptInside = held
    .filter((each) => !goes(each) && swept(each.live) && categoryOf(each) === 'policies')
    .map(({ live }) => live);
  if (!purge.has('policies'))
    refuse('This would also delete', [...policies, ...keptInside], 'Add policies to --purge if you mean it.');
  const inside = (
    await inParallel([...namespaces], cluster.concurrency, (namespace) => cluster.list(CLAIM, { namespace }))
  ).flat();
  if (!purge.has('volumes')) refuse('This would also delete', inside, 'Add volumes to --purge if you mean it.');

  // These go first, while their controllers are still there to finish their finalizers. Removal runs backwards.
  const first = [...(purge.has('dns-records') ? records : []), ...policies].map(outsider);
  const all = [...doomed, ...first];
  const claims = purge.has('volumes') ? [] : await claimsBelow(session, all);
  const firstUids = new Set(first.map(({ live }) => live.metadata.uid));
  const stranded = others.filter(
    (live) => live.metadata.finalizers?.length && !firstUids.has(live.metadata.uid) && !collected(live),
  );
  const running = doomed.some(({ live }) => is(live, DEPLOYMENT));
  if (!running) {
    const stuck = first.map(({ live }) => live).filter(({ metadata }) => metadata.finalizers?.length);
    refuse(
      'The operators are gone, and nothing would finish the finalizers of',
      stuck,
      'Run umbrella apply, then this uninstall again.',
    );
  }
  const known = new Set(held.map(({ entry }) => keyOf(entry)));
  const staying = [...held.filter((each) => !goes(each)), ...claims.filter(({ entry }) => !known.has(keyOf(entry)))];
  return {
    inventory: { ...inventory, entries },
    recorded: inventory.entries,
    doomed: all,
    kept: groupBy(staying, (each) => categoryOf(each) ?? 'policies'),
    claims,
    stranded: running ? stranded : [],
  };
}

/** What goes and what stays, for the user to agree to. */
export function describeRemoval({ inventory, doomed, kept, stranded }: Removal): string {
  const names = (all: readonly Held[]) =>
    some(
      all.map(({ live }) => displayName(live)),
      3,
    );
  const kinds = [...groupBy(doomed.toReversed(), ({ entry }) => entry.kind)].map(
    ([kind, all]) => `  delete ${kind}: ${some(all.map(({ live }) => displayName(live).slice(kind.length + 1)))}`,
  );
  return [
    doomed.length > 0
      ? `Uninstalling ${inventory.name} deletes ${count(doomed.length, 'object')}:`
      : 'Nothing that umbrella applied for this stack is left to delete.',
    ...kinds,
    ...[...kept].map(([category, all]) => `  keep (unless --purge ${category}): ${names(all)}`),
    ...(stranded.length > 0
      ? [`These stay, and cannot be deleted while their operators are gone: ${some(stranded.map(displayName))}`]
      : []),
  ].join('\n');
}

/** Removes the stack in reverse order, and returns what it did. With `dryRun` it only reads. */
export async function uninstall(
  session: Session,
  purge: ReadonlySet<Purgeable>,
  dryRun: boolean,
  show: (text: string) => void,
): Promise<Removal> {
  const planned = await assess(session, purge);
  show(describeRemoval(planned));
  const { recorded } = planned;
  const settled = recorded.every(({ kept }) => kept) && recorded.length === [...planned.kept.values()].flat().length;
  if (dryRun || (planned.doomed.length === 0 && settled)) return planned;
  if (planned.doomed.length > 0) await session.confirm(`Delete ${count(planned.doomed.length, 'object')}?`);

  return withLock(session, async () => {
    const removal = await assess(session, purge);
    const { inventory, doomed, claims } = removal;
    const agreed = new Set(planned.doomed.map(({ live }) => live.metadata.uid));
    refuse(
      'The cluster has changed, and this would now also delete',
      doomed.map(({ live }) => live).filter(({ metadata }) => !agreed.has(metadata.uid)),
      'Run the command again.',
    );

    const kept = [...removal.kept.values()].flat();
    const telling = inventory.entries.filter(
      (entry) => entry.component && !entry.kept && (is(entry, DEPLOYMENT) || isCustom(entry)),
    );
    const uninstalled = [...new Set([...(inventory.uninstalled ?? []), ...telling.map(keyOf)])];
    const known = new Set(inventory.entries.map(keyOf));
    const added = claims.map(({ entry }) => entry).filter((entry) => !known.has(keyOf(entry)));
    if (added.length > 0 || recorded.length === 0)
      await saveInventory(session, { ...inventory, entries: [...inventory.entries, ...added] });
    await detach(session, inventory.name, claims);
    await removeInReverse(
      session,
      doomed,
      kept.map(({ live }) => live),
    );

    const entries = kept.map(({ entry }): Entry => ({ ...entry, kept: true }));
    if (entries.length > 0) await saveInventory(session, { ...inventory, entries, uninstalled });
    else await deleteInventory(session, inventory.name);
    return removal;
  });
}
