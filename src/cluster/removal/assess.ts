import { UmbrellaError } from '../../core/finding';
import { isKept } from '../../core/keep';
import { displayName, identityOf } from '../../core/manifest';
import { Phase } from '../../core/phase';
import { groupBy, inParallel, some } from '../collections';
import { resourcesOfCrds, typeOf } from './crds';
import { type Entry, type Inventory, keyOf } from '../state/inventory';
import {
  annotation,
  CLAIM,
  CRD,
  DEPLOYMENT,
  DNS_RECORD,
  INVENTORY_ANNOTATION,
  is,
  isCustom,
  label,
  type Live,
  NAMESPACE,
  ref,
  SECRET,
} from '../objects';
import { bystanders, claimsBelow, type Held, stillHeld } from './delete';
import type { Session } from '../session';
import { entriesOf, survey, type Survey } from '../rollout/survey';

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
  /** What must survive even if something that goes owns it. */
  readonly staying: readonly Live[];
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

const GATEWAY = { group: 'gateway.networking.k8s.io', kind: 'Gateway' };
const uidOf = ({ metadata }: Live): string => metadata.uid;
const livesOf = (held: readonly Held[]): Live[] => held.map(({ live }) => live);
const hasFinalizers = ({ metadata }: Live): boolean => Boolean(metadata.finalizers?.length);

/** An object that is not in the inventory, with the phase in which it goes. */
function outsider(live: Live, phase: Phase): Held {
  const { apiVersion, kind, metadata } = live;
  return { live, entry: { apiVersion, kind, name: metadata.name, namespace: metadata.namespace, phase } };
}

/** Stops the uninstall if there are any such objects. */
export function refuse(cause: string, objects: readonly Live[], remedy: string): void {
  if (objects.length === 0) return;
  throw new UmbrellaError(
    `${cause}: ${some([...new Set(objects.map(displayName))])}.\n  Nothing was deleted. ${remedy}`,
    1,
  );
}

/** Those of the candidates that the garbage collector would take along with the roots. */
function descendants(roots: readonly Live[], candidates: readonly Live[]): Set<Live> {
  const found = new Set<Live>();
  for (let owners = new Set(roots.map(uidOf)); owners.size > 0;) {
    const next = candidates.filter(
      (live) => !found.has(live) && live.metadata.ownerReferences?.some(({ uid }) => owners.has(uid)),
    );
    next.forEach((live) => found.add(live));
    owners = new Set(next.map(uidOf));
  }
  return found;
}

/** Every resource of the stack's CRDs, whoever made it. */
async function resourcesOf({ cluster, plan }: Session, held: readonly Held[]): Promise<Live[]> {
  if (held.length === 0) return [];
  return resourcesOfCrds(cluster, [
    ...plan.components.flatMap(({ crds = [] }) => crds),
    ...held.filter(({ live }) => is(live, CRD)).map(({ entry }) => entry.name),
  ]);
}

function refuseShared(containers: readonly Live[], others: readonly Inventory[]): void {
  for (const { name, entries } of others) {
    const used = entries.filter(({ kept }) => !kept);
    const keys = new Set(used.flatMap((entry) => [keyOf(entry), identityOf(ref(NAMESPACE, entry.namespace ?? ''))]));
    refuse(
      `The stack ${name} still uses`,
      containers.filter((live) => keys.has(identityOf(live))),
      'Uninstall that stack first.',
    );
  }
}

/** A stack whose `namespace` has changed is not known by its objects, and "nothing to delete" would be untrue. */
function refuseOtherInventory({ items, others, namespace }: Survey): void {
  for (const { name } of others.filter((other) => other.namespace !== namespace)) {
    refuse(
      `The stack ${name}, which was applied with another namespace, holds this one's objects`,
      items.flatMap(({ live, component }) =>
        live && component && !is(live, CRD, NAMESPACE) && annotation(live, INVENTORY_ANNOTATION) === name ? live : [],
      ),
      `If this is that stack, add --inventory ${name}.`,
    );
  }
}

/**
 * Works out what an uninstall deletes, directly or through an owner, a CRD or a namespace, and refuses if that is more
 * than `purge` names. It only reads.
 */
