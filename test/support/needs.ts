import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const ROOT = resolve(__dirname, '../..');
/** Upstream's CRDs, manifests and examples: oracles, and no part of this project. `.ci/run` looks in the same places. */
export const UPSTREAM = resolve(
  ROOT,
  process.env.UMBRELLA_UPSTREAM ||
    (existsSync(resolve(ROOT, '../shared/upstream')) ? '../shared/upstream' : '.upstream'),
);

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

/** Needs that are not programs. */
const OTHER_NEEDS: Record<string, { met: boolean; name: string } | undefined> = {
  upstream: { met: existsSync(UPSTREAM), name: `upstream's files in ${UPSTREAM} (npm run upstream)` },
  registry: { met: Boolean(process.env.UMBRELLA_TEST_INSTALL), name: 'UMBRELLA_TEST_INSTALL=1 and an npm registry' },
};

/**
 * `describe` for a suite that needs more than Node: programs on PATH, `upstream` for the oracle files, or `registry`.
 * Without them it skips and says why, or fails when UMBRELLA_NO_SKIP is set. The body runs only when all is there.
 * `npm run test:quick` leaves all such suites out.
 */
export function describeWith(needs: readonly string[], name: string, body: () => void): void {
  if (process.env.UMBRELLA_QUICK && !process.env.UMBRELLA_NO_SKIP) return test.skip(name, () => undefined);
  const missing = needs.filter((need) => !(OTHER_NEEDS[need]?.met ?? findProgram(need)));
  if (missing.length === 0) return describe(name, body);
  const reason = `needs ${missing.map((need) => OTHER_NEEDS[need]?.name ?? need).join(', ')}`;
  if (process.env.UMBRELLA_NO_SKIP) {
    return test(name, () => {
      throw new Error(`This suite may not be skipped, and it ${reason}.`);
    });
  }
  process.stderr.write(`Skipped "${name}": ${reason}.\n`);
  test.skip(`${name} (${reason})`, () => undefined);
}
