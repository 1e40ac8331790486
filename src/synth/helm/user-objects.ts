/** The objects that no template stands for: the user's own, and those of components outside the stack. */
import { isRecord } from '../../core/manifest';
import type { PlanObject } from '../../core/plan';
import type { ChartObject } from './model';
import { isMap, RELEASE_NAMESPACE } from './template/tree';

/** Fields that hold the user's data, where a key named `namespace` may mean anything. */
const DATA = new Set(['data', 'stringData', 'labels', 'annotations', 'matchLabels', 'limits']);

/** Of the user's objects: what the second chart cannot be installed without, and what operators' pods may wait for. */
export const EARLY_KINDS = ['CustomResourceDefinition', 'Namespace', 'PriorityClass'];
/** How the types of pull Secrets start. Those are needed early too. */
export const PULL_SECRET_TYPE = 'kubernetes.io/docker';

/** Moves an object in the stack's namespace to the release's, and so each reference by name and namespace. */
export function followRelease(value: unknown, namespace: string): unknown {
  if (Array.isArray(value)) return value.map((item) => followRelease(item, namespace));
  if (!isMap(value) || value.kind === 'CustomResourceDefinition') return value;
  const isReference = value.namespace === namespace && (value.name !== undefined || value.kind !== undefined);
  const fields = Object.entries(value).map(([key, field]) => {
    if (key === 'namespace' && isReference) return [key, RELEASE_NAMESPACE];
    return [key, DATA.has(key) || !(isRecord(field) || Array.isArray(field)) ? field : followRelease(field, namespace)];
  });
  return Object.fromEntries(fields);
}

/** A file's or folder's name that is not yet taken, and takes it. `helm package` allows at most 100 bytes. */
export function freeName(text: string, taken: Set<string>): string {
  const stem = text
    .toLowerCase()
    .replace(/[^a-z0-9.]+/g, '-')
    .slice(0, 80);
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;
  taken.add(name);
  return name;
}

/** @param open gives the manifest with whatever is to be left open. */
export function userObjects(
  objects: readonly PlanObject[],
  namespace: string,
  open: (object: PlanObject) => unknown = ({ manifest }) => manifest,
): ChartObject[] {
  const taken = new Set<string>();
  return objects.map((object) => {
    const { apiVersion, kind, metadata } = object.manifest;
    const elsewhere = metadata.namespace && metadata.namespace !== namespace ? `${metadata.namespace}-` : '';
    return {
      file: freeName(`${kind}-${elsewhere}${metadata.name}`, taken),
      apiVersion,
      kind,
      phase: object.phase,
      manifest: open(object),
      when: true,
      ours: object.component !== undefined,
    };
  });
}