export async function assess(session: Session, purge: ReadonlySet<Purgeable>): Promise<Removal> {
  const { cluster } = session;
  const state = await survey(session);
  const recorded = state.inventory.entries;
  // The objects' own annotations stand in for an inventory that was lost. CRDs alone name no stack.
  const entries = recorded.length > 0 ? recorded : entriesOf(state);
  const found = await stillHeld(session, state.inventory.name, entries);
  const held = recorded.length === 0 && found.every(({ live }) => is(live, CRD)) ? [] : found;
  if (recorded.length === 0 && held.length === 0) refuseOtherInventory(state);
  const goes = (each: Held) => [undefined, ...purge].includes(categoryOf(each));
  const [doomed, spared] = [held.filter(goes), held.filter((each) => !goes(each))];
  const going = livesOf(doomed);
  refuseShared(
    going.filter((live) => is(live, CRD, NAMESPACE)),
    state.others,
  );

  const purgedTypes = going.filter((live) => is(live, CRD)).map(typeOf);
  const namespaces = new Set(going.filter((live) => is(live, NAMESPACE)).map(({ metadata }) => metadata.name));
  const isSwept = (live: Live) => is(live, ...purgedTypes) || namespaces.has(live.metadata.namespace ?? '');
  const uids = new Set(going.map(uidOf));
  const others = (await resourcesOf(session, held)).filter((live) => !uids.has(uidOf(live)));
  const marks = session.plan.components.flatMap(({ generatedLabel }) => generatedLabel ?? []);
  const isGenerated = (live: Live) => live.metadata.ownerReferences?.length || marks.some((key) => label(live, key));
  // By kind and not by a trait: the records need this guard also when their operator has left the Plan.
  const records = others.filter((live) => is(live, DNS_RECORD));
  const policies = others.filter((live) => !is(live, DNS_RECORD) && isSwept(live) && !isGenerated(live));
  const purgedRecords = purge.has('dns-records') ? records : [];
  const collected = descendants([...going, ...policies, ...purgedRecords], others);

  const gateways = new Set(going.filter((live) => is(live, GATEWAY)).map(({ metadata }) => metadata.namespace));
  const unnamed: [Purgeable, string, readonly Live[]][] = [
    [
      'dns-records',
      'This would delete records at the DNS provider, through',
      records.filter(
        (live) => isSwept(live) || collected.has(live) || (isGenerated(live) && gateways.has(live.metadata.namespace)),
      ),
    ],
    [
      'policies',
      'This would also delete',
      [...policies, ...livesOf(spared.filter((each) => categoryOf(each) === 'policies')).filter(isSwept)],
    ],
    [
      'volumes',
      'This would also delete',
      (
        await inParallel([...namespaces], cluster.concurrency, (namespace) => cluster.list(CLAIM, { namespace }))
      ).flat(),
    ],
  ];
  for (const [name, cause, objects] of unnamed) {
    if (!purge.has(name)) refuse(cause, objects, `Add ${name} to --purge if you mean it.`);
  }

  const theirs = await bystanders(
    session,
    doomed,
    state.others.flatMap((other) => other.entries),
  );
  const staying = [...livesOf(spared), ...theirs];
  const stayingUids = new Set(staying.map(uidOf));
  const awaited = [...collected].filter((live) => hasFinalizers(live) && !stayingUids.has(uidOf(live)));
  const outsiders = [
    ...policies.map((live) => outsider(live, Phase.POLICIES)),
    // After the operator that would make them again, and before those that finish their finalizers.
    ...[...new Set([...awaited, ...purgedRecords])].map((live) => outsider(live, Phase.WORKLOADS)),
  ];
  const all = [...doomed, ...outsiders];
  const running = going.some((live) => is(live, DEPLOYMENT));
  if (!running) {
    const stuck = livesOf(all).filter(
      (live) => hasFinalizers(live) && (others.includes(live) || is(live, ...purgedTypes)),
    );
    refuse(
      'The operators are gone, and nothing would finish the finalizers of',
      stuck,
      'Run umbrella apply, then this uninstall again.',
    );
  }

  const claims = purge.has('volumes') ? [] : await claimsBelow(session, all);
  const known = new Set(held.map(({ entry }) => keyOf(entry)));
  const kept = [...spared, ...claims.filter(({ entry }) => !known.has(keyOf(entry)))];
  const leaving = new Set(livesOf(outsiders));
  return {
    inventory: { ...state.inventory, entries },
    recorded,
    doomed: all,
    kept: groupBy(kept, (each) => categoryOf(each) ?? 'policies'),
    claims,
    staying,
    stranded: running ? others.filter((live) => hasFinalizers(live) && !leaving.has(live)) : [],
  };
}
