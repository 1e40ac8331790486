import fc from 'fast-check';
import { stringify } from 'yaml';
import { readYaml } from '../../src/readers/yaml-document';
import { readSimpleYaml } from '../../src/readers/yaml-simple';
import { toYaml } from '../../src/synth/yaml/emit';
import { manifestsOf } from '../support/stack';

/** Whether the quick reader took the text. If so, the full parser must agree with it. */
function taken(text: string): boolean {
  takenAs(text, false);
  return takenAs(text, true);
}

function takenAs(text: string, asKubectl: boolean): boolean {
  const simple = readSimpleYaml(text, asKubectl);
  if (!simple) return false;
  const full = [...readYaml(text, { file: 'in.yaml', asKubectl })].map((document) => ({
    value: document.value,
    line: document.lineOf([]) - 1,
  }));
  // As JSON, so that the order of keys counts.
  expect([text, JSON.stringify([simple])]).toEqual([text, JSON.stringify(full)]);
  return true;
}

const words = (list: string) => fc.constantFrom(...list.split('¦'));
const key = words('a¦b¦c¦d¦e¦on¦010¦1.0¦null¦"a"¦"x:y"¦""¦a.b/c¦__proto__¦<<¦a b');
const scalar = words(
  `x¦x y¦1¦-1¦0o7¦no¦~¦.inf¦{}¦[]¦[a]¦|¦|¦|-¦|+¦>¦"a\\n\\"b"¦"\\x41"¦"a¦'it''s'¦'a' b¦a: b¦a:b¦a:¦a #b¦a#b¦#c¦-¦--x¦---¦...¦- x¦&a x¦*a¦!t x¦é😀¦x ¦a]¦a,b¦? a¦%a¦<<`,
);
const line = fc
  .tuple(
    words('¦¦¦ ¦  ¦  ¦  ¦    '),
    words('¦¦¦¦- ¦- ¦-   ¦- - '),
    fc.oneof(
      { weight: 4, arbitrary: fc.tuple(key, scalar).map((pair) => pair.join(': ')) },
      { weight: 3, arbitrary: fc.tuple(key, words(':¦:¦: ')).map((pair) => pair.join('')) },
      { weight: 2, arbitrary: scalar },
      { weight: 1, arbitrary: words('¦# note') },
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
      fc.oneof(scalar, words('a\nb\n¦a\n\n  # b\n- c¦a\n\n'), fc.integer()),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(words('a¦b¦c¦on'), tie('value'), { maxKeys: 3 }),
    ),
  }));
  const edit = fc.tuple(value, fc.boolean(), fc.nat(12), fc.nat(1), fc.array(line, { maxLength: 1 }));
  const texts = fc.sample(edit, { seed: 4, numRuns: RUNS / 5 }).map(([spec, indentSeq, at, lost, added]) =>
    `---\n${stringify({ spec, z: 1 }, { indentSeq, version: '1.1' })}`
      .split(/(?<=\n)/)
      .toSpliced(at, lost, ...added)
      .join(''),
  );
  expect(texts.filter(taken).length).toBeGreaterThan(texts.length / 4);
});

test("it takes all of a tenant's objects", () => {
  const manifests = manifestsOf({ kuadrantOperator: { enabled: false }, trustee: { tenants: [{ name: 'a' }] } });
  expect(manifests.length).toBeGreaterThan(5);
  expect(manifests.map((manifest) => toYaml(manifest)).filter((text) => !taken(text))).toEqual([]);
});
