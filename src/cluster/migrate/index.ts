import { count } from '../../core/count';
import { type Finding, UmbrellaError } from '../../core/finding';
import { displayName, identityOf, type Manifest } from '../../core/manifest';
import { cleared, converge, type Guard, hasWork, pending, type Pending, pruneGuard, resurvey } from '../apply';
import { some } from '../collections';
import { showReview } from '../removal/review';
import { deleteInventory, encode, type Leftover, refOf, saveInventory } from '../state/inventory';
import { withLock } from '../state/lock';
import { BINDINGS, CONFIG_MAP, CRD, DEPLOYMENT, is, type Live, ref, SECRET, SERVICE } from '../objects';
import { isApplied } from '../ownership/owners';
import { foreignAddons } from '../preflight/addons';
import { missingPermissions } from '../preflight/permissions';
import { operatorsElsewhere, selectorDiffers } from '../preflight/ownership';
import { intended } from '../removal/prune';
import type { Session } from '../session';
import { changes, survey, type Survey } from '../rollout/survey';
import { type Absence, watchAbsence } from './absence';
import { type Backup, customResources } from './backup';
import { disarm, findReleases, handOverToHelm, type HelmRelease, warningAbout } from './helm';
import { aggregatedRolesReport, findOlmInstall, leaveOlm, type OlmInstall, OPERATOR_CONDITION } from './olm';
import { settingsReport } from './settings';
import { abandoned, type Moves, replacingHooks, withOldSubjects } from './workloads';

export interface MigrateOptions {
  readonly dryRun: boolean;
  readonly backup: Backup;
  /** @default one that asks the session */
  readonly guard?: Guard;
  /** Leave the result for Helm to adopt, and keep no inventory. */
  readonly toHelm: boolean;
  report(findings: readonly Finding[]): void;
  show(text: string): void;
}

/** What is in the cluster to be taken over. */
interface OldInstall {
  readonly releases: readonly HelmRelease[];
  readonly olm: OlmInstall;
  readonly moves: Moves;
  /** The ConfigMaps of operators that move, by the key of their successors. */
  readonly movedSettings: ReadonlyMap<string, Live>;
  readonly leftovers: readonly Leftover[];
}

async function discover(session: Session, state: Survey): Promise<OldInstall> {
  const [releases, olm] = [await findReleases(session, state), await findOlmInstall(session, state)];
  const elsewhere = await operatorsElsewhere(session, state);
  const movedSettings = new Map<string, Live>();
  for (const [operator, [old]] of elsewhere) {
    for (const { manifest, key, component } of state.items) {
      if (component !== operator.component || !is(manifest, CONFIG_MAP)) continue;
      const live = await session.cluster.get(ref(CONFIG_MAP, manifest.metadata.name, old?.metadata.namespace));
      if (live) movedSettings.set(key, live);
    }
  }
  const found = [...olm.leftovers, ...[...elsewhere.values()].flat()].map(
    ({ apiVersion, kind, metadata: { name, namespace, uid } }) => ({ apiVersion, kind, name, namespace, uid }),
  );
  const leftovers = new Map([...(state.inventory.leftovers ?? []), ...found].map((each) => [each.uid, each]));
  // An interrupted run's list may name what the stack has since come to hold.
  const planned = new Set(state.items.map(({ key }) => key));
  return {
    releases,
    olm,
    moves: new Map([...elsewhere].map(([{ key }, olds]) => [key, olds])),
    movedSettings,
    leftovers: [...leftovers.values()].filter((each) => !planned.has(identityOf(refOf(each)))),
  };
}

