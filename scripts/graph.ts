// Redraws the default stack in docs/guides/graph.md. With --check it writes nothing, and exits 1 when the picture is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { App } from 'cdk8s';
import { buildPlans, KuadrantStack } from '../src';
import { drawGraph } from '../src/synth/graph';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const path = resolve(__dirname, '../docs/guides/graph.md');
const app = new App();
new KuadrantStack(app, 'kuadrant');

const before = readFileSync(path, 'utf8');
const after = before.replace(/(?<=```mermaid\n)[^`]*/, () => drawGraph(buildPlans(app), 'mermaid'));
if (after !== before && check) {
  console.error('docs/guides/graph.md is stale.\nRun `npm run generate` and commit the result.');
  process.exitCode = 1;
} else if (after !== before) {
  writeFileSync(path, after);
  console.error('Wrote docs/guides/graph.md.');
}
