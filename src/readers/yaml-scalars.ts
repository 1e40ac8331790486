const WORDS = new Map<string, boolean | null | number>([
  ...'y Y yes Yes YES on On ON true True TRUE'.split(' ').map((word) => [word, true] as const),
  ...'n N no No NO off Off OFF false False FALSE'.split(' ').map((word) => [word, false] as const),
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...['.nan', '.NaN', '.NAN'].map((word) => [word, NaN] as const),
  ...['.inf', '.Inf', '.INF'].flatMap((word) => [
    [word, Infinity] as const,
    [`+${word}`, Infinity] as const,
    [`-${word}`, -Infinity] as const,
  ]),
]);
const LONGEST_WORD = Math.max(...[...WORDS.keys()].map(({ length }) => length));
const PREFIXED = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

/**
 * What kubectl and Helm make of an unquoted scalar. It is neither YAML 1.1 nor 1.2: `on` is true and `0755` is octal,
 * but so is `0o17`, while dates and `1:30` stay text.
 */
export function plainScalar(text: string): string | number | boolean | null {
  const word = text.length > LONGEST_WORD ? undefined : WORDS.get(text);
  if (word !== undefined) return word;
  if (!'-+.0123456789'.includes(text.charAt(0))) return text;
  // After a leading point, an underscore counts only between digits.
  const digits = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  const [, sign, prefixed] = PREFIXED.exec(digits) ?? [];
  if (prefixed) {
    const size = Number(prefixed.replace(/^0(?=\d)/, '0o'));
    if (size < 2 ** 64) return sign === '-' ? 0 - size : size;
  }
  return DECIMAL.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) + 0 : text;
}
