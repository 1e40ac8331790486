import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as library from '../src';
import released from './released-exports.json';
import { ROOT } from './support/needs';

test('every function, class and constant of version 0.1.0 is still exported', () => {
  expect(released.values.filter((name) => (library as Record<string, unknown>)[name] === undefined)).toEqual([]);
});

// `npm run generate:check` holds the report to the code, and reading it is much quicker than compiling.
test('every type of version 0.1.0 is still exported', () => {
  const report = readFileSync(join(ROOT, 'api/cdk8s-umbrella.api.md'), 'utf8');
  const exports = report.matchAll(/^export (?:\{ (?:\w+ as )?|(?:abstract )?\w+ )(\w+)/gm);
  const names = new Set([...exports].map(([, name]) => name));
  expect([...released.values, ...released.types].filter((name) => !names.has(name))).toEqual([]);
});

test('no generated type becomes public without being named', () => {
  for (const file of ['src/index.ts', 'src/generated-types.ts']) {
    expect(readFileSync(join(ROOT, file), 'utf8')).not.toMatch(/\* from '\.\.\/imports/);
  }
});
