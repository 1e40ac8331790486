const string = { type: 'string' };
const integer = { type: 'integer' };
const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more });
const list = (items: object, more = {}) => ({ type: 'array', items, ...more });
const format = (name: string, good: string[], bad: string[]): Case => [name, { ...string, format: name }, good, bad];
const KEEP = { 'x-kubernetes-preserve-unknown-fields': true };
const inner = { apiVersion: 'v1', kind: 'Thing' };

type Case = readonly [name: string, schema: object, accepted: readonly unknown[], refused: readonly unknown[]];

/** Schemas of one field, each with values that the API server accepts and refuses. */
export const SCHEMA_CASES: readonly Case[] = [
  ['integers', integer, [0, -1, 2 ** 53, null], [1.5, '1', true, 1e30]],
  ['int32, whose range is not checked', { ...integer, format: 'int32' }, [2 ** 31], [0.5]],
  ['bounds', { type: 'number', minimum: 0, exclusiveMinimum: true, maximum: 2 }, [0.5, 2], [0, 2.5]],
  ['multiples', { type: 'number', multipleOf: 2 }, [0, -4], [3, 2.5]],
  ['lengths in characters', { ...string, minLength: 2, maxLength: 2 }, ['😀😀', 'ab'], ['😀', 'abc']],
  ['Go patterns', { ...string, pattern: '^(?i)[[:alpha:]]\\pL\\z' }, ['Aé'], ['Aé\n', '1a']],
  ['int or string', { 'x-kubernetes-int-or-string': true }, [1, 'a'], [1.5, true, {}, []]],
  ['a null item', list(string), [[], ['']], [[null]]],
  ['a null item with a default', list({ ...string, default: 'a' }), [[null]], [[1]]],
  ['a null required field', object({ a: string }, { required: ['a'] }), [{ a: '' }], [{ a: null }, {}]],
  ['a nullable field', object({ a: { ...string, nullable: true } }, { required: ['a'] }), [{ a: null }], [{}]],
  ['a nullable enum', { ...string, nullable: true, enum: ['a'] }, ['a'], [null, 'A']],
  ['a default', object({ a: { ...string, default: 'x' } }, { required: ['a'] }), [{}, { a: null }], [{ b: null }]],
  [
    'map values',
    { type: 'object', additionalProperties: string, minProperties: 1 },
    [{ constructor: '' }],
    [{ a: null }, { a: 1 }],
  ],
  ['any map values', { type: 'object', additionalProperties: true }, [{ a: 1, b: null }], [{ a: { b: 1 } }]],
  ['an object with no fields', { type: 'object' }, [{}], [{ a: 1 }, { toString: 1 }, []]],
  ['kept fields', object({ a: object({}) }, KEEP), [{ z: { y: [null] } }], [{ a: { z: 1 } }]],
  ['kept fields of items', list(object({ a: string }), KEEP), [[{ z: 1 }]], [[{ a: 1 }]]],
  ['a set', list(string, { 'x-kubernetes-list-type': 'set' }), [['a', 'b']], [['a', 'b', 'a']]],
  [
    'a map list',
    list(object({ a: string, b: { ...integer, default: 1 } }, { required: ['a'] }), {
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['a', 'b'],
    }),
    [[{ a: 'x' }, { a: 'x', b: 2 }]],
    [[{ a: 'x' }, { a: 'x', b: 1 }]],
  ],
  [
    'oneOf',
    object({ a: string, b: string }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
    [{ a: '' }, { a: '', b: null }],
    [{}, { a: '', b: '' }],
  ],
  ['allOf and not', { ...string, allOf: [{ minLength: 1 }], not: { enum: ['x'] } }, ['a'], ['', 'x']],
  [
    'an embedded resource',
    { type: 'object', 'x-kubernetes-embedded-resource': true, ...KEEP },
    [inner, { ...inner, metadata: { name: 'A:b' } }],
    [{}, { ...inner, metadata: { nmae: 'a' } }, { ...inner, metadata: { labels: { 'a b': '' } } }],
  ],
  [
    'a transition rule that also runs on create',
    { ...integer, 'x-kubernetes-validations': [{ rule: 'oldSelf.hasValue() || self == 1', optionalOldSelf: true }] },
    [1],
    [2],
  ],
  format('byte', ['aGk=', 'aGk+'], ['aGk', '', 'a b=']),
  format('cidr', ['10.0.0.0/8', '::/0', '010.0.0.0/8'], ['10.0.0.0', '10.0.0.0/33']),
  format('creditcard', ['4111 1111 1111 1111'], ['4111 1111 1111 1112']),
  format('date', ['2024-02-29'], ['2023-02-29', '2024-2-9']),
  format(
    'date-time',
    ['2024-02-29T10:00:00Z', '2024-02-29t10:00:00.5+01:00'],
    ['2024-02-29', '2024-02-29T24:00:00Z', '2024-02-29T10:00:00'],
  ),
  format('duration', ['1h30m', '0', '3 days', '1w'], ['1', 'soon', '']),
  format('email', ['a@b', 'A B <a@b.c>'], ['a', 'a@', 'a b@c']),
  format('hexcolor', ['#fff', 'A0B1C2'], ['#ffff']),
  format('hostname', ['localhost', 'a-b.example.com', 'é.example'], ['', 'a..b', '-a.com', 'a.b1', 'a_b.com']),
  format('ipv4', ['1.2.3.4', '01.2.3.4', '::ffff:1.2.3.4'], ['1.2.3', '256.1.1.1', '::1']),
  format('ipv6', ['::1', '::ffff:1.2.3.4'], ['1.2.3.4', 'fe80::1%eth0', ':::']),
  format('isbn', ['0-321-75104-3', '978-0321751041'], ['0321751044']),
  format('mac', ['01:23:45:67:89:ab', '0123.4567.89ab'], ['01:23:45:67:89', '01:23-45:67:89:ab']),
  format('rgbcolor', ['rgb(0, 25,255)'], ['rgb(0,0,256)']),
  format('ssn', ['111-11-1111'], ['111111111']),
  format('uri', ['https://a/b', '/a'], ['a/b', '']),
  format('uuid4', ['025b0d74-00a2-4048-bf57-227c5111bb34'], ['025b0d74-00a2-3048-bf57-227c5111bb34']),
  format('no-such-format', ['anything'], []),
];

/** A CRD for the kind Widget, whose spec has these fields. */
export function widgetCrd(properties: object, group = 'example.com'): any {
  const openAPIV3Schema = object({ spec: object(properties) });
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `widgets.${group}`, annotations: { 'helm.sh/resource-policy': 'keep' } },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

export function widget(spec: object, group = 'example.com'): any {
  return { apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name: 'one', namespace: 'default' }, spec };
}
