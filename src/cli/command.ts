import type { Command } from 'commander';
import type { Io } from './io';

/** One command. `Options` are its flags as commander parses them. */
export interface CommandDefinition<Options = object> {
  /** Declares its description, arguments and options. */
  configure(command: Command): void;
  /** Command lines for `--help`, each with what it does. */
  readonly examples: readonly (readonly [line: string, purpose: string])[];
  /**
   * Resolves to the exit status: 0 when done, 1 for an error-level finding, a difference or a failed rollout. An
   * `UmbrellaError` is printed, and gives its own.
   */
  run(args: readonly string[], options: Options, io: Io): Promise<0 | 1>;
}

/** The commands, by name. Only the one that was called is loaded. */
export type Commands = Readonly<
  Record<string, { readonly summary: string; readonly load: () => { readonly command: CommandDefinition } }>
>;

/** What is looked for when no SOURCE is given: a stack file first, then the app. */
export const STACK_FILES = ['umbrella.yaml', 'umbrella.yml', 'umbrella.json'] as const;
export const APP_FILE = 'main.ts';

/** The help text of the SOURCE argument. */
export const SOURCE_HELP = 'a stack file, or a TypeScript or JavaScript app (default: umbrella.yaml, or main.ts)';

/** Collects the values of an option that may be given several times. */
export const repeated = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];
