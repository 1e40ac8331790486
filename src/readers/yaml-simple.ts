/**
 * A quick reader for the YAML that programs print and that most people write: maps and lists, as blocks or in brackets,
 * plain and quoted scalars, text blocks and comments. It gives up on everything else, valid or not, such as anchors and
 * tags, so that the full parser alone has to judge and to explain.
 */
import { setOwn } from '../core/manifest';
import { Cursor, DEEPEST, GIVE_UP, type Lines } from './yaml-simple-cursor';
import { readValue } from './yaml-simple-values';

/** Tabs, control characters, and the spaces and line breaks beyond ASCII, each of which has rules of its own. */
const UNUSUAL = /[^\n -~\xa1-\u2027\u202a-\ufefe]/;
const DOCUMENT_START = /^---(?: +#.*| *)$/;

/** A value that has a line or the rest of an item to itself, where a block map or list can start. */
function node(cursor: Cursor, outer: number, depth: number): unknown {
  if (depth > DEEPEST) throw GIVE_UP;
  if (cursor.atItem()) return list(cursor, depth);
  return outer < 0 || cursor.atKey() ? map(cursor, depth) : readValue(cursor, outer, depth);
}

function list(cursor: Cursor, depth: number): unknown[] {
  const { column } = cursor;
  const items: unknown[] = [];
  while (cursor.column === column && cursor.atItem()) {
    cursor.found?.add(items, items.length, cursor.at);
    cursor.column++;
    if (cursor.atLineEnd()) throw GIVE_UP;
    items.push(node(cursor, column, depth + 1));
  }
  if (cursor.column > column) throw GIVE_UP;
  return items;
}

function map(cursor: Cursor, depth: number): Record<string, unknown> {
  const { column } = cursor;
  const fields: Record<string, unknown> = {};
  while (cursor.column === column) {
    const key = cursor.key(fields);
    if (!cursor.atLineEnd()) setOwn(fields, key, readValue(cursor, column, depth + 1));
    else {
      cursor.next();
      const nested = cursor.column > column || (cursor.column === column && cursor.atItem());
      setOwn(fields, key, nested ? node(cursor, column, depth + 1) : null);
    }
  }
  if (cursor.column > column) throw GIVE_UP;
  return fields;
}

/**
 * One document, with the index of the line on which its content starts. Undefined when it takes the full parser.
 *
 * @param asKubectl reads the key `on` as `true`. Otherwise keys stay as written.
 * @param found is told where each key and item is.
 */
export function readSimpleYaml(
  text: string,
  asKubectl: boolean,
  found?: Lines,
): { value: unknown; line: number } | undefined {
  if (UNUSUAL.test(text)) return undefined;
  const cursor = new Cursor(text.split('\n'), asKubectl, found);
  cursor.next();
  if (DOCUMENT_START.test(cursor.line)) cursor.next();
  if (cursor.column < 0) return undefined;
  try {
    const line = cursor.at;
    const value = node(cursor, -1, 0);
    return cursor.column < 0 ? { value, line } : undefined;
  } catch (error) {
    if (error === GIVE_UP) return undefined;
    throw error;
  }
}
