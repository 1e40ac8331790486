import { CRDS, loadCrd } from '../../../imports/crds';
import type { Subject } from '../../core/check';
import type { GroupKind, Manifest } from '../../core/manifest';
import type { Inventory } from '../inventory';
import type { Fault } from '../schema/fault';
import { fields, once } from './fields';
import { LibraryError } from './library';
import { CRD } from './kinds';

/** The kind that a CRD defines. */
export function definedKind(crd: Manifest): GroupKind {
  const spec = fields(crd.spec);
  return { group: String(spec.group), kind: String(fields(spec.names).kind) };
}

const keyOf = ({ group, kind }: GroupKind): string => `${group}/${kind}`;

/** A CRD in the input wins over one that only lends its schema, and that over the package's own. */
const loaders = once((input: Inventory) => {
  const given = [...(input.surroundings.crds ?? []), ...input.ofKind(CRD).map(({ manifest }) => manifest)];
  return new Map<string, () => Manifest>([
    ...CRDS.map((entry) => [keyOf(entry), () => loadCrd(entry.name)] as const),
    // Without versions it is a patch, as Kustomize trees hold, and not a definition.
    ...given.filter((crd) => fields(crd.spec).versions).map((crd) => [keyOf(definedKind(crd)), () => crd] as const),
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
    for (const subject of subjects) {
      try {
        for (const fault of schemaFaults(subject.manifest, crd)) verdicts.push([subject, fault]);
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
