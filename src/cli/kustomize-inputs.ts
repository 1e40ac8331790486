import { join, normalize, resolve, sep } from 'node:path';
import { fields, items, records } from '../checks/lib/fields';
import { UmbrellaError } from '../core/finding';
import { readText } from '../readers/text';
import { readYaml } from '../readers/yaml-document';

/**
 * The files that a folder's Kustomization reads as something other than resources. A patch looks like an object, but
 * is only a part of one, and has the name of another.
 */
export function kustomizeInputs(folder: string, entries: readonly string[]): string[] {
  const file = entries.find((entry) => /^(kustomization\.ya?ml|Kustomization)$/.test(entry));
  if (!file) return [];
  let value: unknown;
  try {
    value = [...readYaml(readText(join(folder, file)), { file, asKubectl: true })][0]?.value;
  } catch (error) {
    // Reading it with the folder's other files reports this.
    if (!(error instanceof UmbrellaError)) throw error;
  }
  const all = (...keys: string[]): unknown[] => keys.flatMap((key) => items(fields(value)[key]));
  const generated = records(all('configMapGenerator', 'secretGenerator')).flatMap(({ files }) => items(files));
  // Projects keep patches that they switch on by hand, or that an overlay elsewhere names.
  const used = new Set(all('resources', 'bases', 'components').map((path) => normalize(String(path)).split(sep)[0]));
  const spare = entries.filter((entry) => /(^|[-_.])patch(es)?([-_.]|$)/.test(entry) && !used.has(entry));
  return [
    ...spare,
    ...all('patches', 'patchesStrategicMerge', 'patchesJson6902').map((patch) => fields(patch).path ?? patch),
    ...all('transformers', 'generators'),
    ...generated.map((entry) => String(entry).split('=').at(-1)),
  ].flatMap((path) => (typeof path === 'string' ? resolve(folder, path) : []));
}
