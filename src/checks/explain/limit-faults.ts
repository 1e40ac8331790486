/** What the checks know against the limits that are in force in one place. Kuadrant configures those all the same. */
import type { Subject } from '../../core/check';
import { fieldName } from '../../core/finding';
import { dig } from '../../core/manifest';
import type { BuiltInCheck, BuiltInProblem } from '../built-in-check';
import { inForceOn } from '../effective/in-force';
import type { BareTarget, PolicyRule, RoutePath } from '../effective/model';
import { declaresOutsideAuth } from '../effective/protections';
import { Inventory } from '../inventory';
import { append, once } from '../lib/fields';
import { LIMIT_POLICIES } from '../lib/kinds';
import { releaseOf } from '../lib/release';
import { authNotHandedOn, authReadProblemsOn, NO_LIMITS } from '../rules/auth-not-handed-on';
import { authWithoutPolicy, firstAuthRead } from '../rules/auth-without-policy';
import { invalidExpression } from '../rules/invalid-expression';
import { unquotableCounter } from '../rules/unquotable-counter';
import { unusableExpression } from '../rules/unusable-expression';
import { unusableRate } from '../rules/unusable-rate';

/** One thing that may stop a limit working. */
export interface LimitFault {
  /** The limit, or the `when` over all of a policy's limits. */
  readonly rule: PolicyRule;
  /** The same for faults that do the same harm, however they are worded. */
  readonly sort: string;
  /**
   * The field within the rule, and the length of its list, since in a longer or shorter list another entry may have that
   * place. Unset for a fault of the rule as a whole.
   */
  readonly at?: string;
  /** The rate, counter or condition that holds that field. */
  readonly entry?: unknown;
  readonly note: string;
}

type Found = BuiltInProblem & { readonly check: BuiltInCheck };

/** By limit policy: the problems that it has on any route. */
const ownProblems = once((input: Inventory) => {
  const problems = new Map<Subject, Found[]>();
  // Given the whole input, the checks would also parse every AuthPolicy's expressions.
  const limits = new Inventory(input.ofKinds(LIMIT_POLICIES), { version: releaseOf(input) });
  for (const check of [invalidExpression, unusableExpression, unquotableCounter, unusableRate]) {
    check.run(limits, (policy, problem) => append(problems, policy, { ...problem, check }));
  }
  return problems;
});

const NO_AUTH = 'reads auth data, but no AuthPolicy in the input applies here. So no limit of this kind applies';

export function limitFaultsOn(input: Inventory, place: RoutePath | BareTarget): LimitFault[] {
  const { auth, rateLimit, tokenRateLimit } = inForceOn(input, place).protection;
  if (!rateLimit && !tokenRateLimit) return [];
  const unhanded = authReadProblemsOn(place, { auth, rateLimit, tokenRateLimit });
  const rules = [...(rateLimit?.rules ?? []), ...(tokenRateLimit?.rules ?? [])];
  return rules.flatMap((rule) => {
    const { name, policy, field: root } = rule;
    if (auth && !unhanded.has(policy) && !ownProblems(input).has(policy)) return [];
    const unmet = auth || declaresOutsideAuth(input, policy) ? undefined : firstAuthRead(policy, root);
    const problems: Found[] = [
      ...(ownProblems(input).get(policy) ?? []),
      ...(unhanded.get(policy) ?? []).map((problem) => ({ ...problem, check: authNotHandedOn })),
      ...(unmet ? [{ field: unmet.field, message: NO_AUTH, harm: NO_LIMITS, check: authWithoutPolicy }] : []),
    ];
    const title = name ? `the limit ${name}` : "the limits' when";
    return problems
      .filter(({ field = [] }) => root.every((key, index) => key === field[index]))
      .map(({ check, harm = check.id, field = [], message }): LimitFault => {
        const within = fieldName(field.slice(root.length));
        const note = `${title} may not work: ${within}: ${message}`;
        // These two name one of a limit's reads for all of them, so which one they name says nothing.
        if (check === authNotHandedOn || check === authWithoutPolicy) return { rule, sort: harm, note };
        const [entry, list] = [-1, -2].map((end) => dig(policy.manifest, ...field.slice(0, end)));
        const at = Array.isArray(list) ? `${within} of ${list.length}` : within;
        return { rule, sort: `${field.at(-1)} ${harm}`, at, entry, note };
      });
  });
}

/** A limit on requests and one on tokens can have the same name and the same fault. */
export const notesOn = (faults: readonly LimitFault[]): string[] => [...new Set(faults.map(({ note }) => note))];
