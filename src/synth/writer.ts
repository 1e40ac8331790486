import type { Finding } from '../core/finding';
import type { Plan } from '../core/plan';
import type { ComponentTemplate } from '../tree/definition';
import type { Exposure } from './exposure';

/** A file to write: its path below the Plan's folder, with `/` between the parts, and its text. */
export type OutputFile = readonly [path: string, text: string];

/** What a writer knows beyond its Plan. */
export interface WriterContext {
  /** The Plan's folder within the output: empty for a lone stack, and the Plan's name in a fleet. */
  readonly folder: string;
  /** The stack's components with their install-time options left open. */
  readonly templates: () => readonly ComponentTemplate[];
  /** Where the values that the app exposes land. */
  readonly exposure: () => Exposure;
  readonly warn: (finding: Finding) => void;
}

/**
 * Turns a Plan into files. Each is stored as soon as it is produced, so a generator holds only one at a time; a `Map`
 * serves for a small output. Throw an `UmbrellaError` to refuse the Plan, and the old output stays whole.
 */
export type Writer = (plan: Plan, context: WriterContext) => Iterable<OutputFile>;
