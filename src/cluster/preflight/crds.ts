/** What the stack's CRDs would do to the objects that the cluster holds. */
import {
  fateOf,
  lostStoredVersions,
  type Narrowing,
  narrowingsOf,
  placeOf,
  servedVersionsOf,
} from '../../checks/upgrade/crd-changes';
import { displayName, groupOf, identityOf } from '../../core/manifest';
import type { PlanComponent } from '../../core/plan';
import { refused } from '../client/transport';
import { groupBy, some } from '../collections';
import { approvalId } from '../approval-id';
import { annotation, CRD, is, label, type Live, RELEASE_ANNOTATION, type Type } from '../objects';
import { typeOf } from '../removal/crds';
import type { Item, Survey } from '../rollout/survey';
import type { Session } from '../session';
import { finding, type PreflightCheck, type PreflightFinding } from './check';
import { crossingIn } from './line-change';

/** How many objects a finding names. */
const NAMED = 20;

/** The version to judge the objects in: one that both CRDs serve, and the stored one if it can be. */
function commonType({ manifest }: Item, live: Live): Type {
  const { apiVersion, kind } = typeOf(live);
  const both = servedVersionsOf(live)
    .filter((version) => servedVersionsOf(manifest).includes(version))
    .map((version) => `${groupOf(apiVersion)}/${version}`);
  return { apiVersion: both.includes(apiVersion) ? apiVersion : (both[0] ?? apiVersion), kind };
}

/** The component whose `crds` options decide on this CRD. One of the user's own has none. */
export const governorOf = ({ manifest, component }: Item): PlanComponent | undefined =>
  label(manifest, 'app.kubernetes.io/component') === 'crd' ? component : undefined;

/** A clause. `crds.from` is refused unless it holds every CRD of the components that it reaches. */
function keepInstalled(item: Item): string {
  if (item.component?.addon) return `list this CRD under exclude in the add-on ${item.component.name}`;
  const component = governorOf(item);
  return component
    ? `set crds.from in the options of ${component.name} to a folder of all its CRDs, with this one as it is installed`
    : 'put this CRD in the stack as it is installed';
}

/** What is written in a resource stays there, so it must name this loss, and no later one of the same CRD. */
function lossId({ live }: Item, message: string): string {
  return approvalId('loss', [live?.metadata.uid, live?.metadata.generation, message]);
}

/** An error, unless the user has accepted it. */
function lossFinding({ acceptedLosses = [], resource }: Session, item: Item, message: string): PreflightFinding {
  const { name } = item.manifest.metadata;
  const id = resource === undefined ? name : lossId(item, message);
  if (acceptedLosses.includes(id)) return finding('warning', item, message, 'You have accepted this loss.');
  const remedy = `The API server would discard that data. Save it with: kubectl get ${name} --all-namespaces --output yaml. Then run this again with --accept-loss ${id}. To keep the data, choose the version that has these fields, or ${keepInstalled(item)}.`;
  return finding('error', item, message, remedy);
}

async function storedObjects(
  session: Session,
  survey: Survey,
  [item, live]: readonly [Item, Live],
  narrowings: readonly Narrowing[],
): Promise<PreflightFinding[]> {
  let objects: Live[];
  try {
    objects = await session.cluster.list(commonType(item, live));
  } catch (error) {
    if (!refused(error, 403)) throw error;
    const dropped = narrowings.filter(({ how }) => how === 'dropped').map(placeOf);
    const blind = 'you may not list its objects';
    if (dropped.length > 0) {
      return [lossFinding(session, item, `the stack's definition would drop ${some(dropped)}, and ${blind}`)];
    }
    return [
      finding('warning', item, `changes, and ${blind} to see if they stay valid`, 'Have that permission granted.'),
    ];
  }

  const fates = objects.map((object) => ({ object, ...fateOf(object, live, item.manifest, narrowings) }));
  const names = (group: typeof fates): string =>
    some(
      group.map(({ object }) => displayName(object)),
      NAMED,
    );
  const losing = fates.filter(({ lost }) => lost.length > 0);
  const losses = [...groupBy(losing, ({ lost }) => some(lost.toSorted(), 10))].map(
    ([lost, group]) => `${lost} from ${names(group)}`,
  );
  // The stack's own objects are written again, in a form that has passed the checks.
  const planned = new Set(survey.items.map(({ key }) => key));
  const failing = fates.filter(({ object, invalid }) => invalid.length > 0 && !planned.has(identityOf(object)));
  const remedy =
    'They stay stored, but the API server may refuse to change them until they are corrected. Correct one that an operator writes in the policy that it is made from.';
  return [
    ...(losses.length > 0
      ? [lossFinding(session, item, `the stack's definition would drop ${losses.join('; and ')}`)]
      : []),
    ...[...groupBy(failing, ({ invalid }) => invalid.join('; '))].map(([why, group]) =>
      finding('warning', item, `${names(group)} would stop being valid: ${why}`, remedy),
    ),
  ];
}

async function replacing(session: Session, survey: Survey, item: Item, live: Live): Promise<PreflightFinding[]> {
  if (live.metadata.deletionTimestamp) {
    const remedy = 'Save them, and clear what holds their finalizers. Run this again when it is gone.';
    return [finding('error', item, 'is being deleted, and takes all its resources along', remedy)];
  }
  if (item.action !== 'update') return [];
  const stored = lostStoredVersions(live, item.manifest);
  if (stored.length > 0) {
    const remedy = `The API server refuses that. Write each object again in a version that stays, and take the old one out of the CRD's status.storedVersions. Or ${keepInstalled(item)}.`;
    return [finding('error', item, `the stack's definition would drop the stored version ${some(stored)}`, remedy)];
  }
  const narrowings = narrowingsOf(live, item.manifest);
  // Between lines, a CEL rule may also have changed in place.
  const doubtful = narrowings.length > 0 || crossingIn(session, survey) !== undefined;
  return doubtful ? storedObjects(session, survey, [item, live], narrowings) : [];
}

export const crdChange: PreflightCheck = {
  id: 'crd-change',
  async run(session, survey) {
    const crds = survey.items.filter(({ manifest }) => is(manifest, CRD));
    const findings: PreflightFinding[] = [];
    for (const item of crds) if (item.live) findings.push(...(await replacing(session, survey, item, item.live)));
    const held = crds.filter(({ action }) => action === 'leave');
    for (const [addon, group] of groupBy(held, ({ component }) => component?.addon && component)) {
      const wanted = addon ? `the add-on is ${addon.version}` : `this stack is ${session.plan.version}`;
      const message = `${group.length} CRDs stay as release ${annotation(group[0]?.live, RELEASE_ANNOTATION)} wrote them, although ${wanted}`;
      findings.push(
        finding('warning', undefined, message, 'Nothing to do: workloads roll back, and CRDs only move forward.'),
      );
    }
    return findings;
  },
};
