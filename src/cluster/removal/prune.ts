import { isKept } from '../../core/keep';
import { displayName } from '../../core/manifest';
import { groupBy, some } from '../collections';
import { type Entry, type Inventory, keyOf, refOf, saveInventory } from '../state/inventory';
import { CLAIM, CRD, is, KUADRANT, NAMESPACE } from '../objects';
import { bystanders, claimsBelow, detach, type Held, removeInReverse, stillHeld } from './delete';
import type { Session } from '../session';
import { entriesOf, type Survey } from '../rollout/survey';

/** What has left the stack. */
export interface Departures {
  readonly pruned: readonly Held[];
  readonly kept: readonly Held[];
}

/** CRDs, namespaces and claims hold data that is not in the stack, so they stay even without a keep marker. */
export async function departures(session: Session, { inventory, dropped }: Survey): Promise<Departures> {
  const held = await stillHeld(session, inventory.name, dropped);
  const groups = groupBy(
    held,
    ({ entry, live }) => entry.kept === true || isKept(live) || is(live, CRD, NAMESPACE, CLAIM),
  );
  return { pruned: groups.get(false) ?? [], kept: groups.get(true) ?? [] };
}

const asKept = ({ entry }: Held): Entry => ({ ...entry, kept: true });

/** The inventory while the rollout runs: all that may be in the cluster if it is killed. */
export function intended(survey: Survey, { pruned, kept }: Departures): Inventory {
  const entries = [...entriesOf(survey), ...pruned.map(({ entry }) => entry), ...kept.map(asKept)];
  return { ...survey.inventory, entries, uninstalled: undefined };
}

/** Why this prune looks like another stack's file applied by mistake, if it does. */
export function suspicion(survey: Survey, { pruned }: Departures): string | undefined {
  // Two files of the user's own objects pass for one stack as soon as they share one, such as a Gateway.
  const bare = survey.inventory.entries.every(({ component, kept }) => kept || !component);
  const partOf = (entry: Entry) => {
    if (entry.component) return entry.tenant ? `tenant ${entry.tenant}` : entry.component;
    return bare && !is(entry, CRD, NAMESPACE) ? displayName(refOf(entry)) : [];
  };
  const partsOf = (entries: readonly Entry[]) => new Set(entries.filter(({ kept }) => !kept).flatMap(partOf));
  const [before, after] = [partsOf(survey.inventory.entries), partsOf(entriesOf(survey))];
  const lost = [...partsOf(pruned.map(({ entry }) => entry))].filter((part) => !after.has(part));
  const isShared = (part: string) => !part.startsWith('tenant ');
  const drastic =
    pruned.some(({ live }) => is(live, KUADRANT)) ||
    (!bare && lost.some(isShared) && ![...after].some(isShared)) ||
    (lost.length * 2 > before.size && [...after].some((part) => !before.has(part)));
  if (!drastic) return undefined;
  return `This removes ${some(lost.length > 0 ? lost : pruned.map(({ live }) => displayName(live)), 8)} from the stack ${survey.inventory.name}.\nIf it is meant to be a second stack, give it an inventory of its own with --inventory NAME.`;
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
  const survivors = [...(await bystanders(session, pruned, entries)), ...kept.map(({ live }) => live)];
  await removeInReverse(session, pruned, survivors);
  for (const { entry, live } of kept)
    if (!entry.kept) session.progress.done(`kept ${displayName(live)}, which has left the stack`);
  return { ...during, entries: [...entriesOf(survey), ...kept.map(asKept), ...added] };
}
