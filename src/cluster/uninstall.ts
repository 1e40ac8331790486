import { count } from '../core/count';
import { displayName } from '../core/manifest';
import { refused } from './client/transport';
import { groupBy, some } from './collections';
import { deleteInventory, type Entry, keyOf, saveInventory } from './state/inventory';
import { withLock } from './state/lock';
import { DEPLOYMENT, is, isCustom } from './objects';
import { controlPlaneOf } from './ownership/control-plane';
import { controllersOf, HAND_BACK } from './preflight/controller';
import { assess, type Purgeable, refuse, type Removal } from './removal/assess';
import { detach, type Held, removeInReverse } from './removal/delete';
import type { Session } from './session';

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
  const controllers = await controllersOf(session, planned.inventory.name).catch((error: unknown) => {
    if (!refused(error, 403)) throw error;
    session.progress.done(`warning: if a controller runs this stack, it will put it back. ${error.message}`);
    return [];
  });
  refuse('The controller would put the stack back, for', controllers, HAND_BACK);
  show(describeRemoval(planned));
  const plane = controlPlaneOf(session.plan);
  if (plane) {
    const deployments = some(plane.deployments.map(({ name }) => name));
    show(`These keep running, since ${plane.resource.kind} ${plane.resource.name} deploys them: ${deployments}`);
  }
  const { recorded } = planned;
  const upToDate = recorded.every(({ kept }) => kept) && recorded.length === [...planned.kept.values()].flat().length;
  if (dryRun || (planned.doomed.length === 0 && upToDate)) return planned;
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
    await removeInReverse(session, doomed, removal.staying);

    const entries = kept.map(({ entry }): Entry => ({ ...entry, kept: true }));
    if (entries.length > 0) await saveInventory(session, { ...inventory, entries, uninstalled, standIns: undefined });
    else await deleteInventory(session, inventory.name);
    return removal;
  });
}
