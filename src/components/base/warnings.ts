import type { IConstruct } from 'constructs';
import { formatFinding } from '../../core/finding';
import { mark, marksOf } from '../../tree/marks';

/** cdk8s has no channel for warnings, so they are printed when it validates, unless a Plan has taken them. */
export function warnInStockApp(construct: IConstruct, speaksFor: () => IConstruct[] = () => []): void {
  construct.node.addValidation({
    validate: () => {
      for (const each of [construct, ...speaksFor()]) {
        const marks = marksOf(each) ?? {};
        if (!marks.warned) for (const warning of marks.warnings ?? []) console.warn(formatFinding(warning));
        mark(each, { warned: true });
      }
      return [];
    },
  });
}
