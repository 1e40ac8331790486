import type { Finding } from '../../core/finding';
import type { Session } from '../session';
import { changes, survey, type Survey } from '../rollout/survey';
import { refused } from '../client/transport';
import { isAddonJob } from '../rollout/jobs';
import { foreignAddon, secondAddon } from './addons';
import { addedFields, claimLoss, dryRun } from './changes';
import { controlled } from './controller';
import { crdChange } from './crds';
import { lineChange } from './line-change';
import { skippedGateway } from './gateways';
import { leftoverKeys, secrets, serviceCa } from './keys';
import { immutableSelector, ownership, secondOperator } from './ownership';
import { type Access, basicAccess, missingPermissions } from './permissions';
import { kubernetesVersion, missingApi, namespaces, podSecurity, rivalInstall, secondSingleton } from './platform';
import { type Mode, finding, type PreflightFinding, type PreflightCheck } from './check';
import { droppedSafeguard } from './safeguards';
import { standIns } from './stand-ins';

const CHECKS: readonly PreflightCheck[] = [
  kubernetesVersion,
  missingApi,
  namespaces,
  podSecurity,
  secondSingleton,
  rivalInstall,
  controlled,
  ownership,
  foreignAddon,
  secondAddon,
  secondOperator,
  standIns,
  immutableSelector,
  lineChange,
  crdChange,
  claimLoss,
  droppedSafeguard,
  skippedGateway,
  addedFields,
  secrets,
  serviceCa,
  leftoverKeys,
  dryRun,
];

const named = (check: string, findings: readonly PreflightFinding[]): Finding[] =>
  findings.map((each) => ({ check, ...each }));

function writeAccess({ items, dropped }: Survey): Access[] {
  return [
    ...items.filter(changes).map(({ manifest, live, source }) => ({
      type: manifest,
      verbs: !live ? ['create', 'patch'] : isAddonJob(source) ? ['delete', 'create', 'patch'] : ['patch'],
      namespace: manifest.metadata.namespace,
    })),
    ...dropped
      .filter(({ kept }) => !kept)
      .map((entry) => ({ type: entry, verbs: ['get', 'delete'], namespace: entry.namespace })),
  ];
}

/** Everything that would stop or spoil a rollout. It only reads. There is no survey when we may not even do that. */
export async function preflight(session: Session, mode: Mode): Promise<{ findings: Finding[]; survey?: Survey }> {
  let state: Survey;
  try {
    state = await survey(session);
  } catch (error) {
    if (!refused(error, 403)) throw error;
    const everything = session.plan.objects.map(({ manifest }) => ({
      type: manifest,
      verbs: ['create', 'patch'],
      namespace: manifest.metadata.namespace,
    }));
    const missing = await missingPermissions(session, [...basicAccess(session), ...everything]);
    if (missing.length === 0) throw error;
    return { findings: named('permission', missing) };
  }

  const findings = named(
    'permission',
    await missingPermissions(session, [...basicAccess(session), ...writeAccess(state)]),
  );
  for (const check of CHECKS) {
    try {
      findings.push(...named(check.id, await check.run(session, state, mode)));
    } catch (error) {
      if (!refused(error, 403)) throw error;
      findings.push(
        ...named(check.id, [
          finding('warning', undefined, `could not be checked: ${error.reason}`, 'Have that permission granted.'),
        ]),
      );
    }
  }
  return { findings, survey: state };
}
