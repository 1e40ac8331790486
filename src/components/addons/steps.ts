/** Puts an add-on's objects in the steps that do what Helm would do with them. */
import { isDeepStrictEqual } from 'node:util';
import { compare } from '../../core/compare';
import { some } from '../../core/count';
import type { Location } from '../../core/finding';
import { HOOK_ANNOTATION, hookEventsOf, isHelmTest } from '../../core/helm-hooks';
import { isWebhookConfiguration } from '../../core/kinds';
import { definedKind, displayName, identityOf, isCrd, isKind, type Manifest } from '../../core/manifest';
import type { HelmHook } from '../../core/plan';
import { ADDON_STEPS, isJob, rankInStep } from '../../core/stages';
import type { LocatedManifest } from '../../readers/manifests';
import type { Problems } from './problems';

/** An object of an add-on in its step. */
export interface Stepped {
  readonly manifest: Manifest;
  readonly location: Location;
  readonly step: string;
  readonly hook?: HelmHook;
}

/** The numbers between one kind of step and the next. */
const MOST_HOOK_STEPS = 20;

const has = ({ manifest }: LocatedManifest, event: string): boolean => hookEventsOf(manifest).includes(event);
const isHook = ({ manifest }: LocatedManifest): boolean => hookEventsOf(manifest).length > 0;
const isBasis = (manifest: Manifest): boolean => isCrd(manifest) || isKind(manifest, { group: '', kind: 'Namespace' });

/** Why a hook cannot be honoured. Files and GitOps tools cannot tell an install from an upgrade, or see a deletion. */
function obstacleTo(hook: LocatedManifest): string | undefined {
  const { manifest } = hook;
  const [before, after] = [has(hook, 'pre-install'), has(hook, 'post-install')];
  if (!before && !after) return `runs only at ${hookEventsOf(manifest).join(' and ')}`;
  if (manifest.kind === 'Pod') return 'is a Pod, and only a Job can be waited for';
  return before && after && isJob(manifest) ? 'would have to run twice' : undefined;
}

function refuseObstacles(hooks: readonly LocatedManifest[], problems: Problems): void {
  const refused = hooks.filter(obstacleTo);
  if (refused.length === 0) return;
  const reasons = refused.map((hook) => `${displayName(hook.manifest)} ${obstacleTo(hook)}`);
  const entries = new Set(refused.map(({ manifest }) => `{ kind: ${manifest.kind}, name: ${manifest.metadata.name} }`));
  throw problems.error(
    undefined,
    `has Helm hooks that only Helm could run at the right moment: ${some(reasons)}`,
    `Switch them off in its values. Or do their work yourself, and add to ${problems.field}.exclude: [${[...entries].join(', ')}]`,
  );
}

/** A Job runs at one point of the order. Nothing rolls back but by an upgrade, so that event needs no word. */
function warnOfOtherEvents(hooks: readonly LocatedManifest[], problems: Problems): void {
  for (const hook of hooks.filter(({ manifest }) => isJob(manifest))) {
    const when = has(hook, 'pre-install') ? 'pre' : 'post';
    const honoured = [`${when}-install`, `${when}-upgrade`, 'pre-rollback', 'post-rollback', 'test'];
    const others = hookEventsOf(hook.manifest).filter((event) => !honoured.includes(event));
    if (others.length === 0) continue;
    problems.warn(
      undefined,
      `${displayName(hook.manifest)} runs at ${when}-install, and not at ${others.join(' or ')} as it would under Helm`,
      'See what the Job does, and do that yourself at that moment.',
    );
  }
}

function stepped({ manifest, location }: LocatedManifest, step: string): Stepped {
  const events = hookEventsOf(manifest);
  if (events.length === 0) return { manifest, location, step };
  const entries = Object.entries(manifest.metadata.annotations ?? {});
  const pick = (ofHook: boolean) =>
    Object.fromEntries(entries.filter(([key]) => key.startsWith(HOOK_ANNOTATION) === ofHook));
  const plain = { ...manifest, metadata: { ...manifest.metadata, annotations: pick(false) } };
  return { manifest: plain, location, step, ...(!isBasis(manifest) && { hook: { events, annotations: pick(true) } }) };
}

