/** The quick reader's place in a text, and the keys that it finds there. */
import { plainScalar } from './yaml-scalars';

/** Thrown where the text takes the full parser. */
export const GIVE_UP = Symbol('not simple');
export const DEEPEST = 60;

const KEY = /([\w.][\w./:-]{0,500}|"[^"\\]{0,500}"|'[^']{0,500}'):(?: +|$)/y;

export function indentOf(line: string, from = 0): number {
  let at = from;
  while (at < line.length && line.charCodeAt(at) === 32) at++;
  return at;
}

/** By map or list: the index of the line on which each of its keys or items starts. */
export class Lines {
  readonly #starts = new Map<unknown, Map<string | number, number>>();

  add(holder: object, key: string | number, line: number): void {
    this.#starts.set(holder, (this.#starts.get(holder) ?? new Map<string | number, number>()).set(key, line));
  }

  /** As `YamlDocument.lineOf`, but from 0. Undefined when not even the first step of the path exists. */
  find(root: unknown, path: readonly (string | number)[]): number | undefined {
    let holder = root;
    let line: number | undefined;
    for (const step of path) {
      const starts = this.#starts.get(holder);
      const sought = Array.isArray(holder) ? Number(step) : String(step);
      const isAlike = (key: string | number): boolean => String(key).toLowerCase() === String(sought).toLowerCase();
      const key = starts?.has(sought) ? sought : [...(starts?.keys() ?? [])].find(isAlike);
      if (key === undefined) break;
      line = starts?.get(key);
      holder = (holder as Record<string | number, unknown>)[key];
    }
    return line;
  }
}

export class Cursor {
  /** The index of the current line. */
  at = -1;
  line = '';
  /** Where the unread part of the line starts, or -1 at the end of the text. */
  column = 0;

  constructor(
    readonly lines: readonly string[],
    private readonly asKubectl: boolean,
    readonly found?: Lines,
  ) {}

  /** Moves to the next line that is neither blank nor a comment. */
  next(): void {
    while (++this.at < this.lines.length) {
      this.line = this.lines[this.at] as string;
      this.column = indentOf(this.line);
      if (this.column < this.line.length && this.line[this.column] !== '#') return;
    }
    this.line = '';
    this.column = -1;
  }

  /** Moves past spaces, and tells whether no more than a comment is left of the line. */
  atLineEnd(): boolean {
    const { line } = this;
    this.column = indentOf(line, this.column);
    return this.column === line.length || (line[this.column] === '#' && line[this.column - 1] === ' ');
  }

  atItem(): boolean {
    return this.line.startsWith('- ', this.column);
  }

  atKey(): boolean {
    KEY.lastIndex = this.column;
    return KEY.test(this.line);
  }

  /** Reads a new key of a map, with its colon. */
  key(map: object): string {
    KEY.lastIndex = this.column;
    const written = KEY.exec(this.line)?.[1];
    if (!written) throw GIVE_UP;
    this.column = KEY.lastIndex;
    const isQuoted = written[0] === '"' || written[0] === "'";
    const key = isQuoted ? written.slice(1, -1) : this.asKubectl ? String(plainScalar(written)) : written;
    if (Object.hasOwn(map, key)) throw GIVE_UP;
    this.found?.add(map, key, this.at);
    return key;
  }
}
