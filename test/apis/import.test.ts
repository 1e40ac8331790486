import { spawnSync } from 'node:child_process';
import { generate } from '../../scripts/import/generate';
import { type Api, resource } from '../../src/apis/api';
import {
  anyJson,
  choice,
  describe as described,
  intOrString,
  list,
  map,
  object,
  type Schema,
  string,
} from '../../src/apis/schema';
import { ROOT } from '../support/needs';

const shared = object('Shared.', { name: string('A name.') }, { title: 'Shared' });

function api(group: string, fields: Record<string, Schema>): Api {
  const spec = object('The spec.', fields, { title: `Spec${group}` });
  return { group, kind: 'Toy', plural: 'toys', versions: [{ name: 'v1', schema: resource('A toy.', { spec }) }] };
}

const filesOf = (apis: Api[], options: Schema[] = []) => generate({ apis, typesOnly: {}, common: [], options });
const optionsFile = (fields: Record<string, Schema>, more?: Schema) =>
  filesOf([], [object(undefined, fields, { title: 'Options', ...more })]).get('options.ts');

test('imports/ is what the schemas give', () => {
  const args = ['--import', 'tsx', 'scripts/import.ts', '--check'];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

test.each<[Schema, string]>([
  [intOrString(), 'number | string'],
  [anyJson(), 'unknown'],
  [choice(undefined, ['a', "b's"]), `'a' | "b's"`],
  [list(undefined, intOrString()), 'ReadonlyArray<number | string>'],
  [list(undefined, list(undefined, string())), 'ReadonlyArray<readonly string[]>'],
  [map(undefined, list(undefined, string())), 'Readonly<Record<string, readonly string[]>>'],
  [{ type: 'object' }, 'Readonly<Record<string, never>>'],
  [string(undefined, { nullable: true }), 'string | null'],
])('%j is typed as %s', (schema, type) => {
  expect(optionsFile({ 'redis-cached': schema })).toContain(`readonly 'redis-cached'?: ${type};`);
});

test('a required field is optional where it has a default', () => {
  const text = optionsFile({ a: string(), b: string(undefined, { default: 'x' }) }, { required: ['a', 'b'] });
  expect(text).toContain("  readonly a: string;\n  /** @default 'x' */\n  readonly b?: string;\n");
});

test('comments carry the lifecycle, and no description can end one', () => {
  const lifecycle = { beta: true, replacedBy: 'b', removedIn: '1.6.0' };
  const text = optionsFile({ a: string('Such as */*.', { 'x-default': 'none', 'x-lifecycle': lifecycle }) });
  const lines = ['Such as *\\/*.', '@default none', '@beta', '@deprecated Use `b`. Refused from Kuadrant 1.6.0 on.'];
  expect(text).toContain(lines.map((line) => `   * ${line}\n`).join(''));
});

test('a type lives with its one group, or else in the common module, and the options import it', () => {
  const options = object(undefined, { again: described('Another use.', shared) }, { title: 'Options' });
  const alone = filesOf([api('a', { shared })], [options]);
  expect(alone.get('a.ts')).toContain('export interface Shared {');
  expect(alone.get('options.ts')).toMatch(
    / {2}Shared,\n} from '.\/a';[^]*Another use\. \*\/\n {2}readonly again\?: Shared;/,
  );
  expect(filesOf([api('a', { shared }), api('b', { shared })]).get('common.ts')).toContain('export interface Shared {');
});

test('two different schemas may not share a title', () => {
  expect(() => optionsFile({ a: shared, b: { ...shared, required: ['name'] } })).toThrow('have the title Shared');
});

test("a CRD loses this project's keywords, but not a field that is named like one", () => {
  const crd = filesOf([api('a', { title: string('A title.', { title: 'Title', 'x-expected': 'short' }) })]).get(
    'crds/toys.a.json',
  );
  const { spec } = JSON.parse(crd!).spec.versions[0].schema.openAPIV3Schema.properties;
  expect(spec).toEqual({
    description: 'The spec.',
    type: 'object',
    properties: { title: { description: 'A title.', type: 'string' } },
  });
});
