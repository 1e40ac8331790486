import fc from 'fast-check';
import type { Schema } from '../../../src/apis/schema';
import { AWKWARD } from './support';

const SHAPED = [
  ...[
    'a',
    'b',
    'team-1',
    'true',
    '123',
    '1e3',
    'a.example.com',
    'registry.example.com:5000/team',
    'app:v1',
    '30s',
    '1h',
  ],
  ...['720h', '8760h', '50%', '500m', '1Gi', '2', 'https://example.com/x?a=1&b=2', 'redis://r:6379', '10.0.0.0/8'],
];
const KEYS = ['a', 'b', 'true', '10', 'example.com/x', 'control-plane', 'app.kubernetes.io/name', 'cpu', 'memory'];

/** Values of a schema, with the awkward ones likely. `skip` names the paths to leave unset. */
export function valuesOf(
  schema: Schema,
  skip: (path: string) => boolean,
  density: number,
  path = '',
): fc.Arbitrary<any> {
  const below = (field: Schema, key: string) => valuesOf(field, skip, density, path ? `${path}.${key}` : key);
  const { minimum = 0, maximum = schema.format === 'int32' ? 2 ** 31 - 1 : Infinity, pattern } = schema;
  const numbers = [0, 1, 2, 3, 8443, 1_000_000, 123_456_789_012, minimum].filter((n) => n >= minimum && n <= maximum);
  const texts = [...SHAPED, ...AWKWARD].filter(
    (text) =>
      text.length >= (schema.minLength ?? 0) &&
      text.length <= (schema.maxLength ?? Infinity) &&
      new RegExp(pattern ?? '').test(text),
  );
  const pick = (choices: readonly unknown[]) => fc.constantFrom(...(choices.length > 0 ? choices : [undefined]));

  if (schema.enum) return pick(schema.enum);
  if (schema['x-kubernetes-int-or-string']) {
    const fractions = new RegExp(pattern ?? '^$').test('1Mi') ? [0.5, 1.25] : [];
    return pick([...numbers.slice(0, 4), ...fractions, ...texts.filter((text) => !/^\d+$|e/.test(text)).slice(0, 4)]);
  }
  if (schema.type === 'boolean') return fc.boolean();
  if (schema.type === 'integer' || schema.type === 'number') return pick(numbers);
  if (schema.type === 'array') {
    const items = fc.array(below(schema.items ?? {}, '*'), { minLength: schema.minItems ?? 0, maxLength: 2 });
    return items.map((all) => all.filter((item) => item !== undefined));
  }
  if (schema.type !== 'object') return pick(texts);
  if (!schema.properties) {
    const value = fc.option(below(schema.additionalProperties ?? {}, '*'), { freq: 6 });
    return fc.dictionary(fc.constantFrom(...KEYS), value, { maxKeys: 3, noNullPrototype: true });
  }
  const fields = Object.entries(schema.properties)
    .filter(([key]) => !skip(path ? `${path}.${key}` : key))
    .map(([key, field]) => {
      if (schema.required?.includes(key)) return [key, below(field, key)];
      // Most of what a chart does is inside its top-level sections.
      const weight = !path && field.properties ? density * 2 : density;
      const unset = [
        { arbitrary: fc.constant(undefined), weight: 10 },
        { arbitrary: fc.constant(null), weight: 1 },
      ];
      return [key, fc.oneof(...unset, { arbitrary: below(field, key), weight })];
    });
  return fc.record(Object.fromEntries(fields), { noNullPrototype: true });
}
