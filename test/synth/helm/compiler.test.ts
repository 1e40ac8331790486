import fc from 'fast-check';
import { parse } from 'yaml';
import { boolean, integer, intOrString, list, map, object, string } from '../../../src/apis/schema';
import { dig } from '../../../src/core/manifest';
import * as v from '../../../src/values';
import { OPERATIONS } from '../../../src/values/operations';
import { chartFiles } from '../../../src/synth/helm/chart-files';
import { fixOptions } from '../../../src/synth/helm/bind';
import { walk } from '../../../src/synth/helm/template/tree';
import { scratch } from '../../support/cli';
import { describeWith } from '../../support/needs';
import { AWKWARD, HELMS, RUNS, SEED, SLOW, tryTemplate } from './support';

const schema = object(undefined, {
  flag: boolean(),
  other: boolean(),
  count: integer(),
  text: string(),
  word: string(undefined, { enum: ['a', 'b'] }),
  size: intOrString(undefined, { pattern: '^[0-9.]+[A-Za-z]*$' }),
  texts: list(undefined, string()),
  numbers: list(undefined, integer()),
  pairs: map(undefined, string()),
  things: list(undefined, object(undefined, { name: string(), size: integer() }, { required: ['name'] })),
  section: object(undefined, { 'odd-key': object(undefined, { on: boolean(), count: integer() }) }),
});

const text = fc.constantFrom(...AWKWARD);
const key = fc.constantFrom('a', 'b', '10', '9', 'true', 'x.y/z', '{{', '🙂');
const number = fc.constantFrom(0, 1, -1, 2, 1_000_000, 12_345_678, 4_503_599_627);
const maybe = <T>(arbitrary: fc.Arbitrary<T>) => fc.oneof(fc.constantFrom(undefined, null), arbitrary, arbitrary);
const few = <T>(arbitrary: fc.Arbitrary<T>) => fc.array(arbitrary, { maxLength: 3 });
const values = fc.record({
  flag: maybe(fc.boolean()),
  other: maybe(fc.boolean()),
  count: maybe(number),
  text: maybe(text),
  word: maybe(fc.constantFrom('a', 'b')),
  size: maybe(fc.constantFrom(0, 3, 20_000_000, '70m', '0.07', '1.5Gi', '129M')),
  texts: maybe(few(text)),
  numbers: maybe(few(number)),
  pairs: maybe(fc.dictionary(key, maybe(text), { maxKeys: 3 })),
  things: maybe(few(fc.record({ name: key, size: maybe(number) }))),
  section: maybe(fc.record({ 'odd-key': maybe(fc.record({ on: maybe(fc.boolean()), count: maybe(number) })) })),
});

const ref = (...path: string[]): any => new v.Expr('ref', path);
const odd = ref('section', 'odd-key');

