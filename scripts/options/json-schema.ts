import type { Schema } from '../../src/apis/schema';
import { IGNORED_KEYS } from '../../src/stack-file';
import { lifecycleText } from './prose';

type Json = Record<string, unknown>;

const COPIED = [
  ...['default', 'pattern', 'minLength', 'maxLength', 'multipleOf'],
  ...['minItems', 'maxItems', 'minProperties', 'maxProperties'],
] as (keyof Schema)[];
/** A shape shorter than this is clearer in place than behind a reference. */
const SHARED_FROM = 300;

/** JSON Schema, in draft 7 since every editor has it. It describes a stack file in its canonical spelling. */
export function stackJsonSchema(root: Schema): Json {
  const definitions = new Map<string, { name: string; shape: Json }>();
  const names = new Set<string>();

  const shared = (shape: Json, hint: string): Json => {
    const key = JSON.stringify(shape);
    if (key.length < SHARED_FROM) return shape;
    if (!definitions.has(key)) {
      let name = hint;
      for (let suffix = 2; names.has(name); suffix++) name = `${hint}${suffix}`;
      names.add(name);
      definitions.set(key, { name, shape });
    }
    // Draft 7 ignores whatever stands beside a reference.
    return { allOf: [{ $ref: `#/definitions/${definitions.get(key)?.name}` }] };
  };

  const convert = (schema: Schema, key: string): Json => {
    const shape = shapeOf(schema, key, convert);
    return { ...annotations(schema), ...(schema.properties ? shared(shape, schema.title ?? key) : shape) };
  };

  const shape = shapeOf(root, 'stack', convert);
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'cdk8s-umbrella stack file',
    ...annotations(root),
    ...shape,
    patternProperties: { [IGNORED_KEYS.source]: {} },
    definitions: Object.fromEntries([...definitions.values()].map(({ name, shape }) => [name, shape])),
  };
}

function annotations(schema: Schema): Json {
  const lifecycle = lifecycleText(schema);
  const initial = schema['x-default'] && `Default: ${schema['x-default']}.`;
  return {
    description: [schema.description, initial, lifecycle].filter(Boolean).join(' ') || undefined,
    // Two keywords that editors add to the standard.
    deprecationMessage: lifecycle?.startsWith('Deprecated') ? lifecycle : undefined,
    patternErrorMessage: schema['x-expected'] && `Must be ${schema['x-expected']}.`,
  };
}

function shapeOf(schema: Schema, key: string, convert: (schema: Schema, key: string) => Json): Json {
  const { type, properties, additionalProperties, items, minimum, maximum } = schema;
  const isOpen = schema['x-kubernetes-preserve-unknown-fields'];
  const union = type || schema['x-kubernetes-int-or-string'] ? undefined : (schema.anyOf ?? schema.oneOf);
  const required = schema.required?.filter((name) => properties?.[name]?.default === undefined);
  return {
    // A section with nothing under it reads as null.
    type: type === 'object' || type === 'array' ? [type, 'null'] : (type ?? intOrStringTypes(schema)),
    anyOf: union?.map((branch) => convert(branch, key)),
    enum: schema.format === 'release' ? schema.enum?.flatMap((each) => [each, `v${each}`]) : schema.enum,
    ...Object.fromEntries(COPIED.map((keyword) => [keyword, schema[keyword]])),
    ...(schema.format === 'registry' && { pattern: schema.pattern?.replace(/\$$/, '/*$') }),
    [schema.exclusiveMinimum ? 'exclusiveMinimum' : 'minimum']: minimum,
    [schema.exclusiveMaximum ? 'exclusiveMaximum' : 'maximum']: maximum,
    items: items && convert(items, key),
    required: required?.length ? required : undefined,
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, convert(field, name)])),
    additionalProperties: additionalProperties
      ? convert(additionalProperties, key)
      : properties && !isOpen
        ? false
        : undefined,
  };
}

/** A quantity, which has a pattern, may be a fraction. */
function intOrStringTypes(schema: Schema): string[] | undefined {
  return schema['x-kubernetes-int-or-string'] ? [schema.pattern ? 'number' : 'integer', 'string'] : undefined;
}
