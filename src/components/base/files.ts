import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { OptionsError } from '../../core/finding';
import type { Manifest } from '../../core/manifest';
import { type LocatedManifest, readManifests } from '../../readers/manifests';
import { readText } from '../../readers/text';

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Links are followed: passing over a linked folder would drop its policies in silence. */
function filesAt(path: string, onEmpty?: (folder: string) => void, above: readonly string[] = []): string[] {
  if (!isFolder(path)) return [path];
  const real = realpathSync(path);
  if (above.includes(real)) return [];
  const names = readdirSync(path).filter((name) => !name.startsWith('.'));
  if (names.length === 0) onEmpty?.(path);
  return names
    .filter((name) => /\.(ya?ml|json)$/i.test(name) || leadsToFolder(path, name))
    .sort()
    .flatMap((name) => filesAt(join(path, name), onEmpty, [...above, real]));
}

/** A link that leads nowhere may be a folder that is not checked out, so it is read, and reported. */
function leadsToFolder(folder: string, name: string): boolean {
  return !existsSync(join(folder, name)) || isFolder(join(folder, name));
}

const SERVER_FIELDS = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** What `kubectl get` printed, less what the server wrote: with its old version or uid, every apply is refused. */
function asDeclared(manifest: Manifest): Manifest {
  if (!('uid' in manifest.metadata || 'resourceVersion' in manifest.metadata)) return manifest;
  const { status: _status, ...declared } = manifest;
  const { [LAST_APPLIED]: _copy, ...annotations } = manifest.metadata.annotations ?? {};
  const kept = Object.entries(manifest.metadata).filter(([key]) => !SERVER_FIELDS.includes(key));
  return { ...declared, metadata: { ...Object.fromEntries(kept), name: manifest.metadata.name, annotations } };
}

/**
 * The manifests in a file, or in the YAML and JSON files below a folder.
 *
 * @param onEmpty hears of the path if it gives no manifest, and otherwise of each empty folder and blank file below it.
 */
export function manifestsAt(path: string, onEmpty?: (path: string) => void): LocatedManifest[] {
  const empty: string[] = [];
  const manifests = filesAt(path, (folder) => empty.push(folder)).flatMap((file) => {
    const text = readText(file);
    if (!/\S/.test(text)) empty.push(file);
    // Flux's own Kustomization objects are often saved under the same name.
    if (/^kustomization\.ya?ml$/.test(basename(file)) && !text.includes('toolkit.fluxcd.io/v')) {
      const message = 'is for Kustomize, which include does not run';
      const remedy = 'Include the output of `kustomize build`, or name the manifests one by one.';
      throw new OptionsError([{ check: 'options', severity: 'error', location: { file }, message, remedy }]);
    }
    const found = readManifests(text, file, { requireNames: true });
    return found.map((it) => ({ ...it, manifest: asDeclared(it.manifest) }));
  });
  for (const each of manifests.length > 0 ? empty : [path]) onEmpty?.(each);
  return manifests;
}

const parsed = new Map<string, { readonly text: string; readonly crds: readonly Manifest[] }>();

/** The CRDs there, passing over all else. Every component asks, and they are large, so a text is parsed once. */
export function crdsAt(path: string): Manifest[] {
  return filesAt(path).flatMap((file) => {
    const text = readText(file);
    const known = parsed.get(file);
    if (known?.text === text) return known.crds;
    const crds = readManifests(text, file, { onOther: () => {} })
      .map(({ manifest }) => manifest)
      .filter(({ kind }) => kind === 'CustomResourceDefinition');
    parsed.set(file, { text, crds });
    return crds;
  });
}
