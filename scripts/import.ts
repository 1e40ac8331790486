// Writes imports/ from the schemas under src/. With --check it writes nothing, and exits 1 when imports/ is stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { parseArgs } from 'node:util';
import { APIS } from './import/apis';
import { GATEWAY_SPECS } from '../src/apis/gateway-api';
import * as kubernetes from '../src/apis/kubernetes';
import { GATEWAY_GROUP } from '../src/apis/policy';
import type { Schema } from '../src/apis/schema';
import { stackSchema } from '../src/components/stack/schema';
import { sharedSchema } from '../src/options/schema/shared';
import { directSchema, workloadSchema } from '../src/options/schema/workload';
import { generate } from './import/generate';

const FOLDER = resolve(__dirname, '../imports');

function titledSchemas(exports: object): Schema[] {
  return Object.values(exports).filter((value) => typeof value?.title === 'string');
}

function filesOnDisk(): string[] {
  if (!existsSync(FOLDER)) return [];
  return readdirSync(FOLDER, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(FOLDER, join(entry.parentPath, entry.name)).replaceAll(sep, '/'));
}

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const files = generate({
  apis: APIS,
  typesOnly: { [GATEWAY_GROUP]: Object.values(GATEWAY_SPECS) },
  common: titledSchemas(kubernetes),
  options: [stackSchema, sharedSchema, directSchema, workloadSchema],
});

const present = filesOnDisk();
const stale = [...new Set([...files.keys(), ...present])].filter(
  (name) => !present.includes(name) || readFileSync(join(FOLDER, name), 'utf8') !== files.get(name),
);

if (!check) {
  for (const name of stale) {
    const [path, text] = [join(FOLDER, name), files.get(name)];
    mkdirSync(dirname(path), { recursive: true });
    if (text === undefined) rmSync(path);
    else writeFileSync(path, text);
  }
  console.error(`imports/: ${stale.length} of ${files.size} files changed.`);
} else if (stale.length > 0) {
  console.error(`imports/ is stale: ${stale.join(', ')}.\nRun \`npm run import\` and commit the result.`);
  process.exitCode = 1;
}
