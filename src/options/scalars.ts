import type { Schema } from '../apis/schema';
import { isPlain } from '../core/manifest';
import { nearest } from './nearest';

export type Scalar = string | number | boolean;

/** Why a value cannot be used. */
export class Refusal {
  constructor(
    readonly message: string,
    readonly remedy?: string,
  ) {}
}

const TRUTH = new Map([
  ...['true', 'yes', 'on', 'y'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', 'n'].map((word) => [word, false] as const),
]);
const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?$/;
const INT32_LIMIT = 2 ** 31;

const patterns = new Map<string, RegExp>();

function compiled(pattern: string): RegExp {
  let regex = patterns.get(pattern);
  if (!regex) {
    // Upstream's patterns are Go's, which spells the case flag inline.
    regex = pattern.startsWith('(?i)') ? new RegExp(pattern.slice(4), 'i') : new RegExp(pattern);
    patterns.set(pattern, regex);
  }
  return regex;
}

/** A value as messages show it. */
export function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 80 ? `${value.slice(0, 77)}...` : value);
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  return isPlain(value) ? 'a map' : `an instance of ${value.constructor?.name || 'a class'}`;
}

/**
 * A value as the scalar that the schema wants, or the reason why it is none.
 * @param spelling how a number or boolean was written, which is asked only where text is wanted.
 */
export function readScalar(schema: Schema, input: unknown, spelling: () => string | undefined): Scalar | Refusal {
  const value = convert(schema, input, spelling);
  if (value instanceof Refusal) return value;
  if (schema.enum) return oneOf(schema.enum, value, schema.format === 'release');
  if (typeof value === 'string') return textRefusal(schema, value) ?? value;
  return (typeof value === 'number' && numberRefusal(schema, value)) || value;
}

function convert(schema: Schema, value: unknown, spelling: () => string | undefined): Scalar | Refusal {
  if (schema['x-kubernetes-int-or-string']) {
    if (typeof value === 'number' && Number.isFinite(value)) {
      return Number.isSafeInteger(value) ? value : (spelling() ?? String(value));
    }
    if (typeof value !== 'string') return wrongType('a whole number or text', value);
    // As a port or a count, "80" is refused by the API server. As a quantity it is good as it stands.
    const isQuantity = schema.pattern !== undefined && compiled(schema.pattern).test('1Mi');
    return !isQuantity && /^\d{1,9}$/.test(value) ? Number(value) : value;
  }
  if (schema.type === 'boolean') {
    const truth = typeof value === 'string' ? TRUTH.get(value.trim().toLowerCase()) : value;
    return typeof truth === 'boolean' ? truth : wrongType('true or false', value);
  }
  if (schema.type === 'string') {
    if (typeof value === 'boolean' || typeof value === 'number') {
      const text = spelling() ?? (typeof value === 'boolean' || Number.isFinite(value) ? String(value) : undefined);
      return text === undefined ? wrongType('text', value) : tidy(schema, text);
    }
    return typeof value === 'string' ? tidy(schema, value) : wrongType('text', value);
  }
  const number = typeof value === 'string' && DECIMAL.test(value.trim()) ? Number(value) : value;
  if (schema.type === 'number') return Number.isFinite(number) ? (number as number) : wrongType('a number', value);
  if (Number.isSafeInteger(number)) return number as number;
  return Number.isInteger(number)
    ? new Refusal(`${shown(value)} is too large to hold exactly`, `Use at most ${Number.MAX_SAFE_INTEGER}.`)
    : wrongType('a whole number', value);
}

export function wrongType(wanted: string, value: unknown, remedy?: string): Refusal {
  return new Refusal(`must be ${wanted}, but is ${shown(value)}`, remedy);
}

function tidy({ format }: Schema, text: string): string {
  if (format === 'release') return text.trim().replace(/^v(?=\d)/i, '');
  if (format !== 'registry') return text;
  const trimmed = text.trim();
  let end = trimmed.length;
  while (trimmed[end - 1] === '/') end--;
  return trimmed.slice(0, end);
}

function oneOf(values: readonly Scalar[], value: Scalar, isRelease: boolean): Scalar | Refusal {
  if (values.includes(value)) return value;
  const typed = String(value).trim().toLowerCase();
  const alike = values.filter((known) => String(known).toLowerCase() === typed);
  if (alike.length === 1) return alike[0] as Scalar;
  const known = values.map((each) => (each === '' ? '""' : String(each)));
  if (isRelease)
    return new Refusal(
      `${shown(value)} is not a known release`,
      `Use one of: ${known.join(', ')}. For another, remove this key, name its chart under "release" and run umbrella vendor.`,
    );
  const guess = nearest(String(value), known);
  return new Refusal(
    `${shown(value)} is not a known value`,
    `${guess?.close ? `Did you mean "${guess.name}"? ` : ''}Use one of: ${known.join(', ')}.`,
  );
}

function textRefusal(schema: Schema, text: string): Refusal | undefined {
  const { minLength = 0, maxLength = Infinity, pattern, 'x-expected': expected } = schema;
  // Kubernetes counts code points, of which there are never more than UTF-16 units.
  const length = text.length > maxLength || minLength > 1 ? [...text].length : text.length;
  if (length > maxLength) {
    return new Refusal(`${shown(text)} has ${length} characters`, `Shorten it to at most ${maxLength}.`);
  }
  if (pattern !== undefined && !compiled(pattern).test(text)) {
    return new Refusal(`${shown(text)} is invalid: it must ${expected ? `be ${expected}` : `match ${pattern}`}`);
  }
  if (length >= minLength) return undefined;
  return new Refusal(minLength === 1 ? 'must not be empty' : `must have at least ${minLength} characters`);
}

function numberRefusal(schema: Schema, value: number): Refusal | undefined {
  const limit = schema.format === 'int32' ? INT32_LIMIT : Infinity;
  const { minimum = -limit, maximum = limit - 1, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  if (value < minimum || (exclusiveMinimum && value === minimum)) {
    return wrongType(`${exclusiveMinimum ? 'more than' : 'at least'} ${minimum}`, value);
  }
  if (value > maximum || (exclusiveMaximum && value === maximum)) {
    return wrongType(`${exclusiveMaximum ? 'less than' : 'at most'} ${maximum}`, value);
  }
  return multipleOf && !Number.isInteger(value / multipleOf)
    ? wrongType(`a multiple of ${multipleOf}`, value)
    : undefined;
}
