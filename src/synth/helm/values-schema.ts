/** `values.schema.json`, in draft 7, which both Helm 3 and Helm 4 read. */
import type { Schema } from '../../apis/schema';
import { isRecord } from '../../core/manifest';
import { IGNORED_KEYS } from '../../stack-file';
import type { Option } from './options';
import { UNPRINTABLE } from './template/go';

type Json = Record<string, unknown>;

const COPIED = ['minLength', 'maxLength', 'multipleOf', 'minItems', 'maxItems', 'maxProperties'] as const;
/** A shape longer than this is written once. Helm keeps the schema in every release's Secret. */
const SHARED_FROM = 200;
const PRINTABLE = `^[^${UNPRINTABLE}]*$`;
export const SYNTHESIS_ONLY = 'Set only at synthesis.';

export const isQuantity = (schema: Schema): boolean =>
  schema['x-kubernetes-int-or-string'] === true &&
  schema.pattern !== undefined &&
  new RegExp(schema.pattern).test('1Mi');

/** @param escapesText whether the templates carry any text unharmed. */
export function valuesSchema(root: Option, escapesText: boolean): string {
  const definitions = new Map<string, string>();
  const hints = new Map<string, number>();
  const shared = (shape: Json, hint = 'shape'): Json => {
    const key = JSON.stringify(shape);
    if (key.length < SHARED_FROM) return shape;
    if (!definitions.has(key)) {
      const count = (hints.get(hint) ?? 0) + 1;
      hints.set(hint, count);
      definitions.set(key, count > 1 ? `${hint}-${count}` : hint);
    }
    return { $ref: `#/definitions/${definitions.get(key)}` };
  };

  // Components have many schemas in common, such as those of affinity and resources.
  const converted = new Map<Schema, Map<string, Json>>();
  /** @param depth how far below an option that a template reads. */
  const convert = (schema: Schema, key: string, nullable: boolean, depth: number): Json => {
    const known = converted.get(schema) ?? new Map<string, Json>();
    const place = `${key} ${nullable} ${depth > 0}`;
    converted.set(schema, known.set(place, known.get(place) ?? shapeOf(schema, key, nullable, depth)));
    return known.get(place) as Json;
  };

  const shapeOf = (schema: Schema, key: string, nullable: boolean, depth: number): Json => {
    const { type, properties, additionalProperties, items } = schema;
    const required = requiredOf(schema);
    const union = type || schema['x-kubernetes-int-or-string'] ? undefined : (schema.anyOf ?? schema.oneOf);
    const types = type
      ? [type]
      : schema['x-kubernetes-int-or-string'] && [isQuantity(schema) ? 'number' : 'integer', 'string'];
    const isOpen = schema['x-kubernetes-preserve-unknown-fields'];
    const fields = Object.entries(properties ?? {}).map(([name, field]) => [
      name,
      convert(field, name, !required.includes(name), depth + 1),
    ]);
    // The values of an option that is a map of text are quoted one by one.
    const values = additionalProperties && convert(additionalProperties, key, true, depth === 0 ? 0 : depth + 1);
    const shape = {
      type: types ? (nullable ? [...types, 'null'] : types.length > 1 ? types : types[0]) : undefined,
      anyOf: union?.some((branch) => branch.type)
        ? union.map((branch) => convert(branch, key, nullable, depth))
        : undefined,
      ...limits(schema, nullable, depth > 0 && !escapesText),
      items: items && convert(items, key, false, depth + 1),
      required: required.length > 0 ? required : undefined,
      properties: properties && Object.fromEntries(fields),
      additionalProperties: values ?? (properties && !isOpen ? false : undefined),
    };
    return shared(shape, (schema.title ?? key).replace(/\W/g, ''));
  };

  const describe = ({ kind, schema, path, children }: Option, nullable = true): Json => {
    // The templates refuse it, and can say why.
    if (kind === 'fixed') return { description: SYNTHESIS_ONLY };
    // values.yaml and the README describe every key. A third copy would add 10 kB to each release's Secret.
    const description = path.length > 1 ? undefined : schema.description;
    if (children.length === 0 && kind !== 'section') {
      const shape = convert(schema, path.at(-1) as string, nullable, 0);
      // Draft 7 ignores whatever stands beside a reference.
      return { description, ...(shape.$ref ? { allOf: [shape] } : shape) };
    }
    const required = path.length > 0 ? requiredOf(schema) : [];
    const field = (child: Option, key = child.path.at(-1) as string): [string, Json] => [
      key,
      describe(child, !required.includes(key)),
    ];
    const properties = Object.fromEntries(children.map((child) => field(child)));
    return {
      description,
      type: nullable ? ['object', 'null'] : 'object',
      ...(required.length > 0 && { required }),
      not: refused(schema),
      properties,
      additionalProperties: false,
    };
  };

  const { properties, ...top } = describe(root);
  const document = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    ...top,
    type: 'object',
    properties: { ...(properties as Json), global: { description: 'Helm passes this to every subchart.' } },
    patternProperties: { [IGNORED_KEYS.source]: {} },
    definitions: Object.fromEntries([...definitions].map(([shape, name]) => [name, JSON.parse(shape)])),
  };
  return `${layOut(JSON.parse(JSON.stringify(document)), '')}\n`;
}

/** The API server fills in a default before it asks for required fields. */
const requiredOf = ({ required = [], properties }: Schema): string[] =>
  required.filter((name) => properties?.[name]?.default === undefined);

function limits(schema: Schema, nullable: boolean, throughToYaml: boolean): Json {
  const bound = schema.format === 'int32' ? 2 ** 31 - 1 : Number.MAX_SAFE_INTEGER;
  const whole = schema.type === 'integer' || schema['x-kubernetes-int-or-string'];
  const { minimum = whole ? -bound : undefined, maximum = whole ? bound : undefined, minProperties } = schema;
  const isText = schema.type === 'string' && !schema.enum;
  return {
    enum: schema.enum && (nullable ? [...schema.enum, null] : schema.enum),
    pattern: schema.pattern ?? (isText && throughToYaml ? PRINTABLE : undefined),
    ...Object.fromEntries(COPIED.map((keyword) => [keyword, schema[keyword]])),
    [schema.exclusiveMinimum ? 'exclusiveMinimum' : 'minimum']: minimum,
    [schema.exclusiveMaximum ? 'exclusiveMaximum' : 'maximum']: maximum,
    minProperties,
    not: refused(schema),
  };
}

function refused(schema: Schema): Json | undefined {
  // Null deletes, so a map of nulls is an empty one.
  if (schema.minProperties) return { type: 'object', additionalProperties: { type: 'null' } };
  // A port or a count in quotes is a name to Kubernetes.
  const isCount = schema['x-kubernetes-int-or-string'] && !isQuantity(schema);
  return isCount ? { type: 'string', pattern: '^[0-9]+$' } : undefined;
}

/** Indented JSON, with whatever is short on one line. */
function layOut(value: unknown, indent: string): string {
  const line = JSON.stringify(value);
  if (!isRecord(value) || line.length <= 160) return line;
  const fields = Object.entries(value).map(
    ([key, field]) => `${indent}  ${JSON.stringify(key)}: ${layOut(field, `${indent}  `)}`,
  );
  return `{\n${fields.join(',\n')}\n${indent}}`;
}
