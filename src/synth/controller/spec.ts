/** From the `spec` of a KuadrantStack resource to its Plan. */
import { type Finding, OptionsError } from '../../core/finding';
import type { Plan } from '../../core/plan';
import { stackOfSpec } from '../../stack-file/spec';
import { buildPlans } from '../plan';

/**
 * The Plan that the controller rolls out, not yet checked. It reads no file. Throws an `OptionsError` with every
 * problem of the options.
 * @param name the resource's name.
 */
export function planOfSpec(spec: unknown, name: string): Plan {
  const locate = (finding: Finding): Finding =>
    finding.field && !finding.object ? { ...finding, location: {}, field: `spec.${finding.field}` } : finding;
  try {
    const plan = buildPlans(stackOfSpec(spec, name))[0] as Plan;
    return { ...plan, warnings: plan.warnings.map(locate) };
  } catch (error) {
    throw error instanceof OptionsError ? new OptionsError(error.findings.map(locate)) : error;
  }
}
