import type { Problem } from '../../core/check';
import { isRecord } from '../../core/manifest';
import { PLAN_WINDOWS } from '../effective/policies';
import { type Fields, text, walk } from '../lib/fields';
import { parseDuration } from '../lib/go';
import { LIMIT_POLICIES } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';

const SECOND = 1_000_000_000n;

const NEGATIVE: Problem = {
  message: 'is negative, which Kuadrant takes for 0. So requests get 429',
  remedy: 'For no limit, remove it. To refuse every request, write 0.',
};

const TOO_SHORT: Problem = {
  message: 'is under a second, which Kuadrant rounds down to none. So the limit never applies',
  remedy: 'Give a window of 1s or more, and raise the limit to match.',
};

const isNegative = (limit: unknown): boolean => typeof limit === 'number' && limit < 0;

/** A limit of 0 refuses every request, whatever its window. */
function isTooShort({ limit, window }: Fields): boolean {
  if (typeof limit !== 'number' || limit <= 0) return false;
  return (parseDuration(text(window) ?? '') ?? SECOND) < SECOND;
}

export const unusableRate: BuiltInCheck = {
  id: 'unusable-rate',
  severity: 'warning',
  summary: 'A rate has a negative limit, or a window of less than a second.',
  reason:
    'The API server accepts both. A negative limit does not mean unlimited, and refuses every request. Limitador ' +
    'counts in whole seconds, so a shorter window limits nothing.',
  remedy: 'Give a limit of 0 or more, and a window of 1s or more.',
  run(input, report) {
    for (const policy of input.ofKinds(LIMIT_POLICIES)) {
      walk(policy.manifest.spec, ['spec'], (key, value, path) => {
        const isCount = key === 'limit' || Object.hasOwn(PLAN_WINDOWS, key);
        if (isCount && isNegative(value)) report(policy, { field: [...path], ...NEGATIVE });
        if (isRecord(value) && isTooShort(value)) report(policy, { field: [...path, 'window'], ...TOO_SHORT });
      });
    }
  },
};
