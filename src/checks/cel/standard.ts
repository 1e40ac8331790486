import type { RE2JS } from 're2js';
import { parseDuration, parseTime, runeCount } from '../lib/go';
import { LibraryError } from '../lib/library';
import { goRegex } from '../lib/regex';
import { add } from './operators';
import { type Overload, overload } from './overload';
import {
  compare,
  contains,
  equals,
  fail,
  int,
  isList,
  none,
  Opaque,
  optional,
  typeOf,
  Unsupported,
  type Value,
} from './values';

// CEL's own functions, and its extensions for strings, lists, sets and optionals with Kubernetes' additions to them.

const SECOND = 1_000_000_000n;

function regex(pattern: string): RE2JS {
  try {
    return goRegex(pattern);
  } catch (error) {
    if (error instanceof LibraryError) throw error;
    return fail((error as Error).message);
  }
}

function findAll(text: string, pattern: string, limit = -1n): string[] {
  const found: string[] = [];
  const matcher = regex(pattern).matcher(text);
  while (BigInt(found.length) !== limit && matcher.find()) found.push(matcher.group() ?? '');
  return found;
}

function slice<T>(all: readonly T[], start: bigint, end = BigInt(all.length)): T[] {
  return start < 0 || start > end || end > all.length
    ? fail('index out of range')
    : all.slice(Number(start), Number(end));
}

const substring = (text: string, start: bigint, end?: bigint): string => slice([...text], start, end).join('');

function search(text: string, part: string, method: 'indexOf' | 'lastIndexOf', from?: bigint): bigint {
  const at = text[method](part, from === undefined ? undefined : substring(text, 0n, from).length);
  return BigInt(at < 0 ? -1 : runeCount(text.slice(0, at)));
}

function split(text: string, separator: string, limit = -1n): string[] {
  const [parts, most] = [separator ? text.split(separator) : [...text], Number(limit)];
  if (most < 0 || parts.length <= most) return parts;
  return most ? [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)] : [];
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const parts = old ? text.split(old) : ['', ...text, ''];
  return parts.reduce((done, part, index) => done + (limit < 0 || index <= limit ? replacement : old) + part);
}

function toText(value: Value): string {
  if (typeof value !== 'object') return String(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (value instanceof Opaque && typeof value.value === 'string') return value.value;
  if (value instanceof Opaque && value.type === 'duration') return `${Number(value.value) / 1e9}s`;
  if (value instanceof Opaque && value.type === 'timestamp')
    return dateOf(value.value as bigint)
      .toISOString()
      .replace(/\.?0*Z$/, 'Z');
  throw new Unsupported(`a ${typeOf(value)} cannot be written as text here`);
}

function format(template: string, values: readonly Value[]): string {
  let next = 0;
  return template.replace(/%(.)/g, (_match, verb: string) => {
    if (verb === '%') return verb;
    if (verb !== 's' && verb !== 'd') throw new Unsupported(`the format %${verb} is not implemented`);
    return toText(values[next++] ?? null);
  });
}

const dateOf = (nanoseconds: bigint): Date => new Date(Number(nanoseconds / 1_000_000n));
const invalid = (type: string, text: unknown): never => fail(`${JSON.stringify(text)} is not a valid ${type}`);
const truncate = (value: number): bigint =>
  Number.isFinite(value) ? int(BigInt(Math.trunc(value))) : fail('overflow');
const flatten = (list: readonly Value[], depth = 1n): Value[] =>
  list.flatMap((item) => (isList(item) && depth > 0 ? flatten(item, depth - 1n) : [item]));
const subset = (list: readonly Value[], of: readonly Value[]): boolean => list.every((item) => contains(of, item));

function extreme(list: readonly Value[], sign: number): Value {
  return list.length ? list.reduce((a, b) => (compare(b, a) * sign > 0 ? b : a)) : fail('the list is empty');
}

const TIME_PARTS: Readonly<Record<string, (date: Date) => number>> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};
const DURATION_UNITS = {
  getHours: 3600n * SECOND,
  getMinutes: 60n * SECOND,
  getSeconds: SECOND,
  getMilliseconds: 1_000_000n,
};

