/** The schemas of Kubernetes' own kinds, from the document that a cluster serves at `/openapi/v2`. */
import { fields, records, text } from '../lib/fields';
import { type FieldType, type KubernetesSchemas, scalarOf, type Struct } from './types';

/** Undefined when the value is not such a document. */
export function openApiSchemas(document: unknown): KubernetesSchemas | undefined {
  const definitions = fields(fields(document).definitions);
  const kinds = new Map<string, string>();
  for (const [id, definition] of Object.entries(definitions)) {
    for (const { group, version, kind } of records(fields(definition)['x-kubernetes-group-version-kind'])) {
      kinds.set(`${[group, version].filter(Boolean).join('/')} ${String(kind)}`, id);
    }
  }
  if (!kinds.has('v1 Pod')) return undefined;
  const structs = new Map<string, Struct>();

  function typeOf(schema: unknown): FieldType {
    const { $ref, type, format, items, additionalProperties } = fields(schema);
    const id = text($ref)?.replace('#/definitions/', '');
    if (id?.endsWith('.resource.Quantity')) return 'quantity';
    if (id) return fields(definitions[id]).properties ? structOf(id) : typeOf(definitions[id]);
    if (type === 'array') return { items: typeOf(items) };
    return additionalProperties ? { values: typeOf(additionalProperties) } : scalarOf(type, format);
  }

  function structOf(id: string): Struct {
    const known = structs.get(id);
    if (known) return known;
    const struct = { name: id.slice(id.lastIndexOf('.') + 1), fields: new Map<string, FieldType>() };
    structs.set(id, struct);
    for (const [key, schema] of Object.entries(fields(fields(definitions[id]).properties))) {
      struct.fields.set(key, key === 'status' ? 'any' : typeOf(schema));
    }
    return struct;
  }

  return {
    source: 'the cluster',
    of(apiVersion, kind) {
      const id = kinds.get(`${apiVersion} ${kind}`);
      if (!id) return { unserved: `the cluster has no ${kind} in ${apiVersion}` };
      return { struct: structOf(id), exact: true };
    },
  };
}
