import type { Check, Problem, Subject } from '../core/check';
import type { Inventory } from './inventory';

/** What a built-in check says of one object. */
export interface BuiltInProblem extends Problem {
  /** Whether more fields could mend it, so that it says nothing of a manifest that is only a part of an object. */
  readonly incomplete?: boolean;
  /** What it costs the user, in words that name nothing of the input. Faults that do the same harm share it. */
  readonly harm?: string;
}

/** A built-in check. */
export interface BuiltInCheck extends Omit<Check, 'run'> {
  /** Where the severity depends on the case: how, for the reference page. */
  readonly severityNote?: string;
  /** Whether its findings mostly have one cause, however their messages differ. The text report then sums them up. */
  readonly repetitive?: boolean;
  run(input: Inventory, report: (subject: Subject, problem: BuiltInProblem) => void): void;
}
