/** Every option of the Kuadrant components, taken from the schema, with valid values for it. */
import type { Schema } from '../../src/apis/schema';
import { isRecord } from '../../src/core/manifest';
import { sharedSchema } from '../../src/options/schema/shared';
import { stackSchema } from '../../src/components/stack/schema';
import { SECTIONS as REGISTRY } from '../../src/components/registry';

/** The components in the stack's own namespace. Trustee's have tests of their own. */
export const COMPONENTS = REGISTRY.filter(({ ownNamespace }) => !ownNamespace);
export const SECTIONS = COMPONENTS.map(({ path }) => path.join('.'));

export interface Leaf {
  /** Such as `authorino.volumes.items[].name`. */
  readonly name: string;
  /** Stack options that differ in this option alone, with whatever the schema requires beside it. */
  readonly variants: readonly object[];
}

const TEXTS = ['alpha', 'beta', '1s', '2m', '1', '2', 'https://a.example', 'https://b.example', '2.0.0', '2.0.1'];

function valuesOf(schema: Schema): unknown[] {
  if (schema.enum) return [...schema.enum];
  if (schema.type === 'boolean') return [true, false];
  if (schema['x-kubernetes-int-or-string']) return [1, 2];
  if (schema.type === 'integer' || schema.type === 'number') {
    const first = Math.min(Math.max(schema.minimum ?? 0, 2), (schema.maximum ?? Infinity) - 1);
    return [first, first + 1];
  }
  const texts = TEXTS.filter((text) => new RegExp(schema.pattern ?? '').test(text)).slice(0, 2);
  if (texts.length < 2) throw new Error(`Add two texts that match ${schema.pattern}.`);
  return texts;
}

function least(schema: Schema): unknown {
  if (schema.type === 'array') return [least(schema.items!)];
  if (schema.type !== 'object') return valuesOf(schema)[0];
  return Object.fromEntries((schema.required ?? []).map((key) => [key, least(schema.properties![key]!)]));
}

function leavesOf(schema: Schema, name: string, wrap: (value: unknown) => object): Leaf[] {
  if (schema.items) return leavesOf(schema.items, `${name}[]`, (item) => wrap([item]));
  if (schema.additionalProperties) return leavesOf(schema.additionalProperties, `${name}.*`, (cpu) => wrap({ cpu }));
  if (schema.type !== 'object') return [{ name, variants: valuesOf(schema).map(wrap) }];
  return Object.entries(schema.properties ?? {}).flatMap(([key, field]) =>
    leavesOf(field, `${name}.${key}`, (value) => wrap({ ...(least(schema) as object), [key]: value })),
  );
}

/** All but `crds.from`, which needs files. */
export const LEAVES: readonly Leaf[] = [
  ...new Set([...Object.keys(sharedSchema.properties!), 'createNamespace', 'installCRDs', ...SECTIONS]),
]
  .flatMap((key) => leavesOf(stackSchema.properties![key]!, key, (value) => ({ [key]: value })))
  .filter(({ name }) => !name.endsWith('crds.from'));

/** Maps are merged, and so are the first items of lists. A later value wins. */
export function merged(...all: unknown[]): any {
  return all.reduce((a, b): unknown => {
    if (Array.isArray(a) && Array.isArray(b)) return [merged(a[0], b[0])];
    if (!isRecord(a) || !isRecord(b)) return b ?? a;
    return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, merged(a[key], b[key])]));
  });
}
