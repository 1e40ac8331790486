import type { FieldPath, Subject } from '../../core/check';
import { codeOf } from '../cel/parse';
import { effectiveModel } from '../effective/model';
import { declaresOutsideAuth } from '../effective/protections';
import { type Expression, expressionsOf } from '../lib/expressions';
import { mention } from '../lib/fields';
import { LIMIT_POLICIES } from '../lib/kinds';
import { nameOf, targets } from '../lib/references';
import type { BuiltInCheck } from '../built-in-check';

const READS_AUTH = /(?<![\w.])auth\s*[.[]/;

/** The first expression that reads `auth.*` in a policy, or in one part of it. */
export const firstAuthRead = (policy: Subject, within: FieldPath = []): Expression | undefined =>
  expressionsOf(policy).find(
    ({ field, source }) => within.every((key, index) => key === field[index]) && READS_AUTH.test(codeOf(source)),
  );

export const authWithoutPolicy: BuiltInCheck = {
  id: 'auth-without-policy',
  severity: 'warning',
  summary: 'A limit reads `auth.*`, and no AuthPolicy or OIDCPolicy covers its route or Gateway.',
  reason: 'There is no identity to read, and then none of the limits of that kind apply on the route.',
  remedy: 'Add an AuthPolicy for the route or its Gateway. If one is made elsewhere, declare it on the limit.',
  run(input, report) {
    const policies = input.ofKinds(LIMIT_POLICIES);
    if (policies.length === 0) return;
    for (const policy of policies) {
      const target = targets(input).get(policy);
      if (!target || declaresOutsideAuth(input, policy)) continue;
      const use = firstAuthRead(policy);
      const gap =
        use &&
        effectiveModel(input)
          .below(target)
          .find(({ auth }) => !auth);
      if (!use || !gap) continue;
      const isBelow = 'route' in gap && target.kind === 'Gateway';
      const bare = isBelow ? `${mention(gap.route)}, which is attached to ${nameOf(target)}` : nameOf(target);
      report(policy, {
        field: use.field,
        message: `reads auth data, but no AuthPolicy covers ${bare}. So no limit of this kind applies there`,
      });
    }
  },
};
