import { absence, DECLARE_REMEDY, isMissing, targets } from '../lib/references';
import type { BuiltInCheck } from '../built-in-check';

export const missingTarget: BuiltInCheck = {
  id: 'missing-target',
  severity: 'error',
  severityNote: 'A warning under `umbrella check`, where the target may lie outside the input.',
  summary: "A policy's `targetRef` names a Gateway or route that is neither present nor declared to be made elsewhere.",
  reason: 'The cluster accepts the policy, which then protects nothing. Some kinds even report themselves enforced.',
  remedy: DECLARE_REMEDY,
  run(input, report) {
    for (const target of targets(input).values()) {
      // A component's options name its target, which is the same as declaring it.
      if (target.from.component || !isMissing(input, target)) continue;
      report(target.from, {
        field: target.field,
        severity: input.plan ? 'error' : 'warning',
        message: absence(input, target),
      });
    }
  },
};
