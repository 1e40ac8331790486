/** Decides which objects of an add-on's source are installed. */
import { isDeepStrictEqual } from 'node:util';
import type { AddonExclusion } from '../../../imports/options';
import { count, some } from '../../core/count';
import { isClusterScoped } from '../../core/kinds';
import { definedKind, dig, identityOf, isCrd, isKind, type Manifest } from '../../core/manifest';
import type { LocatedManifest } from '../../readers/manifests';
import type { Problems } from './problems';

/** An object that an earlier add-on has. */
export interface Brought {
  readonly addon: string;
  readonly manifest: Manifest;
}

export function isExcluded({ kind, metadata }: Manifest, exclusion: AddonExclusion): boolean {
  const parts = (exclusion.name ?? '*').split('*').map((part) => part.replace(/\W/g, '\\$&'));
  return (exclusion.kind ?? kind) === kind && new RegExp(`^${parts.join('.*')}$`).test(metadata.name);
}

export function withoutExcluded(
  all: readonly LocatedManifest[],
  exclusions: readonly AddonExclusion[],
  problems: Problems,
): LocatedManifest[] {
  for (const [index, exclusion] of exclusions.entries()) {
    if (all.some(({ manifest }) => isExcluded(manifest, exclusion))) continue;
    problems.warn(`exclude[${index}]`, 'matches no object, so it leaves nothing out', 'Correct it, or remove it.');
  }
  return all.filter(({ manifest }) => !exclusions.some((exclusion) => isExcluded(manifest, exclusion)));
}

/** As Helm installs them: with the add-on's namespace where they name none, and with none on a kind that has none. */
export function inNamespace(
  all: readonly LocatedManifest[],
  namespace: string,
  earlier: ReadonlyMap<string, Brought>,
): LocatedManifest[] {
  const global = [...all, ...earlier.values()]
    .filter(({ manifest }) => isCrd(manifest) && dig(manifest, 'spec', 'scope') === 'Cluster')
    .map(({ manifest }) => definedKind(manifest));
  return all.map(({ manifest, ...rest }) => {
    const { namespace: own, ...metadata } = manifest.metadata;
    const isGlobal = isClusterScoped(manifest) || global.some((kind) => isKind(manifest, kind));
    return {
      ...rest,
      manifest: { ...manifest, metadata: isGlobal ? metadata : { ...metadata, namespace: own || namespace } },
    };
  });
}

/**
 * Leaves a CRD or a Namespace to the earlier add-on that has it, as Helm leaves a CRD that exists, and so any object
 * that both have alike. What remains of two objects of one name is for the checks to report.
 */
export function withoutShared(
  all: readonly LocatedManifest[],
  earlier: ReadonlyMap<string, Brought>,
  problems: Problems,
): LocatedManifest[] {
  const differing: Brought[] = [];
  const own = all.filter(({ manifest }) => {
    const twin = earlier.get(identityOf(manifest));
    if (!twin) return true;
    if (!isCrd(manifest)) return !isDeepStrictEqual(twin.manifest, manifest);
    if (!isDeepStrictEqual(twin.manifest.spec, manifest.spec)) differing.push(twin);
    return false;
  });
  if (differing.length > 0) {
    const names = differing.map(({ manifest }) => manifest.metadata.name);
    const owners = [...new Set(differing.map(({ addon }) => addon))];
    problems.warn(
      undefined,
      `defines ${count(names.length, 'CRD')} otherwise than ${some(owners)}, which comes first and wins: ${some(names, 3)}`,
      `Check that it works with those. Then list its own copies under ${problems.field}.exclude.`,
    );
  }
  return own;
}
