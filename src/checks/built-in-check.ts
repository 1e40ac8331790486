import type { Check, Report } from '../core/check';
import type { Inventory } from './inventory';

/** A built-in check. */
export interface BuiltInCheck extends Omit<Check, 'run'> {
  /** Where the severity depends on the case: how, for the reference page. */
  readonly severityNote?: string;
  run(input: Inventory, report: Report): void;
}
