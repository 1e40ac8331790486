/** Objects that leave the stack because an operator of the stack deploys them from now on. They are never pruned. */
import { displayName } from '../../core/manifest';
import { CONFIG_MAP, DEPLOYMENT, is, ref } from '../objects';
import { controlPlaneOf, hasTakenOver, isControlPlanes } from '../ownership/control-plane';
import { restart } from '../rollout/restart';
import type { Session } from '../session';
import { keyOf, refOf } from '../state/inventory';
import type { Held } from './delete';

export function isHandedOver({ plan }: Session, { entry }: Held): boolean {
  return entry.component !== undefined && isControlPlanes(plan, refOf(entry));
}

export function isTakenOver(session: Session, held: Held): boolean {
  return isHandedOver(session, held) && hasTakenOver(session.plan, held.live);
}

/**
 * Gives up our fields of those that the operator has taken over. Left in place, they would be settings that no stack
 * states and no apply can change.
 * @returns the objects that are the operator's alone.
 */
export async function handOver(session: Session, kept: readonly Held[]): Promise<Held[]> {
  const { cluster, plan, progress } = session;
  const handed = kept.filter((held) => isHandedOver(session, held));
  const lives = await cluster.getAll(handed.map(({ entry }) => refOf(entry)));
  const taken = handed.filter(({ entry }) => {
    const live = lives.get(keyOf(entry));
    return live && isTakenOver(session, { entry, live });
  });
  const plane = controlPlaneOf(plan);
  for (const { entry, live } of taken) {
    await cluster.apply(refOf(entry));
    progress.done(`handed ${displayName(live)} over to ${plane?.manager}`);
    const reader =
      is(live, CONFIG_MAP) &&
      live.data !== undefined &&
      plane?.deployments.find(({ configMap }) => configMap === entry.name);
    const deployment = reader && (await cluster.get(ref(DEPLOYMENT, reader.name, entry.namespace)));
    if (deployment) await restart(session, { deployment, reason: `had settings from the ConfigMap ${entry.name}` });
  }
  return taken;
}
