import { placeIn, PLACES, verdictOn } from '../cel/places';
import { expressionsOf, KINDS_WITH_EXPRESSIONS, standsAlone } from '../lib/expressions';
import { releaseOf } from '../lib/release';
import type { BuiltInCheck } from '../built-in-check';
import { quote } from '../schema/fault';

export const unusableExpression: BuiltInCheck = {
  id: 'unusable-expression',
  severity: 'error',
  severityNote:
    "A warning for a metric's label, and where some releases of the program take the expression. Under `umbrella check`, " +
    'also for a resource that comes without its target, unless a policy has a plain misspelling or would switch off authentication.',
  summary: 'An expression uses a variable, field, function or type that does not exist where it runs.',
  reason:
    'The gateway, Authorino and Limitador each offer [their own](../guides/policies.md#expressions). One slip can switch off ' +
    "a route's authentication or all its limits, often while the policy is reported as enforced.",
  remedy:
    'Use only what exists where the expression runs. The section "Expressions" of docs/guides/policies.md lists it.',
  run(input, report) {
    for (const subject of input.ofKinds(KINDS_WITH_EXPRESSIONS)) {
      for (const { field, source, place } of expressionsOf(subject)) {
        const verdict = verdictOn(source, placeIn(releaseOf(input), place));
        if (!verdict) continue;
        const { causes, outcome, varies, correction } = verdict;
        const isPlain = place === PLACES.authCondition || (correction && subject.manifest.kind.endsWith('Policy'));
        const isSure = !varies && place !== PLACES.metricLabel && (isPlain || !standsAlone(input, subject));
        report(subject, {
          field,
          severity: isSure ? 'error' : 'warning',
          message: `in ${quote(source)}, ${causes.join(', and ')}. So ${outcome}${varies ? ' in some releases' : ''}`,
          harm: outcome,
          remedy: correction && `Write: ${correction.trim()}`,
        });
      }
    }
  },
};
