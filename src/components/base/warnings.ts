import type { IConstruct } from 'constructs';
import { formatFinding } from '../../core/finding';
import { mark } from '../../tree/marks';

/** cdk8s has no channel for warnings, so they are printed when it validates, unless a Plan has taken them. */
export function warnInStockApp(construct: IConstruct, speaksFor: () => IConstruct[] = () => []): void {
  construct.node.addValidation({
    validate: () => {
      for (const marks of [construct, ...speaksFor()].map(mark)) {
        if (!marks.warned) for (const warning of marks.warnings ?? []) console.warn(formatFinding(warning));
        marks.warned = true;
      }
      return [];
    },
  });
}
