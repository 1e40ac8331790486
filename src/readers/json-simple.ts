import { isRecord } from '../core/manifest';

const START = /^\s*(\[\s*)?\{/;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g;
const DEEPEST = 60;
const LONGEST = 4_000_000;

/** How many keys a value holds. NaN where the full parser reads it otherwise or refuses it. */
function keysIn(value: unknown, depth: number): number {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0) ? 0 : NaN;
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > DEEPEST) return NaN;
  const children = Object.values(value);
  return children.reduce<number>((sum, child) => sum + keysIn(child, depth + 1), isRecord(value) ? children.length : 0);
}

/**
 * A JSON object, or a list of them, with the index of the line on which the first one starts. Undefined when it takes
 * the full parser, as a repeated key does, which `JSON.parse` would drop in silence.
 */
export function readSimpleJson(text: string): { value: unknown; line: number } | undefined {
  const start = START.exec(text)?.[0];
  if (start === undefined || text.length > LONGEST) return undefined;
  let value: unknown;
  try {
    // An item that was cut from a List keeps its comma.
    value = JSON.parse(text.endsWith(',]') ? `${text.slice(0, -2)}]` : text);
  } catch {
    return undefined;
  }
  let written = 0;
  for (const [, colon] of text.matchAll(STRING)) if (colon) written++;
  if (written !== keysIn(value, 0) || ![value].flat().every(isRecord)) return undefined;
  return { value, line: start.split('\n').length - 1 };
}
