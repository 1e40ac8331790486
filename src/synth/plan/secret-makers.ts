/** Has an object that makes a Secret come before the workload that waits for that Secret. */
import { Inventory } from '../../checks/inventory';
import { awaitedSecrets, makerOf, settingsOf } from '../../checks/lib/secret-makers';
import type { Subject } from '../../core/check';
import { definedKind, isCrd, isKind } from '../../core/manifest';
import { Phase } from '../../core/phase';
import type { Plan } from '../../core/plan';
import { isSecretMaker } from '../../core/secret-makers';
import type { Entry } from './order';

/**
 * Only a maker that something earlier waits for is moved, since any other may depend on what comes before it.
 * @param isMovable whether an object has the last phase only because nothing is known of its kind.
 */
export function bringSecretMakers<T extends Entry>(
  entries: readonly T[],
  components: Plan['components'],
  isMovable: (entry: T) => boolean,
): void {
  const entryOf = new Map(entries.map((entry): [Subject, T] => [{ manifest: entry.manifest, location: {} }, entry]));
  const input = new Inventory([...entryOf.keys()], { plan: { components } as Plan });
  const ownKinds = entries.filter(({ manifest }) => isCrd(manifest)).map(({ manifest }) => definedKind(manifest));

  for (const { from, name, namespace } of awaitedSecrets(input)) {
    const maker = makerOf(input, namespace, name);
    if (!maker || !isSecretMaker(maker.manifest)) continue;
    const [waiter, entry] = [entryOf.get(from), entryOf.get(maker)] as [T, T];
    if (!isMovable(entry) || entry.phase <= waiter.phase) continue;
    // An operator that is installed among the stack's own objects does not yet run in the phase of configuration.
    const isOwn = ownKinds.some((kind) => isKind(maker.manifest, kind));
    const phase = isOwn ? waiter.phase : Math.min(Phase.CONFIG, waiter.phase);
    const moved = [maker, ...settingsOf(input, maker)].map((subject) => entryOf.get(subject) as T).filter(isMovable);
    for (const each of moved) each.phase = Math.min(each.phase, phase);
  }
}
