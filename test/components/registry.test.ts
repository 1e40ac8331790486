/** What every registered component must hold to, so that a new one is tested by being listed. */
import { CRDS } from '../../imports/crds';
import { SECTIONS } from '../../src/components/registry';
import { manifestsOf, planOf } from '../support/stack';
import { merged } from './leaves';
import { namesOf } from './support';

const switchedOn = (path: readonly string[]): object =>
  path.reduceRight<object>((inner, key) => ({ [key]: inner }), { enabled: true });
const ALL = merged(...SECTIONS.map(({ path }) => switchedOn(path)));

test('each section of the options switches its component on', () => {
  const { components } = planOf(ALL);
  expect(components.map(({ name }) => name)).toEqual(SECTIONS.map(({ definition }) => definition.name));
});

test("the CRD of each API in a component's folder is emitted, and declared by one component", () => {
  const names = CRDS.map(({ name }) => name).sort();
  expect(namesOf(manifestsOf(ALL), 'CustomResourceDefinition').sort()).toEqual(names);
  expect(
    planOf(ALL)
      .components.flatMap(({ crds = [] }) => crds)
      .sort(),
  ).toEqual(names);
});
