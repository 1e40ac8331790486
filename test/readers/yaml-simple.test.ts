import fc from 'fast-check';
import { stringify } from 'yaml';
import { readYaml } from '../../src/readers/yaml-document';
import { readSimpleYaml } from '../../src/readers/yaml-simple';
import { Lines } from '../../src/readers/yaml-simple-cursor';
import { toYaml } from '../../src/synth/yaml/emit';
import { manifestsOf } from '../support/stack';

/** Whether the quick reader took the text. If so, the full parser must agree with it. */
function taken(text: string): boolean {
  takenAs(text, false);
  return takenAs(text, true);
}

type Path = (string | number)[];

/** Every path in a value, and beside each some that differ in letter case or lead nowhere. */
function pathsIn(value: unknown, path: Path = []): Path[] {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [
    path,
    [...path, 'absent', 'a'],
    [...path, 0],
    ...children.flatMap(([key, child]) => [[...path, key.toUpperCase()], ...pathsIn(child, [...path, key])]),
  ];
}

function takenAs(text: string, asKubectl: boolean): boolean {
  const found = new Lines();
  const simple = readSimpleYaml(text, asKubectl, found);
  if (!simple) return false;
  const paths = pathsIn(simple.value);
  const quick = [[simple.value, paths.map((path) => (found.find(simple.value, path) ?? simple.line) + 1)]];
  let full: unknown;
  try {
    const documents = [...readYaml(text, { file: 'in.yaml', asKubectl })];
    full = documents.map((document) => [document.value, paths.map((path) => document.lineOf(path))]);
  } catch (error) {
    full = String(error);
  }
  // As JSON, so that the order of keys counts.
  expect([text, JSON.stringify(quick)]).toEqual([text, JSON.stringify(full)]);
  return true;
}

const words = (list: string) => fc.constantFrom(...list.split('¦'));
const key = words('a¦b¦c¦d¦e¦on¦010¦1.0¦null¦"a"¦"x:y"¦""¦a.b/c¦__proto__¦<<¦a b¦A¦.a¦...¦f:a¦a:¦"a #b"¦\'a\'¦"<<"');
const scalar = words(
  `x¦x y¦1¦-1¦0o7¦no¦~¦.inf¦{}¦[]¦[a]¦|¦|¦|-¦|+¦>¦"a\\n\\"b"¦"\\x41"¦"a¦'it''s'¦'a' b¦a: b¦a:b¦a:¦a #b¦a#b¦#c¦-¦--x¦---¦...¦- x¦&a x¦*a¦!t x¦é😀¦x ¦a]¦a,b¦? a¦%a¦<<¦>-¦| #c¦|#c¦"a" #c¦"a"#c¦'a¦a'¦a"¦''¦"a\\¦[a,¦[¦]¦{ a: 1,¦b: 2 }¦x\u3000`,
);
const line = fc
  .tuple(
    words('¦¦¦ ¦  ¦  ¦  ¦    '),
    words('¦¦¦¦- ¦- ¦-   ¦- - '),
    fc.oneof(
      { weight: 4, arbitrary: fc.tuple(key, scalar).map((pair) => pair.join(': ')) },
      { weight: 3, arbitrary: fc.tuple(key, words(':¦:¦: ¦: #c')).map((pair) => pair.join('')) },
      { weight: 2, arbitrary: scalar },
      { weight: 1, arbitrary: words('¦# note¦--- #c') },
    ),
  )
  .map((parts) => `${parts.join('')}\n`);
const RUNS = Number(process.env.YAML_RUNS ?? 20_000);

test('on any lines, it gives up or agrees with the full parser', () => {
  const texts = fc.sample(fc.array(line, { minLength: 2, maxLength: 5 }), { seed: 3, numRuns: RUNS });
  expect(texts.filter((lines) => taken(lines.join(''))).length).toBeGreaterThan(RUNS / 50);
});

