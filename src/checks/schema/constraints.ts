import type { Schema } from '../../apis/schema';
import { fieldName } from '../../core/finding';
import { isRecord } from '../../core/manifest';
import { type Fields, fields } from '../lib/fields';
import { runeCount } from '../lib/go';
import { LibraryError } from '../lib/library';
import { goRegex } from '../lib/regex';
import { type Fault, fieldSchema, quote, typeRemedy } from './fault';
import { hasFormat } from './formats';

const TYPE_NAMES = {
  object: 'a mapping',
  array: 'a list',
  string: 'a string',
  integer: 'an integer',
  number: 'a number',
  boolean: 'true or false',
};

// 2^63 - 1 reads as 2^63 in JavaScript, so the bound is inclusive.
const isInteger = (value: unknown): boolean => Number.isInteger(value) && Math.abs(value as number) <= 2 ** 63;

function hasType(value: unknown, type: string): boolean {
  if (type === 'object') return isRecord(value);
  if (type === 'array') return Array.isArray(value);
  if (type === 'number') return Number.isFinite(value);
  return type === 'integer' ? isInteger(value) : typeof value === type;
}

/** Equal exactly for equal JSON values. */
function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, part: unknown) =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

/** Holds a decoded value to everything in its schema but the CEL rules. */
export class Constraints {
  constructor(
    private readonly faults: Fault[],
    private readonly path: (string | number)[] = [],
  ) {}

  check(value: unknown, schema: Schema): void {
    if (!this.#type(value, schema)) return;
    if (
      schema.enum?.length &&
      (value === null ||
        !schema.enum.some((one) => one === value || (typeof one === 'object' && canonical(one) === canonical(value))))
    ) {
      this.#add(`must be one of ${schema.enum.map(quote).join(', ')}, not ${quote(value)}`, { blocking: true });
    }
    if (value === null) return;
    if (typeof value === 'string') this.#string(value, schema);
    else if (typeof value === 'number') this.#number(value, schema);
    else if (Array.isArray(value)) this.#list(value, schema);
    else if (isRecord(value)) this.#object(value, schema);
    this.#alternatives(value, schema);
  }

  #add(message: string, more?: Partial<Fault>, key?: string | number): void {
    this.faults.push({ field: key === undefined ? [...this.path] : [...this.path, key], message, ...more });
  }

