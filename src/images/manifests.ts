/** Where manifests name images. Containers are found by shape, so that a custom resource that embeds one counts too. */
import { dig, isRecord, type Manifest } from '../core/manifest';
import { IMAGE, isPullable, withoutScheme } from './reference';

type Fields = Record<string, unknown>;

const CONTAINER_LIST = /^(containers|initContainers|ephemeralContainers)$/;

const mapsIn = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isRecord) : []);

function containersIn(value: unknown, found: Fields[] = []): Fields[] {
  if (typeof value !== 'object' || value === null) return found;
  for (const [key, child] of Object.entries(value)) {
    if (Array.isArray(child) && CONTAINER_LIST.test(key)) found.push(...mapsIn(child));
    else containersIn(child, found);
  }
  return found;
}

/** Each field that can hold an image, as its map and its key, and whether it is sure to be one. */
function fieldsIn({ kind, spec }: Manifest): [holder: Fields, key: string, sure: boolean][] {
  if (kind === 'CustomResourceDefinition' || !isRecord(spec)) return [];
  const inContainers = containersIn(spec).flatMap((container): ReturnType<typeof fieldsIn> => [
    [container, 'image', true],
    ...mapsIn(container.env).map((variable): [Fields, string, boolean] => [
      variable,
      'value',
      String(variable.name).startsWith('RELATED_IMAGE_') && isPullable(String(variable.value)),
    ]),
  ]);
  // Operators' resources, such as Authorino's, have this field. In other kinds it may name a disk image.
  const own = [spec, 'image', IMAGE.test(String(spec.image))] as [Fields, string, boolean];
  return [own, ...inContainers].filter(([holder, key]) => typeof dig(holder, key) === 'string');
}

/** The images that an object runs, or tells an operator to start. */
export function imagesInManifest(manifest: Manifest): string[] {
  return fieldsIn(manifest).flatMap(([holder, key, sure]) => (sure ? [withoutScheme(holder[key] as string)] : []));
}

/**
 * The manifest with other images, or the manifest itself if none changes.
 * @param replace also gets the other variables that look like images, and returns what it does not know as it is.
 */
export function withImages(manifest: Manifest, replace: (image: string) => string): Manifest {
  const changesIn = (within: Manifest) =>
    fieldsIn(within).filter(([holder, key, sure]) => {
      const value = holder[key] as string;
      return (sure || IMAGE.test(value)) && replace(value) !== value;
    });
  if (changesIn(manifest).length === 0) return manifest;
  const copy = JSON.parse(JSON.stringify(manifest)) as Manifest;
  for (const [holder, key] of changesIn(copy)) holder[key] = replace(holder[key] as string);
  return copy;
}
