import type { IConstruct } from 'constructs';
import type { Check } from '../core/check';
import { UmbrellaError } from '../core/finding';
import { mark, marksOf } from '../tree/marks';
import { CHECK_ID } from './exemptions';
import { fields, text } from './lib/fields';

/** A user's check, once it is known to be whole. `source` names where it comes from. */
export function asCheck(value: unknown, source: string): Check {
  const check = fields(value);
  const lacks = [
    !CHECK_ID.test(text(check.id) ?? '') && 'an id of lower-case words joined by dashes',
    check.severity !== 'error' && check.severity !== 'warning' && 'a severity of "error" or "warning"',
    ...['summary', 'reason', 'remedy'].map((key) => !text(check[key]) && `a ${key}`),
    typeof check.run !== 'function' && 'a run function',
  ].filter(Boolean);
  if (lacks.length > 0)
    throw new UmbrellaError(`${source}: the check ${text(check.id) ?? 'given'} needs ${lacks.join(', ')}.`);
  return value as Check;
}

/** Runs a check of your own whenever a stack is synthesized. On the `App`, it holds for all of the app's stacks. */
export function addCheck(scope: IConstruct, check: Check): void {
  mark(scope, { checks: [...(marksOf(scope)?.checks ?? []), asCheck(check, scope.node.path || 'App')] });
}
