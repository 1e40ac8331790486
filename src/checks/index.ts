import type { Subject } from '../core/check';
import { fieldName, type Finding } from '../core/finding';
import { displayName } from '../core/manifest';
import type { Plan } from '../core/plan';
import { exemption } from './exemptions';
import { Inventory } from './inventory';
import { RULES } from './rules';

/** Runs every check on a stack. The Plan's own `warnings` are not repeated. */
export function checkPlan(plan: Plan): Finding[] {
  const input = new Inventory(plan.objects, plan);
  const findings: Finding[] = [];
  for (const check of RULES) {
    check.run(input, (subject: Subject, { field, message, remedy = check.remedy, severity = check.severity }) => {
      if (exemption(subject, check.id, plan)) return;
      const object = displayName(subject.manifest);
      findings.push({
        check: check.id,
        severity,
        location: subject.location,
        object,
        field: field && fieldName(field),
        message,
        remedy,
      });
    });
  }
  return findings;
}
