import { Phase, PHASES } from '../../../src/core/phase';
import type { Plan, PlanObject } from '../../../src/core/plan';
import { layout } from '../../../src/synth/yaml/layout';

function object(phase: Phase, kind: string, more: Partial<PlanObject> = {}): PlanObject {
  return { manifest: { apiVersion: 'v1', kind, metadata: { name: 'a' } }, phase, location: {}, ...more };
}

test('layout names files so that they sort in apply order, by code point or in a locale', () => {
  const objects = [
    object(Phase.CRDS, 'Namespace', { component: 'stack/a' }),
    object(Phase.CRDS, 'CustomResourceDefinition'),
    object(Phase.CRDS, 'CustomResourceDefinition', { component: 'stack/a' }),
    ...PHASES.slice(1).map((phase) => object(phase, 'ConfigMap')),
    object(Phase.POLICIES, 'Namespace', { tenant: 'a' }),
    object(Phase.POLICIES, 'Service', { tenant: 'a' }),
    object(Phase.POLICIES, 'Namespace', { tenant: 'b' }),
  ];
  const files = layout({ objects, components: [{ id: 'stack/a', name: 'authorino' }] } as unknown as Plan);
  const names = files.map(({ name }) => name);
  expect(names.map((name) => name.replace('.yaml', ''))).toEqual([
    ...['00-namespaces', '01-crds-authorino', '02-crds', '10-config', '20-operators', '30-workloads'],
    ...['40-kuadrant-operator', '50-extensions', '60-kuadrant', '70-policies', '71-tenant-a', '71-tenant-b'],
  ]);
  expect(names.toSorted((a, b) => a.localeCompare(b, 'en', { ignorePunctuation: true }))).toEqual(names);
  expect(files.at(-2)).toMatchObject({ tenant: 'a', objects: objects.slice(-3, -1) });
  expect(files.flatMap((file) => file.objects)).toHaveLength(objects.length);
});
