import { dig, isRecord, type Manifest } from '../../core/manifest';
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

function lostFields(before: unknown, after: unknown, path: string): string[] {
  if (!isRecord(before)) return [];
  if (!isRecord(after)) return [path];
  if (before.type && after.type && before.type !== after.type) return [path];
  const open = after['x-kubernetes-preserve-unknown-fields'] === true;
  if (before['x-kubernetes-preserve-unknown-fields'] && !open) return [`${path}.*`];
  const properties = Object.entries(isRecord(before.properties) ? before.properties : {});
  const below: (readonly [unknown, unknown, string])[] = [
    ...properties.map(
      ([key, schema]) =>
        [schema, dig(after, 'properties', key) ?? after.additionalProperties, path ? `${path}.${key}` : key] as const,
    ),
    [before.items, after.items, `${path}[]`],
    [before.additionalProperties, after.additionalProperties, `${path}.*`],
  ];
  return below.flatMap(([old, next, at]) =>
    (open && !next) || /^(apiVersion|kind|metadata)$/.test(at) ? [] : lostFields(old, next, at),
  );
}

/** The stored versions and the fields that replacing a CRD would take from existing resources. */
export function lossesOf(live: Manifest, next: Manifest): string[] {
  const stored = (dig(live, 'status', 'storedVersions') ?? []) as string[];
  return listAt(live, 'spec', 'versions').flatMap((version) => {
    const name = String(version.name);
    const successor = listAt(next, 'spec', 'versions').find((each) => each.name === name);
    if (!successor) return stored.includes(name) ? [`the stored version ${name}`] : [];
    if (!version.served && !stored.includes(name)) return [];
    const [before, after] = [version, successor].map((each) => dig(each, 'schema', 'openAPIV3Schema'));
    return lostFields(before, after, '').map((field) => `${name} ${field}`);
  });
}
