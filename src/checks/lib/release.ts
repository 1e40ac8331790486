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

/** The release of Kuadrant that the input is checked for. */
export const releaseOf = once((input: Inventory): string => {
  const { plan, surroundings } = input;
  const stated = surroundings.version ?? plan?.options.version;
  return stated ?? releaseRunBy(distinctPods(input).map(({ spec }) => spec)) ?? plan?.version ?? DEFAULT_VERSION;
});

const upgradeTo = (release: string): string => `upgrade Kuadrant to ${release} or later`;

/** The fault of an object whose kind came after a release. */
export function kindFault({ apiVersion, kind }: Manifest, release: string): Fault | undefined {
  const added = CRDS.find((entry) => entry.kind === kind && entry.group === groupOf(apiVersion))?.addedIn;
  if (!added || atLeast(release, added)) return undefined;
  const message = `${kind} was added in Kuadrant ${added}, and this is checked for ${release}`;
  return { field: ['kind'], message, remedy: `Remove the object, or ${upgradeTo(added)}.` };
}

/** The faults again, where each that a later release does not find names the first such release. */
export function withLaterReleases(
  faults: readonly Fault[],
  manifest: Manifest,
  release: string,
  faultsUnder: (crd: Manifest) => readonly Fault[],
): readonly Fault[] {
  const entry = faults.length > 0 ? CRDS.find((each) => isKind(manifest, each)) : undefined;
  if (!entry) return faults;
  const verdicts = once(faultsUnder);
  // A release that is not built in may differ from ours in any way, so only one that changed the CRD can be the first.
  const later = VERSIONS.filter(
    (each, index) =>
      !atLeast(release, each) &&
      (index === 0 || loadCrd(entry.name, each) !== loadCrd(entry.name, VERSIONS[index - 1])),
  );
  return faults.map((fault) => {
    // A fault further up, or one that stops the CEL rules, hides this one and does not lift it.
    const hides = ({ field, blocking }: Fault): boolean =>
      field.every((key, index) => key === fault.field[index]) ||
      (blocking === true && !fault.blocking && !isUnknown(fault));
    const first = later.find((each) => !verdicts(loadCrd(entry.name, each)).some(hides));
    if (!first || fault.unevaluated) return fault;
    return isUnknown(fault)
      ? {
          ...fault,
          message: `was added in Kuadrant ${first}, and this is checked for ${release}`,
          remedy: `Remove it, or ${upgradeTo(first)}.`,
        }
      : {
          ...fault,
          message: `${fault.message}. What it holds was first allowed in Kuadrant ${first}, and this is checked for ${release}`,
          remedy: `Change it, or ${upgradeTo(first)}.`,
        };
  });
}