export const STANDARD: readonly Overload[] = [
  overload('dyn', ['any'], (value) => value),
  overload('type', ['any'], (value) => new Opaque('type', typeOf(value))),
  ...(['bool', 'int', 'double', 'bytes', 'duration', 'timestamp'] as const).map((type) =>
    overload(type, [type], (value) => value),
  ),
  overload('string', ['any'], toText),
  overload('bytes', ['string'], (text) => Buffer.from(text)),
  overload(
    'bool',
    ['string'],
    (text) =>
      /^(1|t|T|true|True|TRUE)$/.test(text) || (!/^(0|f|F|false|False|FALSE)$/.test(text) && invalid('bool', text)),
  ),
  overload('int', ['double'], truncate),
  overload('int', ['string'], (text) => (/^[-+]?\d+$/.test(text) ? int(BigInt(text)) : invalid('int', text))),
  overload('int', ['timestamp'], ({ value }) => value / SECOND),
  overload('uint', ['int'], (value) => (value < 0 ? fail('unsigned integer overflow') : value)),
  overload('uint', ['double'], (value) => (value < 0 ? fail('unsigned integer overflow') : truncate(value))),
  overload('uint', ['string'], (text) => (/^\d+$/.test(text) ? BigInt(text) : invalid('uint', text))),
  overload('double', ['int'], Number),
  overload('double', ['string'], (text) =>
    /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : invalid('double', text),
  ),
  overload('duration', ['string'], (text) => new Opaque('duration', parseDuration(text) ?? invalid('duration', text))),
  overload('timestamp', ['string'], (text) => new Opaque('timestamp', parseTime(text) ?? invalid('timestamp', text))),
  overload('timestamp', ['int'], (seconds) => new Opaque('timestamp', seconds * SECOND)),
  ...Object.entries(TIME_PARTS).map(([name, part]) =>
    overload(name, ['timestamp'], ({ value }) => BigInt(part(dateOf(value)))),
  ),
  ...Object.entries(DURATION_UNITS).map(([name, unit]) => overload(name, ['duration'], ({ value }) => value / unit)),

  overload('size', ['string'], (text) => BigInt(runeCount(text))),
  overload('size', ['list'], (list) => BigInt(list.length)),
  overload('size', ['map'], (map) => BigInt(map.keys().length)),
  overload('size', ['bytes'], (bytes) => BigInt(bytes.length)),

  overload('contains', ['string', 'string'], (text, part) => text.includes(part)),
  overload('startsWith', ['string', 'string'], (text, part) => text.startsWith(part)),
  overload('endsWith', ['string', 'string'], (text, part) => text.endsWith(part)),
  overload('matches', ['string', 'string'], (text, pattern) => regex(pattern).test(text)),
  overload('find', ['string', 'string'], (text, pattern) => findAll(text, pattern, 1n)[0] ?? ''),
  overload('findAll', ['string', 'string'], findAll),
  overload('findAll', ['string', 'string', 'int'], findAll),
  overload('charAt', ['string', 'int'], (text, index) => slice([...text, ''], index, index + 1n).join('')),
  overload('substring', ['string', 'int'], substring),
  overload('substring', ['string', 'int', 'int'], substring),
  overload('split', ['string', 'string'], split),
  overload('split', ['string', 'string', 'int'], split),
  overload('replace', ['string', 'string', 'string'], replace),
  overload('replace', ['string', 'string', 'string', 'int'], replace),
  overload('lowerAscii', ['string'], (text) => text.replace(/[A-Z]+/g, (part) => part.toLowerCase())),
  overload('upperAscii', ['string'], (text) => text.replace(/[a-z]+/g, (part) => part.toUpperCase())),
  overload('trim', ['string'], (text) => text.trim()),
  overload('format', ['string', 'list'], format),
  overload('strings.quote', ['string'], (text) => JSON.stringify(text)),
  overload('join', ['list'], (list) => list.map(toText).join('')),
  overload('join', ['list', 'string'], (list, separator) => list.map(toText).join(separator)),
  ...(['indexOf', 'lastIndexOf'] as const).flatMap((name) => [
    overload(name, ['string', 'string'], (text, part) => search(text, part, name)),
    overload(name, ['string', 'string', 'int'], (text, part, from) => search(text, part, name, from)),
    overload(name, ['list', 'any'], (list, item) => BigInt(list.map((other) => equals(other, item))[name](true))),
  ]),

  overload('isSorted', ['list'], (list) =>
    list.every((item, index) => !index || compare(list[index - 1] as Value, item) <= 0),
  ),
  overload('sum', ['list'], (list) => (list.length ? list.reduce((a, b) => add(a, b)) : 0n)),
  overload('min', ['list'], (list) => extreme(list, -1)),
  overload('max', ['list'], (list) => extreme(list, 1)),
  overload('sort', ['list'], (list) => list.toSorted(compare)),
  overload('reverse', ['list'], (list) => list.toReversed()),
  overload('distinct', ['list'], (list) => list.filter((item, index) => !contains(list.slice(0, index), item))),
  overload('slice', ['list', 'int', 'int'], slice),
  overload('flatten', ['list'], flatten),
  overload('flatten', ['list', 'int'], flatten),
  overload('first', ['list'], (list) => optional(list[0])),
  overload('last', ['list'], (list) => optional(list.at(-1))),
  overload('sets.contains', ['list', 'list'], (a, b) => subset(b, a)),
  overload('sets.equivalent', ['list', 'list'], (a, b) => subset(a, b) && subset(b, a)),
  overload('sets.intersects', ['list', 'list'], (a, b) => a.some((item) => contains(b, item))),

  overload('optional.of', ['any'], optional),
  overload('optional.none', [], () => none),
  overload('hasValue', ['optional'], ({ value }) => value !== undefined),
  overload('value', ['optional'], ({ value }) => (value === undefined ? fail('the optional has no value') : value)),
];
