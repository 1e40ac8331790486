import { MANAGED_BY } from '../../values/labels';
import type { Manifest, StringMap } from '../../core/manifest';

/** The labels of an object that a writer makes for its tool. Argo CD may write `instance` itself, so it is not here. */
export function ownLabels(name: string): StringMap {
  return {
    'app.kubernetes.io/component': 'delivery',
    'app.kubernetes.io/managed-by': MANAGED_BY,
    'app.kubernetes.io/name': name,
    'app.kubernetes.io/part-of': 'kuadrant',
  };
}

/** A copy with these annotations, in sorted order. They replace those of the same key. */
export function annotate(manifest: Manifest, more: StringMap): Manifest {
  const entries = Object.entries({ ...manifest.metadata.annotations, ...more }).sort(([a], [b]) => (a < b ? -1 : 1));
  const { annotations: _replaced, ...metadata } = manifest.metadata;
  return { ...manifest, metadata: { annotations: Object.fromEntries(entries), ...metadata } };
}

/** Whether any key or string in a value passes a test. */
export function hasText(value: unknown, test: (text: string) => boolean): boolean {
  if (typeof value === 'string') return test(value);
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => hasText(item, test));
  return Object.entries(value).some(([key, item]) => test(key) || hasText(item, test));
}
