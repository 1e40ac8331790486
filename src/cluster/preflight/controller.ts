import { STACK_RESOURCE } from '../../apis/stack-resource';
import { dig, displayName } from '../../core/manifest';
import { type Live, textAt } from '../objects';
import type { Session } from '../session';
import { finding, type PreflightCheck } from './check';

export const HAND_BACK =
  'To use the commands on this stack, set spec.controller.paused to true in that resource, or delete the resource. Neither changes the stack.';

/** The resources, other than the session's own, for which the controller keeps this inventory's objects. */
export async function controllersOf({ cluster, resource }: Session, inventory: string): Promise<Live[]> {
  return (await cluster.list(STACK_RESOURCE)).filter(
    (live) =>
      live.metadata.name !== resource &&
      textAt(live, 'status', 'inventory') === inventory &&
      dig(live, 'spec', 'controller', 'paused') !== true,
  );
}

/** Two writers with different ideas of one stack would undo each other for ever. */
export const controlled: PreflightCheck = {
  id: 'controlled',
  run: async (session, { inventory }) =>
    (await controllersOf(session, inventory.name)).map((live) =>
      finding(
        'error',
        displayName(live),
        'already describes this stack, and the controller would undo any other change',
        `Make the change in that resource. ${session.resource ? 'Then delete this one.' : HAND_BACK}`,
      ),
    ),
};
