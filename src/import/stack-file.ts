import { isClusterScoped } from '../core/kinds';
import { toYaml } from '../synth/yaml/emit';
import type { Imported } from '.';
import { Names, slug } from './names';

/** The folder of the user's own objects. */
export const MANIFESTS = 'manifests';
/** It sorts first, so that whatever reads the files in order has the namespaces and CRDs before it needs them. */
const CLUSTER_SCOPED = '00-cluster';

/** The text of the stack file, and a file for each object in a folder for its namespace. */
export function asStackFile({ options, objects }: Imported): { source: string; files: [string, string][] } {
  const names = new Names('-');
  const files = objects.map((manifest): [string, string] => {
    const { kind, metadata } = manifest;
    const scope = isClusterScoped(manifest) ? CLUSTER_SCOPED : metadata.namespace && slug(metadata.namespace);
    const folder = scope ? `${MANIFESTS}/${scope}` : MANIFESTS;
    return [`${names.take(`${folder}/${slug(kind, metadata.name)}`)}.yaml`, toYaml(manifest)];
  });
  const { checks, ...settings } = options;
  return {
    source: toYaml({ formatVersion: 1, ...settings, include: files.length > 0 ? [MANIFESTS] : undefined, checks }),
    files,
  };
}
