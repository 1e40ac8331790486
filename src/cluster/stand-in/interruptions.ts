/** The moves that cannot keep a server running, and so need the user's yes. */
import { dig, displayName, identityOf } from '../../core/manifest';
import type { StandIn } from '../../core/stand-in';
import { DEPLOYMENT, type Live } from '../objects';
import { isApplied } from '../ownership/owners';
import type { Survey } from '../rollout/survey';
import type { Session } from '../session';
import { keyOf } from '../state/inventory';
import { beside, returning, standInsOf } from './objects';

/** Whether the server runs only one pod at a time, before the move or after it. */
export function stopsFirst({ resource, singlePod }: StandIn, deployment: Live, { items }: Survey): boolean {
  const planned = items.find(({ key }) => key === keyOf(resource))?.manifest;
  return (
    dig(deployment, 'spec', 'strategy', 'type') === 'Recreate' ||
    (singlePod !== undefined && dig(planned, 'spec', ...singlePod) !== undefined)
  );
}

interface Interruption {
  readonly id: string;
  /** The option whose change stops the server. */
  readonly option: string;
  readonly text: string;
}

/** A question for each server that this rollout would stop while it changes hands. */
export async function interruptions(session: Session, survey: Survey): Promise<Interruption[]> {
  const { cluster, plan } = session;
  const deploymentOf = (standIn: StandIn) => beside(standIn, DEPLOYMENT, standIn.deployment);
  const moving: [StandIn, Live | undefined][] = [];
  for (const standIn of standInsOf(plan)) {
    const live = survey.items.find(({ key }) => key === identityOf(deploymentOf(standIn)))?.live;
    if (live && !isApplied(live)) moving.push([standIn, live]);
  }
  for (const standIn of returning(plan, survey)) moving.push([standIn, await cluster.get(deploymentOf(standIn))]);

  return moving.flatMap(([standIn, live]) => {
    if (!live || !stopsFirst(standIn, live, survey)) return [];
    return {
      // A generation never comes back, so a yes to this move is no yes to a later one.
      id: `interruption ${live.metadata.uid} ${live.metadata.generation}`,
      option: standIn.option,
      text: `The storage of ${displayName(live)} allows only one pod at a time, so its policies are not enforced while that pod is replaced. Change ${standIn.option} now?`,
    };
  });
}
