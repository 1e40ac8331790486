/** Puts the add-ons ahead of all else in a Plan, each with those of the user's objects that it cannot start without. */
import { Inventory } from '../../checks/inventory';
import { append, namespaceOf, records, text } from '../../checks/lib/fields';
import { CRD, NAMESPACE } from '../../checks/lib/kinds';
import { makerOf, settingsOf } from '../../checks/lib/secret-makers';
import { writtenPods } from '../../checks/lib/workloads';
import { compare } from '../../core/compare';
import { type Finding, OptionsError } from '../../core/finding';
import { phaseOfKind } from '../../core/kinds';
import { definedKind, displayName, isKind } from '../../core/manifest';
import { Phase } from '../../core/phase';
import { NEEDED_BY_ANNOTATION } from '../../core/phase-annotation';
import type { AddonPlace, PlanComponent, PlanObject } from '../../core/plan';
import { isSecretMaker } from '../../core/secret-makers';
import { ADDON_STEPS, rankInStep } from '../../core/stages';
import { forEachDependency } from '../gitops/deadlocks';

const PRIORITY_CLASS = { group: 'scheduling.k8s.io', kind: 'PriorityClass' };

function fault({ location, manifest }: PlanObject, message: string, remedy: string): Finding {
  return { check: 'options', severity: 'error', location, object: displayName(manifest), message, remedy };
}

/** For each custom resource whose CRD is in the Plan, that CRD. */
function definitionsIn(input: Inventory): Map<PlanObject, PlanObject> {
  const pairs = input.ofKind(CRD).flatMap((crd) => input.ofKind(definedKind(crd.manifest)).map((it) => [it, crd]));
  return new Map(pairs as [PlanObject, PlanObject][]);
}

/** For each object, the others that it cannot be applied or become healthy without. */
function needsIn(input: Inventory, definitions: ReadonlyMap<PlanObject, PlanObject>): Map<PlanObject, PlanObject[]> {
  const needs = new Map<PlanObject, PlanObject[]>();
  const add = (waiter: unknown, needed: unknown): void => {
    if (needed) append(needs, waiter as PlanObject, needed as PlanObject);
  };
  for (const object of input.objects) add(object, input.find(NAMESPACE, undefined, namespaceOf(object)));
  for (const [object, crd] of definitions) add(object, crd);
  for (const { subject, spec, namespace } of writtenPods(input)) {
    add(subject, input.find(PRIORITY_CLASS, undefined, text(spec.priorityClassName) ?? ''));
    for (const { name } of records(spec.imagePullSecrets)) {
      add(subject, makerOf(input, namespace, text(name) ?? ''));
    }
  }
  forEachDependency(input, add);
  for (const maker of input.objects.filter(({ manifest }) => isSecretMaker(manifest))) {
    for (const setting of settingsOf(input, maker)) add(maker, setting);
  }
  return needs;
}

/**
 * @param objects in the order of their phases. Those of the add-ons have their steps.
 * @param dependenciesOf the objects of the user's that the app has made an object depend on.
 */
export function withAddonsFirst(
  objects: readonly PlanObject[],
  components: readonly PlanComponent[],
  dependenciesOf: (object: PlanObject) => readonly PlanObject[],
): PlanObject[] {
  const names = components
    .filter(({ addon }) => addon)
    .sort((a, b) => (a.addon?.position ?? 0) - (b.addon?.position ?? 0))
    .map(({ name }) => name);
  const input = new Inventory(objects);
  const definitions = definitionsIn(input);
  const needs = needsIn(input, definitions);
  // Of a kind that a built-in component defines, such as a policy. It comes when the user's own of that kind would.
  const isLate = (object: PlanObject): boolean => {
    const crd = definitions.get(object);
    return object.addon !== undefined && crd?.component !== undefined && !crd.addon;
  };
  const places = new Map(objects.flatMap((it) => (it.addon && !isLate(it) ? [[it, it.addon] as const] : [])));
  const faults: Finding[] = [];

  const stepFor = (needed: PlanObject, waiter: AddonPlace): string => {
    const { manifest } = needed;
    if (isKind(manifest, NAMESPACE) || isKind(manifest, CRD)) return ADDON_STEPS.crds;
    // A claim may stay Pending until a pod mounts it, and a resource of the add-on's own kind until the add-on runs.
    if (manifest.kind === 'PersistentVolumeClaim') return waiter.step;
    return definitions.get(needed)?.addon?.name === waiter.name ? ADDON_STEPS.main : ADDON_STEPS.prerequisites;
  };
  const bring = (needed: PlanObject, waiter: PlanObject, place: AddonPlace): void => {
    const owner = places.get(needed)?.name;
    if (owner !== undefined && names.indexOf(owner) <= names.indexOf(place.name)) return;
    if (needed.tenant || (needed.component && !isKind(needed.manifest, NAMESPACE))) {
      const message = `comes with the add-on ${place.name} and needs ${displayName(needed.manifest)}, which comes later`;
      const remedy = owner
        ? `List ${owner} before ${place.name}.`
        : 'Add-ons come before the rest of the stack. Leave it out of the add-on, and list it under include.';
      if (!faults.some((each) => each.message === message)) faults.push(fault(waiter, message, remedy));
      return;
    }
    places.set(needed, { name: place.name, step: stepFor(needed, place) });
    bringNeedsOf(needed);
  };
  const bringNeedsOf = (waiter: PlanObject): void => {
    for (const needed of [...(needs.get(waiter) ?? []), ...dependenciesOf(waiter)]) {
      bring(needed, waiter, places.get(waiter) as AddonPlace);
    }
  };

  const asked = new Map<string, PlanObject[]>();
  for (const object of objects) {
    const name = object.manifest.metadata.annotations?.[NEEDED_BY_ANNOTATION];
    if (name === undefined || object.component) continue;
    if (names.includes(name)) append(asked, name, object);
    else faults.push(fault(object, `is needed by ${name}, which is no add-on`, `Use one of: ${names.join(', ')}.`));
  }
  for (const name of names) {
    const own = [...places].filter(([, place]) => place.name === name);
    for (const [object] of own.sort(([, a], [, b]) => compare(a.step, b.step))) bringNeedsOf(object);
    for (const object of asked.get(name) ?? []) bring(object, object, { name, step: ADDON_STEPS.main });
  }
  if (faults.length > 0) throw new OptionsError(faults);

  const first = objects.flatMap((object) => {
    const addon = places.get(object);
    return addon ? { ...object, phase: Phase.CRDS, addon } : [];
  });
  // The user's objects are already in the order of their phases and dependencies.
  const rankOf = ({ addon, manifest }: PlanObject) =>
    addon?.step === ADDON_STEPS.prerequisites ? 0 : rankInStep(manifest);
  first.sort(
    (a, b) =>
      names.indexOf(a.addon.name) - names.indexOf(b.addon.name) ||
      compare(a.addon.step, b.addon.step) ||
      rankOf(a) - rankOf(b),
  );
  const late = objects.filter(isLate).map(({ addon: _, ...it }) => ({ ...it, phase: phaseOfKind(it.manifest) }));
  const rest = [...objects.filter((object) => !places.has(object) && !object.addon), ...late];
  return [...first, ...rest.sort((a, b) => a.phase - b.phase || compare(a.tenant, b.tenant))];
}
