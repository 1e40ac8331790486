import { dig, isRecord, type Manifest } from '../../core/manifest';
import type { ForeignFields } from '../../core/plan';
import { sha256 } from '../../core/sha256';
import type { Cluster } from '../client/cluster';
import { below, otherWriters, ourFields } from '../ownership/fields';
import {
  annotate,
  CRD,
  DIGEST_ANNOTATION,
  INVENTORY_ANNOTATION,
  is,
  isCustom,
  type Live,
  RELEASE_ANNOTATION,
} from '../objects';

function omit(value: unknown, [key, ...rest]: readonly string[]): unknown {
  if (key === undefined || !isRecord(value) || !Object.hasOwn(value, key)) return value;
  const { [key]: inner, ...others } = value;
  return rest.length === 0 ? others : { ...value, [key]: omit(inner, rest) };
}

/** The keys that lead to each of these fields. */
export function pathsOf(foreign: readonly ForeignFields[]): string[][] {
  return foreign.flatMap(({ pointers }) =>
    pointers.map((pointer) =>
      pointer
        .split('/')
        .slice(1)
        .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~')),
    ),
  );
}

/** A manifest without its status, and without the fields that a running operator writes. */
export function withoutForeign(manifest: Manifest, foreign: readonly ForeignFields[]): Manifest {
  return [['status'], ...pathsOf(foreign)].reduce(omit, manifest) as Manifest;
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
    [DIGEST_ANNOTATION]: sha256(JSON.stringify(content)).slice(0, 20),
    ...(is(manifest, CRD) ? { [RELEASE_ANNOTATION]: release } : { [INVENTORY_ANNOTATION]: inventory }),
  });
}

type Path = readonly string[];

/**
 * The last keys of maps that an operator also claims. When an apply gives those up, the API server turns the map into
 * null and then refuses the object, so they have to be removed by a plain patch.
 */
export function lastKeys(manifest: Manifest, live: Live | undefined): Path[] {
  if (!live || !isCustom(manifest)) return [];
  const [ours, theirs] = [ourFields(live), otherWriters(live).map(({ fieldsV1 }) => fieldsV1)];
  const shared = (path: Path) => theirs.some((set) => below(set, ...path));
  const visit = (path: Path): Path[] => {
    const map = dig(live, ...path);
    if (!isRecord(map) || !shared(path)) return [];
    const keys = Object.keys(map).map((key) => [...path, key]);
    const leaving = keys.every((key) => below(ours, ...key) && !shared(key) && dig(manifest, ...key) === undefined);
    if (!leaving || keys.length === 0) return keys.flatMap(visit);
    // The map goes whole where it can, since one of its keys may be required, as `tracing.endpoint` is.
    return dig(manifest, ...path) === undefined ? [path] : keys;
  };
  return visit(['spec']);
}

/** A copy with a value at a path. */
export function put(value: unknown, [key, ...rest]: Path, leaf: unknown): unknown {
  return key === undefined ? leaf : { ...(isRecord(value) && value), [key]: put(dig(value, key), rest, leaf) };
}

/** The merge patch that removes `lastKeys`. */
export function removalOf(paths: readonly Path[]): object {
  return paths.reduce((patch, path) => put(patch, path, null) as object, {});
}

/** What the object would be after our apply, by server-side dry run. */
export async function tryOut(cluster: Cluster, manifest: Manifest, live: Live | undefined): Promise<Manifest> {
  const paths = lastKeys(manifest, live);
  const stated = paths.reduce((object, path) => put(object, path, dig(live, ...path)) as Manifest, manifest);
  return paths.reduce(omit, await cluster.apply(stated, { dryRun: true })) as Manifest;
}
