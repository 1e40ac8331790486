import { displayName, identityOf } from '../../core/manifest';
import { needsController, type StandIn } from '../../core/stand-in';
import { DEPLOYMENT, is } from '../objects';
import type { Survey } from '../rollout/survey';
import type { Session } from '../session';
import { operatorsOf, standInsOf } from '../stand-in/objects';
import { keyOf } from '../state/inventory';
import { finding, type PreflightCheck, type PreflightFinding } from './check';

/** Whether this rollout takes the operator out of the stack. */
function replacesOperator({ operator }: StandIn, { dropped }: Survey): boolean {
  return dropped.some((entry) => is(entry, DEPLOYMENT) && entry.name === operator.deployment);
}

/** An operator acts on every resource of its kind, so it cannot stay for some and leave one to a stand-in. */
async function operatorConflicts({ cluster }: Session, survey: Survey, standIn: StandIn): Promise<PreflightFinding[]> {
  const { operator, option, resource, deployment } = standIn;
  const leaving = new Set(survey.dropped.map(keyOf));
  const staying = (await operatorsOf(cluster, standIn)).filter((live) => !leaving.has(identityOf(live)));
  const stranded = replacesOperator(standIn, survey)
    ? (await cluster.list(resource)).filter((live) => ![keyOf(resource), ...leaving].includes(identityOf(live)))
    : [];
  return [
    ...staying.map((live) =>
      finding(
        'error',
        displayName(live),
        `is not this stack's to remove, and would keep overwriting the Deployment ${deployment}`,
        `Set ${option} to operator. Once this stack has taken ${operator.name} over, set it to direct again.`,
      ),
    ),
    ...stranded.map((live) =>
      finding(
        'error',
        displayName(live),
        `needs ${operator.name}, which direct mode would remove`,
        `Run that server without the operator and delete its resource, or set ${option} to operator.`,
      ),
    ),
  ];
}

export const standIns: PreflightCheck = {
  id: 'direct-mode',
  async run(session, survey) {
    const wanted = standInsOf(session.plan);
    if (!session.resident && wanted.length > 0) {
      return wanted.map((standIn) => ({ location: {}, ...needsController(standIn) }));
    }
    const found = await Promise.all(wanted.map((standIn) => operatorConflicts(session, survey, standIn)));
    return found.flat();
  },
};
