import { createHash } from 'node:crypto';
import { dig, isRecord, type Manifest } from '../core/manifest';
import type { ForeignFields } from '../core/plan';
import { below, otherWriters, ourFields } from './fields';
import {
  annotate,
  CRD,
  DIGEST_ANNOTATION,
  type FieldSet,
  INVENTORY_ANNOTATION,
  is,
  isCustom,
  type Live,
  RELEASE_ANNOTATION,
} from './objects';

function omit(value: unknown, [key, ...rest]: readonly string[]): unknown {
  if (key === undefined || !isRecord(value) || !Object.hasOwn(value, key)) return value;
  const { [key]: inner, ...others } = value;
  return rest.length === 0 ? others : { ...value, [key]: omit(inner, rest) };
}

/** A manifest without its status, and without the fields that a running operator writes. */
export function withoutForeign(manifest: Manifest, foreign: readonly ForeignFields[]): Manifest {
  const paths = foreign.flatMap(({ pointers }) =>
    pointers.map((pointer) =>
      pointer
        .split('/')
        .slice(1)
        .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~')),
    ),
  );
  return [['status'], ...paths].reduce(omit, manifest) as Manifest;
}

/** Leaves the number of pods to an autoscaler, once one has set it. A person's `kubectl scale` is drift. */
export function withoutScaled(manifest: Manifest, live: Live | undefined): Manifest {
  const scaled =
    live &&
    otherWriters(live).some(
      ({ manager, subresource, fieldsV1 }) =>
        subresource === 'scale' && !manager.startsWith('kubectl') && below(fieldsV1, 'spec', 'replicas'),
    );
  return scaled ? (omit(manifest, ['spec', 'replicas']) as Manifest) : manifest;
}

/** Adds the annotations by which we know an object again. A CRD names no inventory, since stacks can share it. */
export function stamped(manifest: Manifest, inventory: string, release: string): Manifest {
  // A hash of a Secret would give away a weak one to whoever may read only metadata.
  const content = manifest.kind === 'Secret' ? { ...manifest, data: undefined, stringData: undefined } : manifest;
  return annotate(manifest, {
    [DIGEST_ANNOTATION]: createHash('sha256').update(JSON.stringify(content)).digest('hex').slice(0, 20),
    ...(is(manifest, CRD) ? { [RELEASE_ANNOTATION]: release } : { [INVENTORY_ANNOTATION]: inventory }),
  });
}

/**
 * When we give up the last key of a map that an operator also claims, the API server turns the map into null and
 * then refuses the object. Stating the map as empty avoids that.
 */
export function withEmptiedMaps(manifest: Manifest, live: Live | undefined): Manifest {
  if (!live || !isCustom(manifest) || !isRecord(manifest.spec)) return manifest;
  const visit = (wanted: Record<string, unknown>, actual: unknown, ours: FieldSet, theirs: FieldSet[]): object => {
    const result = { ...wanted };
    for (const [step, mine] of Object.entries(ours)) {
      const key = step.slice(2);
      const shared = theirs.flatMap((set) => set[step] ?? []);
      const inner = wanted[key] ?? {};
      if (shared.length === 0 || Object.keys(mine).length === 0 || !isRecord(dig(actual, key)) || !isRecord(inner))
        continue;
      result[key] = visit(inner, dig(actual, key), mine, shared);
    }
    return result;
  };
  const theirs = otherWriters(live).flatMap(({ fieldsV1 }) => below(fieldsV1, 'spec') ?? []);
  return { ...manifest, spec: visit(manifest.spec, live.spec, below(ourFields(live), 'spec') ?? {}, theirs) };
}
