/** A move from one line of Kuadrant to another, as it would go in this cluster. */
import { releaseRunBy } from '../../checks/lib/release';
import {
  asRelease,
  choosing,
  type Crossing,
  crossingTo,
  headline,
  leadOf,
  LINE_CHANGE,
  notesOn,
  targetOf,
  undoneBy,
} from '../../checks/upgrade/crossing';
import { some } from '../../core/count';
import { dig, displayName } from '../../core/manifest';
import type { UpgradeNote } from '../../core/plan';
import { atLeast } from '../../core/releases';
import { refused } from '../client/transport';
import { CRD, DEPLOYMENT, is, label, ref } from '../objects';
import { typeOf } from '../removal/crds';
import { changes, type Item, type Survey } from '../rollout/survey';
import type { Session } from '../session';
import { finding, type Mode, type PreflightCheck } from './check';

/** The operator's Deployment. Its release counts, and not the CRDs', which an interrupted run has already replaced. */
function operatorOf({ plan }: Session, { items }: Survey): Item | undefined {
  const lead = leadOf(plan);
  return items.find(
    ({ component, manifest }) =>
      lead && component === lead && is(manifest, DEPLOYMENT) && label(manifest, 'app.kubernetes.io/name') === lead.name,
  );
}

/**
 * Our own label comes first, whichever tool deployed it, so that a stack with an image of its own choice is not forever
 * about to cross. A downstream build's label would have that build's numbers.
 */
function runningRelease({ live, manifest }: Item): string | undefined {
  const identity = ['name', 'instance', 'component', 'part-of'].map((key) => `app.kubernetes.io/${key}`);
  const isOurs = identity.every((key) => label(live, key) === label(manifest, key));
  return (
    (isOurs ? asRelease(label(live, 'app.kubernetes.io/version')) : undefined) ??
    releaseRunBy([dig(live, 'spec', 'template', 'spec') ?? {}])
  );
}

export function crossingIn(session: Session, survey: Survey): Crossing | undefined {
  const operator = operatorOf(session, survey);
  return operator && changes(operator) ? crossingTo(session.plan, runningRelease(operator)) : undefined;
}

/** The names of what a note is about. Undefined when it does not say, or we may not look. */
async function affectedBy({ cluster }: Session, { affects }: UpgradeNote): Promise<string[] | undefined> {
  if (!affects) return undefined;
  try {
    const { crd: name, ...selector } = affects;
    const crd = await cluster.get(ref(CRD, name));
    return crd ? (await cluster.list(typeOf(crd), selector)).map(displayName) : [];
  } catch (error) {
    if (refused(error, 403)) return undefined;
    throw error;
  }
}

/** The notes that hold for this cluster, each with the objects that it is about. */
export async function upgradeHazards(session: Session, survey: Survey): Promise<UpgradeNote[]> {
  const operator = operatorOf(session, survey);
  if (!operator || !changes(operator)) return [];
  // A downstream build does not show its release, but what only an older one writes gives it away.
  const from = runningRelease(operator);
  const hazards: UpgradeNote[] = [];
  for (const note of notesOn(session.plan, { from: from ?? '0', to: targetOf(session.plan) })) {
    const affected = await affectedBy(session, note);
    if (affected?.length) hazards.push({ ...note, message: `${note.message} That concerns ${some(affected, 20)}.` });
    else if (!affected && from) hazards.push(note);
  }
  return hazards;
}

export const lineChange: PreflightCheck = {
  id: LINE_CHANGE,
  async run(session, survey, mode) {
    const crossing = crossingIn(session, survey);
    const advice = [
      ...(crossing ? [{ message: headline(crossing), remedy: toStay(session, crossing, mode) }] : []),
      ...(await upgradeHazards(session, survey)),
      ...(crossing ? undoneBy(session.plan, crossing) : []),
    ];
    return advice.map(({ message, remedy = '' }) => finding('warning', undefined, message, remedy));
  },
};

function toStay({ plan }: Session, { from, to }: Crossing, mode: Mode): string {
  return mode === 'migrate' && atLeast(to, from)
    ? `To do one thing at a time, ${choosing(plan, from)} and migrate. Then upgrade with umbrella apply.`
    : `If that is not meant, ${choosing(plan, from)}.`;
}
