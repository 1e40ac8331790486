import { EXEMPT_PREFIX, type Subject } from '../../core/check';
import { annotationsOf, text } from '../lib/fields';
import { nearest } from '../lib/nearest';
import type { BuiltInCheck } from '../built-in-check';

/** @param builtIn the ids of the built-in checks, this one among them */
export const invalidExemption = (builtIn: () => readonly string[]): BuiltInCheck => ({
  id: 'invalid-exemption',
  severity: 'warning',
  summary: 'An exemption gives no reason, or names no known check.',
  reason: 'It exempts nothing.',
  remedy: 'Name one check by its id, and say why the object is safe.',
  run(input, report) {
    const ids = [...builtIn(), ...(input.surroundings.checks ?? []).map(({ id }) => id)];
    const fault = (check: string, reason: unknown): string | undefined => {
      if (ids.includes(check)) return text(reason)?.trim() ? undefined : `the exemption from ${check} gives no reason`;
      const meant = nearest(check, ids);
      return `there is no check named ${check}${meant ? `; did you mean ${meant}?` : ''}`;
    };
    for (const subject of input.objects) {
      const annotations = annotationsOf(subject);
      for (const key in annotations) {
        const message = key.startsWith(EXEMPT_PREFIX) && fault(key.slice(EXEMPT_PREFIX.length), annotations[key]);
        if (message) report(subject, { field: ['metadata', 'annotations', key], message });
      }
    }
    const { plan } = input;
    if (!plan) return;
    const stack: Subject = { manifest: { apiVersion: '', kind: 'Stack', metadata: { name: plan.name } }, location: {} };
    plan.options.checks?.exemptions?.forEach(({ check, reason }, index) => {
      const message = fault(check, reason);
      if (message) report(stack, { field: ['checks', 'exemptions', index], message });
    });
  },
});
