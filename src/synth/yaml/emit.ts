/**
 * Writes JSON data as YAML that YAML 1.1, YAML 1.2 and kubectl all read back unchanged. General libraries are several
 * times slower, and each leaves some string bare that kubectl takes for a number. Here a string is bare only if it is
 * on a short allow-list.
 */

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
  return (Array.isArray(value) ? sequence(value, '', '') : mapping(value, '', '')) || empty(value).trimStart();
}

/** Several documents. Each starts with `---`, so that streams can be joined as they are. */
export function toYamlStream(values: Iterable<unknown>): string {
  let text = '';
  for (const value of values) text += `---\n${toYaml(value)}`;
  return text;
}

/** @param first what precedes the first key, which may share its line with a dash. */
function mapping(map: object, first: string, indent: string): string {
  let text = '';
  let lead = first;
  for (const key of Object.keys(map)) {
    const value = (map as Record<string, unknown>)[key];
    if (value === undefined) continue;
    const name = inline(key);
    const head = name.length > MAX_SIMPLE_KEY ? `${lead}? ${name}\n${indent}:` : `${lead}${name}:`;
    if (typeof value !== 'object' || value === null) {
      text += head + leaf(value, indent);
    } else {
      const inner = deeper(indent);
      const body = Array.isArray(value) ? sequence(value, inner, inner) : mapping(value, inner, inner);
      text += body ? `${head}\n${body}` : head + empty(value);
    }
    lead = indent;
  }
  return text;
}

function sequence(items: readonly unknown[], first: string, indent: string): string {
  let text = '';
  let lead = first;
  for (const item of items) {
    if (typeof item !== 'object' || item === null) {
      text += `${lead}-${leaf(item, indent)}`;
    } else {
      const body = (Array.isArray(item) ? sequence : mapping)(item as unknown[], `${lead}- `, deeper(indent));
      text += body || `${lead}-${empty(item)}`;
    }
    lead = indent;
  }
  return text;
}

const indents: string[] = [];

function deeper(indent: string): string {
  return (indents[indent.length] ??= ' '.repeat(indent.length + 2));
}

function empty(collection: object): string {
  return Array.isArray(collection) ? ' []\n' : ' {}\n';
}

/** A scalar after its colon or dash, to the end of its last line. */
function leaf(value: unknown, indent: string): string {
  if (typeof value !== 'string' || !value.includes('\n') || NOT_BLOCK.test(value)) return ` ${scalar(value)}\n`;
  const lines = value.replace(/\n(?=[^\n])/g, `\n${deeper(indent)}`);
  return value.endsWith('\n') ? ` |\n${deeper(indent)}${lines}` : ` |-\n${deeper(indent)}${lines}\n`;
}

function scalar(value: unknown): string {
  if (typeof value === 'string') return inline(value);
  if (value === null || value === undefined) return 'null';
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return String(value);
  // YAML 1.1 takes an exponent only after a decimal point.
  if (Number.isFinite(value)) return String(value).replace(/^(-?\d)e/, '$1.0e');
  throw new TypeError(`${typeof value === 'number' ? value : `A ${typeof value}`} cannot be written to a manifest`);
}

/** Manifests repeat the same few keys and values, and a look-up is cheaper than the patterns. */
const spellings = new Map<string, string>();
const MAX_SPELLINGS = 20_000;

function inline(text: string): string {
  if (text.length > MAX_SIMPLE_KEY) return spell(text);
  let spelling = spellings.get(text);
  if (spelling === undefined) {
    if (spellings.size >= MAX_SPELLINGS) spellings.clear();
    spellings.set(text, (spelling = spell(text)));
  }
  return spelling;
}

function spell(text: string): string {
  if (PLAIN.test(text) && !NOT_PLAIN.test(text)) return text;
  // Single quotes keep JSON, CEL and patterns free of backslashes.
  if (/["\\]/.test(text) && /^[\x20-\x26\x28-\x7e]*$/.test(text)) return `'${text}'`;
  return JSON.stringify(text).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
