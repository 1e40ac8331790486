import type { Schema } from '../../apis/schema';
import type { FieldPath } from '../../core/check';
import { isRecord, setOwn } from '../../core/manifest';
import { type Fields, once } from '../lib/fields';
import { nearest } from '../lib/nearest';
import { type Fault, fieldSchema, UNKNOWN_FIELD } from './fault';
import { metadataFaults } from './metadata';

const OWN_FIELDS = new Set(['apiVersion', 'kind', 'metadata']);

const defaultsOf = once((schema: Schema) =>
  Object.entries(schema.properties ?? {}).filter(([, field]) => field?.default != null),
);

function unknownField(schema: Schema, field: FieldPath, key: string, holder: Fields): Fault {
  const known = Object.keys(schema.properties ?? {});
  // Renaming it to a field that is there already would repeat a key.
  const meant = nearest(
    key,
    known.filter((name) => !Object.hasOwn(holder, name)),
  );
  const listing = known.length > 0 && known.length <= 15 ? ` The fields here are ${known.join(', ')}.` : '';
  return { field, message: UNKNOWN_FIELD, remedy: meant ? `Did you mean ${meant}?` : `Remove or move it.${listing}` };
}

function embeddedFaults(object: Fields, path: FieldPath, faults: Fault[]): void {
  const own: Fault[] = [];
  for (const key of ['apiVersion', 'kind']) {
    if (typeof object[key] !== 'string' || !object[key]) own.push({ field: [key], message: 'is required' });
  }
  if (!isRecord(object.metadata ?? {})) own.push({ field: ['metadata'], message: 'must be a mapping' });
  metadataFaults(object, 'embedded', own);
  for (const fault of own) faults.push({ ...fault, field: [...path, ...fault.field] });
}

/**
 * A copy of a value as the API server holds it before validation: unknown fields reported and dropped, nulls dropped
 * where the schema allows none, and defaults filled in. `path` is a stack, and is left as it was found.
 */
export function decode(
  value: unknown,
  schema: Schema,
  path: (string | number)[],
  faults: Fault[],
  open = false,
): unknown {
  if (value === null && !schema.nullable && schema.default != null) return decode(schema.default, schema, path, []);
  if (typeof value !== 'object' || value === null) return value;
  const preserves = open || schema['x-kubernetes-preserve-unknown-fields'] === true;

  if (Array.isArray(value)) {
    const { items } = schema;
    if (!items) return value;
    return value.map((item, index) => {
      path.push(index);
      const decoded = decode(item, items, path, faults, preserves);
      path.pop();
      return decoded;
    });
  }
  // Validation reports the wrong type, which says more than a list of unknown fields would.
  if (schema.type ? schema.type !== 'object' : schema['x-kubernetes-int-or-string']) return value;

  const object = value as Fields;
  const embedded = schema['x-kubernetes-embedded-resource'] === true;
  if (embedded) embeddedFaults(object, path, faults);
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(object)) {
    const [given, field] = [object[key], fieldSchema(schema, key)];
    if (given === undefined) continue;
    path.push(key);
    if ((embedded || path.length === 1) && OWN_FIELDS.has(key)) setOwn(copy, key, given);
    else if (field) {
      if (given !== null || field.nullable || field.default != null)
        setOwn(copy, key, decode(given, field, path, faults));
    } else if (schema.additionalProperties) setOwn(copy, key, decode(given, {}, path, faults));
    else if (preserves) setOwn(copy, key, given);
    else faults.push(unknownField(schema, [...path], key, object));
    path.pop();
  }
  for (const [key, field] of defaultsOf(schema)) {
    if (object[key] === undefined) setOwn(copy, key, decode(field.default, field, [...path, key], []));
  }
  return copy;
}
