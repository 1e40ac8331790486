import { CRDS, loadCrd } from '../../../imports/crds';
import type { Subject } from '../../core/check';
import { definedKind, type GroupKind, type Manifest } from '../../core/manifest';
import type { Inventory } from '../inventory';
import type { Fault } from '../schema/fault';
import { fields, once } from './fields';
import { LibraryError } from './library';
import { CRD } from './kinds';
import { kindFault, knownReleaseOf, releaseOf, withLaterReleases } from './release';

const keyOf = ({ group, kind }: GroupKind): string => `${group}/${kind}`;

/** Without versions a CRD is a patch, as Kustomize trees hold, and not a definition. */
const givenCrds = once((input: Inventory) =>
  [...(input.surroundings.crds ?? []), ...input.ofKind(CRD).map(({ manifest }) => manifest)].filter(
    (crd) => fields(crd.spec).versions,
  ),
);

/** A CRD in the input wins over one that only lends its schema, and that over the package's own for the release. */
const loaders = once((input: Inventory) => {
  return new Map<string, () => Manifest>([
    ...CRDS.map((entry) => [keyOf(entry), () => loadCrd(entry.name, releaseOf(input))] as const),
    ...givenCrds(input).map((crd) => [keyOf(definedKind(crd)), () => crd] as const),
  ]);
});

export const hasDefinition = (input: Inventory, kind: GroupKind): boolean => loaders(input).has(keyOf(kind));

/** The kinds of one API group that have a definition. */
export function definedKinds(input: Inventory, group: string): string[] {
  return [...loaders(input).keys()]
    .filter((key) => key.startsWith(`${group}/`))
    .map((key) => key.slice(group.length + 1));
}

/** Every fault of every custom resource whose CRD is known. */
export const schemaVerdicts = once((input: Inventory) => {
  const verdicts: (readonly [Subject, Fault])[] = [];
  for (const [kind, subjects] of input.kinds()) {
    const crd = loaders(input).get(keyOf(kind))?.();
    if (!crd) continue;
    const { schemaFaults } = require('../schema/validate') as typeof import('../schema/validate');
    const isGiven = givenCrds(input).includes(crd);
    const release = isGiven ? knownReleaseOf(input) : releaseOf(input);
    for (const subject of subjects) {
      const { manifest } = subject;
      try {
        const tooNew = isGiven ? undefined : kindFault(manifest, releaseOf(input));
        const faultsUnder = (definition: Manifest): Fault[] => schemaFaults(manifest, definition);
        const faults = tooNew ? [tooNew] : withLaterReleases(faultsUnder(crd), manifest, release, faultsUnder);
        for (const fault of faults) verdicts.push([subject, fault]);
      } catch (error) {
        if (error instanceof LibraryError) throw error;
        // A CRD from the input can be malformed in any way.
        const message = `the CRD ${crd.metadata.name} could not be applied to it: ${(error as Error).message}`;
        verdicts.push([subject, { field: [], message, unevaluated: true }]);
      }
    }
  }
  return verdicts;
});
