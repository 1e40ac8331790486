import fc from 'fast-check';
import { parse, parseAllDocuments } from 'yaml';
import { readManifests } from '../../../src/readers/manifests';
import { toYaml, toYamlStream } from '../../../src/synth/yaml/emit';
import { PROBE, readByKubectl } from '../../support/kubectl-parser';
import { describeWith } from '../../support/needs';

const AWKWARD = [
  ...'on Off y N yes null Null ~ true 0o17 0O17 0X1F 0b1 0755 089 1e3 e3 1.10 1_000 1:30 .5 .inf -.INF .NaN +1'.split(
    ' ',
  ),
  ...'2001-12-14 2001-12-14T21:59:43Z << = - -- --- ... --a ? : a: #a *a &a !a |a >a %a @a `a` [a] {a} 1E 1m 5Mi'.split(
    ' ',
  ),
  ...['', ' ', ' a', 'a ', 'a: b', 'a #b', '- a', "it's", '"q"', 'a\\b', `'"`, '$(X) ${X} $$', '{{ .Values.a }}'],
  ...[
    '\n',
    'a\n',
    'a\n\n',
    '\na',
    ' \n',
    '\ta\nb',
    'a\n\tb',
    'a\n b',
    'a \nb',
    'a\n\nb',
    'a\n---\nb',
    'a\r\nb',
    '#a\n#b',
  ],
  ...[
    '\u2028',
    'a\n\u2029',
    '\u0085',
    '\ufeffa',
    'a\n\uffff',
    '\x00',
    '\x7f',
    '\xa0a\nb',
    'é\n😀',
    'k'.repeat(1100),
    '語'.repeat(290),
  ],
];

const text = fc.oneof(
  fc.constantFrom(...AWKWARD),
  fc.string({ unit: 'binary', maxLength: 6 }),
  fc.string({ unit: fc.constantFrom(...'ae01.:-_ \n\t#,?\'"/'), maxLength: 8 }),
  fc.string({ unit: 'grapheme-ascii' }),
);
const number = fc.oneof(fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true }));
// The trip through JSON makes the objects ordinary, and -0 into 0.
const data = fc
  .anything({ key: text, values: [text, text, number, fc.boolean(), fc.constant(null)], maxDepth: 3 })
  .map((value) => JSON.parse(JSON.stringify(value)));

describe('toYaml', () => {
  test('writes what a person would', () => {
    const shared = { cpu: '500m' };
    const value = {
      z: [{ name: 'a', args: ['--port=80', 'on'] }, [1, [true]], {}],
      image: 'quay.io/kuadrant/authorino:v0.26.2',
      skipped: undefined,
      policy: 'package a\n\nallow {\n\ttrue\n}\n',
      cel: 'a == "b"',
      a: shared,
      b: shared,
      none: [],
    };
    expect(toYaml(value)).toBe(`z:
  - name: a
    args:
      - --port=80
      - "on"
  - - 1
    - - true
  - {}
image: quay.io/kuadrant/authorino:v0.26.2
policy: |
  package a

  allow {
  \ttrue
  }
cel: 'a == "b"'
a:
  cpu: 500m
b:
  cpu: 500m
none: []
`);
  });

  test('refuses what JSON cannot hold', () => {
    expect(() => toYaml({ a: NaN })).toThrow('NaN cannot be written');
    expect(() => toYaml({ a: () => 1 })).toThrow('A function cannot be written');
  });

  test('writes streams that can be joined', () => {
    const joined = toYamlStream([{ a: 'b\n' }, []]) + toYamlStream([]) + toYamlStream(['---']);
    expect(parseAllDocuments(joined).map((document) => document.toJS())).toEqual([{ a: 'b\n' }, [], '---']);
  });

  test.each(['1.1', '1.2'] as const)('reads back unchanged as YAML %s', (version) => {
    // That library merges a key "<<" in 1.1 even when it is quoted, which kubectl does not.
    const readable = data.filter((value) => version === '1.2' || !JSON.stringify(value).includes('"<<":'));
    fc.assert(
      fc.property(readable, (value) => void expect(parse(toYaml(value), { version })).toEqual(value)),
      { seed: 3, numRuns: 1500, examples: AWKWARD.map((each) => [{ a: each, b: [each] }]) },
    );
  });

  test('reads back unchanged through our own reader', () => {
    fc.assert(
      fc.property(data, (spec) => {
        expect(readManifests(toYaml({ ...PROBE, spec }), 'a.yaml')[0]?.manifest.spec).toEqual(spec);
      }),
      { seed: 4, numRuns: 500 },
    );
  });
});

describeWith(['kubectl'], 'toYaml and kubectl', () => {
  test('kubectl reads back awkward strings and 5,000 random values unchanged', () => {
    const spec = [
      ...AWKWARD.map((each) => ({ [each]: [each], value: each })),
      ...fc.sample(data, { seed: 5, numRuns: 5000 }),
    ];
    expect(readByKubectl(toYaml({ ...PROBE, spec })).spec).toEqual(spec);
  });
});
