/** What the checks know against the limits that are in force in one place. Kuadrant configures those all the same. */
import type { Problem, Subject } from '../../core/check';
import { fieldName } from '../../core/finding';
import { inForceOn } from '../effective/in-force';
import type { BareTarget, RoutePath } from '../effective/model';
import { declaresOutsideAuth } from '../effective/protections';
import { Inventory } from '../inventory';
import { append, once } from '../lib/fields';
import { LIMIT_POLICIES } from '../lib/kinds';
import { releaseOf } from '../lib/release';
import { authReadProblemsOn } from '../rules/auth-not-handed-on';
import { firstAuthRead } from '../rules/auth-without-policy';
import { invalidExpression } from '../rules/invalid-expression';
import { unquotableCounter } from '../rules/unquotable-counter';
import { unusableExpression } from '../rules/unusable-expression';
import { unusableRate } from '../rules/unusable-rate';

/** By limit policy: the problems that it has on any route. */
const ownProblems = once((input: Inventory) => {
  const problems = new Map<Subject, Problem[]>();
  // Given the whole input, the checks would also parse every AuthPolicy's expressions.
  const limits = new Inventory(input.ofKinds(LIMIT_POLICIES), { version: releaseOf(input) });
  for (const check of [invalidExpression, unusableExpression, unquotableCounter, unusableRate]) {
    check.run(limits, (policy, problem) => append(problems, policy, problem));
  }
  return problems;
});

const NO_AUTH = 'reads auth data, but no AuthPolicy in the input applies here. So no limit of this kind applies';

/** One note for each fault in a place's limits. */
export function limitFaultsOn(input: Inventory, place: RoutePath | BareTarget): string[] {
  const { auth, rateLimit, tokenRateLimit } = inForceOn(input, place).protection;
  if (!rateLimit && !tokenRateLimit) return [];
  const unhanded = authReadProblemsOn(place, { auth, rateLimit, tokenRateLimit });
  const rules = [...(rateLimit?.rules ?? []), ...(tokenRateLimit?.rules ?? [])];
  const notes = rules.flatMap(({ name, policy, field: root }) => {
    if (auth && !unhanded.has(policy) && !ownProblems(input).has(policy)) return [];
    const unmet = auth || declaresOutsideAuth(input, policy) ? undefined : firstAuthRead(policy, root);
    const problems: Problem[] = [
      ...(ownProblems(input).get(policy) ?? []),
      ...(unhanded.get(policy) ?? []),
      ...(unmet ? [{ field: unmet.field, message: NO_AUTH }] : []),
    ];
    const rule = name ? `the limit ${name}` : "the limits' when";
    return problems
      .filter(({ field = [] }) => root.every((key, index) => key === field[index]))
      .map(({ field = [], message }) => `${rule} may not work: ${fieldName(field.slice(root.length))}: ${message}`);
  });
  return [...new Set(notes)];
}
