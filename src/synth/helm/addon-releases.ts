/** Divides each add-on into releases. */
import { isBuiltIn } from '../../checks/lib/kinds';
import { OptionsError } from '../../core/finding';
import { phaseOfKind } from '../../core/kinds';
import { groupOf } from '../../core/manifest';
import { Phase } from '../../core/phase';
import type { Plan, PlanObject } from '../../core/plan';
import { ADDON_STEPS, isJob } from '../../core/stages';
import { optionProblem } from '../gitops/settings';
import { shortened } from '../names';
import type { WriterContext } from '../writer';
import type { AddonChart } from './addon-chart';
import { type HelmRelease, MAX_RELEASE_NAME } from './model';
import { chartVersion } from './stack-charts';

/**
 * Helm cannot install a CRD together with its resources, nor wait for a webhook before the resources that pass through
 * it. So an add-on has up to three releases. Which one holds an object must not depend on sizes, since Helm ties an
 * object to its release.
 */
const PARTS = {
  setup: { suffix: '-setup', holds: 'The CRDs of the add-on NAME, and what its hooks and pods need.' },
  main: { suffix: '', holds: 'The add-on NAME.' },
  resources: { suffix: '-resources', holds: 'The custom resources of the add-on NAME.' },
};
type Part = keyof typeof PARTS;

const stepOf = ({ addon }: PlanObject): string => addon?.step ?? '';
const isOfKubernetes = ({ manifest }: PlanObject): boolean => isBuiltIn(groupOf(manifest.apiVersion));

/** Helm leaves hooks behind when it uninstalls, so what only serves a hook's Job is an ordinary object if it can be. */
function withoutNeedlessHook(object: PlanObject): PlanObject {
  if (!object.hook || isJob(object.manifest) || !isOfKubernetes(object)) return object;
  const keepsOrder = stepOf(object) <= ADDON_STEPS.preHooks || phaseOfKind(object.manifest) <= Phase.CONFIG;
  return keepsOrder ? { ...object, hook: undefined } : object;
}

function divide(objects: readonly PlanObject[]): Map<Part, PlanObject[]> {
  // One that only defines APIs has nothing to wait for.
  const onlyDefines = objects.every(
    (it) =>
      isOfKubernetes(it) &&
      !isJob(it.manifest) &&
      (stepOf(it) < ADDON_STEPS.preHooks || !it.manifest.metadata.namespace),
  );
  const last = objects.some((it) => stepOf(it) === ADDON_STEPS.resources) ? 'resources' : 'main';
  const partOf = (object: PlanObject): Part => {
    if (onlyDefines) return 'main';
    if (stepOf(object) < ADDON_STEPS.main) return object.hook ? 'main' : 'setup';
    return stepOf(object) === ADDON_STEPS.main ? 'main' : last;
  };
  const all = objects.map(withoutNeedlessHook);
  return new Map((Object.keys(PARTS) as Part[]).map((part) => [part, all.filter((it) => partOf(it) === part)]));
}

/** Helm makes the namespace of a release, or finds it, before the chart could. */
function withoutNamespaces(objects: readonly PlanObject[], names: readonly string[], warn: WriterContext['warn']) {
  return objects.filter(({ manifest: { kind, metadata }, location }) => {
    if (kind !== 'Namespace' || !names.includes(metadata.name)) return true;
    const labels = Object.entries(metadata.labels ?? {}).filter(([key]) => !key.startsWith('app.kubernetes.io/'));
    if (labels.length > 0) {
      warn({
        check: 'options',
        severity: 'warning',
        location,
        object: `Namespace/${metadata.name}`,
        message: 'holds a Helm release, so Helm makes it, and without its labels',
        remedy: `Create it first, with the labels ${labels.map((label) => label.join('=')).join(', ')}.`,
      });
    }
    return false;
  });
}

/** In the order of installation, each needing the one before. */
export function addonReleases(plan: Plan, warn: WriterContext['warn']): HelmRelease<AddonChart>[] {
  const addons = plan.components.filter(({ addon }) => addon);
  const homes = [plan.namespace, ...addons.map(({ namespace }) => namespace)];
  const releases: HelmRelease<AddonChart>[] = [];
  for (const addon of new Set(plan.objects.flatMap((object) => object.addon?.name ?? []))) {
    const { namespace = plan.namespace, version = plan.version } = addons.find(({ name }) => name === addon) ?? {};
    const unit = plan.objects.filter((object) => object.addon?.name === addon);
    const createNamespace =
      namespace === plan.namespace
        ? undefined
        : plan.objects.some(({ manifest }) => manifest.kind === 'Namespace' && manifest.metadata.name === namespace);
    for (const [part, objects] of divide(withoutNamespaces(unit, homes, warn))) {
      if (objects.length === 0) continue;
      // Under the name that its own guide gives it, Helm would upgrade a release from elsewhere where it must refuse.
      const name = shortened(`addon-${addon}${PARTS[part].suffix}`, MAX_RELEASE_NAME);
      if (releases.some((other) => other.name === name)) {
        const message = `two add-ons would share the Helm release ${name}`;
        throw new OptionsError([optionProblem(plan, 'addons', message, `Give ${addon} another name.`)]);
      }
      const description = PARTS[part].holds.replace('NAME', addon);
      const chart = { name, description, version: chartVersion(plan), appVersion: version, objects };
      releases.push({ name, chart, namespace, createNamespace, needs: releases.slice(-1), wait: true, addon });
    }
  }
  return releases;
}
