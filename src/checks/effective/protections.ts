import type { Subject } from '../../core/check';
import type { Inventory } from '../inventory';
import { externalsOf } from '../lib/external';
import { fields, records } from '../lib/fields';
import { type BareTarget, effectiveModel, type RoutePath } from './model';

/** What is in force wherever one of these policies is attached. */
export function protectionsBelow(input: Inventory, policies: Iterable<Subject>): Set<RoutePath | BareTarget> {
  const model = effectiveModel(input);
  // Policies with one target share one list, which is then read once.
  const lists = new Set<readonly (RoutePath | BareTarget)[]>();
  for (const policy of policies) {
    const target = model.targets.get(policy);
    if (target) lists.add(model.below(target));
  }
  return new Set([...lists].flat());
}

/** Whether the stack, or one policy, says that an AuthPolicy is made elsewhere. */
export function declaresOutsideAuth(input: Inventory, policy: Subject): boolean {
  const declared = [...records(fields(input.plan?.options.checks).external), ...externalsOf(policy)];
  return declared.some(({ kind }) => kind === 'AuthPolicy');
}

/** Whether the input holds both the route and its Gateway, and so presumably every policy on them. */
export const isWhole = (protection: RoutePath | BareTarget): boolean =>
  'route' in protection && protection.gateway !== undefined;
