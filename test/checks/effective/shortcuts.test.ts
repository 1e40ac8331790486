import fc from 'fast-check';
import type { HostMatch } from '../../../src/checks/effective/matches';
import { effectiveModel, FAMILIES, FAMILY_NAMES } from '../../../src/checks/effective/model';
import { merge } from '../../../src/checks/effective/policies';
import { isOver, PrefixIndex } from '../../../src/checks/effective/prefixes';
import { Inventory } from '../../../src/checks/inventory';
import type { Subject } from '../../../src/core/check';

test('the index of prefixes finds what reading them all finds, in the same order', () => {
  const hostname = fc.constantFrom('*', '*.com', '*.a.com', '*a.com', 'a.com', 'b.a.com', 'ba.com', 'c.b.a.com');
  const path = fc.constantFrom('/', '/a', '/a/', '/ab', '/a/b', '/a//b', '/a/b/c', 'a', '//');
  const entry = fc.record({ hostname, match: fc.record({ path }) }) as fc.Arbitrary<unknown> as fc.Arbitrary<HostMatch>;
  let found = 0;
  fc.assert(
    fc.property(fc.array(entry, { maxLength: 12 }), entry, (prefixes, sought) => {
      const positions = (some: HostMatch[]) => some.map((each) => prefixes.indexOf(each));
      const plain = prefixes.filter((prefix) => isOver(prefix, sought));
      found += plain.length;
      expect(positions(new PrefixIndex(prefixes).over(sought))).toEqual(positions(plain));
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(found).toBeGreaterThan(100);
});

test('paths share merged policies, and each has what merging its own would give', () => {
  const group = 'gateway.networking.k8s.io';
  const subject = (apiVersion: string, kind: string, name: string, spec: object): Subject => ({
    manifest: { apiVersion, kind, metadata: { name, namespace: 'shop' }, spec },
    location: {},
  });
  const listeners = ['a', 'b'].map((name, index) => ({ name, port: 80 + index, protocol: 'HTTP' }));
  const topology = [
    subject(`${group}/v1`, 'Gateway', 'edge', { listeners }),
    ...['x', 'y'].map((name) =>
      subject(`${group}/v1`, 'HTTPRoute', name, { parentRefs: [{ name: 'edge' }], rules: [{}, {}] }),
    ),
  ];
  const policy = fc.record({
    family: fc.constantFrom(...FAMILY_NAMES),
    target: fc.constantFrom('edge', 'edge a', 'edge b', 'x', 'x rule-1', 'x rule-2', 'y', 'y rule-1'),
    block: fc.constantFrom('defaults', 'overrides'),
    strategy: fc.constantFrom('atomic', 'merge'),
    rule: fc.constantFrom('one', 'two'),
  });
  fc.assert(
    fc.property(fc.array(policy, { maxLength: 8 }), (drawn) => {
      const policies = drawn.map(({ family, target, block, strategy, rule }, index) => {
        const [name, sectionName] = target.split(' ');
        const targetRef = { group, kind: name === 'edge' ? 'Gateway' : 'HTTPRoute', name, sectionName };
        const body = { strategy, limits: { [rule]: {} }, rules: { authentication: { [rule]: {} } } };
        return subject('kuadrant.io/v1', FAMILIES[family][0].kind, `p${index}`, { targetRef, [block]: body });
      });
      const { paths } = effectiveModel(new Inventory([...topology, ...policies]));
      expect(paths).toHaveLength(8);
      for (const family of FAMILY_NAMES) {
        const shared = new Map<string, unknown>();
        for (const { listener, route, section, [family]: effective } of paths) {
          const { name } = route.manifest.metadata;
          const own = ['edge', `edge ${listener.name}`, name, `${name} ${section}`].flatMap((target) =>
            policies.filter((_policy, index) => drawn[index]?.family === family && drawn[index].target === target),
          );
          expect(effective).toEqual(own.length > 0 ? merge(own) : undefined);
          const key = own.map(({ manifest }) => manifest.metadata.name).join();
          expect(effective).toBe(shared.get(key) ?? effective);
          shared.set(key, effective);
        }
      }
    }),
    { seed: 2, numRuns: 60 },
  );
});
