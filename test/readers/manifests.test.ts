import fc from 'fast-check';
import { stringify } from 'yaml';
import { readManifests } from '../../src/readers/manifests';
import { splitList } from '../../src/readers/yaml-parts';
import { toYaml } from '../../src/synth/yaml/emit';
import { PROBE, readByKubectl } from '../support/kubectl-parser';
import { describeWith } from '../support/needs';

const yaml = (name: string, rest = '') => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
const object = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const pretty = (value: unknown) => JSON.stringify(value, null, '\t');
const read = (text: string) => readManifests(text, 'in.yaml');
const places = (text: string) =>
  read(text).map(({ manifest, location }) => `${manifest.metadata.name}:${location.line}`);

const OUTDENTED: [string, unknown][] = [
  ['spec:\n  args: [\n  "a",\n\n  b, { c:\n1 }\n]\n', { args: ['a', 'b', { c: 1 }] }],
  ['spec: {\n"a": 1,\n"b": [\n2]\n}\n', { a: 1, b: [2] }],
  ['spec:\n  when: "a &&\n  b\n\nc"\n  more: |\n    d\n', { when: 'a && b\nc', more: 'd\n' }],
  ["spec:\n- rule: '{\n  x\n}'\n", [{ rule: '{ x }' }]],
];

