import type { Subject } from '../../core/check';
import { type EffectivePolicy, effectiveModel, FAMILY_NAMES, sectionsOfRoute } from '../effective/model';
import { isSubstantial, stanceOf } from '../effective/policies';
import { mention, text } from '../lib/fields';
import { nameOf, resolve } from '../lib/references';
import type { BuiltInCheck } from '../built-in-check';

export const policyWithoutEffect: BuiltInCheck = {
  id: 'policy-without-effect',
  severity: 'warning',
  summary: 'No rule of a policy is in force on any route, because others override it or no listener serves its route.',
  reason: 'Requests do not get the authentication or the limits that the policy states.',
  remedy: 'Remove the policy, or set `strategy: merge` on the higher one so that the rules of both apply.',
  run(input, report) {
    const model = effectiveModel(input);
    const effective = new Set<EffectivePolicy>();
    for (const path of model.paths) for (const family of FAMILY_NAMES) if (path[family]) effective.add(path[family]);
    const inForce = new Set([...effective].flatMap(({ rules }) => rules.map(({ policy }) => policy)));
    const winners = new Map<Subject, Subject>();
    for (const { overridden } of effective) for (const { rule, by } of overridden) winners.set(rule.policy, by);
    const rivals = new Map(model.rivals().flatMap((set) => set.map((policy) => [policy, set] as const)));

    for (const [policy, target] of model.targets) {
      const { overrides, rules } = stanceOf(policy);
      const [winner, object] = [winners.get(policy), resolve(input, target)];
      if (inForce.has(policy) || !object || !rules.some(isSubstantial)) continue;
      if (winner) {
        // Defaults on a Gateway are there for the routes to come, and policies-share-target reports a rival.
        if (target.kind === 'Gateway' && !overrides && !stanceOf(winner).overrides) continue;
        if (rivals.has(policy) && rivals.get(policy) === rivals.get(winner)) continue;
        report(policy, { message: `has no effect on any route: requests get the rules of ${mention(winner)} instead` });
        continue;
      }
      const section = text(target.written.sectionName);
      if (target.kind === 'Gateway' || (section && !sectionsOfRoute(input, object).includes(section))) continue;
      const attachments = model.attachments.get(object) ?? [];
      if (attachments.length > 0 && attachments.every(({ refusal }) => refusal)) {
        report(policy, {
          field: target.field,
          message: `has no effect, since no listener admits ${nameOf(target)}`,
          remedy: 'Attach the route to a listener, or remove the policy.',
        });
      }
    }
  },
};
