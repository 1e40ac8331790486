import type { Finding } from '../core/finding';
import type { Plan } from '../core/plan';
import { imageFindings } from '../images';
import { runChecks } from './run';

export { type CheckRun, runChecks } from './run';

/** Runs every check on a stack, the user's own too. The Plan's `warnings` are not repeated. */
export function checkPlan(plan: Plan): Finding[] {
  return [...imageFindings(plan), ...runChecks(plan.objects, { plan, checks: plan.checks }).findings];
}
