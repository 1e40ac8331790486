import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type LocatedManifest, readManifests } from '../../core/read-manifests';
import { readText } from '../../core/text';

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith('.') && (entry.isDirectory() || /\.(ya?ml|json)$/i.test(entry.name)))
    .map(({ name }) => name)
    .sort()
    .flatMap((name) => filesAt(join(path, name)));
}

/**
 * The manifests in a file, or in the YAML and JSON files below a folder.
 * @param skipOthers passes over documents that are not Kubernetes objects, which are otherwise errors
 */
export function manifestsAt(path: string, skipOthers = false): LocatedManifest[] {
  return filesAt(path).flatMap((file) => readManifests(readText(file), file, skipOthers ? { onOther: () => {} } : {}));
}
