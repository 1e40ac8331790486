import { readdirSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { fields, items, records } from '../checks/lib/fields';
import { UmbrellaError } from '../core/finding';
import { kustomizationIn } from '../readers/kustomize';
import { readText } from '../readers/text';
import { readYaml } from '../readers/yaml-document';
import { GENERATED_HEADER } from '../synth/yaml';

/** What a Kustomization reads. Its paths are absolute. */
export interface KustomizeInputs {
  readonly file: string;
  /** The files and folders whose objects it takes in. */
  readonly resources: readonly string[];
  /** What it reads as something else. A patch looks like an object, but is only a part of one, and has another's name. */
  readonly fragments: readonly string[];
  /** Whether it is a Component, which only changes the Kustomization that takes it in. */
  readonly component: boolean;
  /** Whether it only lists resources, and changes none of them. */
  readonly plain: boolean;
  /** Whether `umbrella synth` wrote it. Those of one output folder are the phases of a stack, and belong together. */
  readonly generated: boolean;
}

const PLAIN_KEYS = new Set(['apiVersion', 'kind', 'metadata', 'resources', 'bases', 'sortOptions']);

/** Undefined when the folder has no Kustomization, or one that cannot be read. */
export function kustomizeInputs(folder: string): KustomizeInputs | undefined {
  let file: string | undefined;
  let text: string;
  let value: unknown;
  try {
    file = kustomizationIn(folder);
    if (!file) return undefined;
    text = readText(file);
    value = [...readYaml(text, { file, asKubectl: true })][0]?.value;
  } catch (error) {
    // Reading it with the folder's other files reports this.
    if (error instanceof UmbrellaError) return undefined;
    throw error;
  }
  const all = (...keys: string[]): unknown[] => keys.flatMap((key) => items(fields(value)[key]));
  const absolute = (paths: unknown[]): string[] =>
    paths.flatMap((path) => (typeof path === 'string' ? resolve(folder, path) : []));
  const resources = absolute(all('resources', 'bases', 'components'));
  const generated = records(all('configMapGenerator', 'secretGenerator')).flatMap(({ files }) => items(files));
  // Projects keep patches that they switch on by hand, or that an overlay elsewhere names.
  const spare = absolute(readdirSync(folder).filter((entry) => /(^|[-_.])patch(es)?([-_.]|$)/.test(entry))).filter(
    (path) => !resources.some((resource) => (resource + sep).startsWith(path + sep)),
  );
  const named = absolute([
    ...all('patches', 'patchesStrategicMerge', 'patchesJson6902', 'replacements').map((one) => fields(one).path ?? one),
    ...all('transformers', 'generators', 'validators', 'configurations', 'crds'),
    ...generated.map((entry) => String(entry).split('=').at(-1)),
  ]);
  return {
    file,
    resources,
    fragments: [...spare, ...named],
    generated: text.startsWith(GENERATED_HEADER),
    component: fields(value).kind === 'Component',
    plain: Object.keys(fields(value)).every((key) => PLAIN_KEYS.has(key)),
  };
}