test('and so on printed values with one line replaced, added or lost', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        scalar,
        words('one two  three four¦one two\n\nthree four five¦a\nb\n¦a\n\n  # b\n- c¦a\n\n'),
        fc.integer(),
      ),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(words('a¦b¦c¦on'), tie('value'), { maxKeys: 3 }),
    ),
  }));
  const style = fc.record({
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(80, 8),
    defaultStringType: fc.constantFrom('PLAIN', 'PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_FOLDED'),
  });
  const edit = fc.tuple(value, style, fc.nat(12), fc.nat(1), fc.array(line, { maxLength: 1 }), fc.boolean());
  const texts = fc.sample(edit, { seed: 4, numRuns: RUNS / 5 }).map(([spec, how, at, lost, added, ended]) =>
    `---\n${stringify({ z: 1, spec }, { ...how, minContentWidth: 0, defaultKeyType: 'PLAIN', version: '1.1' })}`
      .split(/(?<=\n)/)
      .toSpliced(at, lost, ...added)
      .join('')
      .slice(0, ended ? undefined : -1),
  );
  expect(texts.filter(taken).length).toBeGreaterThan(texts.length / 4);
});

test('and so on brackets, over one line or several, with one piece replaced, added or lost', () => {
  const gap = words('¦¦ ¦ ¦ ¦\n    ¦\n    ¦ #c\n    ¦\n  ¦\n');
  const leaf = words(`a¦a b¦a:b¦-1¦--x=y¦no¦"a, b"¦'it''s'¦a#b¦http://a/b?c`);
  const enclosed = (open: string, close: string, entry: fc.Arbitrary<string[]>) =>
    fc
      .tuple(fc.array(fc.tuple(gap, entry), { maxLength: 3 }), fc.nat(1), gap)
      .map(([entries, comma, last]) => [
        open,
        ...entries.flatMap(([before, pieces]) => [before, ...pieces, ',']).slice(0, comma ? undefined : -1),
        last,
        close,
      ]);
  const { brackets } = fc.letrec<{ brackets: string[]; value: string[] }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      leaf.map((text) => [text]),
      tie('brackets'),
    ),
    brackets: fc.oneof(
      enclosed('[', ']', tie('value')),
      enclosed(
        '{',
        '}',
        fc.tuple(key, gap, tie('value')).map(([name, after, pieces]) => [name, ': ', after, ...pieces]),
      ),
    ),
  }));
  const piece = fc.oneof(scalar, words(',¦:¦ :¦: ¦::¦-¦#¦}¦{¦ ¦\n'));
  const start = words('a: ¦- ¦- a: ¦a:\n  ¦a:\n  b: ¦a:\n- ');
  const edit = fc.tuple(start, brackets, fc.nat(12), fc.nat(1), fc.array(piece, { maxLength: 1 }));
  const texts = fc
    .sample(edit, { seed: 5, numRuns: RUNS / 5 })
    .map(([before, pieces, at, lost, added]) => `${before}${pieces.toSpliced(at, lost, ...added).join('')}\n`);
  expect(texts.filter(taken).length).toBeGreaterThan(texts.length / 10);
});

test.each([
  ['comments', '--- # a chart\na: # why\n  b: 1 # one\n  c: "x" # text\n    # more\n  d: | # a file\n    e\n'],
  ['brackets', 'a: [b, "c", { d: 1 }]\ne:\n  [\n    f, # why\n    g,\n  ]\n'],
  ['folded lines', "a: one\n  two\nb: 'one\n\n  two'\nc: >-\n  one\n  two\nd:\n  one two\n"],
  ['no last line break', 'a: 1'],
])('it takes %s', (_name, text) => {
  expect(taken(text)).toBe(true);
});

test("it takes all of a tenant's objects", () => {
  const manifests = manifestsOf({ kuadrantOperator: { enabled: false }, trustee: { tenants: [{ name: 'a' }] } });
  expect(manifests.length).toBeGreaterThan(5);
  expect(manifests.map((manifest) => toYaml(manifest)).filter((text) => !taken(text))).toEqual([]);
});
