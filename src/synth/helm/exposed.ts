/** The values that an app exposes for its own objects. */
import type { Schema } from '../../apis/schema';
import { UmbrellaError } from '../../core/finding';
import { dig, isRecord, same } from '../../core/manifest';
import type { Plan, PlanObject } from '../../core/plan';
import { evaluate } from '../../values';
import { CUSTOM, type CustomOption } from '../../values/token';
import { stackSchema } from '../../stack-file';
import type { Exposure } from '../exposure';
import { isMap, type Path, startsWith } from './template/tree';

/** The options that the charts know of, with `custom` closed to what is exposed or given. */
export function schemaWith(plan: Plan, { options }: Exposure): Schema {
  const known = Object.entries(stackSchema.properties ?? {}).filter(
    ([key, field]) => !field['x-outside-charts'] || plan.options[key] !== undefined,
  );
  const schema = { ...stackSchema, properties: Object.fromEntries(known) };
  if (options.length === 0) return schema;
  const section = (path: Path, below: readonly CustomOption[]): Schema => {
    const [first] = below as [CustomOption];
    const exact = below.filter((option) => option.path.length === path.length);
    if (exact.length > 0) {
      const { description: _, ...shape } = first.schema;
      const agree = ({ schema: { description: _, ...other } }: CustomOption): boolean => same(shape, other);
      if (exact.length === below.length && below.every(agree)) return first.schema;
      throw new UmbrellaError(
        `${path.join('.')} is exposed in two different ways\n  Expose it once, and share the result.`,
      );
    }
    const given = dig(plan.options, ...path);
    const properties: Record<string, Schema> = Object.fromEntries(
      Object.keys(isRecord(given) ? given : {}).map((key) => [key, {}]),
    );
    for (const key of new Set(below.map((option) => option.path[path.length] as string))) {
      const inner = [...path, key];
      properties[key] = section(
        inner,
        below.filter((option) => startsWith(option.path, inner)),
      );
    }
    return { type: 'object', properties };
  };
  const custom = { ...section([CUSTOM], options), description: 'The values that the app exposes for its own objects.' };
  return { ...schema, properties: { ...schema.properties, [CUSTOM]: custom } };
}

/** An object's manifest with its exposed values left open, once it is sure to come to the Plan's. */
export function openManifest(plan: Plan, { manifests }: Exposure, { manifest, location }: PlanObject): unknown {
  const open = manifests.get(location.path as string);
  if (!isMap(open)) return manifest;
  // The Plan has taken the chart's namespace off a cluster-scoped object.
  const metadata = { ...(open.metadata as object), ...(!manifest.metadata.namespace && { namespace: undefined }) };
  const result = { ...open, metadata };
  const option = (path: Path): unknown => dig(plan.options, ...path);
  if (same(evaluate(result, option), evaluate(manifest, option))) return result;
  throw new UmbrellaError(
    `${location.path}: an exposed value does not reach this ${manifest.kind} as it is, so a chart cannot hold it\n` +
      '  Typed constructs take maps and lists apart: expose their single values, or use a Resource. In the `custom` option, write each value in its own type.',
  );
}
