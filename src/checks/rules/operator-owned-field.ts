import { dig } from '../../core/manifest';
import type { ForeignFields } from '../../core/plan';
import { isLive, namespaceOf } from '../lib/fields';
import { KUADRANT, LIMITADOR } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';

export const operatorOwnedField: BuiltInCheck = {
  id: 'operator-owned-field',
  severity: 'error',
  summary: "An object declares a field that an operator writes, such as `spec.limits` on Kuadrant's Limitador.",
  reason:
    'The operator erases the value, and each forced apply erases what the operator wrote: for limits, all of them.',
  remedy: 'Remove the field. Under Kuadrant, limits come from RateLimitPolicies.',
  run(input, report) {
    // Files have no components to declare these, but a Kuadrant resource shows that its operator is at work.
    const owned: readonly ForeignFields[] = [
      ...(input.plan?.components ?? []).flatMap(({ foreignFields = [] }) => foreignFields),
      ...(input.plan ? [] : input.ofKind(KUADRANT).slice(0, 1)).map((kuadrant) => ({
        ...LIMITADOR,
        name: 'limitador',
        namespace: namespaceOf(kuadrant),
        pointers: ['/spec/limits', '/spec/metricLabelsDefault'],
        manager: 'kuadrant-operator',
      })),
    ];
    for (const fields of owned) {
      const subject = input.find(fields, fields.namespace, fields.name);
      if (!subject || isLive(subject)) continue;
      for (const pointer of fields.pointers) {
        const field = pointer
          .split('/')
          .slice(1)
          .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
        if (dig(subject.manifest, ...field) != null)
          report(subject, { field, message: `is written by ${fields.manager}` });
      }
    }
  },
};
