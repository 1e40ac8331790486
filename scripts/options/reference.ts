import * as kubernetes from '../../src/apis/kubernetes';
import type { Schema } from '../../src/apis/schema';
import { lifecycleText } from './prose';

const INTRO = `# Options

<!-- Generated from the options' schemas under src/ by \`npm run generate\`. -->

These are the keys of a [stack file](../guides/stack-files.md) and the props of \`KuadrantStack\`. Everything is optional unless it
says otherwise. An option is stable unless it is marked:

| Mark | Meaning |
| --- | --- |
| Beta | Off by default and left out of \`umbrella init\`. It may still change, and using it warns. |
| Deprecated | It works, and warns with its replacement. Where a Kuadrant release is named, it is refused from that release on. |
`;

/** Kubernetes documents these itself. They are known by their fields, since each use has its own description. */
const KUBERNETES = new Set(
  (Object.values(kubernetes) as Schema[]).flatMap((schema) => (schema.title && schema.properties) || []),
);

type Fields = readonly (readonly [string, Schema])[];

const code = (value: unknown): string => `\`${typeof value === 'string' && value ? value : JSON.stringify(value)}\``;
const elementOf = (schema: Schema): Schema => {
  const inner = schema.items ?? schema.additionalProperties;
  return inner ? elementOf(inner) : schema;
};

/** The reference page: what all components share, then each section, then the types that several of them use. */
export function optionsReference(root: Schema): string {
  const top = Object.entries(root.properties ?? {});
  // Those with a type of their own name are components and formats; `crds` and its like are shared settings.
  const firstSection = top.findIndex(([, schema]) => schema.properties?.enabled && schema.properties.image);
  const isSection = ([, schema]: Fields[number], index: number): boolean =>
    index >= firstSection && !!schema.properties;
  const types = repeatedTypes(root);

  const table = (schema: Schema, fields: Fields = Object.entries(schema.properties ?? {})): string =>
    ['| Key | Type | Default | Meaning |', '| --- | --- | --- | --- |', ...rows(fields, schema, '', types), ''].join(
      '\n',
    );
  const section = (name: string, schema: Schema, about = true): string => {
    const text = about ? [schema.description, lifecycleText(schema)].filter(Boolean).join(' ') : '';
    return `### ${name}\n\n${text && `${text}\n\n`}${table(schema)}`;
  };

  const sections = top.filter(isSection);
  const shared = top.filter((field, index) => !isSection(field, index));
  return [
    INTRO,
    `## Shared settings\n\n${table(root, shared)}`,
    `## Component options\n\n${sections.map(([name]) => `[${code(name)}](#${name.toLowerCase()})`).join(' · ')}\n`,
    ...sections.map(([name, schema]) => section(code(name), schema)),
    '## Types used in several places\n',
    ...[...types.values()].map(({ name, schema }) => section(name, schema, false)),
  ].join('\n');
}

type Types = ReadonlyMap<object, { readonly name: string; readonly schema: Schema }>;

/** Named types that occur more than once get one table of their own. The top level stays whole. */
function repeatedTypes(root: Schema): Types {
  const seen = new Set<object>();
  const types = new Map<object, { name: string; schema: Schema }>();
  const visit = (field: Schema): void => {
    const schema = elementOf(field);
    const { properties, title } = schema;
    if (!properties || KUBERNETES.has(properties)) return;
    if (title && seen.has(properties)) types.set(properties, { name: title, schema });
    else Object.values(properties).forEach(visit);
    seen.add(properties);
  };
  visit(root);
  return new Map([...types].sort(([, a], [, b]) => (a.name < b.name ? -1 : 1)));
}

function rows(fields: Fields, parent: Schema, prefix: string, types: Types): string[] {
  return fields.flatMap(([key, schema]) => {
    const lifecycle = lifecycleText(schema)?.replace(/^\w+/, '**$&**');
    const required = parent.required?.includes(key) && schema.default === undefined ? '**Required.**' : '';
    const cells = [
      code(prefix + key),
      typeOf(schema, types),
      schema['x-default'] ?? (schema.default === undefined ? '' : code(schema.default)),
      [required, schema.description, limits(schema), lifecycle].filter(Boolean).join(' '),
    ];
    const row = `| ${cells.map(cell).join(' | ')} |`;

    const element = elementOf(schema);
    const { properties } = element;
    if (!properties || KUBERNETES.has(properties) || types.has(properties)) return [row];
    const step = schema.items ? '[].' : schema.additionalProperties ? '.NAME.' : '.';
    return [row, ...rows(Object.entries(properties), element, prefix + key + step, types)];
  });
}

/** Outside code, Markdown would take `<name>` for a tag. */
function cell(text: string): string {
  const escaped = text.replace(/`[^`]*`|</g, (token) => (token === '<' ? '&lt;' : token));
  return escaped.replaceAll('|', '\\|').replaceAll('\n', ' ');
}

function typeOf(schema: Schema, types: Types): string {
  const { type, properties, items, additionalProperties } = schema;
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (items) return `list of ${typeOf(items, types)}`;
  if (additionalProperties) return `map of ${typeOf(additionalProperties, types)}`;
  if (properties && KUBERNETES.has(properties)) return `Kubernetes ${schema.title ?? 'object'}`;
  const name = properties && types.get(properties)?.name;
  if (name) return `[${name}](#${name.toLowerCase()})`;
  if (schema['x-kubernetes-int-or-string']) return 'integer or string';
  return type ?? (schema.anyOf ?? schema.oneOf)?.map((branch) => typeOf(branch, types)).join(' or ') ?? 'any';
}

function limits({ minimum, maximum, maxItems }: Schema): string {
  if (maxItems !== undefined) return `At most ${maxItems.toLocaleString('en')}.`;
  if (minimum !== undefined && maximum !== undefined) return `From ${minimum} to ${maximum}.`;
  return minimum ? `At least ${minimum}.` : '';
}
