import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const ROOT = resolve(__dirname, '../..');
/** Upstream's CRDs, manifests and examples. They are oracles, and no part of this project. */
export const UPSTREAM = resolve(ROOT, '../shared/upstream');

export function findProgram(name: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/**
 * `describe` for a suite that needs more than Node: programs on PATH, or `upstream` for the oracle files. Without
 * them it skips and says why, and fails instead when UMBRELLA_NO_SKIP is set. The body runs only when all is there.
 */
export function describeWith(needs: readonly string[], name: string, body: () => void): void {
  const missing = needs.filter((need) => (need === 'upstream' ? !existsSync(UPSTREAM) : !findProgram(need)));
  if (missing.length === 0) return describe(name, body);
  const reason = `needs ${missing.map((need) => (need === 'upstream' ? '../shared/upstream' : need)).join(', ')}`;
  if (process.env.UMBRELLA_NO_SKIP) {
    return test(name, () => {
      throw new Error(`This suite may not be skipped, and it ${reason}.`);
    });
  }
  process.stderr.write(`Skipped "${name}": ${reason}.\n`);
  test.skip(`${name} (${reason})`, () => undefined);
}
