import type { Schema } from '../apis/schema';

const fold = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

/** The candidate that a word most resembles, and whether it is close enough to be a slip of the hand. */
export function nearest(word: string, candidates: readonly string[]): { name: string; close: boolean } | undefined {
  // Only a run that has already failed needs this library.
  const { distance } = require('fastest-levenshtein') as typeof import('fastest-levenshtein');
  const typed = fold(word).slice(0, 100);
  let best: { name: string; score: number } | undefined;
  for (const name of candidates) {
    const real = fold(name);
    const edits = distance(typed, real) / Math.max(typed.length, real.length, 1);
    const partOf = Math.min(typed.length, real.length) >= 4 && (real.includes(typed) || typed.includes(real));
    const score = partOf ? edits / 2 : edits;
    if (!best || score < best.score) best = { name, score };
  }
  return best && { name: best.name, close: best.score <= 0.5 };
}

const keysOf = (schema: Schema | undefined): string[] =>
  Object.entries(schema?.properties ?? {})
    .filter(([, field]) => !field['x-lifecycle']?.removedIn)
    .map(([key]) => key);

/** What to do about a key that `schema` lacks. It may be misspelt, or indented one level too far or too little. */
export function unknownKeyRemedy(key: string, schema: Schema, parent: Schema | undefined): string {
  const same = (name: string): boolean => fold(name) === fold(key);
  const known = keysOf(schema);
  const here = nearest(key, known);
  if (here && same(here.name)) return `Did you mean "${here.name}"?`;

  const hints = here?.close ? [`Did you mean "${here.name}"?`] : [];
  const section = keysOf(parent).find((name) => parent?.properties?.[name] === schema);
  const prefixed = section && keysOf(parent).find((name) => fold(name) === fold(section + key));
  if (prefixed) return `Write it one level up, as "${prefixed}".`;
  const above = keysOf(parent).find(same);
  if (above) hints.push(`"${above}" belongs one level up.`);
  const below = known.flatMap((section) => {
    const field = schema.properties?.[section];
    const inner = keysOf(field?.items ?? field).find(same);
    return inner ? [`"${section}${field?.items ? '[]' : ''}.${inner}"`] : [];
  });
  if (below.length > 0) hints.push(`It belongs one level down, as ${below.join(' or ')}.`);
  if (hints.length > 0) return hints.join(' ');
  if (!here) return 'Remove it: this section takes no keys.';
  return `The nearest key is "${here.name}". Known here: ${known.join(', ')}.`;
}
