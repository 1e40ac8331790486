import { CRDS, loadCrd } from '../../../imports/crds';
import { groupOf, isKind, type Manifest } from '../../core/manifest';
import { atLeast, DEFAULT_VERSION, VERSIONS } from '../../core/releases';
import type { Inventory } from '../inventory';
import { type Fault, isUnknown } from '../schema/fault';
import { once, records, text } from './fields';
import { distinctPods } from './workloads';

/** Upstream's image only: downstream builds have other names, and number their releases differently. */
const OPERATOR_IMAGE = /\/kuadrant-operator:v(\d+\.\d+\.\d+)(@|$)/;

/** The release of Kuadrant that some objects install, by its operator's image. */
export function releaseRunBy(podSpecs: readonly { readonly containers?: unknown }[]): string | undefined {
  const images = podSpecs.flatMap(({ containers }) => records(containers).map(({ image }) => text(image) ?? ''));
  return images.map((image) => OPERATOR_IMAGE.exec(image)?.[1]).find(Boolean);
}

const installedBy = once((input: Inventory) => releaseRunBy(distinctPods(input).map(({ spec }) => spec)) ?? null);

/** The release of Kuadrant that the input is meant for, if anything says so. */
export function knownReleaseOf(input: Inventory): string | undefined {
  const { plan, surroundings } = input;
  return surroundings.version ?? plan?.options.version ?? installedBy(input) ?? plan?.version;
}

/** The release of Kuadrant that the input is checked for. */
export const releaseOf = (input: Inventory): string => knownReleaseOf(input) ?? DEFAULT_VERSION;

const upgradeTo = (release: string): string => `upgrade Kuadrant to ${release} or later`;

/** The fault of an object whose kind came after a release. */
export function kindFault({ apiVersion, kind }: Manifest, release: string): Fault | undefined {
  const added = CRDS.find((entry) => entry.kind === kind && entry.group === groupOf(apiVersion))?.addedIn;
  if (!added || atLeast(release, added)) return undefined;
  const message = `${kind} was added in Kuadrant ${added}, and this is checked for ${release}`;
  return { field: ['kind'], message, remedy: `Remove the object, or ${upgradeTo(added)}.` };
}

/**
 * The faults again, where each that a later release does not find names the first such release.
 * @param release undefined when they were found with a CRD of an unknown release.
 */
export function withLaterReleases(
  faults: readonly Fault[],
  manifest: Manifest,
  release: string | undefined,
  faultsUnder: (crd: Manifest) => readonly Fault[],
): readonly Fault[] {
  const entry = faults.length > 0 ? CRDS.find((each) => isKind(manifest, each)) : undefined;
  if (!entry) return faults;
  const verdicts = once(faultsUnder);
  return faults.map((fault) => {
    // A fault further up, or one that stops the CEL rules, hides this one and does not lift it.
    const hides = ({ field, blocking }: Fault): boolean =>
      field.every((key, index) => key === fault.field[index]) ||
      (blocking === true && !fault.blocking && !isUnknown(fault));
    const isFoundBy = (each: string): boolean => verdicts(loadCrd(entry.name, each)).some(hides);
    // A CRD from elsewhere may differ from ours in any way, so the release before must find the fault too.
    const first = VERSIONS.find((each, index) => {
      const previous = VERSIONS[index - 1];
      if (release !== undefined && atLeast(release, each)) return false;
      return (previous ? isFoundBy(previous) : release !== undefined) && !isFoundBy(each);
    });
    if (!first || fault.unevaluated) return fault;
    const since = first === VERSIONS[0] ? `${first} or earlier` : first;
    const what = isUnknown(fault) ? `was added in Kuadrant ${since}` : `${fault.message} before Kuadrant ${since}`;
    return {
      ...fault,
      message: release ? `${what}, and this is checked for ${release}` : what,
      remedy: `${isUnknown(fault) ? 'Remove' : 'Correct'} it, or ${upgradeTo(first)}.`,
    };
  });
}
