/** Tells a mistake from a field that a later Kubernetes may have added, which must never be an error. */
import type { Problem } from '../../core/check';
import { loadLibrary } from '../lib/library';
import { nearest } from '../lib/nearest';
import type { Struct } from './types';

/** The structs above a pod's spec, each with the way down to it. */
const ABOVE_POD: Readonly<Record<string, readonly string[]>> = {
  PodTemplateSpec: ['spec'],
  JobTemplateSpec: ['spec', 'template', 'spec'],
  CronJobSpec: ['jobTemplate', 'spec', 'template', 'spec'],
  ...Object.fromEntries(
    ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job'].map((kind) => [
      `${kind}Spec`,
      ['template', 'spec'],
    ]),
  ),
};

/** Where a field of a pod belongs, if it was written on the workload. */
function podField(struct: Struct, key: string): string | undefined {
  const path = ABOVE_POD[struct.name];
  const pod = path?.reduce((above, step) => above.fields.get(step) as Struct, struct);
  return path && pod?.fields.has(key) ? [...path, key].join('.') : undefined;
}

/** Whether a key is a known one but for letter case, or one letter added, lost, changed or swapped. */
function isSlip(key: string, known: string): boolean {
  const [typed, real] = [key.toLowerCase(), known.toLowerCase()];
  // Kubernetes does add plurals beside older fields, as it did with `clusterIPs`.
  if (typed === `${real}s`) return false;
  const { distance } = loadLibrary<typeof import('fastest-levenshtein')>('fastest-levenshtein', () =>
    require('fastest-levenshtein'),
  );
  const letters = (word: string): string => [...word].sort().join('');
  return distance(typed, real) <= (letters(typed) === letters(real) ? 2 : 1);
}

/**
 * What to say of a key that a struct lacks.
 * @param exact whether the struct has the very fields of the user's cluster
 * @param holder the map that has the key. A field that it has too is not suggested.
 */
export function unknownField(
  struct: Struct,
  key: string,
  source: string,
  exact: boolean,
  holder: object = {},
): Omit<Problem, 'field'> {
  const since = struct.later?.get(key);
  if (since) {
    return { message: `is not in ${source}`, remedy: `Remove it, or use Kubernetes ${since} or later.` };
  }
  const known = [...struct.fields.keys()];
  const [home, slip] = [podField(struct, key), known.find((name) => isSlip(key, name))];
  const meant = slip ?? nearest(key, known);
  const rename = meant && !Object.hasOwn(holder, meant) ? `Did you mean ${meant}?` : undefined;
  const hint = home ? `It is a field of the pod. Move it down to ${home}.` : rename;
  // Whatever has a spec gains its new fields there, and every field is named in camel case.
  const closed = struct.fields.has('spec') || !/^([a-z][A-Za-z\d]*|x-kubernetes-.*)$/.test(key);
  if (exact || home || slip || closed) return { message: 'unknown field', remedy: hint ?? 'Remove or move it.' };
  return {
    severity: 'warning',
    message: `is not a field in ${source}, and only a later version could accept it`,
    remedy: `${hint ?? 'Remove or move it.'} To be sure, name your cluster's version or give its schemas.`,
  };
}
