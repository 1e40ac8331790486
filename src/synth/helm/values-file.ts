/** `values.yaml` and the table of values in the README. */
import type { Schema } from '../../apis/schema';
import { dig } from '../../core/manifest';
import { toYaml } from '../yaml/emit';
import { comparisonOf, holdsObjects } from './guards';
import type { Memo } from './memo';
import type { Values } from './model';
import { flatten, isFixed, isStrict, type Option } from './options';
import { indented } from './template/go';
import { keyOf } from './template/keys';

const WIDTH = 118;
/** A map with more fields than this is Kubernetes' own, and better looked up there. */
const MAX_LISTED = 20;

export function wrap(text: string, lead: string): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${Math.max(WIDTH - lead.length - 1, 40)}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.map((line) => lead + line);
}

const yamlLines = (key: string, value: unknown): string[] =>
  toYaml({ [key]: value })
    .slice(0, -1)
    .split('\n');

function about(schema: Schema): string {
  const { addedIn, beta, replacedBy } = schema['x-lifecycle'] ?? {};
  return [
    schema.description,
    schema.enum && `One of: ${schema.enum.join(', ')}.`,
    addedIn && `Needs Kuadrant ${addedIn} or later.`,
    beta && 'Beta.',
    replacedBy && `Deprecated: use ${replacedBy}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

const sizeOf = ({ properties = {} }: Schema): number =>
  Object.values(properties).reduce((sum, field) => sum + 1 + sizeOf(field), 0);
const isListed = (schema: Schema): boolean =>
  sizeOf(schema) > 0 && sizeOf(schema) <= MAX_LISTED && !holdsObjects(schema);

const comment = (schema: Schema, indent: string): string[] =>
  wrap(about(schema) + (schema['x-default'] ? ` Default: ${schema['x-default']}.` : ''), `${indent}# `);

/** An option that is unset, as the lines that would set it. */
function example(key: string, schema: Schema): string[] {
  const value = schema.default ?? (schema.minItems ? undefined : { object: {}, array: [] }[schema.type as 'object']);
  if (!isListed(schema)) return value === undefined ? [`${key}:`] : yamlLines(key, value);
  const fields = Object.entries(schema.properties ?? {});
  return [
    `${key}:`,
    ...fields.flatMap(([name, field]) => [...comment(field, '  '), ...indented(example(name, field), '  ')]),
  ];
}

const keyWith = (option: Option, given: Values['given']): string =>
  `${keyOf(option)} ${JSON.stringify(dig(given, ...option.path))}`;

export function valuesFile({ options, given }: Values, heading: string, memo: Memo): string {
  const lines = (option: Option, indent: string): string[] => {
    const { kind, schema, path, children, stated } = option;
    const key = path.at(-1) as string;
    const value = dig(given, ...path) ?? stated;
    if (kind === 'release') return [];
    if (kind === 'fixed') {
      if (value === undefined || comparisonOf(option) !== 'value') return [];
      return [`${indent}# Fixed when the chart was made.`, ...indented(yamlLines(key, value), indent)];
    }
    if (isFixed(option)) {
      const inner = children.flatMap((child) => lines(child, `${indent}  `));
      return inner.length > 0 ? [`${indent}${key}:`, ...inner] : [];
    }
    const head = comment(schema, indent);
    if (kind === 'section' && (value !== undefined || !isStrict(schema)))
      return [...head, `${indent}${key}:`, ...children.flatMap((child) => lines(child, `${indent}  `))];
    return [
      ...head,
      ...(value === undefined
        ? indented(example(key, schema), `${indent}# `)
        : indented(yamlLines(key, value), indent)),
    ];
  };
  const blocks = [
    wrap(heading, '# '),
    ...options.children.map((option) => memo.once(`lines ${keyWith(option, given)}`, () => lines(option, ''))),
  ];
  return `${blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join('\n'))
    .join('\n\n')}\n`;
}

export function valuesTable({ options, given }: Values, memo: Memo): string {
  const cell = (text: string): string => text.replaceAll('|', '\\|').replace(/\s+/g, ' ');
  const row = (path: readonly string[], schema: Schema): string[] => {
    if (isListed(schema))
      return Object.entries(schema.properties ?? {}).flatMap(([key, field]) => row([...path, key], field));
    const set = dig(given, ...path) ?? schema.default;
    const shown = set === undefined ? undefined : JSON.stringify(set);
    const initial =
      shown === undefined ? (schema['x-default'] ?? '') : /`|.{60}/.test(shown) ? 'see values.yaml' : `\`${shown}\``;
    const type = { object: 'map', array: 'list' }[schema.type as 'object'] ?? schema.type ?? 'any';
    return [`| \`${path.join('.')}\` | ${type} | ${cell(initial)} | ${cell(about(schema))} |`];
  };
  const rowsOf = (option: Option): string[] =>
    flatten(option).flatMap(({ kind, path, schema, children }) =>
      kind === 'open' && children.length === 0 ? row(path, schema) : [],
    );
  const rows = options.children.flatMap((option) => memo.once(`rows ${keyWith(option, given)}`, () => rowsOf(option)));
  return ['| Key | Type | Default | Description |', '| --- | --- | --- | --- |', ...rows].join('\n');
}
