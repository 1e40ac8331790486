import type { Subject } from '../../core/check';
import { some } from '../../core/count';
import { effectiveModel } from '../effective/model';
import { merge, type PolicyRule } from '../effective/policies';
import { append, mention } from '../lib/fields';
import type { BuiltInCheck } from '../built-in-check';

export const policiesShareTarget: BuiltInCheck = {
  id: 'policies-share-target',
  severity: 'warning',
  summary: 'Two policies of one kind have the same target, and one displaces rules of the other.',
  reason:
    'Which of them wins depends on which was created first, so the same manifests can give different results in ' +
    'different clusters.',
  remedy: 'Put the rules in one policy, or in each under `defaults` with `strategy: merge` and with names that differ.',
  run(input, report) {
    for (const policies of effectiveModel(input).rivals()) {
      const lost = new Map<Subject, { rule: PolicyRule; by: Subject }[]>();
      for (const each of merge(policies).overridden) append(lost, each.rule.policy, each);
      // Policies that merge in one order of creation can displace each other in the other.
      const reversed = lost.size === 0;
      if (reversed) for (const each of merge(policies.toReversed()).overridden) append(lost, each.rule.policy, each);
      for (const [policy, entries] of lost) {
        const names = some(entries.map(({ rule }) => rule.name || rule.group));
        const winner = mention(entries[0]?.by as Subject);
        const outcome = reversed ? 'if the two are created in the other order, ' : '';
        report(policy, {
          field: ['spec', 'targetRef'],
          message: `has the same target as ${winner}, so ${outcome}requests do not get its rules: ${names}`,
        });
      }
    }
  },
};
