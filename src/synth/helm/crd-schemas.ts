import { dig } from '../../core/manifest';
import { Expr } from '../../values';
import type { ChartObject } from './model';
import { keyOf } from './template/keys';
import { isMap } from './template/tree';

/** The names of the helpers that hold parts of CRDs start with this. */
export const SCHEMA_HELPER = 'schema';
/** A part that is shorter, as JSON, is clearer in place. */
const SHARED_FROM = 500;
const STRUCTURE = new Set(['properties', 'items', 'additionalProperties']);

/**
 * Gives each part that CRDs repeat a helper of its own. Helm keeps the templates in the release's Secret, in a form
 * that compresses badly, and with every repeat written out the chart would take a third of what a Secret can hold.
 */
export function withSharedSchemas(objects: readonly ChartObject[]): ChartObject[] {
  const specOf = ({ kind, manifest }: ChartObject): unknown =>
    kind === 'CustomResourceDefinition' && isMap(dig(manifest, 'spec')) ? dig(manifest, 'spec') : undefined;
  const uses = new Map<string, number>();
  const count = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return;
    const before = uses.get(keyOf(value)) ?? 0;
    uses.set(keyOf(value), before + 1);
    if (before === 0) Object.values(value).forEach(count);
  };
  objects.map(specOf).forEach(count);

  const shared = new Map<string, unknown>();
  const share = (value: unknown, name: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => share(item, name));
    if (!isMap(value)) return value;
    const key = keyOf(value);
    if (!shared.has(key)) {
      const fields = Object.entries(value).map(([field, inner]) => [
        field,
        share(inner, STRUCTURE.has(field) ? name : field),
      ]);
      const repeats = uses.get(key) !== 1 && JSON.stringify(value).length >= SHARED_FROM;
      const map: unknown = Object.fromEntries(fields);
      shared.set(key, repeats ? new Expr('named', [`${SCHEMA_HELPER}.${name.replace(/[^\w-]/g, '-')}`, map]) : map);
    }
    return shared.get(key);
  };
  return objects.map((object) => {
    const spec = specOf(object);
    return spec ? { ...object, manifest: { ...(object.manifest as object), spec: share(spec, 'spec') } } : object;
  });
}
