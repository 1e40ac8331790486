import { setOwn } from '../core/manifest';
import { plainScalar } from './yaml-scalars';

/**
 * A quick reader for the YAML that programs print: block maps and lists, scalars on one line, and literal blocks.
 * It gives up on everything else, valid or not, so that the full parser alone has to judge and to explain.
 */

/** Tabs, control characters, and the spaces and line breaks beyond ASCII, each of which has rules of its own. */
const UNUSUAL = /[^\n -~\xa1-\u2027\u202a-\ufefe]/;
const KEY = /(\w[\w./-]{0,500}|"[\w./:-]{0,500}"):(?: +|$)/y;
const PLAIN = /^(?:[^-?:,[\]{}#&*!|>'"%@`]|-[^ ])/;
const NOT_PLAIN = /: | #|[: ]$/;
const DOUBLE_QUOTED = /^"[^"\\]*(?:\\["\\nt][^"\\]*)*"$/;
const SINGLE_QUOTED = /^'[^']*(?:''[^']*)*'$/;
const LONGEST_QUOTED = 100_000;
const DEEPEST = 60;
const GIVE_UP = Symbol('not simple');

function indentOf(line: string, from = 0): number {
  let at = from;
  while (line.charCodeAt(at) === 32) at++;
  return at;
}

function scalar(text: string): unknown {
  if (text === '{}') return {};
  if (text === '[]') return [];
  if (PLAIN.test(text) && !NOT_PLAIN.test(text)) {
    const value = plainScalar(text);
    if (typeof value !== 'number' || Number.isFinite(value)) return value;
  } else if (text.length <= LONGEST_QUOTED) {
    if (DOUBLE_QUOTED.test(text)) return JSON.parse(text);
    if (SINGLE_QUOTED.test(text)) return text.slice(1, -1).replaceAll("''", "'");
  }
  throw GIVE_UP;
}

class Reader {
  /** The index of the current line. */
  at = -1;
  line = '';
  /** Where the unread part of the line starts, or -1 at the end of the text. */
  column = 0;

  constructor(
    private readonly lines: readonly string[],
    private readonly asKubectl: boolean,
  ) {}

  /** Moves to the next line that is neither blank nor a comment. */
  next(): void {
    for (let line; (line = this.lines[++this.at]) !== undefined;) {
      this.column = indentOf((this.line = line));
      if (this.column < line.length && line[this.column] !== '#') return;
    }
    [this.line, this.column] = ['', -1];
  }

  collection(depth: number): unknown {
    if (depth > DEEPEST) throw GIVE_UP;
    return this.atItem() ? this.list(depth) : this.map(depth);
  }

  private atItem(): boolean {
    return this.line.startsWith('- ', this.column);
  }

  private key(): RegExpExecArray | null {
    KEY.lastIndex = this.column;
    return KEY.exec(this.line);
  }

  private list(depth: number): unknown[] {
    const { column } = this;
    const list: unknown[] = [];
    while (this.column === column && this.atItem()) {
      this.column = indentOf(this.line, column + 1);
      list.push(this.atItem() || this.key() ? this.collection(depth + 1) : this.rest(this.column, column));
    }
    if (this.column > column) throw GIVE_UP;
    return list;
  }

  private map(depth: number): Record<string, unknown> {
    const { column } = this;
    const map: Record<string, unknown> = {};
    while (this.column === column) {
      const match = this.key();
      if (!match?.[1]) throw GIVE_UP;
      const [, written] = match;
      const plain = this.asKubectl ? String(plainScalar(written)) : written;
      const key = written.startsWith('"') ? written.slice(1, -1) : plain;
      if (Object.hasOwn(map, key)) throw GIVE_UP;
      const start = column + match[0].length;
      if (start < this.line.length) setOwn(map, key, this.rest(start, column));
      else {
        this.next();
        const nested = this.column > column || (this.column === column && this.atItem());
        setOwn(map, key, nested ? this.collection(depth + 1) : null);
      }
    }
    if (this.column > column) throw GIVE_UP;
    return map;
  }

  /** The value that fills the rest of the line. @param outer the column of its key or dash */
  private rest(start: number, outer: number): unknown {
    const text = this.line.slice(start);
    const value = text === '|' || text === '|-' ? this.literal(outer) + (text === '|' ? '\n' : '') : scalar(text);
    this.next();
    return value;
  }

  private literal(outer: number): string {
    const first = this.lines[this.at + 1] ?? '';
    const indent = indentOf(first);
    if (indent <= outer || indent === first.length) throw GIVE_UP;
    const body: string[] = [];
    for (let line; (line = this.lines[this.at + 1]) !== undefined; this.at++) {
      const own = indentOf(line);
      if (line && own === line.length) throw GIVE_UP;
      if (line && own < indent) {
        if (own > outer) throw GIVE_UP;
        break;
      }
      body.push(line.slice(indent));
    }
    while (body.at(-1) === '') body.pop();
    return body.join('\n');
  }
}

/**
 * One document, with the index of the line on which its content starts. Undefined when it takes the full parser.
 *
 * @param asKubectl reads the key `on` as `true`. Otherwise keys stay as written.
 */
export function readSimpleYaml(text: string, asKubectl: boolean): { value: unknown; line: number } | undefined {
  if (!text.endsWith('\n') || UNUSUAL.test(text)) return undefined;
  const reader = new Reader(text.split('\n'), asKubectl);
  reader.next();
  if (reader.line === '---') reader.next();
  if (reader.column < 0) return undefined;
  try {
    const line = reader.at;
    const value = reader.collection(0);
    return reader.column < 0 ? { value, line } : undefined;
  } catch (error) {
    if (error === GIVE_UP) return undefined;
    throw error;
  }
}
