import type { Manifest } from '../../core/manifest';
import type { Cluster } from '../client/cluster';
import { inParallel } from '../collections';
import { CRD, listAt, type Live, ref, textAt, type Type } from '../objects';

/** The kind that a CRD defines, at its storage version. */
export function typeOf(crd: Manifest): Type {
  const served = listAt(crd, 'spec', 'versions').filter((version) => version.served);
  const version = served.find(({ storage }) => storage) ?? served[0];
  return {
    apiVersion: `${textAt(crd, 'spec', 'group')}/${textAt(version, 'name')}`,
    kind: textAt(crd, 'spec', 'names', 'kind') ?? '',
  };
}

/** Every resource, in all namespaces, of those of the named CRDs that exist. */
export async function resourcesOfCrds(cluster: Cluster, names: readonly string[]): Promise<Live[]> {
  const crds = await cluster.getAll([...new Set(names)].map((name) => ref(CRD, name)));
  return (await inParallel([...crds.values()], cluster.concurrency, (crd) => cluster.list(typeOf(crd)))).flat();
}
