/** The order of a Plan at its finest: the steps of each add-on, and then the phases. */
import { rankOfKind } from './kinds';
import { isKind, type Manifest } from './manifest';
import { type Phase, phaseName, phaseSlug } from './phase';
import type { AddonPlace, PlanObject } from './plan';

/** On every object of an add-on: its name. */
export const ADDON_LABEL = 'cdk8s-umbrella/addon';

/** The steps of an add-on, named so that they sort. Each hook Job ends a step, and the next has the following number. */
export const ADDON_STEPS = {
  crds: '10-crds',
  prerequisites: '20-prerequisites',
  preHooks: '30-pre-hooks',
  main: '50-main',
  resources: '60-resources',
  postHooks: '70-post-hooks',
} as const;

/** Objects that are applied together, and are healthy before the next stage begins. */
export interface Stage<T = PlanObject> {
  readonly phase: Phase;
  readonly addon?: AddonPlace;
  /** A name that sorts in apply order, such as `00-addon-01-cert-manager-50-main` or `20-operators`. */
  readonly slug: string;
  /** In the Plan's order, and never empty. */
  readonly objects: readonly T[];
}

type Placed = Pick<PlanObject, 'phase' | 'addon'>;

/** The same for the objects of one stage, and fit for messages. It does not change when add-ons are reordered. */
export function stageName({ phase, addon }: Placed): string {
  return addon ? `Add-on ${addon.name}, step ${addon.step}` : `Phase ${phaseName(phase)}`;
}

/** What the slugs of the add-on at an index start with. It sorts before every phase and file of a phase. */
export const addonPrefix = (index: number): string => `00-addon-${String(index + 1).padStart(2, '0')}`;

/** The stages that have objects, in apply order. */
export function stagesOf<T extends Placed>(objects: readonly T[]): Stage<T>[] {
  const addons: string[] = [];
  const stages = new Map<string | Phase, Stage<T> & { objects: T[] }>();
  for (const object of objects) {
    const { phase, addon } = object;
    const key = addon ? stageName(object) : phase;
    if (stages.get(key)?.objects.push(object)) continue;
    if (addon && !addons.includes(addon.name)) addons.push(addon.name);
    const slug = addon ? `${addonPrefix(addons.indexOf(addon.name))}-${addon.name}-${addon.step}` : phaseSlug(phase);
    stages.set(key, { phase, ...(addon && { addon }), slug, objects: [object] });
  }
  return [...stages.values()].sort((a, b) => (a.slug < b.slug ? -1 : 1));
}

export const isJob = (manifest: Manifest): boolean => isKind(manifest, { group: 'batch', kind: 'Job' });

/** Orders objects within a step. A Job comes last, since it may work on any of the others. */
export function rankInStep(manifest: Manifest): number {
  return isJob(manifest) ? Number.MAX_SAFE_INTEGER : rankOfKind(manifest);
}

/** Whether it is a hook that Helm runs at the first install, and at no upgrade. */
export function runsOnlyAtInstall({ hook }: Pick<PlanObject, 'hook'>): boolean {
  return hook !== undefined && !hook.events.some((event) => event.endsWith('-upgrade'));
}