/** Helm goes by weight and then by name, and waits for each Job. So each Job ends a step. */
function hookSteps(hooks: readonly LocatedManifest[], first: string, problems: Problems): Stepped[] {
  const weightOf = ({ manifest }: LocatedManifest): number =>
    Number(manifest.metadata.annotations?.[`${HOOK_ANNOTATION}-weight`]) || 0;
  const ordered = hooks.toSorted(
    (a, b) =>
      weightOf(a) - weightOf(b) ||
      rankInStep(a.manifest) - rankInStep(b.manifest) ||
      compare(a.manifest.metadata.name, b.manifest.metadata.name),
  );
  let jobs = 0;
  return ordered.map((hook) => {
    if (jobs >= MOST_HOOK_STEPS) {
      const remedy = `Switch some off in its values, or list them under ${problems.field}.exclude.`;
      throw problems.error(undefined, `has more than ${MOST_HOOK_STEPS} hook Jobs in a row`, remedy);
    }
    const step = first.replace(/\d+/, (number) => String(Number(number) + jobs));
    if (isJob(hook.manifest)) jobs++;
    return stepped(hook, step);
  });
}

/**
 * A chart may hold an object once for each event, and once more to last, such as the ServiceAccount of a hook. Here
 * all of them last, so the one that is no hook is applied at the earliest of their steps.
 */
function withoutRepeats(all: readonly Stepped[]): Stepped[] {
  const kept: Stepped[] = [];
  const places = new Map<string, number>();
  for (const object of all) {
    const at = places.get(identityOf(object.manifest));
    const twin = kept[at ?? -1];
    const isRepeat = twin && (twin.hook ?? object.hook) !== undefined && !isJob(object.manifest);
    if (isRepeat && !object.hook) kept[at as number] = { ...object, step: twin.step };
    if (isRepeat || (twin?.step === object.step && isDeepStrictEqual(twin.manifest, object.manifest))) continue;
    places.set(identityOf(object.manifest), kept.push(object) - 1);
  }
  return kept;
}

/** The objects in apply order, without Helm's tests. Throws for a hook that cannot be honoured. */
export function inSteps(source: readonly LocatedManifest[], problems: Problems): Stepped[] {
  const all = source.filter(({ manifest }) => !isHelmTest(manifest));
  const basis = all.filter(({ manifest }) => isBasis(manifest));
  const rest = all.filter(({ manifest }) => !isBasis(manifest));
  const hooks = rest.filter(isHook);
  refuseObstacles(hooks, problems);
  warnOfOtherEvents(hooks, problems);

  // Its webhook refuses its own resources until it runs. Without one they go with the rest, which may wait for them.
  const hasWebhook = all.some(({ manifest }) => isWebhookConfiguration(manifest));
  const guarded = hasWebhook ? basis.map(({ manifest }) => definedKind(manifest)) : [];
  const stepOf = ({ manifest }: LocatedManifest): string =>
    guarded.some((kind) => isKind(manifest, kind)) ? ADDON_STEPS.resources : ADDON_STEPS.main;
  const [early, late] = [true, false].map((wanted) => hooks.filter((hook) => has(hook, 'pre-install') === wanted));
  return withoutRepeats([
    ...basis.map((object) => stepped(object, ADDON_STEPS.crds)),
    ...hookSteps(early ?? [], ADDON_STEPS.preHooks, problems),
    ...rest.filter((object) => !isHook(object)).map((object) => stepped(object, stepOf(object))),
    ...hookSteps(late ?? [], ADDON_STEPS.postHooks, problems),
  ]).sort(
    (a, b) =>
      compare(a.step, b.step) ||
      rankInStep(a.manifest) - rankInStep(b.manifest) ||
      compare(identityOf(a.manifest), identityOf(b.manifest)),
  );
}
