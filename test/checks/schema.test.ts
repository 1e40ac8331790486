import { compile } from '../../src/checks/cel/compile';
import { syntaxError } from '../../src/checks/cel/parse';
import { walk } from '../../src/checks/lib/fields';
import { goRegex } from '../../src/checks/lib/regex';
import { schemaFaults } from '../../src/checks/schema/validate';
import { describeWith } from '../support/needs';
import { FAILING, HOLDING, SELF, SELF_PROPERTIES } from './support/cel-cases';
import { SCHEMA_CASES, widget, widgetCrd } from './support/schema-cases';
import { upstreamManifests } from './support/upstream';

// api-server.test.ts holds both tables to a real API server.

const faultsOf = (schema: object, value: unknown) =>
  schemaFaults(widget({ field: value }), widgetCrd({ field: schema }));
const withRule = (validation: object) => ({
  type: 'object',
  properties: SELF_PROPERTIES,
  'x-kubernetes-validations': [validation],
});

test.each(SCHEMA_CASES)('%s', (_name, schema, accepted, refused) => {
  expect([...accepted, ...refused].filter((value) => faultsOf(schema, value).length === 0)).toEqual(accepted);
});

test.each(HOLDING)('holds: %s', (rule) => expect(faultsOf(withRule({ rule }), SELF)).toEqual([]));

test.each(FAILING)('fails: %s', (rule) => {
  expect(faultsOf(withRule({ rule }), SELF)).toEqual([
    { field: ['spec', 'field'], message: expect.stringContaining(rule), incomplete: true },
  ]);
});

test('the list functions that come after Kubernetes 1.34 are evaluated too', () => {
  const rule = 'self.numbers.sort().slice(1, 3) == [2, 3] && [[1], [1, 2]].flatten().distinct().reverse() == [2, 1]';
  expect(faultsOf(withRule({ rule }), SELF)).toEqual([]);
});

test("a rule's own message and field are used", () => {
  const validation = { rule: 'false', messageExpression: "'has ' + string(self.count)", fieldPath: ".labels['b.c']" };
  expect(faultsOf(withRule(validation), SELF)).toEqual([
    { field: ['spec', 'field', 'labels', 'b.c'], message: 'has 3', incomplete: true },
  ]);
});

test('a rule with an unknown function is reported, even where its other half would decide', () => {
  expect(faultsOf(withRule({ rule: 'true || self.text.rot13()' }), SELF)).toMatchObject([{ unevaluated: true }]);
});

test('a pattern that would backtrack for ever in JavaScript is decided', () => {
  expect(faultsOf({ type: 'string', pattern: '^(a+)+$' }, `${'a'.repeat(200)}!`)).toHaveLength(1);
});

test('validation leaves the manifest as it was', () => {
  const value = { nothing: null, absent: null, unknown: 1 };
  faultsOf(withRule({ rule: 'true' }), value);
  expect(value).toEqual({ nothing: null, absent: null, unknown: 1 });
});

test.each(['[?a.?b]', "{?'k': a.?b}", 'a.`b-c` == .5', 'pkg.Message{field: 1}', "a in {'b': 1}", '.a.b', "r'\\.'"])(
  'is CEL: %s',
  (source) => expect(syntaxError(source)).toBeUndefined(),
);

test.each(['a = 1', 'a ==', "a == 'b", 'a and b', "'\\.'", '[?a', 'a.b.', '{{ a }}'])('is not CEL: %s', (source) =>
  expect(syntaxError(source)).toEqual(expect.any(String)),
);

describeWith(['upstream'], "other projects' CRDs", () => {
  test('every rule and pattern can be evaluated', () => {
    const [rules, patterns] = [new Set<string>(), new Set<string>()];
    const projects = ['gateway-api', 'cert-manager', 'istio', 'olm-v1', 'prometheus-operator'];
    walk(
      projects.map((project) => upstreamManifests(`neighbours/${project}`)),
      [],
      (key, value) => {
        if (typeof value === 'string' && (key === 'rule' || key === 'pattern'))
          (key === 'rule' ? rules : patterns).add(value);
      },
    );
    expect(rules.size).toBeGreaterThan(100);
    for (const rule of rules) compile(rule, ['self', 'oldSelf']);
    for (const pattern of patterns) goRegex(pattern);
  });
});
