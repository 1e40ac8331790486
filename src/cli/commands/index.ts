import type { CommandDefinition } from '../command';

interface Entry {
  readonly summary: string;
  /** Only the command that was called is loaded. Its file exports it as `command`. */
  readonly load: () => { readonly command: CommandDefinition };
}

/** In the order of `--help`. */
export const COMMANDS: Readonly<Record<string, Entry>> = {};