function stepsOf(
  { survey, pruned }: Pending,
  { releases, olm, moves, leftovers }: OldInstall,
  options: MigrateOptions,
): string[] {
  const { items } = survey;
  const names = (objects: readonly Manifest[]) => some(objects.map(displayName), 8);
  const adopted = items.filter((item) => changes(item) && item.live && !isApplied(item.live));
  const crds = adopted.filter(({ manifest }) => is(manifest, CRD)).length;
  const recreated = items.filter(selectorDiffers).map(({ manifest }) => manifest);
  const steps = [
    `Save every custom resource to ${options.backup.place}, and the old install's own objects beside it.`,
    ...releases.map(
      ({ name, namespace }) =>
        `Take the stack's objects and all CRDs out of the records of the Helm release ${namespace}/${name}, so that uninstalling it cannot delete them.`,
    ),
    ...foreignAddons(survey).map(({ name, owner }) => `Take over the add-on ${name} from ${owner.name}.`),
    olm.subscriptions.length > 0 && `Delete ${names(olm.subscriptions)}.`,
    olm.csvs.length > 0 && `Apply the stack's roles, then delete ${names(olm.csvs)}, and nothing that they own.`,
    `Apply the stack phase by phase: adopt ${count(crds, 'CRD')} and ${count(adopted.length - crds, 'other object')}, and create ${items.filter(({ action }) => action === 'create').length}. Services switch to the new pods once those are ready.`,
    recreated.length > 0 &&
      `In its phase, recreate ${names(recreated)}, whose selector changes. The old pods run until the new ones are ready.`,
    moves.size > 0 &&
      `In its phase, stop ${names([...moves.values()].flat())} and delete its Services, then start it in the stack's namespace.`,
    pruned.length > 0 && `Prune ${names(pruned.map(({ live }) => live))}.`,
    leftovers.length > 0 && `Delete what is left of the old install: ${names(leftovers.map(refOf))}.`,
    options.toHelm && 'Hand the objects over for Helm to adopt, and keep no inventory.',
  ];
  return steps.filter((step) => step !== false).map((step, index) => `${index + 1}. ${step}`);
}

/** A migration that stops half way for want of a permission is worse than one that never starts. */
async function requirePermissions(
  session: Session,
  { items }: Survey,
  old: OldInstall,
  report: MigrateOptions['report'],
): Promise<void> {
  const needs = (verbs: string[], objects: readonly Manifest[]) =>
    objects.map((object) => ({ type: object, verbs, namespace: object.metadata.namespace }));
  const replaced = [
    ...items.filter(selectorDiffers).map(({ manifest }) => manifest),
    ...[...old.moves.values()].flat(),
  ];
  const missing = await missingPermissions(session, [
    ...needs(
      ['patch'],
      old.releases.flatMap(({ records }) => records),
    ),
    ...needs(['delete'], [...old.olm.subscriptions, ...old.olm.csvs, ...old.leftovers.map(refOf)]),
    ...needs(
      ['patch', 'delete'],
      replaced.flatMap((each) => [each, { ...each, kind: 'ReplicaSet' }]),
    ),
  ]);
  if (missing.length === 0) return;
  report(missing.map((each) => ({ check: 'permission', ...each })));
  throw new UmbrellaError(`Preflight found ${count(missing.length, 'error')}, so nothing was written.`, 1);
}

async function backUp(
  session: Session,
  state: Survey,
  old: OldInstall,
  { backup, show }: MigrateOptions,
): Promise<void> {
  const resources = await customResources(session);
  const replaced = state.items.flatMap((item) =>
    changes(item) && item.live && is(item.live, DEPLOYMENT, SERVICE, CONFIG_MAP, SECRET, ...BINDINGS) ? item.live : [],
  );
  const leftovers = await session.cluster.getAll(old.leftovers.map(refOf));
  const install = [
    ...old.olm.subscriptions,
    ...old.olm.csvs,
    ...old.releases.flatMap(({ records }) => records),
    ...replaced,
    ...old.movedSettings.values(),
    ...leftovers.values(),
  ];
  show(await backup.save(resources, install));
}

async function deleteLeftovers({ cluster, progress }: Session, leftovers: readonly Leftover[]): Promise<void> {
  for (const leftover of leftovers) {
    const live = await cluster.get(refOf(leftover));
    if (live?.metadata.uid !== leftover.uid || live.metadata.deletionTimestamp) continue;
    await cluster.delete(live);
    progress.done(`deleted ${displayName(live)}`);
  }
}