describe('readManifests', () => {
  test.each(OUTDENTED)('lets brackets and quotes go on with too little indentation: %j', (text, spec) => {
    const [first] = read(yaml('a', `${text}last: 1\n`));
    expect(first?.manifest).toEqual({ ...object('a'), spec, last: 1 });
    expect(first?.lineOf(['last'])).toBe(4 + text.split('\n').length);
  });

  test.each([
    ['nothing', '# nothing\n---\n---\n', []],
    ['a stream', `---\n# Source: a\n${yaml('a')}--- # next\n\n---\n${yaml('b')}...\n`, ['a:3', 'b:10']],
    ['a directive', `%YAML 1.1\n---\n${yaml('a')}`, ['a:3']],
    ['JSON', pretty(object('a')), ['a:1']],
    ['a JSON array', pretty([object('a'), object('b')]), ['a:2', 'b:9']],
    ['JSON objects in a row', `${pretty(object('a'))}\n${JSON.stringify(object('b'))}\n`, ['a:1', 'b:8']],
    ['a List', pretty({ apiVersion: 'v1', kind: 'List', items: [object('a')] }), ['a:5']],
    ['an empty List', 'apiVersion: v1\nkind: List\nitems:\n', []],
    ['a generated name', 'apiVersion: v1\nkind: Pod\nmetadata: { generateName: job- }', ['job-:1']],
  ])('reads %s', (_name, text, expected) => {
    expect(places(text)).toEqual(expected);
  });

  test("gives a typed list's items their kind", () => {
    const [first] = read('apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: { name: a }');
    expect(first?.manifest).toEqual(object('a'));
  });

  describe('a long List', () => {
    const data = { script: 'a\n- b\nitems:\n', json: '"],[{"', filler: 'x'.repeat(500) };
    const items = Array.from({ length: 300 }, (_, index) => ({ ...object(`item-${index}`), data }));
    const list = { apiVersion: 'v1', metadata: { items: [] }, items, kind: 'List' };

    test.each([
      ['indented YAML', toYaml(list)],
      ["kubectl's YAML", stringify(list, { indentSeq: false, aliasDuplicateObjects: false })],
      ['JSON', pretty(list)],
      ['JSON on one line', JSON.stringify(list)],
    ])('is read an item at a time from %s', (_name, text) => {
      expect(splitList({ text, line: 1 })?.items).toHaveLength(items.length);
      const found = read(`# first\n---\n${yaml('a')}---\n${text}`).slice(1);
      expect(found.map(({ manifest }) => manifest)).toEqual(items);
      const lines = text.split('\n');
      read(text).forEach(({ manifest, lineOf }, index) => {
        expect(manifest).toEqual(items[index]);
        expect(lines[lineOf(['metadata', 'name']) - 1]).toContain(`item-${index}`);
        expect(found[index]?.lineOf(['metadata', 'name'])).toBe(lineOf(['metadata', 'name']) + 7);
      });
    });

    test('is read whole when its items share anchors, or when it is no List', () => {
      expect(read(stringify(list)).map(({ manifest }) => manifest)).toEqual(items);
      const other = { ...PROBE, items };
      expect(read(toYaml(other)).map(({ manifest }) => manifest)).toEqual([other]);
    });
  });

  test('finds the line of a field, through lists, aliases and merges', () => {
    const [, second] = read(
      `${yaml('a')}---\n${yaml('b', 'base: &base\n  x: 1\nspec:\n  - 0\n  - <<: *base\n    z: 2\n')}`,
    );
    expect(second?.manifest.spec).toEqual([0, { x: 1, z: 2 }]);
    const paths = [['spec'], ['spec', 1, 'z'], ['spec', 1, 'x'], ['spec', 0, 'absent']];
    expect(paths.map((path) => second?.lineOf(path))).toEqual([12, 15, 11, 13]);
  });

  test('lets a key repeat only with the same value, since kubectl would drop one in silence', () => {
    expect(read(yaml('a', 'data: { k: v, k: v }'))[0]?.manifest.data).toEqual({ k: 'v' });
    expect(() => read(yaml('a', 'data:\n  k: v\n  k: w'))).toThrow(
      'in.yaml:7: duplicate key "k", first given on line 6',
    );
  });

  test.each([
    ['kind: A\nmetadata: { name: a }', 'in.yaml:1: apiVersion: is missing'],
    [yaml('no'), 'in.yaml:4: metadata.name: must be text, but reads as false'],
    [yaml('a', 'size: .inf'), 'in.yaml:5: .inf is not a number that JSON can hold'],
    [yaml('a', 'spec:\n  a: "open\n  b: "c"\n'), 'in.yaml:6: not valid YAML or JSON: Missing closing "quote'],
    [yaml('a', 'spec:\n  a: [x\n  b: c\n  d: e\n'), 'in.yaml:7: not valid YAML or JSON: Flow sequence'],
    ['just words', 'in.yaml:1: expected a Kubernetes object'],
    [yaml('a', 'data:\n\tk: v'), /in.yaml:6: not valid YAML.*\n {2}Indent with spaces/],
    [yaml('{{ .Release.Name }}'), /in.yaml:4: a key must be text.*\n.*render it first/],
    [yaml('a', 'when: !request.secure == x'), 'in.yaml:5: a value starts with "!"'],
    [yaml('a', 'host: *.example.com'), 'in.yaml:5: a value starts with "*"'],
    [yaml('a', 'spec: &a [*a]'), 'inside its own anchor'],
  ])('refuses %j', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test('reports every bad document, or hands other documents to the caller', () => {
    const text = `a: 1\n---\n${yaml('a')}---\nb: 2\n`;
    expect(() => read(text)).toThrow(/in.yaml:1: [^]*in.yaml:8: /);
    const others: unknown[] = [];
    expect(readManifests(text, 'in.yaml', { onOther: (value) => others.push(value) })).toHaveLength(1);
    expect(others).toEqual([{ a: 1 }, { b: 2 }]);
  });
});

describeWith(['kubectl'], 'readManifests and kubectl', () => {
  test.each(OUTDENTED)('kubectl reads %j so too', (text, spec) => {
    expect(readByKubectl(toYaml(PROBE) + text).spec).toEqual(spec);
  });

  test('both read plain scalars, keys, tags and merges alike', () => {
    const numberLike = fc.string({ unit: fc.constantFrom(...'00011789._-+eExXoObBf'), minLength: 1, maxLength: 5 });
    const words =
      'y N Yes yEs on OFF ~ Null nULL 2001-12-14 2001-12-14T21:59:43Z 1:30 0o17 0755 089 1e3 1.10 1e999'.split(' ');
    const scalars = [...words, ...fc.sample(numberLike, { seed: 6, numRuns: 5000 })].filter((each) => each !== '-');
    const others = ['{ on: 1, 010: 2, "no": 3 }', '!!str 1', '!!int "1"', '!!binary aGk=', '&m { a: 1, b: 1 }'];
    const items = [...scalars, ...others, '{ <<: [*m, { a: 3, c: 3 }], b: 2 }'];
    const text = `${toYaml(PROBE)}spec:\n${items.map((item) => `- ${item}\n`).join('')}`;
    const labelled = (spec: unknown) => (spec as unknown[]).map((value, index) => [items[index], value]);
    expect(labelled(read(text)[0]?.manifest.spec)).toEqual(labelled(readByKubectl(text).spec));
  });
});

test('no error repeats a value, whatever marks of YAML are in it', () => {
  const marks = ['', ...'!*&%|>@`"\'[]{},:#?- \\', '!!', '!<', '"\\U', '\n'];
  const errors = marks
    .flatMap((first) => marks.flatMap((second) => [`${first}${second}hunter2`, `${first}hunter2${second}hunter2`]))
    .flatMap((value) => {
      try {
        readManifests(yaml('a', `stringData:\n  password: ${value}`), 'in.yaml');
        return [];
      } catch (error) {
        return (error as Error).message;
      }
    });
  expect(errors.length).toBeGreaterThan(500);
  expect(errors.filter((message) => /hunter/.test(message))).toEqual([]);
});
