/**
 * Where each option lands in a component's objects. No table says so: the component is rendered with a mark as the
 * option's value, and the mark is looked for. So a new option is imported as soon as it exists, if it lands in an
 * object as it is written. The others need a hint, in `direct/`.
 */
import type { StackOptions } from '../../imports/options';
import type { Schema } from '../apis/schema';
import { isNamedList, type Step, valueAt } from '../cluster/migrate/setting-fields';
import { dig, isRecord, type Manifest } from '../core/manifest';
import { type Renderable, renderSection } from './rendering';
import { isEqual, withValue } from './values';

/** A number, so that it suits options of text and of numbers. */
const MARK = 48713;
const TEXT = String(MARK);

/** These choose which objects there are. An import decides on them by other means. */
const NOT_SETTINGS = ['enabled', 'mode', 'crds', 'namespace'];

/** An option's dotted path below its component, and values that it might have. */
export type Hint = readonly [option: string, ...guesses: unknown[]];

/** The objects to look for marks in. */
export interface Probed {
  readonly section: Renderable;
  /** Those of an operator and its resource, of which only the settings count. @default all objects, whole */
  readonly parts?: readonly string[];
  /** For options that do not land in an object as they are written. No mark is tried for these. */
  readonly hints?: readonly Hint[];
}

/** A field of one object that an option ends up in. */
interface Place {
  readonly part: string;
  readonly steps: readonly Step[];
  /** The text around the value, where that is only a part of the field's text, or of one item's. */
  readonly around?: readonly [before: string, after: string];
}

/** An option, and where its value can be read from. */
export interface Option {
  readonly path: readonly string[];
  readonly schema: Schema;
  /** Empty when it has so few values that each can be tried. */
  readonly places: readonly Place[];
}

const choicesOf = (schema: Schema): readonly unknown[] | undefined =>
  schema.enum ?? (schema.type === 'boolean' ? [true, false] : undefined);

function markFor({ type, items }: Schema): unknown {
  if (type === 'object') return { [TEXT]: TEXT };
  if (type === 'array') return [items?.type === 'object' ? { name: TEXT } : TEXT];
  return type === 'string' ? TEXT : MARK;
}

function marksIn(value: unknown, part: string, steps: readonly Step[]): Place[] {
  if (Array.isArray(value) && value.some(isRecord)) {
    if (value.some((item) => dig(item, 'name') === TEXT)) return [{ part, steps }];
    const isNamed = isNamedList(value);
    return value.flatMap((item, index) => marksIn(item, part, [...steps, isNamed ? { name: item.name } : `${index}`]));
  }
  if (isRecord(value)) {
    if (TEXT in value) return [{ part, steps }];
    return Object.entries(value).flatMap(([key, field]) => marksIn(field, part, [...steps, key]));
  }
  const text = [value].flat().find((item) => typeof item !== 'object' && String(item).includes(TEXT));
  if (text === undefined) return [];
  const [before = '', after = ''] = String(text).split(TEXT);
  return [{ part, steps, ...(before + after && { around: [before, after] }) }];
}

/** The options at or below a path that reach these parts of a component. */
export function optionsAt(probed: Probed, options: StackOptions, path: readonly string[], schema: Schema): Option[] {
  const { section, parts, hints = [] } = probed;
  if (hints.some(([option]) => [...section.path, option].join('.') === path.join('.'))) return [];
  if (schema['x-lifecycle']?.replacedBy || (parts && schema['x-mode'] === 'direct') || schema.format === 'path')
    return [];
  if (choicesOf(schema)) return [{ path, schema, places: [] }];
  const isComponent = isEqual(path, section.path) || path.at(-1) === 'operator';
  const places = isComponent ? [] : placesOf(probed, withValue(options, path, markFor(schema)));
  if (places.length > 0) return [{ path, schema, places }];
  // A map that has required keys cannot be filled in one key at a time.
  if (schema.required && !isComponent) return [];
  // An operator's labels are upstream's, and a whole instance is known by its name.
  const skipped = [...NOT_SETTINGS, ...(parts ? ['labels', 'annotations'] : ['name'])];
  return Object.entries(schema.properties ?? {})
    .filter(([key]) => !isComponent || !skipped.includes(key))
    .flatMap(([key, field]) => optionsAt(probed, options, [...path, key], field));
}

function placesOf({ section, parts }: Probed, marked: StackOptions): Place[] {
  try {
    return [...renderSection(section, marked, parts).objects].flatMap(([id, manifest]) => marksIn(manifest, id, []));
  } catch (error) {
    // A component may count on the required keys of a map, which the mark lacks.
    if (error instanceof TypeError) return [];
    throw error;
  }
}

/**
 * Values that might make an option give what is wanted, the smallest first. They are guesses, for the caller to try.
 * @param objects each part as it is wanted, and as it is rendered so far
 */
export function guessesFor(
  { schema, places }: Option,
  current: unknown,
  objects: ReadonlyMap<string, readonly [wanted: Manifest, ours: Manifest | undefined]>,
): Iterable<unknown> {
  const guesses = places.flatMap(({ part, steps, around }) => {
    const [wanted, ours] = (objects.get(part) ?? []).map((manifest) => valueAt(manifest, steps));
    if (wanted === undefined || isEqual(wanted, ours)) return [];
    if (around) return [wanted].flat().flatMap((text) => fromText(schema, between(String(text), ...around)));
    if (typeof wanted === 'string') return fromText(schema, wanted);
    if (isNamedList(wanted) && schema.items?.type === 'string') return [wanted.map(({ name }) => name)];
    return [withNew(current, wanted, ours), wanted];
  });
  return choicesOf(schema) ?? new Map(guesses.map((guess) => [JSON.stringify(guess), guess])).values();
}

function between(text: string, before: string, after: string): string | undefined {
  if (!text.startsWith(before) || !text.endsWith(after)) return undefined;
  return text.slice(before.length, text.length - after.length);
}

function fromText({ type }: Schema, text: string | undefined): unknown[] {
  if (text === undefined) return [];
  // In a container, a dollar sign is written twice.
  const readings = [...new Set([text, text.replaceAll('$$', '$')])];
  if (type === 'array') return readings.map((each) => each.split(','));
  return type === 'integer' ? [Number(text)] : readings;
}

/** For an option that is merged with the component's own entries: what it has, and the entries that still differ. */
function withNew(current: unknown, wanted: unknown, ours: unknown): unknown {
  if (isNamedList(wanted)) {
    const differing = wanted.filter((item) => !isEqual(item, valueAt(ours, [{ name: item.name }])));
    return differing.reduce((list, item) => withValue(list, [{ name: item.name }], item), current ?? []);
  }
  if (!isRecord(wanted)) return wanted;
  const differing = Object.entries(wanted).filter(([key, value]) => !isEqual(value, dig(ours, key)));
  return { ...(current as object), ...Object.fromEntries(differing) };
}
