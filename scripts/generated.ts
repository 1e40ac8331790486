import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;

/**
 * Writes a generated file if it differs. Under --check it writes nothing, and has the script exit 1.
 * @param name its path from the repository's root.
 */
export function writeGenerated(name: string, text: string): void {
  const path = resolve(__dirname, '..', name);
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  if (check) {
    console.error(`${name} is stale.\nRun \`npm run generate\` and commit the result.`);
    process.exitCode = 1;
  } else {
    writeFileSync(path, text);
    console.error(`Wrote ${name}.`);
  }
}
