import { setTimeout as sleep } from 'node:timers/promises';
import { UmbrellaError } from '../../core/finding';
import { healthRules } from '../../core/health-rules';
import { displayName, identityOf, type Manifest } from '../../core/manifest';
import { inParallel, some } from '../collections';
import { diagnose, healthOf } from './health';
import { isCustom, type Live } from '../objects';
import type { Session } from '../session';

/** How many unhealthy objects have their pods looked at in one round. */
const DIAGNOSED = 20;
const SHOWN = 10;

function failure(headline: string, lines: readonly string[], remedy: string): UmbrellaError {
  const shown = lines.length > SHOWN ? [...lines.slice(0, SHOWN), `and ${lines.length - SHOWN} more`] : lines;
  return new UmbrellaError([headline, ...shown, remedy].join('\n  '), 1);
}

/** Calls `round` until it returns no more things to wait for, and throws with them when time is up. */
export async function until(session: Session, remedy: string, round: () => Promise<readonly string[]>): Promise<void> {
  const started = Date.now();
  for (let pause = 20; ; pause = Math.min(pause * 1.4, 1000)) {
    const pending = await round();
    if (pending.length === 0) return;
    const waited = Date.now() - started;
    if (waited > session.timeout) throw failure(`Gave up after ${Math.round(waited / 1000)}s:`, pending, remedy);
    if (waited > 500) session.progress.waiting(`Waiting for ${some(pending, 1)}`);
    await sleep(pause);
  }
}

/** Waits until all are healthy. A fault that lasts through the session's grace ends the wait at once. */
export async function untilHealthy(session: Session, objects: readonly Manifest[]): Promise<void> {
  const { cluster, grace } = session;
  const rules = healthRules(session.plan);
  const remedy =
    'Nothing after this was applied. Mend the cause, or go back to the earlier stack, and run the command again.';
  const failingSince = new Map<string, number>();
  let pending = objects;
  await until(session, remedy, async () => {
    const lives = await cluster.getAll(pending);
    pending = pending.filter((object) => healthOf(lives.get(identityOf(object)), rules).state !== 'healthy');
    const looked = new Set(pending.slice(0, DIAGNOSED));
    const failed: string[] = [];
    const lines = await inParallel(pending, cluster.concurrency, async (object) => {
      const key = identityOf(object);
      const { state, detail } = looked.has(object)
        ? await diagnose(cluster, lives.get(key), rules)
        : healthOf(lives.get(key), rules);
      const line = `${displayName(object)}: ${detail}`;
      if (state !== 'failing') failingSince.delete(key);
      else if (!failingSince.has(key)) failingSince.set(key, Date.now());
      // A resource's status stays stale until its operator's new pod has won the election.
      else if (Date.now() - (failingSince.get(key) as number) > grace * (isCustom(object) ? 4 : 1)) failed.push(line);
      return line;
    });
    if (failed.length > 0) throw failure('The rollout failed:', failed, remedy);
    return lines;
  });
}

/** Waits until these very objects are gone, which is when their finalizers have finished. */
export async function untilGone(session: Session, objects: readonly Live[]): Promise<void> {
  let pending = objects;
  const remedy =
    'No finalizer was removed, and the controllers were left in place. Read their logs, then run the command again.';
  await until(session, remedy, async () => {
    const lives = await session.cluster.getAll(pending);
    pending = pending.flatMap((object) => {
      const live = lives.get(identityOf(object));
      return live?.metadata.uid === object.metadata.uid ? live : [];
    });
    return pending.map(({ metadata: { finalizers } }, index) => {
      return `${displayName(pending[index] as Live)} to be deleted${finalizers ? ` (finalizers: ${finalizers.join(', ')})` : ''}`;
    });
  });
}
