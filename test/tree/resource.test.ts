import { ApiObject, App, Chart, JsonPatch, Lazy } from 'cdk8s';
import { k8s } from 'cdk8s-plus-28';
import fc from 'fast-check';
import { Resource, UmbrellaError } from '../../src';
import { isKept, KEEP_ANNOTATIONS } from '../../src/core/keep';
import { PHASES, phaseSlug } from '../../src/core/phase';

const chart = (): Chart => new Chart(new App(), 'chart', { namespace: 'edge', labels: { team: 'a' } });
const WIDGET = { apiVersion: 'example.com/v1', kind: 'Widget' };
const specOf = (spec: unknown): unknown => new Resource(chart(), 'it', { ...WIDGET, spec }).toJson().spec;

test('a Resource serializes as an ApiObject does', () => {
  const key = fc.constantFrom('a', 'b', 'value', '10', 'x-y');
  const { data } = fc.letrec((tie) => ({
    data: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('', 'text', 0, 1.5, false, null),
      fc.array(tie('data'), { maxLength: 3 }),
      fc.dictionary(key, tie('data'), { noNullPrototype: true }),
    ),
  }));
  const metadata = { annotations: { empty: '' }, finalizers: ['example.com/wait'], generateName: 'x-' };
  fc.assert(
    fc.property(data, (field) => {
      const [ours, stock] = [Resource, ApiObject].map((construct) => {
        const object = new construct(chart(), 'it', { ...WIDGET, metadata, spec: { field } });
        object.metadata.addLabel('late', 'yes');
        object.addJsonPatch(JsonPatch.add('/spec/patched', 1));
        return JSON.parse(JSON.stringify(object.toJson()));
      });
      expect(ours).toEqual(stock);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('it keeps what an ApiObject loses or refuses', () => {
  class Variable {
    name = 'A';
    value = 'b';
  }
  expect(specOf(new Variable())).toEqual({ name: 'A', value: 'b' });
  expect(specOf({ constructor: 'x', value: 'y' })).toEqual({ constructor: 'x', value: 'y' });
  expect(specOf({ at: new Date(0) })).toEqual({ at: '1970-01-01T00:00:00.000Z' });
  expect(JSON.stringify(specOf(JSON.parse('{"__proto__":{"a":1}}')))).toBe('{"__proto__":{"a":1}}');
});

test('it resolves lazy values and quantities', () => {
  const spec = { lazy: Lazy.any({ produce: () => [k8s.Quantity.fromString('1Gi')] }) };
  expect(specOf(spec)).toEqual({ lazy: ['1Gi'] });
});

test("a cluster-scoped kind gets no chart's namespace", () => {
  expect(
    new Resource(chart(), 'it', { apiVersion: 'v1', kind: 'Namespace' }).toJson().metadata.namespace,
  ).toBeUndefined();
});

test('a patch that does not apply names the object', () => {
  const object = new Resource(chart(), 'it', { ...WIDGET, metadata: { name: 'w' } });
  object.addJsonPatch(JsonPatch.replace('/spec/missing/field', 1));
  expect(() => object.toJson()).toThrow(UmbrellaError);
  expect(() => object.toJson()).toThrow(/^chart\/it: Widget w cannot be serialized/);
});

test('any one keep marker shows that an object is kept', () => {
  const kept = (annotations: Record<string, string>) => isKept({ ...WIDGET, metadata: { name: 'w', annotations } });
  expect(Object.entries(KEEP_ANNOTATIONS).map(([key, value]) => kept({ [key]: value }))).toEqual([true, true, true]);
  expect([kept({}), kept({ 'argocd.argoproj.io/sync-options': 'Prune=true' })]).toEqual([false, false]);
});

test("phases' names sort in apply order", () => {
  expect(PHASES.map(phaseSlug).sort()).toEqual(PHASES.map(phaseSlug));
});
