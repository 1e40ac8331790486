import type { Readable, Writable } from 'node:stream';
import { type Finding, formatFinding } from '../core/finding';

/** All that a command may touch of its process, so that tests can run it in theirs. */
export interface Io {
  readonly stdin: Readable & { readonly isTTY?: boolean };
  /** Results. */
  readonly stdout: Writable & { readonly isTTY?: boolean };
  /** Warnings and progress. */
  readonly stderr: Writable & { readonly isTTY?: boolean };
  /** What relative paths are resolved against. */
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export function printFindings(io: Io, findings: readonly Finding[]): void {
  if (findings.length > 0) io.stderr.write(`${findings.map(formatFinding).join('\n')}\n`);
}

/** Writes long output no faster than it is read, and stops if the reader goes away. */
export async function printAll(io: Io, chunks: Iterable<string>): Promise<void> {
  for (const chunk of chunks) {
    if (await new Promise((done) => io.stdout.write(chunk, done))) return;
  }
}

/** Such as `1 file` or `3 files`. */
export function counted(count: number, noun: string): string {
  // Not toLocaleString, whose first call takes as long as ten tenants.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}