async function takeOver(session: Session, state: Survey, old: OldInstall, guard: Guard): Promise<void> {
  const recorded = { ...intended(state, await pending(session, state)), leftovers: old.leftovers };
  if (encode(recorded) !== encode(state.inventory)) await saveInventory(session, recorded);
  for (const release of old.releases) await disarm(session, state, release);
  await leaveOlm(session, withOldSubjects(state, old.moves), old.olm);
  // As long as one exists, OLM writes its name into the operator's environment.
  await deleteLeftovers(
    session,
    old.leftovers.filter((each) => is(each, OPERATOR_CONDITION)),
  );

  const latest = old.olm.csvs.length > 0 ? await survey(session) : { ...state, inventory: recorded };
  const current = withOldSubjects(latest, old.moves);
  const work = await pending(session, current);
  await guard(work);
  await converge(session, work, replacingHooks(session, current, old.moves));
  if (old.moves.size > 0) await converge(session, await pending(session, await survey(session)));
  if (old.leftovers.length === 0) return;
  await deleteLeftovers(session, old.leftovers);
  await saveInventory(session, { ...(await survey(session)).inventory, leftovers: undefined });
}

function outcome({ releases, olm }: OldInstall, absences: readonly Absence[]): string[] {
  return [
    ...absences.map(
      ({ controller, milliseconds, stillAway }) =>
        `${controller} was away for ${(milliseconds / 1000).toFixed(1)}s${stillAway ? ', and is not back yet' : ''}.`,
    ),
    ...releases.map(
      (release) =>
        warningAbout(release) ??
        `You can now run: helm uninstall ${release.name} --namespace ${release.namespace}\n  It deletes only ${some(release.remaining.map(displayName), 20) || 'its own records'}.`,
    ),
    ...(olm.csvs.length > 0
      ? ['The OperatorGroup and the CatalogSource are still there. Delete them if nothing else uses them.']
      : []),
  ];
}

/** Takes over whatever install of the stack's components is in the cluster. */
export async function migrate(session: Session, options: MigrateOptions): Promise<void> {
  const { report, show, guard = pruneGuard(session) } = options;
  const first = await cleared(session, 'migrate', report);
  const renamed = first.items.find(
    ({ manifest, component }) =>
      component?.singleton &&
      is(manifest, component.singleton) &&
      !session.plan.objects.some((each) => identityOf(each.manifest) === identityOf(manifest)),
  );
  if (options.toHelm && renamed) {
    throw new UmbrellaError(
      `${displayName(renamed.manifest)} has another name than the stack's, so the chart would add a second.\n  Set ${renamed.component?.singleton?.nameOption} to ${renamed.manifest.metadata.name}.`,
      1,
    );
  }
  const [planned, found] = [await pending(session, first), await discover(session, first)];
  const remains =
    found.releases.length + found.olm.subscriptions.length + found.olm.csvs.length + found.leftovers.length;
  if (
    !hasWork(planned) &&
    remains === 0 &&
    !options.toHelm &&
    !first.inventory.leftovers &&
    (await abandoned(session, first.items)).length === 0
  ) {
    if (!options.dryRun) await converge(session, planned);
    return show('There is nothing left to take over.');
  }
  await requirePermissions(session, first, found, report);
  show(
    [
      ...stepsOf(planned, found, options),
      '',
      ...settingsReport(first, found.moves, found.movedSettings),
      ...aggregatedRolesReport(found.olm),
      ...found.releases.flatMap((release) => warningAbout(release) ?? []),
    ].join('\n'),
  );
  if (options.dryRun) return showReview(session, planned.review);
  await guard(planned);
  await session.confirm('Migrate?');

  await withLock(session, async (waited) => {
    const state = await resurvey(session, 'migrate', report, first, waited);
    const old = await discover(session, state);
    await backUp(session, state, old, options);
    const finish = watchAbsence(session, state, old.moves);
    try {
      await takeOver(session, state, old, guard);
    } catch (error) {
      await finish(false);
      throw error;
    }
    const absences = await finish(true);
    if (options.toHelm) {
      await handOverToHelm(session, await survey(session));
      await deleteInventory(session, state.inventory.name);
    }
    show(
      [
        ...outcome(old, absences),
        options.toHelm
          ? 'Migrated. Now install the charts with --take-ownership.'
          : 'Migrated. From now on, use umbrella apply.',
      ].join('\n'),
    );
  });
}
