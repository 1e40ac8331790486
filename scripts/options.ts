// Writes stack.schema.json and docs/reference/options.md from the options schema. With --check it writes nothing, and exits 1
// when either is stale.
import { stackSchema } from '../src/components/stack/schema';
import { stackFileSchema } from '../src/stack-file';
import { stackJsonSchema } from './options/json-schema';
import { optionsReference } from './options/reference';
import { writeGenerated } from './generated';

const files = {
  'stack.schema.json': `${JSON.stringify(stackJsonSchema(stackFileSchema), null, 2)}\n`,
  'docs/reference/options.md': optionsReference(stackSchema),
};

for (const [name, text] of Object.entries(files)) writeGenerated(name, text);
