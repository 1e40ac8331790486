import { isKept } from '../../core/keep';
import { displayName } from '../../core/manifest';
import { groupBy, inParallel } from '../collections';
import { type Entry, type Inventory, keyOf, saveInventory } from '../state/inventory';
import { CLAIM, CRD, is, isCustom, type Live, NAMESPACE, SECRET } from '../objects';
import { bystanders, claimsBelow, detach, type Held, removeInReverse, stillHeld } from './delete';
import { handOver, isHandedOver, isTakenOver } from './handover';
import type { Session } from '../session';
import type { StandIn } from '../../core/stand-in';
import { makes } from '../stand-in/moves';
import { returning } from '../stand-in/objects';
import { entriesOf, type Survey } from '../rollout/survey';

/** What has left the stack. */
export interface Departures {
  readonly pruned: readonly Held[];
  readonly kept: readonly Held[];
  /** Those of `kept` that an operator of the stack has taken over, and that still have fields of ours. */
  readonly takenOver: readonly Held[];
  /** A server's objects that its operator makes from now on. They are neither pruned nor kept. */
  readonly ceded: readonly Held[];
  /** The stand-ins that work on until their operator has taken over. */
  readonly relieved: readonly StandIn[];
}

/** The namespaces of the tenants that have left the stack, in this run or an earlier one. */
function departedNamespaces({ items, dropped }: Survey): Set<string | undefined> {
  const staying = new Set(items.map(({ source }) => source.tenant));
  return new Set(dropped.flatMap(({ tenant }) => (tenant && !staying.has(tenant) ? tenant : [])));
}

/**
 * CRDs, namespaces and claims hold data that is not in the stack, so they stay even without a keep marker. So do the
 * Secrets of a tenant that has left: what was encrypted with them cannot be read without them.
 */
export async function departures(session: Session, survey: Survey): Promise<Departures> {
  const held = await stillHeld(session, survey.inventory.name, survey.dropped);
  const departed = departedNamespaces(survey);
  const stays = ({ entry, live }: Held): boolean =>
    entry.kept === true ||
    isHandedOver(session, { entry, live }) ||
    isKept(live) ||
    is(live, CRD, NAMESPACE, CLAIM) ||
    (is(live, SECRET) && departed.has(entry.namespace));
  const relieved = returning(session.plan, survey);
  // An operator never writes a claim that exists, so that stays ours to keep.
  const isCeded = ({ entry }: Held) => !is(entry, CLAIM) && relieved.some((standIn) => makes(standIn, keyOf(entry)));
  const groups = groupBy(held, (each) => (isCeded(each) ? 'ceded' : stays(each)));
  const kept = groups.get(true) ?? [];
  return {
    pruned: groups.get(false) ?? [],
    kept,
    takenOver: kept.filter((each) => isTakenOver(session, each)),
    ceded: groups.get('ceded') ?? [],
    relieved,
  };
}

/** Departed tenants' Secrets that a pruned resource may own, as an ExternalSecret owns the one that it fills. */
async function ownedSecrets({ cluster }: Session, survey: Survey, pruned: readonly Held[]): Promise<Live[]> {
  const departed = departedNamespaces(survey);
  const owners = pruned.filter(({ entry }) => !entry.component && isCustom(entry) && departed.has(entry.namespace));
  const namespaces = [...new Set(owners.map(({ entry }) => entry.namespace))];
  return (await inParallel(namespaces, cluster.concurrency, (namespace) => cluster.list(SECRET, { namespace }))).flat();
}

const standInsIn = ({ items }: Survey): StandIn[] => [
  ...new Set(items.flatMap(({ component }) => component?.standIn ?? [])),
];

const asKept = ({ entry }: Held): Entry => ({ ...entry, kept: true });

/** The inventory while the rollout runs: all that may be in the cluster if it is killed. */
export function intended(survey: Survey, { pruned, kept, ceded, relieved }: Departures): Inventory {
  const entries = [...entriesOf(survey), ...[...pruned, ...ceded].map(({ entry }) => entry), ...kept.map(asKept)];
  const standIns = [...standInsIn(survey), ...relieved];
  return { ...survey.inventory, namespace: survey.namespace, entries, standIns, uninstalled: undefined };
}

/** Deletes what has left the stack, and returns the inventory as it is afterwards. */
export async function prune(
  session: Session,
  survey: Survey,
  { pruned, kept }: Departures,
  during: Inventory,
): Promise<Inventory> {
  const claims = await claimsBelow(session, pruned);
  // A claim whose direct owner stays in the stack stays with it, since that owner is orphaned and not collected.
  const staying = new Set(survey.items.map(({ live }) => live?.metadata.uid));
  const known = new Set(during.entries.map(keyOf));
  const loose = claims.filter(({ live }) => !live.metadata.ownerReferences?.some(({ uid }) => staying.has(uid)));
  const added = loose.map(({ entry }) => entry).filter((entry) => !known.has(keyOf(entry)));
  if (added.length > 0) await saveInventory(session, { ...during, entries: [...during.entries, ...added] });
  await detach(session, during.name, loose);

  const entries = [...entriesOf(survey), ...survey.others.flatMap((other) => other.entries)];
  const survivors = [
    ...(await bystanders(session, pruned, entries)),
    ...(await ownedSecrets(session, survey, pruned)),
    ...kept.map(({ live }) => live),
  ];
  await removeInReverse(session, pruned, survivors);
  const handed = await handOver(session, kept);
  const left = kept.filter((held) => !handed.includes(held));
  for (const { entry, live } of left)
    if (!entry.kept) session.progress.done(`kept ${displayName(live)}, which has left the stack`);
  return {
    ...during,
    entries: [...entriesOf(survey, { rolledOut: true }), ...left.map(asKept), ...added],
    standIns: standInsIn(survey),
  };
}
