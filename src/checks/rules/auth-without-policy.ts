import { codeOf } from '../cel/parse';
import { effectiveModel } from '../effective/model';
import { expressionsOf } from '../lib/expressions';
import { externalsOf } from '../lib/external';
import { fields, mention, records } from '../lib/fields';
import { LIMIT_POLICIES } from '../lib/kinds';
import { nameOf, targets } from '../lib/references';
import type { BuiltInCheck } from '../built-in-check';

const READS_AUTH = /(?<![\w.])auth\s*[.[]/;

export const authWithoutPolicy: BuiltInCheck = {
  id: 'auth-without-policy',
  severity: 'warning',
  summary: 'A limit reads `auth.*`, and no AuthPolicy or OIDCPolicy covers its route or Gateway.',
  reason: 'There is no identity to count by, so the limit is not enforced.',
  remedy: 'Add an AuthPolicy for the route or its Gateway. If one is made elsewhere, declare it on the limit.',
  run(input, report) {
    const policies = input.ofKinds(LIMIT_POLICIES);
    if (policies.length === 0) return;
    if (records(fields(input.plan?.options.checks).external).some(({ kind }) => kind === 'AuthPolicy')) return;
    for (const policy of policies) {
      const target = targets(input).get(policy);
      if (!target || externalsOf(policy).some(({ kind }) => kind === 'AuthPolicy')) continue;
      const use = expressionsOf(policy).find(({ source }) => READS_AUTH.test(codeOf(source)));
      const gap =
        use &&
        effectiveModel(input)
          .below(target)
          .find(({ auth }) => !auth);
      if (!use || !gap) continue;
      const isBelow = 'route' in gap && target.kind === 'Gateway';
      const bare = isBelow ? `${mention(gap.route)}, which is attached to ${nameOf(target)}` : nameOf(target);
      report(policy, { field: use.field, message: `reads auth data, but no AuthPolicy covers ${bare}` });
    }
  },
};
