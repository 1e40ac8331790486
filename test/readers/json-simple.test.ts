import fc from 'fast-check';
import { readSimpleJson } from '../../src/readers/json-simple';
import { readYaml } from '../../src/readers/yaml-document';

test('it reads JSON as the full parser does', () => {
  const object = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3, stringUnit: 'grapheme' }));
  fc.assert(
    fc.property(object, fc.constantFrom('', '  ', '\t'), fc.boolean(), (value, indent, isItem) => {
      const json = JSON.stringify(value, null, indent);
      const text = isItem ? `[\n\n${json},]` : `\n${json}\n`;
      const [full] = readYaml(text, { file: 'in.json', asKubectl: true });
      expect(readSimpleJson(text)).toEqual({ value: full?.value, line: full!.lineOf(isItem ? [0] : []) - 1 });
    }),
    { seed: 5, numRuns: 500 },
  );
});

test.each([
  '{"a":{"b":1,"b":2}}',
  '{"a":1e999}',
  '{"a":-0}',
  '[{},1]',
  '{a:1}',
  `{"a":${'['.repeat(200)}${']'.repeat(200)}}`,
])('it leaves case %# to the full parser', (text) => expect(readSimpleJson(text)).toBeUndefined());
