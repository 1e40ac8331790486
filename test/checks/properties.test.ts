import fc from 'fast-check';
import { runChecks } from '../../src/checks';
import { walk } from '../../src/checks/lib/fields';
import { LabelIndex } from '../../src/checks/lib/label-index';
import { formatSelector, intersects, matches, parseSelector, type Term } from '../../src/core/selector';
import { dig } from '../../src/core/manifest';
import { readManifests } from '../../src/readers/manifests';
import { EXAMPLES } from './support/examples';

const SEEDED = { seed: 7, numRuns: 300 };
const key = fc.constantFrom('a', 'b', 'constructor');
const value = fc.constantFrom('1', '2', '3');
const term: fc.Arbitrary<Term> = fc.oneof(
  fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.array(value, { minLength: 1, maxLength: 3 }) }),
  fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist'), values: fc.constant([]) }),
);
const selector = fc.array(term, { maxLength: 3 });

test('the index finds what reading every member finds', () => {
  const member = fc.record({ namespace: fc.constantFrom('x', 'y'), labels: fc.dictionary(key, value) });
  fc.assert(
    fc.property(fc.array(member, { minLength: 20, maxLength: 40 }), selector, (members, terms) => {
      const found = new LabelIndex(members).select(terms, 'x').map((one) => members.indexOf(one));
      const expected = members.flatMap((one, at) => (one.namespace === 'x' && matches(terms, one.labels) ? [at] : []));
      expect(found.sort((a, b) => a - b)).toEqual(expected);
    }),
    SEEDED,
  );
});

test('a selector reads back from its text', () => {
  fc.assert(
    fc.property(selector, (terms) => void expect(parseSelector(formatSelector(terms))).toEqual(terms)),
    SEEDED,
  );
});

test('two selectors intersect exactly when some labels match both', () => {
  const all = ['a', 'b', 'constructor'].reduce<Record<string, string>[]>(
    (sets, name) => sets.flatMap((set) => [set, ...['1', '2', '3', '4'].map((one) => ({ ...set, [name]: one }))]),
    [{}],
  );
  fc.assert(
    fc.property(
      selector,
      selector,
      (a, b) => intersects(a, b) === all.some((set) => matches(a, set) && matches(b, set)),
    ),
    SEEDED,
  );
});

test('no check stumbles over a field of the wrong type', () => {
  const crashes = new Set<string>();
  for (const [id, { failing }] of Object.entries(EXAMPLES)) {
    if (id === 'unreadable-input' || id === 'crd-too-big') continue;
    const manifests = readManifests(failing, 'app.yaml').map(({ manifest }) => manifest);
    walk(manifests, [], (name, _value, path) => {
      // Reading a file makes sure of these.
      if (path.length === 1 || /^\d+,(apiVersion|kind|metadata(,name(space)?)?)$/.test(path.join())) return;
      for (const wrong of [null, 5, 'text', [], [null], {}]) {
        const copy = JSON.parse(JSON.stringify(manifests));
        (dig(copy, ...path.slice(0, -1)) as any)[name] = wrong;
        const { findings } = runChecks(copy.map((manifest: any) => ({ manifest, location: {} })));
        const crash = findings.find(({ object }) => !object);
        if (crash) crashes.add(`${crash.check}: ${path.join('.')}: ${crash.message}`);
      }
    });
  }
  expect([...crashes]).toEqual([]);
});
