import Ajv from 'ajv';
import fc from 'fast-check';
import { stackJsonSchema } from '../../scripts/options/json-schema';
import type { Schema } from '../../src/apis/schema';
import { normalize } from '../../src/options/normalize';
import { stackSchema } from '../../src/components/stack/schema';

const ajv = new Ajv({
  allowUnionTypes: true,
  keywords: ['deprecationMessage', 'patternErrorMessage'],
  inlineRefs: false,
});
const accepts = ajv.compile(JSON.parse(JSON.stringify(stackJsonSchema(stackSchema))));

/** One random path through the schema, to a value that may or may not suit it. */
function candidate(schema: Schema): fc.Arbitrary<unknown> {
  const stray = fc.constantFrom<unknown>(
    'a',
    'A b',
    '',
    -1,
    0,
    2,
    70_000,
    true,
    {},
    [],
    { unknown: 1 },
    ...(schema.enum ?? []),
  );
  const { properties, items, additionalProperties } = schema;
  if (items) return candidate(items).map((item) => [item]);
  if (additionalProperties) return candidate(additionalProperties).map((value) => ({ key: value }));
  const fields = Object.entries(properties ?? {});
  if (fields.length === 0) return stray;
  const inner = fc.constantFrom(...fields).chain(([key, field]) => candidate(field).map((value) => ({ [key]: value })));
  return fc.oneof({ arbitrary: inner, weight: 9 }, { arbitrary: stray, weight: 1 });
}

describe('stack.schema.json', () => {
  test.each([
    {},
    null,
    { $schema: 'stack.schema.json', 'x-anchors': { a: 1 }, authorino: null },
    { version: 'v1.5.2', containerRegistry: 'registry.example.com/team/', crds: { enabled: true, keep: true } },
    { kuadrantOperator: { replicas: 1, resources: { limits: { cpu: 0.5 } }, nodeSelector: {}, tolerations: [] } },
  ])('accepts %j', (stack) => {
    expect(accepts(stack)).toBe(true);
  });

  test.each([{ namspace: 'a' }, { authorino: { operator: { replica: 1 } } }, { version: '9.9.9' }, { namespace: 'A' }])(
    'refuses %j',
    (stack) => {
      expect(accepts(stack)).toBe(false);
    },
  );

  test('accepts whatever the command makes of a valid file, and nothing that the command refuses', () => {
    const verdicts = fc.sample(candidate(stackSchema), { seed: 9, numRuns: 3000 }).map((stack) => {
      const { value, findings } = normalize(stackSchema, stack, { locate: () => ({}) });
      const valid = findings.every(({ severity }) => severity === 'warning');
      expect([stack, accepts(valid ? value : stack)]).toEqual([stack, valid]);
      return valid;
    });
    expect(verdicts.filter(Boolean).length).toBeGreaterThan(300);
    expect(verdicts.filter((valid) => !valid).length).toBeGreaterThan(300);
  });
});
