/** The CRD of KuadrantStack, from the schema of the options. */
import { resource } from '../../apis/api';
import * as kubernetes from '../../apis/kubernetes';
import { rules, type Schema } from '../../apis/schema';
import { STACK_RESOURCE, stackColumns, stackStatus } from '../../apis/stack-resource';
import { KEEP_ANNOTATIONS } from '../../core/keep';
import type { Manifest, StringMap } from '../../core/manifest';
import { stackSchema } from '../../stack-file';
import { namesFile, NO_FILES } from '../../stack-file/spec';

/**
 * With no `default`, since the API server would store it, and an option that is stated can mean something else than
 * one that is left out.
 */
const COPIED = [
  ...['type', 'enum', 'pattern', 'minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'x-kubernetes-int-or-string'],
] as (keyof Schema)[];

/**
 * The API server would drop a key that it does not know, and only some clients ask it to object. So every section
 * keeps such keys, and the controller refuses them.
 */
const KEEPS_UNKNOWN: Schema = { 'x-kubernetes-preserve-unknown-fields': true };

/**
 * Kubernetes' own structures recur in every component, and a CRD has no references. Spelled out, they would make it
 * too large for a client-side `kubectl apply`. The controller validates what is in them.
 */
const OPAQUE = new Set(
  Object.values<unknown>(kubernetes).flatMap((each) => ((each as Schema).properties && (each as Schema).title) ?? []),
);

function described(schema: Schema): Schema {
  const initial = schema['x-default'] ?? (schema.default === undefined ? undefined : JSON.stringify(schema.default));
  const description = [schema.description, initial && `Default: ${initial}.`].filter(Boolean).join(' ');
  return description ? { description } : {};
}

/** It stays in the CRD, so that the API server can say why it is refused. */
function refused({ type, items }: Schema): Schema {
  const shape = (type: Schema['type']): Schema => ({ type, ...(type === 'object' && KEEPS_UNKNOWN) });
  return {
    description: `Not available here: it ${NO_FILES}.`,
    ...shape(type),
    ...(items && { items: shape(items.type) }),
    ...rules({ [NO_FILES]: items ? 'size(self) == 0' : 'false' }),
  };
}

function structural(schema: Schema): Schema {
  const { type, title = '', properties, items, additionalProperties } = schema;
  if (namesFile(schema)) return refused(schema);
  if (OPAQUE.has(title)) return { ...described(schema), type, ...KEEPS_UNKNOWN };
  const required = schema.required?.filter((name) => properties?.[name]?.default === undefined);
  const isOpen = type === 'object' ? !additionalProperties : !type && !schema['x-kubernetes-int-or-string'];
  return {
    ...described(schema),
    ...Object.fromEntries(COPIED.filter((keyword) => keyword in schema).map((keyword) => [keyword, schema[keyword]])),
    ...(schema.format === 'date-time' && { format: schema.format }),
    ...(required?.length && { required }),
    ...(isOpen && KEEPS_UNKNOWN),
    ...(items && { items: structural(items) }),
    ...(additionalProperties && { additionalProperties: structural(additionalProperties) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, structural(field)])),
    }),
  };
}

export function stackCrd(labels: StringMap): Manifest {
  const { group, version, kind, plural } = STACK_RESOURCE;
  const fields = { spec: structural(stackSchema), status: structural(stackStatus) };
  // Without `spec`, a misspelt or misplaced one would be dropped, and the resource would stand for the default stack.
  const schema = resource('A stack that the controller of cdk8s-umbrella runs.', fields, { required: ['spec'] });
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, labels, annotations: KEEP_ANNOTATIONS },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase() },
      scope: 'Cluster',
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          additionalPrinterColumns: stackColumns,
          subresources: { status: {} },
          schema: { openAPIV3Schema: schema },
        },
      ],
    },
  };
}