/** Well-typed trees of every operation. */
const trees = fc.letrec<Record<string, any>>((tie) => {
  const of = (build: (...args: any[]) => unknown, ...types: string[]) =>
    fc.tuple(...types.map((type) => tie(type))).map((args) => build(...args));
  const kind = (type: string, leaves: unknown[], ...builders: fc.Arbitrary<unknown>[]) =>
    fc.oneof(
      { maxDepth: 3, depthIdentifier: 'tree' },
      { arbitrary: fc.constantFrom(undefined, ...leaves, ...leaves), weight: 3 },
      of(v.orElse, type, type),
      of(v.when, 'flag', type, type),
      of(v.when, 'flag', type),
      of((value) => v.named(type, value), type),
      ...builders,
    );
  return {
    literal: text,
    key,
    any: fc.oneof(...['flag', 'count', 'text', 'texts', 'pairs', 'things'].map((type) => tie(type))),
    flag: kind(
      'flag',
      [true, false, ref('flag'), ref('other'), v.get(odd, 'on')],
      of(v.isSet, 'any'),
      of(v.not, 'flag'),
      of(v.and, 'flag', 'flag'),
      of(v.or, 'flag', 'flag'),
      ...['flag', 'count', 'text'].map((type) => of(v.eq, type, type)),
      of(v.gt, 'count', 'count'),
      of((value) => v.matches(value, '^[a-z0-9]+$'), 'text'),
      of(v.contains, 'text', 'text'),
      of(v.includes, 'texts', 'text'),
      of((value) => v.includes(ref('numbers'), value), 'count'),
    ),
    count: kind(
      'count',
      [0, 1_000_000, ref('count'), v.get(odd, 'count'), v.get(ref('numbers'), 1), v.quantity(ref('size'), 'm')],
      of(v.add, 'count', 'count'),
      of((value) => v.mul(value, 3), 'count'),
      of(v.count, 'pairs'),
      of(v.count, 'things'),
      fc.constant(v.quantity(ref('size'), 'Mi')),
    ),
    text: kind(
      'text',
      ['', 'a', ref('text'), ref('word'), v.text`${ref('size')}`],
      text,
      of(v.unlessEmpty, 'text'),
      of((a, b, c, d) => v.text`${a}${b}${c}${d}`, 'literal', 'count', 'text', 'flag'),
      of((items) => v.join(items, ''), 'texts'),
      of((items) => v.join(items, ', '), 'texts'),
      of((value) => v.replace(value, '$', '$$'), 'text'),
      of((a, b) => v.lastSegment(v.text`${a}/${b}`), 'text', 'text'),
      of(v.lastSegment, 'text'),
      of((a) => v.find(a, '[a-z0-9]+'), 'text'),
      of(v.json, 'any'),
      of((value) => v.checksum(v.text`${value}`), 'text'),
      of(v.get, 'pairs', 'key'),
      of((pairs) => v.get(pairs, ref('word')), 'pairs'),
      fc.constant(v.join(v.unique(ref('numbers')), '+')),
    ),
    texts: kind(
      'texts',
      [[], ref('texts')],
      of((...items) => items, 'text', 'text'),
      of(v.unlessEmpty, 'texts'),
      of(v.concat, 'texts', 'texts'),
      of(v.unique, 'texts'),
      of((a, b) => v.flatten([a, b]), 'texts', 'texts'),
      of(
        (a, b) => v.flatten(v.each(a, (x) => v.each(b, (y) => v.text`${x as string}${y as string}`))),
        'texts',
        'texts',
      ),
      of(
        (things) => v.each(things, (thing: any) => v.when(v.gt(v.get(thing, 'size'), 0), v.get(thing, 'name'))),
        'things',
      ),
    ),
    pairs: kind(
      'pairs',
      [{}, ref('pairs')],
      of((name, a, b) => ({ a, [name]: b }), 'key', 'text', 'text'),
      of(v.unlessEmpty, 'pairs'),
      of(v.merge, 'pairs', 'pairs', 'pairs'),
      of((pairs) => v.fromEntries(v.entries(pairs)), 'pairs'),
    ),
    things: kind(
      'things',
      [[], ref('things')],
      of((name, size, on) => [v.when(on, { size, name })], 'key', 'count', 'flag'),
      of(v.override, 'things', 'things'),
      of((texts, size) => v.each(texts, (name) => ({ size, name })), 'texts', 'count'),
    ),
  };
});

describeWith(HELMS, 'templates', () => {
  const cases = fc.sample(fc.record({ a: trees.any!, b: trees.any! }), { seed: SEED, numRuns: 400 * RUNS });
  const inputs = fc.sample(values, { seed: SEED, numRuns: 8 }).map((each) => JSON.parse(JSON.stringify(each)));

  test('the cases use every operation', () => {
    const used = new Set<string>();
    walk(cases, ({ op }) => used.add(op));
    expect(Object.keys(OPERATIONS).filter((op) => !used.has(op))).toEqual([]);
  });

  test.each(HELMS)(
    '%s computes what `evaluate` does',
    async (helm) => {
      const objects = cases.map(({ a, b }, index) => {
        const manifest = { apiVersion: 'v1', kind: 'Case', metadata: { name: `c${index}` }, list: [b], value: a };
        return { file: `c${index}`, apiVersion: 'v1', kind: 'Case', phase: 0, when: true, manifest };
      });
      const bound = Object.keys(schema.properties!).map((name) => (name === 'section' ? [name, 'odd-key'] : [name]));
      const binding = { objects, bound, rules: [], fixed: [], covered: [] };
      const about = { name: 'cases', description: '', version: '1.0.0', appVersion: '1', install: '', notes: [] };
      const chart = { ...about, ...fixOptions([binding], { schema, options: {}, standIn: (_, value) => value }) };
      const files = Object.fromEntries(chartFiles(chart));
      const folder = scratch(files);

      for (const input of [{}, ...inputs]) {
        const { stdout, stderr } = await tryTemplate(helm, folder, input);
        expect(stderr && [stderr, input, files[/templates\/c\d+.yaml/.exec(stderr)?.[0] ?? '']]).toBe('');
        const documents = stdout.split(/^---\n/m).slice(1);
        expect(documents).toHaveLength(cases.length);
        for (const document of documents) {
          const index = Number(/c(\d+)\.yaml/.exec(document)![1]);
          const context = { input, template: files[`templates/c${index}.yaml`] };
          const expected = v.evaluate(objects[index]!.manifest, (path) => dig(input, ...path));
          expect({ object: parse(document), ...context }).toEqual({
            object: JSON.parse(JSON.stringify(expected)),
            ...context,
          });
        }
      }
    },
    SLOW,
  );
});
