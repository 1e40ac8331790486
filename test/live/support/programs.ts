import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { describeWith } from '../../support/needs';

/** The path of one of upstream's programs, or of a folder beside them. */
export const upstreamProgram = (name: string) => resolve(process.env.UPSTREAM_BIN ?? '', name);

/**
 * `describe` for a suite that runs upstream's `programs` and the `tools` on PATH. Nobody can be made to have those
 * programs, so without them it always skips.
 */
export function describeLive(programs: string[], tools: readonly string[], name: string, body: () => void): void {
  const missing = programs.filter((program) => !process.env.UPSTREAM_BIN || !existsSync(upstreamProgram(program)));
  if (missing.length === 0) return describeWith(['bwrap', ...tools], name, body);
  const reason = `needs ${missing.join(', ')} in the folder that UPSTREAM_BIN names`;
  process.stderr.write(`Skipped "${name}": ${reason}.\n`);
  test.skip(`${name} (${reason})`, () => undefined);
}
