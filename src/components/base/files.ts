import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Manifest } from '../../core/manifest';
import { buildKustomization, kustomizationIn } from '../../readers/kustomize';
import { type LocatedManifest, readManifests } from '../../readers/manifests';
import { readText } from '../../readers/text';

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/**
 * Links are followed: passing over a linked folder would drop its policies in silence. A Kustomize folder is given as
 * its Kustomization, which alone says what the files beside it mean.
 */
function filesAt(path: string, onEmpty?: (folder: string) => void, above: readonly string[] = []): string[] {
  if (!isFolder(path)) return [path];
  const kustomization = kustomizationIn(path);
  if (kustomization) return [kustomization];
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

/** The text of a file, or of each YAML and JSON file below a folder. A Kustomize folder gives what Kustomize builds. */
export function* textsAt(path: string, onEmpty?: (folder: string) => void): Generator<{ file: string; text: string }> {
  for (const file of filesAt(path, onEmpty)) {
    const folder = dirname(file);
    const isBuilt = /kustomization[^/]*$/i.test(file) && kustomizationIn(folder) === join(file);
    // Lines are counted in the output, so the name is not that of a file.
    yield isBuilt
      ? { file: `kustomize build ${folder}`, text: buildKustomization(folder) }
      : { file, text: readText(file) };
  }
}

const SERVER_FIELDS = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** What `kubectl get` printed, less what the server wrote: with its old version or uid, every apply is refused. */
export function asDeclared(manifest: Manifest): Manifest {
  if (!('uid' in manifest.metadata || 'resourceVersion' in manifest.metadata)) return manifest;
  const { status: _status, ...declared } = manifest;
  const { [LAST_APPLIED]: _copy, ...annotations } = manifest.metadata.annotations ?? {};
  const kept = Object.entries(manifest.metadata).filter(([key]) => !SERVER_FIELDS.includes(key));
  return { ...declared, metadata: { ...Object.fromEntries(kept), name: manifest.metadata.name, annotations } };
}

/**
 * The manifests in a file or a folder.
 *
 * @param onEmpty hears of the path if it gives no manifest, and otherwise of each empty folder and blank file below it.
 */
export function manifestsAt(path: string, onEmpty?: (path: string) => void): LocatedManifest[] {
  const empty: string[] = [];
  const manifests = [...textsAt(path, (folder) => empty.push(folder))].flatMap(({ file, text }) => {
    if (!/\S/.test(text)) empty.push(file);
    const found = readManifests(text, file, { requireNames: true });
    return found.map((it) => ({ ...it, manifest: asDeclared(it.manifest) }));
  });
  for (const each of manifests.length > 0 ? empty : [path]) onEmpty?.(each);
  return manifests;
}

const parsed = new Map<string, { readonly text: string; readonly crds: readonly Manifest[] }>();

/** The CRDs there, passing over all else. Every component asks, and they are large, so a text is parsed once. */
export function crdsAt(path: string): Manifest[] {
  return [...textsAt(path)].flatMap(({ file, text }) => {
    const known = parsed.get(file);
    if (known?.text === text) return known.crds;
    const crds = readManifests(text, file, { onOther: () => {} })
      .map(({ manifest }) => manifest)
      .filter(({ kind }) => kind === 'CustomResourceDefinition');
    parsed.set(file, { text, crds });
    return crds;
  });
}
