import type { RE2JS } from 're2js';
import { loadLibrary } from './library';

const compiled = new Map<string, RE2JS>();
const MOST_KEPT = 2000;

/** A regular expression as Go reads it. It never backtracks, so no pattern can stall a run. Throws if malformed. */
export function goRegex(pattern: string): RE2JS {
  let regex = compiled.get(pattern);
  if (!regex) {
    regex = loadLibrary<typeof import('re2js')>('re2js', () => require('re2js')).RE2JS.compile(pattern);
    if (compiled.size >= MOST_KEPT) compiled.clear();
    compiled.set(pattern, regex);
  }
  return regex;
}
