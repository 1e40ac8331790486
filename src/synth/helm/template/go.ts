/** The spelling of Go templates. */

export const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** Helm deletes this text from whatever a template writes. */
export const NO_VALUE = '<no value>';

/** The characters that Helm's `toYaml` loses or misplaces, as the inside of a character class. */
export const UNPRINTABLE = '\x7f-\x9f\u2028\u2029\ufffe\uffff';

const NEEDS_ESCAPES = new RegExp(`[${UNPRINTABLE}]|${NO_VALUE}`);

/** Whether a text would be damaged on its way through an ordinary template. */
export const needsEscapes = (text: string): boolean => NEEDS_ESCAPES.test(text);

/** A pipeline as an operand: in parentheses, unless it is one word. */
export function operand(code: string): string {
  if (!code.includes(' ')) return code;
  let bare = code.replace(/"(?:[^"\\]|\\.)*"/g, '""');
  for (let last = ''; bare !== last;) [last, bare] = [bare, bare.replace(/\([^()]*\)/g, '_')];
  return bare.includes(' ') ? `(${code})` : code;
}

export const call = (name: string, ...args: string[]): string => [name, ...args.map(operand)].join(' ');

/** JSON, with the characters escaped that YAML forbids, and Helm's own mark for a missing value. */
export const escaped = (json: string): string =>
  json.replace(/<(?=no value>)|[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, (char) => {
    return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });

export const constant = (value: unknown): string => escaped(JSON.stringify(value) ?? 'nil');

/** A line of control that leaves no trace in the output. */
export const action = (code: string): string => `{{- ${code} }}`;

/** Statements, after which the text starts on the very first line. */
export const trimmed = (statements: readonly string[]): string[] =>
  statements.map((line, index) => (index === statements.length - 1 ? line.replace(/ }}$/, ' -}}') : line));

/** Text that a template writes unchanged. A last brace would join an action that follows. */
export const verbatim = (text: string): string => text.replace(/\{\{+|\{$/g, '{{`$&`}}');

export const indented = (lines: readonly string[], indent: string): string[] =>
  lines.map((line) => line && indent + line);

/** A long `and` or `or`, with each operand on a line of its own. */
export function folded(code: string, indent = ''): string {
  if (code.length <= 110 || !/^(and|or) /.test(code)) return code;
  let depth = 0;
  return code.replace(/"(?:[^"\\]|\\.)*"|[() ]/g, (token) => {
    depth += Number(token === '(') - Number(token === ')');
    return token === ' ' && depth === 0 ? `\n${indent}  ` : token;
  });
}
