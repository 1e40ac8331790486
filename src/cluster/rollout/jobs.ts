/** An add-on's Jobs. A Job cannot be changed, and need not exist once it has run, so it is not applied as others are. */
import { displayName, type Manifest } from '../../core/manifest';
import type { PlanObject } from '../../core/plan';
import { isJob, runsOnlyAtInstall } from '../../core/stages';
import { annotation, DIGEST_ANNOTATION, INVENTORY_ANNOTATION, type Live } from '../objects';
import type { Session } from '../session';
import { healthOf } from './health';
import { untilGone } from './wait';

export function isAddonJob({ addon, component, manifest }: PlanObject): boolean {
  return addon !== undefined && component !== undefined && isJob(manifest);
}

/**
 * Whether a Job has done its work, is still at it, or has to be started: at first, after a failure, and once it changes.
 *
 * @param manifest as it would be sent.
 * @param ran the digest with which the inventory says that it last ran to its end.
 */
export function jobState(
  source: PlanObject,
  manifest: Manifest,
  live: Live | undefined,
  ran: string | undefined,
): 'done' | 'running' | 'due' {
  const digest = annotation(manifest, DIGEST_ANNOTATION);
  const suffices = (other: string | undefined) =>
    other === digest || (other !== undefined && runsOnlyAtInstall(source));
  if (!live || live.metadata.deletionTimestamp) return suffices(ran) ? 'done' : 'due';
  if (annotation(live, INVENTORY_ANNOTATION) !== annotation(manifest, INVENTORY_ANNOTATION)) return 'due';
  const [{ state }, started] = [healthOf(live, []), annotation(live, DIGEST_ANNOTATION)];
  if (state === 'healthy' && suffices(started)) return 'done';
  return state === 'progressing' && started === digest ? 'running' : 'due';
}

/** Makes way for a Job that is due. */
export async function deleteEarlierRun(session: Session, job: Live): Promise<void> {
  await session.cluster.delete(job);
  await untilGone(session, [job]);
  session.progress.done(`deleted ${displayName(job)}, to run it again`);
}
