import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Manifest } from '../../core/manifest';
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

/** The manifests in a file, or in the YAML and JSON files below a folder. */
export function manifestsAt(path: string): LocatedManifest[] {
  return filesAt(path).flatMap((file) => readManifests(readText(file), file, { requireNames: true }));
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
