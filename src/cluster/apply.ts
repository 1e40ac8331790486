import { count } from '../core/count';
import { type Finding, UmbrellaError } from '../core/finding';
import { encode, readInventories, saveInventory } from './state/inventory';
import { withLock } from './state/lock';
import { type Addition, findAdditions, removingHooks } from './ownership/additions';
import { preflight } from './preflight';
import type { Mode } from './preflight/check';
import { type Departures, departures, intended, prune } from './removal/prune';
import { review, type Review, reviewer } from './removal/review';
import { type Stale, staleControllers } from './rollout/restart';
import { rollOut, type RolloutHooks } from './rollout';
import type { Session } from './session';
import { cede, movingHooks } from './stand-in/moves';
import { changes, survey, type Survey } from './rollout/survey';

/** What an apply would do. */
export interface Pending extends Departures {
  readonly survey: Survey;
  readonly restarts: readonly Stale[];
  readonly review: Review;
  /** These stay, unless the user agrees to their removal. */
  readonly additions: readonly Addition[];
}

export async function pending(session: Session, state: Survey): Promise<Pending> {
  const leaving = await departures(session, state);
  return {
    survey: state,
    ...leaving,
    review: await review(session, state, leaving.pruned),
    restarts: await staleControllers(session, state.items),
    additions: await findAdditions(session, state),
  };
}

/** Whether anything at all has to be written, the inventory included. */
export function hasWork(work: Pending): boolean {
  const { survey: state, pruned, restarts, takenOver, relieved } = work;
  return (
    state.items.some(changes) ||
    pruned.length + restarts.length + takenOver.length + relieved.length > 0 ||
    encode(intended(state, work)) !== encode(state.inventory)
  );
}

/** Runs preflight, reports its findings, and throws if there is an error among them. */
export async function cleared(
  session: Session,
  mode: Mode,
  report: (findings: readonly Finding[]) => void,
): Promise<Survey> {
  const { findings, survey: state } = await preflight(session, mode);
  report(findings);
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  if (errors > 0 || !state)
    throw new UmbrellaError(`Preflight found ${count(errors, 'error')}, so nothing was written.`, 1);
  return state;
}

/** Whether another run may have changed what preflight saw. */
async function overtaken(session: Session, state: Survey, waited: boolean): Promise<boolean> {
  const before = [state.inventory, ...state.others].filter(({ entries }) => entries.length > 0).map(encode);
  const now = (await readInventories(session)).filter(({ entries }) => entries.length > 0).map(encode);
  return waited || before.sort().join() !== now.sort().join();
}

/** The survey again, now that the lock is held. Preflight is repeated too if another run may have come between. */
export async function resurvey(
  session: Session,
  mode: Mode,
  report: (findings: readonly Finding[]) => void,
  before: Survey,
  waited: boolean,
): Promise<Survey> {
  if (!(await overtaken(session, before, waited))) return survey(session);
  return cleared(session, mode, (findings) => report(findings.filter(({ severity }) => severity === 'error')));
}

/** Records the intent, rolls out, prunes, and records the result. The lock must be held. */
export async function converge(session: Session, work: Pending, hooks?: RolloutHooks): Promise<void> {
  const during = intended(work.survey, work);
  if (encode(during) !== encode(work.survey.inventory)) await saveInventory(session, during);
  await cede(session, work.survey, work.ceded);
  await rollOut(session, work.survey, movingHooks(session, work, hooks));
  const after = await prune(session, work.survey, work, during);
  if (encode(after) !== encode(during)) await saveInventory(session, after);
}

/** Sees the work before any of it is written, and stops it by throwing. It sees it again once the lock is held. */
export type Guard = (work: Pending) => Promise<void>;

/** Warns of what the work costs the traffic, and asks before a prune that may be a mistake. */
export function pruneGuard(session: Session): Guard {
  const tell = reviewer(session);
  return (work) => tell(work.review);
}

export function summarize({ survey: { items }, pruned }: Pending): string {
  const having = (...actions: string[]) => items.filter(({ action }) => actions.includes(action)).length;
  return `${having('create')} created, ${having('update')} updated, ${having('none', 'leave')} unchanged, ${pruned.length} pruned`;
}

/**
 * Brings the cluster to the Plan, and returns what that took.
 *
 * @param offer chooses which of the things that others have added are to be removed.
 */
export async function apply(
  session: Session,
  report: (findings: readonly Finding[]) => void,
  offer?: (additions: readonly Addition[]) => Promise<readonly Addition[]>,
  guard = pruneGuard(session),
): Promise<Pending> {
  const planned = await pending(session, await cleared(session, 'apply', report));
  const unwanted = planned.additions.length > 0 && offer ? await offer(planned.additions) : [];
  await guard(planned);
  if (!hasWork(planned) && unwanted.length === 0) {
    // Not even the lock is written, but the stack must still be healthy.
    await rollOut(session, planned.survey);
    return planned;
  }
  return withLock(session, async (waited) => {
    const state = await resurvey(session, 'apply', report, planned.survey, waited);
    const work = await pending(session, state);
    await guard(work);
    await converge(session, work, removingHooks(session, unwanted));
    return {
      ...work,
      additions: unwanted.length > 0 ? await findAdditions(session, await survey(session)) : work.additions,
    };
  });
}
