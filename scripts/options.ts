// Writes stack.schema.json and docs/options.md from the options schema. With --check it writes nothing, and exits 1
// when either is stale.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { stackSchema } from '../src/components/stack/schema';
import { stackFileSchema } from '../src/stack-file';
import { stackJsonSchema } from './options/json-schema';
import { optionsReference } from './options/reference';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const files = {
  'stack.schema.json': `${JSON.stringify(stackJsonSchema(stackFileSchema), null, 2)}\n`,
  'docs/options.md': optionsReference(stackSchema),
};

for (const [name, text] of Object.entries(files)) {
  const path = resolve(__dirname, '..', name);
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  if (check) {
    console.error(`${name} is stale.\nRun \`npm run generate\` and commit the result.`);
    process.exitCode = 1;
  } else {
    writeFileSync(path, text);
    console.error(`Wrote ${name}.`);
  }
}
