import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const ROOT = resolve(__dirname, '..');

/**
 * Writes a generated file if it differs. Under --check it writes nothing, and has the script exit 1.
 * @param name its path from the repository's root.
 * @param text undefined for a file that must be gone.
 */
export function writeGenerated(name: string, text: string | undefined): void {
  const path = join(ROOT, name);
  if (textOf(path) === text) return;
  if (check) {
    console.error(`${name} is stale.\nRun \`npm run generate\` and commit the result.`);
    process.exitCode = 1;
  } else if (text === undefined) {
    rmSync(path);
    console.error(`Removed ${name}.`);
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    console.error(`Wrote ${name}.`);
  }
}

/** As `writeGenerated`, for a folder of the repository that must hold just the files of `source`. */
export function copyGenerated(source: string, name: string): void {
  for (const file of new Set([...filesIn(source), ...filesIn(join(ROOT, name))])) {
    writeGenerated(join(name, file), textOf(join(source, file)));
  }
}

const textOf = (path: string): string | undefined => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);

function filesIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return names.filter((name) => statSync(join(folder, name)).isFile());
}
