import type { FieldPath, Subject } from '../../core/check';
import { displayName, isRecord, type StringMap } from '../../core/manifest';

// Checks read manifests that nothing has validated yet. These give a wrong type the meaning of an unset field.

export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = Object.freeze({});
const NO_ITEMS: readonly never[] = Object.freeze([]);

export const fields = (value: unknown): Fields => (isRecord(value) ? value : NO_FIELDS);
export const items = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : NO_ITEMS);
export const text = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

/** A list of objects, with each at its own index. */
export function records(value: unknown): readonly Fields[] {
  const list = items(value);
  return list.every(isRecord) ? (list as readonly Fields[]) : list.map(fields);
}

export const specOf = ({ manifest }: Subject): Fields => fields(manifest.spec);
export const namespaceOf = ({ manifest }: Subject): string => text(manifest.metadata.namespace) ?? '';
export const labelsOf = (object: unknown): StringMap => fields(fields(fields(object).metadata).labels) as StringMap;
export const annotationsOf = ({ manifest }: Subject): Fields => fields(manifest.metadata.annotations);

export function qualified(namespace: string | undefined, name: string): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function placeOf({ location: { file, line, path } }: Subject): string | undefined {
  return file ? file + (line ? `:${line}` : '') : path;
}

/** The other side of a finding: the object and where it comes from. */
export function mention(subject: Subject, name = displayName(subject.manifest)): string {
  const place = placeOf(subject);
  return place ? `${name} (${place})` : name;
}

export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

/** Computes something once for each key, such as an index that several checks of one run share. */
export function once<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = compute(key)));
    return value;
  };
}

/** Whether it was read back from a cluster, as with `kubectl get`, and so holds what controllers wrote to it. */
export const isLive = ({ manifest }: Subject): boolean => manifest.metadata.uid != null;

/** Visits every field below a value. `path` ends in the field's key, and is reused: copy it to keep it. */
export function walk(
  value: unknown,
  path: (string | number)[],
  visit: (key: string | number, value: unknown, path: FieldPath) => boolean | void,
): void {
  if (typeof value !== 'object' || value === null) return;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const child = (value as Fields)[key];
    path.push(key);
    if (visit(key, child, path) !== false) walk(child, path, visit);
    path.pop();
  }
}
