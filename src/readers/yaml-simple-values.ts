/**
 * The values that the quick reader finds after a key or a dash. `outer` is the column of that key or dash, beyond which
 * any further line of the value must be indented.
 */
import { setOwn } from '../core/manifest';
import { plainScalar } from './yaml-scalars';
import { type Cursor, DEEPEST, GIVE_UP, indentOf } from './yaml-simple-cursor';

const PLAIN = /^(?:[^-?:,[\]{}#&*!|>'"%@`]|-[^ \n])/;
const NOT_PLAIN = /:(?:[ \n]|$)|[ \n]#/;
const PLAIN_IN_BRACKETS =
  /(?:[^-?:,[\]{}#&*!|>'"%@` ]|-(?=[^ ,[\]{}]))(?:[^ :,[\]{}]|:(?=[^ ,[\]{}])| +(?=[^ #:,[\]{}]))*/y;
const QUOTED = /"[^"\\]*(?:\\["\\nt][^"\\]*)*"|'[^']*(?:''[^']*)*'(?!')/y;
const BLOCK_HEADER = /([|>])(-?)(?: +#.*| *)$/y;
/** A pattern with a repeated group needs stack in proportion to its text. */
const LONGEST_MATCHED = 100_000;

function matchAt(pattern: RegExp, text: string, start: number): string | undefined {
  if (text.length > LONGEST_MATCHED) throw GIVE_UP;
  pattern.lastIndex = start;
  return pattern.test(text) ? text.slice(start, pattern.lastIndex) : undefined;
}

/** Unlike `trim`, it leaves the spaces beyond ASCII, which YAML takes for text. */
function trimmed(line: string, start: number, end = line.length): string {
  let last = end;
  while (last > start && line.charCodeAt(last - 1) === 32) last--;
  return line.slice(start, last);
}

/** One line break stands for a space, and each further one for itself. */
const folded = (lines: readonly string[]): string =>
  lines.join('\n').replace(/\n(\n*)/g, (_all, further: string) => further || ' ');

function resolved(text: string): unknown {
  const value = plainScalar(text);
  if (typeof value === 'number' && !Number.isFinite(value)) throw GIVE_UP;
  return value;
}

function unquoted(text: string): string {
  if (text[0] === "'") return text.slice(1, -1).replaceAll("''", "'");
  return text.includes('\\') ? (JSON.parse(text.replaceAll('\n', '\\n')) as string) : text.slice(1, -1);
}

/** A scalar that starts on the line `first`, joined with all the deeper lines below it. Moves past them. */
function withContinuation(cursor: Cursor, first: number, start: number, outer: number): string {
  const parts = [trimmed(cursor.lines[first] as string, start)];
  for (cursor.at = first; cursor.at + 1 < cursor.lines.length; cursor.at++) {
    const line = cursor.lines[cursor.at + 1] as string;
    const indent = indentOf(line);
    if (indent <= outer && indent < line.length) break;
    parts.push(trimmed(line, indent));
  }
  while (parts.at(-1) === '') parts.pop();
  cursor.next();
  return folded(parts);
}

function plain(cursor: Cursor, outer: number): unknown {
  const { at, line, column } = cursor;
  const comment = line.indexOf(' #', column);
  cursor.next();
  const text =
    cursor.column > outer
      ? withContinuation(cursor, at, column, outer)
      : trimmed(line, column, comment < 0 ? line.length : comment);
  if (!PLAIN.test(text) || NOT_PLAIN.test(text)) throw GIVE_UP;
  return resolved(text);
}

function quoted(cursor: Cursor, outer: number): string {
  const closed = matchAt(QUOTED, cursor.line, cursor.column);
  if (closed) {
    cursor.column += closed.length;
    leaveLine(cursor);
    return unquoted(closed);
  }
  const text = withContinuation(cursor, cursor.at, cursor.column, outer);
  if (matchAt(QUOTED, text, 0) !== text) throw GIVE_UP;
  return unquoted(text);
}

function leaveLine(cursor: Cursor): void {
  if (!cursor.atLineEnd()) throw GIVE_UP;
  cursor.next();
}

/** Text under `|` or `>`. */
function block(cursor: Cursor, outer: number): string {
  BLOCK_HEADER.lastIndex = cursor.column;
  const [, style, strip] = BLOCK_HEADER.exec(cursor.line) ?? [];
  const first = cursor.lines[cursor.at + 1] ?? '';
  const indent = indentOf(first);
  if (!style || indent <= outer || indent === first.length) throw GIVE_UP;
  const body: string[] = [];
  for (; cursor.at + 1 < cursor.lines.length; cursor.at++) {
    const line = cursor.lines[cursor.at + 1] as string;
    const own = indentOf(line);
    if (line && (own === line.length || (style === '>' && own > indent))) throw GIVE_UP;
    if (line && own < indent) {
      if (own > outer) throw GIVE_UP;
      break;
    }
    body.push(line.slice(indent));
  }
  while (body.at(-1) === '') body.pop();
  cursor.next();
  return (style === '>' ? folded(body) : body.join('\n')) + (strip ? '' : '\n');
}

/** Moves to the next character within brackets, which may be on the next line, and returns it. */
function peek(cursor: Cursor, outer: number): string | undefined {
  if (cursor.atLineEnd()) {
    const { at } = cursor;
    cursor.next();
    if (cursor.at > at + 1 || cursor.column <= outer) throw GIVE_UP;
  }
  return cursor.line[cursor.column];
}

/** A list or map in brackets, or a scalar within one. */
function inBrackets(cursor: Cursor, outer: number, depth: number): unknown {
  const opening = peek(cursor, outer);
  if (opening !== '[' && opening !== '{') {
    const isQuoted = opening === '"' || opening === "'";
    const text = matchAt(isQuoted ? QUOTED : PLAIN_IN_BRACKETS, cursor.line, cursor.column);
    if (!text) throw GIVE_UP;
    cursor.column += text.length;
    return isQuoted ? unquoted(text) : resolved(text);
  }
  if (depth > DEEPEST) throw GIVE_UP;
  const closing = opening === '[' ? ']' : '}';
  const holder: unknown[] | Record<string, unknown> = opening === '[' ? [] : {};
  cursor.column++;
  while (peek(cursor, outer) !== closing) {
    if (Array.isArray(holder)) {
      cursor.found?.add(holder, holder.length, cursor.at);
      holder.push(inBrackets(cursor, outer, depth + 1));
    } else setOwn(holder, cursor.key(holder), inBrackets(cursor, outer, depth + 1));
    const after = peek(cursor, outer);
    if (after === ',') cursor.column++;
    else if (after !== closing) throw GIVE_UP;
  }
  cursor.column++;
  return holder;
}

/** Reads anything but a block map or list, and moves to the line after it. */
export function readValue(cursor: Cursor, outer: number, depth: number): unknown {
  switch (cursor.line[cursor.column]) {
    case '"':
    case "'":
      return quoted(cursor, outer);
    case '|':
    case '>':
      return block(cursor, outer);
    case '[':
    case '{': {
      const value = inBrackets(cursor, outer, depth);
      leaveLine(cursor);
      return value;
    }
    default:
      return plain(cursor, outer);
  }
}
