/**
 * Writes JSON data as YAML that YAML 1.1, YAML 1.2 and kubectl all read back unchanged. General libraries are several
 * times slower, and each leaves some string bare that kubectl takes for a number. Here a string is bare only if it is
 * on a short allow-list.
 */
import { isShared } from '../../serializer/shared';

/** Starts as a word, a path or a flag does, or is an amount with a unit, such as `500m`. */
const PLAIN = /^(?:(?:[A-Za-z/]|--[A-Za-z])[\w ./:@=+,;()'<>*?!%$~-]*|\d+(?:[kmsh]|ms|[KMGTP]i?))$/;
/** Among those: what ends a scalar early, and what some parser reads as another type. */
const NOT_PLAIN = /: |[: ]$|^(?:y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$/i;
/** Characters that YAML forbids or takes for line breaks, and that JSON leaves unescaped. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** A block cannot show leading or trailing white space, nor anything that needs an escape. */
const NOT_BLOCK =
  /^\s|[ \t]$|[ \t]\n|\n\n$|[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/u;
/** Parsers look no further than 1,024 bytes for the colon after a key. */
const MAX_SIMPLE_KEY = 300;

/** A YAML document, with keys in the order given. Keys whose value is undefined are left out. */
export function toYaml(value: unknown): string {
  if (typeof value !== 'object' || value === null) return `${scalar(value)}\n`;
  return collection(value, '', TOP) || empty(value).trimStart();
}

/** Several documents. Each starts with `---`, so that streams can be joined as they are. */
export function toYamlStream(values: Iterable<unknown>): string {
  let text = '';
  for (const value of values) text += `---\n${toYaml(value)}`;
  return text;
}

const MAX_REMEMBERED = 5000;
const MAX_REMEMBERED_LENGTH = 4000;

/** Manifests repeat the same few keys and values, and a look-up is cheaper than the patterns. */
function remembered<T extends string | object = string>(compute: (value: T) => string): (value: T) => string {
  const known = new Map<T, string>();
  return (value) => {
    if (typeof value === 'string' && value.length > MAX_REMEMBERED_LENGTH) return compute(value);
    let result = known.get(value);
    if (result === undefined) {
      if (known.size >= MAX_REMEMBERED) known.clear();
      known.set(value, (result = compute(value)));
    }
    return result;
  };
}

/** One depth of nesting. Its pieces are made with `join`, whose result is flat and so is quick to copy many times. */
class Level {
  #deeper?: Level;

  constructor(readonly indent: string) {}

  get deeper(): Level {
    return (this.#deeper ??= new Level(`${this.indent}  `));
  }

  /** From the start of the line to the colon. */
  readonly key = remembered((key) => {
    const [name, { indent }] = [spell(key), this];
    return (name.length > MAX_SIMPLE_KEY ? [indent, '? ', name, '\n', indent, ':'] : [indent, name, ':']).join('');
  });

  /** From after the colon or dash to the end of the last line. */
  readonly text = remembered((text) => {
    if (!text.includes('\n') || NOT_BLOCK.test(text)) return [' ', spell(text), '\n'].join('');
    const lines = `\n${text}`.replace(/\n(?=[^\n])/g, `\n${this.deeper.indent}`);
    return (text.endsWith('\n') ? [' |', lines] : [' |-', lines, '\n']).join('');
  });

  /** The lines of a part that many manifests have in common. */
  readonly shared = remembered((value: object) => {
    const text = entries(value, '', this);
    // Flat, like the other pieces.
    return [text.slice(0, 1), text.slice(1)].join('');
  });
}

const TOP = new Level('');

/** @param dashes what precedes the first entry in place of its indent, when it shares the line of a dash. */
function collection(value: object, dashes: string, level: Level): string {
  if (!isShared(value)) return entries(value, dashes, level);
  const text = level.shared(value);
  return dashes && text ? dashes + text.slice(dashes.length) : text;
}

function entries(value: object, dashes: string, level: Level): string {
  return Array.isArray(value) ? sequence(value, dashes, level) : mapping(value, dashes, level);
}

function mapping(map: object, dashes: string, level: Level): string {
  let text = '';
  for (const key of Object.keys(map)) {
    const value = (map as Record<string, unknown>)[key];
    if (value === undefined) continue;
    text += dashes && !text ? dashes + level.key(key).slice(dashes.length) : level.key(key);
    if (typeof value !== 'object' || value === null) {
      text += leaf(value, level);
    } else {
      const body = collection(value, '', level.deeper);
      text += body ? `\n${body}` : empty(value);
    }
  }
  return text;
}

function sequence(items: readonly unknown[], dashes: string, level: Level): string {
  let text = '';
  for (const item of items) {
    const lead = (!text && dashes) || level.indent;
    if (typeof item !== 'object' || item === null) text += `${lead}-${leaf(item, level)}`;
    else text += collection(item, `${lead}- `, level.deeper) || `${lead}-${empty(item)}`;
  }
  return text;
}

function empty(value: object): string {
  return Array.isArray(value) ? ' []\n' : ' {}\n';
}

function leaf(value: unknown, level: Level): string {
  return typeof value === 'string' ? level.text(value) : ` ${scalar(value)}\n`;
}

function scalar(value: unknown): string {
  if (typeof value === 'string') return spell(value);
  if (value === null || value === undefined) return 'null';
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return String(value);
  // YAML 1.1 takes an exponent only after a decimal point.
  if (Number.isFinite(value)) return String(value).replace(/^(-?\d)e/, '$1.0e');
  throw new TypeError(`${typeof value === 'number' ? value : `A ${typeof value}`} cannot be written to a manifest`);
}

function spell(text: string): string {
  if (PLAIN.test(text) && !NOT_PLAIN.test(text)) return text;
  // Single quotes keep JSON, CEL and patterns free of backslashes.
  if (/["\\]/.test(text) && /^[\x20-\x26\x28-\x7e]*$/.test(text)) return `'${text}'`;
  return JSON.stringify(text).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