  #type(value: unknown, { type, nullable, 'x-kubernetes-int-or-string': either }: Schema): boolean {
    if (value === null && nullable) return true;
    if (either ? typeof value === 'string' || isInteger(value) : !type || hasType(value, type)) return true;
    const expected = either || !type ? 'an integer or a string' : TYPE_NAMES[type];
    const remedy = typeRemedy(value, type === 'string');
    this.#add(`must be ${expected}, not ${quote(value)}`, { blocking: true, remedy });
    return false;
  }

  #count(count: number, least: number | undefined, most: number | undefined, unit: string): void {
    if (least == null && most == null) return;
    const units = (limit: number): string => `${limit} ${unit}${limit === 1 ? '' : 's'}, not ${count}`;
    if (least != null && count < least)
      this.#add(`must have at least ${units(least)}`, { incomplete: unit !== 'character' });
    if (most != null && count > most) this.#add(`must have at most ${units(most)}`, { blocking: true });
  }

  #string(value: string, { minLength, maxLength, pattern, format }: Schema): void {
    if (minLength != null || maxLength != null) this.#count(runeCount(value), minLength, maxLength, 'character');
    if (format && !hasFormat(value, format)) this.#add(`${quote(value)} is not a valid ${format}`, { blocking: true });
    if (!pattern) return;
    try {
      if (!goRegex(pattern).test(value)) this.#add(`${quote(value)} must match ${pattern}`);
    } catch (error) {
      if (error instanceof LibraryError) throw error;
      this.#add(`the pattern ${pattern} was not evaluated: ${(error as Error).message}`, { unevaluated: true });
    }
  }

  #number(value: number, { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }: Schema): void {
    if (minimum != null && (exclusiveMinimum ? value <= minimum : value < minimum)) {
      this.#add(`must be ${exclusiveMinimum ? 'more than' : 'at least'} ${minimum}, not ${value}`);
    }
    if (maximum != null && (exclusiveMaximum ? value >= maximum : value > maximum)) {
      this.#add(`must be ${exclusiveMaximum ? 'less than' : 'at most'} ${maximum}, not ${value}`);
    }
    if (multipleOf && Math.abs(value / multipleOf - Math.round(value / multipleOf)) > 1e-9) {
      this.#add(`must be a multiple of ${multipleOf}, not ${value}`);
    }
  }

  #list(value: readonly unknown[], schema: Schema): void {
    this.#count(value.length, schema.minItems, schema.maxItems, 'item');
    const { items, 'x-kubernetes-list-type': type, 'x-kubernetes-list-map-keys': keys = [] } = schema;
    if (items) value.forEach((item, index) => this.#child(index, item, items));
    if (value.length < 2 || (type !== 'set' && type !== 'map')) return;
    const seen = new Map<string, number>();
    value.forEach((item, index) => {
      const identity = canonical(type === 'set' ? item : keys.map((key) => ({ value: fields(item)[key] })));
      const first = seen.get(identity);
      if (first === undefined) seen.set(identity, index);
      else
        this.#add(
          type === 'set' ? `repeats item ${first}` : `has the same ${keys.join(' and ')} as item ${first}`,
          {},
          index,
        );
    });
  }

  #object(value: Fields, schema: Schema): void {
    const keys = Object.keys(value);
    this.#count(keys.length, schema.minProperties, schema.maxProperties, 'field');
    for (const key of schema.required ?? []) {
      if (!Object.hasOwn(value, key))
        this.#add('is required', { blocking: true, incomplete: true, remedy: 'Add the field.' }, key);
    }
    for (const key of keys) {
      const field = fieldSchema(schema, key);
      if (field) this.#child(key, value[key], field);
      else if ((schema.additionalProperties as unknown) === false) this.#add('unknown field', {}, key);
    }
  }

  #child(key: string | number, value: unknown, schema: Schema): void {
    this.path.push(key);
    this.check(value, schema);
    this.path.pop();
  }

  /** What a value lacks to fit a schema, in words. Empty when it fits. */
  #lacks(value: unknown, schema: Schema): string {
    const faults: Fault[] = [];
    new Constraints(faults).check(value, schema);
    for (const fault of faults) if (fault.unevaluated) this.#add(fault.message, { unevaluated: true });
    return faults
      .filter((fault) => !fault.unevaluated)
      .map(({ field, message }) => `${fieldName(field)} ${message}`.trim())
      .join(' and ');
  }

  #alternatives(value: unknown, { allOf, anyOf, oneOf, not }: Schema): void {
    if (!allOf && !anyOf && !oneOf && !not) return;
    if (allOf) for (const schema of allOf) this.check(value, schema);
    for (const forms of [anyOf, oneOf]) {
      if (!forms?.length) continue;
      const lacks = forms.map((form) => this.#lacks(value, form));
      const fitting = forms.filter((_form, index) => !lacks[index]);
      if (fitting.length === 0)
        this.#add(`fits none of its forms: ${[...new Set(lacks)].join(', or ')}`, { incomplete: isRecord(value) });
      else if (forms === oneOf && fitting.length > 1) {
        const names = fitting.flatMap((form) => form.required ?? []).join(', ');
        this.#add(`must take exactly one of its forms, and takes ${fitting.length}${names && `: ${names}`}`);
      }
    }
    if (not && !this.#lacks(value, not))
      this.#add(`takes a form that the schema forbids: ${quote(JSON.stringify(not))}`);
  }
}
