/** What can be said of a move from one line of Kuadrant to another without looking at a cluster. */
import { CRDS, loadCrd } from '../../../imports/crds';
import { some } from '../../core/count';
import type { Finding } from '../../core/finding';
import { definedKind, isKind } from '../../core/manifest';
import type { Plan, PlanComponent, UpgradeNote } from '../../core/plan';
import { atLeast, lineOf, nearestRelease, VERSIONS } from '../../core/releases';
import { CRD } from '../lib/kinds';
import { type Narrowing, narrowingsOf, placeOf, servedVersionsOf } from './crd-changes';

/** The id of these findings, in `synth` and in preflight alike. */
export const LINE_CHANGE = 'line-change';

/** Two releases of different lines. */
export interface Crossing {
  readonly from: string;
  readonly to: string;
}

type Advice = Pick<Finding, 'object' | 'message' | 'remedy'>;

/** The component whose version is the release of Kuadrant that the stack runs. */
export function leadOf({ components }: Plan): PlanComponent | undefined {
  return components.find(({ upgradeNotes }) => upgradeNotes);
}

/** The release in a version or a tag, if it is one. */
export function asRelease(version: string | undefined): string | undefined {
  return /^v?(\d+\.\d+\.\d+)/.exec(version ?? '')?.[1];
}

export const targetOf = (plan: Plan): string => asRelease(leadOf(plan)?.version) ?? plan.version;

/** Undefined when the stack stays in the line of the earlier release. */
export function crossingTo(plan: Plan, from: string | undefined): Crossing | undefined {
  const to = targetOf(plan);
  return from !== undefined && lineOf(from) !== lineOf(to) ? { from, to } : undefined;
}

/** How a stack asks for another release, as a clause. It is refused if `version` and `release` disagree. */
export function choosing({ options }: Plan, release: string): string {
  if (!VERSIONS.includes(release)) return `give the chart of ${release} as the stack's release, with no version`;
  return `set version: ${release}${options.release ? ' in place of release' : ''}`;
}

export function headline({ from, to }: Crossing): string {
  return `this ${atLeast(to, from) ? 'upgrades' : 'downgrades'} Kuadrant from ${from} to ${to}, which is another line`;
}

/** The components' notes on the lines that an upgrade enters. */
export function notesOn({ components }: Plan, { from, to }: Crossing): UpgradeNote[] {
  const notes = components.flatMap(({ upgradeNotes = [] }) => upgradeNotes);
  return [...new Set(notes)].filter(({ into }) => !atLeast(from, into) && atLeast(to, into));
}

/** What the components say of the lines that a downgrade leaves. */
export function undoneBy(plan: Plan, { from, to }: Crossing): Advice[] {
  const remedy = 'Upstream has no way back between lines. Check every gateway and policy afterwards.';
  return notesOn(plan, { from: to, to: from }).flatMap(({ undoing }) => (undoing ? { message: undoing, remedy } : []));
}

/** The stack's CRDs, or else the built-in ones of its release, against the built-in ones of the earlier release. */
function crdChanges({ objects, components }: Plan, { from, to }: Crossing): Advice[] {
  const used = new Set(components.flatMap(({ crds = [] }) => crds));
  const shipped = objects.map(({ manifest }) => manifest).filter((manifest) => isKind(manifest, CRD));
  return CRDS.filter(({ name, addedIn = from }) => used.has(name) && atLeast(from, addedIn)).flatMap(({ name }) => {
    const before = loadCrd(name, nearestRelease(from));
    const after = shipped.find(({ metadata }) => metadata.name === name) ?? loadCrd(name, nearestRelease(to));
    const narrowings = narrowingsOf(before, after);
    const places = (how: Narrowing['how']): string =>
      some([...new Set(narrowings.filter((each) => each.how === how).map(placeOf))].sort(), how === 'stricter' ? 3 : 8);
    const retired = servedVersionsOf(before).filter((version) => !servedVersionsOf(after).includes(version));
    const clauses = [
      places('dropped') && `lose ${places('dropped')}`,
      places('required') && `are invalid without ${places('required')}`,
      places('stricter') && `are checked more strictly at ${places('stricter')}`,
      retired.length > 0 && `are not served as ${some(retired)}`,
    ].filter(Boolean);
    if (clauses.length === 0) return [];
    const message = `in Kuadrant ${to}, objects of this kind ${clauses.join('; they ')}`;
    return { object: definedKind(before).kind, message, remedy: 'umbrella preflight names the ones in a cluster.' };
  });
}

/** The warnings about a change of line that hold for any cluster. */
export function crossingWarnings(plan: Plan, crossing: Crossing): Omit<Finding, 'location'>[] {
  const remedy = `Run umbrella preflight against each cluster before you deploy it. To stay, ${choosing(plan, crossing.from)}.`;
  const all: Advice[] = [
    { message: headline(crossing), remedy },
    ...notesOn(plan, crossing).map(({ message, remedy }) => ({ message, remedy })),
    ...undoneBy(plan, crossing),
    ...crdChanges(plan, crossing),
  ];
  return all.map((advice) => ({ check: LINE_CHANGE, severity: 'warning', ...advice }));
}
