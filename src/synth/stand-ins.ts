import { type Finding, OptionsError } from '../core/finding';
import type { Plan } from '../core/plan';
import { needsController } from '../core/stand-in';

/**
 * Why a Plan's stand-ins could not work. It throws if there is a reason.
 * @param resident whether the output is for the controller.
 */
export function verifyStandIns({ components }: Plan, resident = false): void {
  const findings = components.flatMap(({ id, standIn }): Finding[] => {
    if (!standIn) return [];
    const place = { check: 'options', location: { path: id } };
    if (!resident) return [{ ...place, ...needsController(standIn) }];
    const { operator, option, deployment } = standIn;
    return components
      .filter(({ olmPackage }) => olmPackage === operator.name)
      .map((other) => ({
        ...place,
        severity: 'error',
        field: option,
        message: `${other.id} needs ${operator.name}, which would also take the Deployment ${deployment} and overwrite it`,
        remedy: 'Give both instances the same mode.',
      }));
  });
  if (findings.length > 0) throw new OptionsError(findings);
}
