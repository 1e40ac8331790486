import { type Finding, OptionsError, UmbrellaError } from '../core/finding';
import { isClusterScoped } from '../core/kinds';
import { displayName, identityOf } from '../core/manifest';
import { readManifests } from '../readers/manifests';
import { looksLikeObject, withSpelling } from '../readers/meant-as-object';
import { type Found, HEADINGS, type Input } from './input';
import { isEqual } from './values';

/**
 * The objects in the text of some files.
 * @param namespace is for objects that state none.
 */
export function readFiles(texts: Iterable<{ file: string; text: string }>, namespace?: string): Input {
  const objects = new Map<string, Found>();
  const skipped = new Set<string>();
  for (const { file, text } of texts) {
    const others: Finding[] = [];
    const manifests = readManifests(text, file, {
      requireNames: true,
      onOther(value, finding) {
        // A broken object must not pass for some other sort of file.
        if (looksLikeObject(value)) throw new OptionsError([withSpelling(finding, value)]);
        others.push(finding);
        skipped.add(file);
      },
    });
    // Beside objects, anything else is a piece of one, as a stray `---` leaves it.
    if (manifests.length > 0 && others.length > 0) throw new OptionsError(others);
    for (const { manifest, location } of manifests) {
      const isUnplaced = namespace !== undefined && !manifest.metadata.namespace && !isClusterScoped(manifest);
      const placed = isUnplaced ? { ...manifest, metadata: { ...manifest.metadata, namespace } } : manifest;
      const found = { manifest: placed, place: `${file}:${location.line}` };
      const twin = objects.get(identityOf(found.manifest));
      if (twin && !isEqual(twin.manifest, found.manifest)) {
        throw new UmbrellaError(
          `${displayName(found.manifest)} is defined in two ways, at ${twin.place} and at ${found.place}\n` +
            "  A stack describes one cluster. Name only that cluster's files, or its Kustomize overlay.",
        );
      }
      objects.set(identityOf(found.manifest), twin ?? found);
    }
  }
  return { objects: [...objects.values()], notes: [...skipped].map((text) => ({ heading: HEADINGS.skipped, text })) };
}
