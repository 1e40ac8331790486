import type { Rule } from '../rule';
import { duplicateObject } from './duplicate-object';
import { selectorMatchesNone } from './selector-matches-none';
import { selectorOverlap } from './selector-overlap';

/** The built-in checks, under their headings on the reference page. */
export const TOPICS: Readonly<Record<string, readonly Rule[]>> = {
  Selectors: [selectorOverlap, selectorMatchesNone],
  'Order and retention': [duplicateObject],
};

export const RULES: readonly Rule[] = Object.values(TOPICS).flat();
