import type { FieldPath } from '../../core/check';
import { PLAN_WINDOWS } from '../effective/policies';
import { type Fields, fields, text, walk } from '../lib/fields';
import { parseDuration } from '../lib/go';
import { LIMIT_POLICIES } from '../lib/kinds';
import type { BuiltInCheck, BuiltInProblem } from '../built-in-check';

const SECOND = 1_000_000_000n;
const RATE_LISTS: readonly unknown[] = ['rates', 'custom'];

const NEGATIVE = 'is negative, which Kuadrant takes for 0. So requests get 429';

const isNegative = (limit: unknown): boolean => typeof limit === 'number' && limit < 0;

/** Its field is relative to the rate. */
function problemOf({ limit, window }: Fields): (BuiltInProblem & { field: FieldPath }) | undefined {
  if (isNegative(limit)) {
    const remedy = 'For no limit, remove the whole rate. To refuse every request, write 0.';
    return { field: ['limit'], message: NEGATIVE, remedy };
  }
  const length = parseDuration(text(window) ?? '');
  // A limit of 0 refuses every request, whatever its window.
  if (limit === 0 || length === undefined || length < 0n) return undefined;
  const seconds = length / SECOND;
  if (seconds > 0n && length % SECOND === 0n) return undefined;
  const harm = seconds > 0n ? 'allows more than it says' : 'never applies';
  return {
    field: ['window'],
    harm,
    message: `is rounded down to ${seconds}s by Kuadrant. So this rate ${harm}`,
    remedy: 'Give a window of whole seconds, 1s or more, and scale the limit to match.',
  };
}

export const unusableRate: BuiltInCheck = {
  id: 'unusable-rate',
  severity: 'warning',
  summary: 'A rate has a negative limit, or a window that is not one or more whole seconds.',
  reason:
    'The API server accepts both. A negative limit does not mean unlimited, and refuses every request. Limitador ' +
    'counts in whole seconds, so a window of less than a second limits nothing.',
  remedy: 'Give a limit of 0 or more, and a window of whole seconds.',
  run(input, report) {
    for (const policy of input.ofKinds(LIMIT_POLICIES)) {
      const isPlan = policy.manifest.kind === 'PlanPolicy';
      walk(policy.manifest.spec, ['spec'], (key, value, path) => {
        if (isPlan && Object.hasOwn(PLAN_WINDOWS, key) && isNegative(value)) {
          const remedy = `For no limit, remove ${key}. To refuse every request, write 0.`;
          report(policy, { field: [...path], message: NEGATIVE, remedy });
        }
        const problem = typeof key === 'number' && RATE_LISTS.includes(path.at(-2)) && problemOf(fields(value));
        if (problem) report(policy, { ...problem, field: [...path, ...problem.field] });
      });
    }
  },
};
