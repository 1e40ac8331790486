import { App } from 'cdk8s';
import fc from 'fast-check';
import { KuadrantStack } from '../../src';
import type { ComponentTemplate } from '../../src/tree/definition';
import { fieldName } from '../../src/core/finding';
import { dig } from '../../src/core/manifest';
import { DEFAULT_VERSION, patchesOf } from '../../src/core/releases';
import { marksOf } from '../../src/tree/marks';
import { evaluate } from '../../src/values';
import { errorsOf, planOf } from '../support/stack';
import { COMPONENTS, LEAVES, merged } from './leaves';
import { DIRECT, MCP, NO_KUADRANT, REDIS } from './support';

const NAMES = COMPONENTS.map(({ definition }) => definition.name);
const NO_CRDS = { crds: { enabled: false } };

function templatesOf(options: object): readonly ComponentTemplate[] {
  const all = marksOf(new KuadrantStack(new App(), 'kuadrant', options))!.templates!();
  return all.filter(({ name }) => NAMES.includes(name));
}

/** Compares what the templates come to for some values with the plain synthesis. True if those were accepted. */
function compare(templates: readonly ComponentTemplate[], options: any): boolean {
  const valueOf = (value: unknown): any => evaluate(value, (path) => dig(options, ...path));
  const on = templates.filter(({ enabled }) => valueOf(enabled) === true);
  const broken = on
    .flatMap(({ usage }) => usage.rules)
    .filter(({ severity, condition }) => severity === 'error' && valueOf(condition) === true);
  const errors = errorsOf(options);
  expect(broken.map(({ message }) => message)).toEqual(errors.map(({ message }) => message));
  if (errors.length > 0) return false;

  const evaluated = on.flatMap(({ name, parts }) =>
    parts
      .filter(({ when = true }) => valueOf(when) === true)
      .map(({ id, phase, manifest }) => [`kuadrant/${name} ${id}`, { phase, manifest: valueOf(manifest) }]),
  );
  const plain = planOf(options)
    .objects.filter(({ component }) => component)
    .map(({ component, part, phase, manifest }) => [`${component} ${part}`, { phase, manifest }]);
  expect(Object.fromEntries(evaluated)).toEqual(Object.fromEntries(plain));
  return true;
}

test.each([
  ['Kuadrant', { mcpGateway: MCP }],
  ['operators without Kuadrant', { ...NO_KUADRANT, authorino: { enabled: true }, limitador: { enabled: true } }],
  ['direct mode', DIRECT],
  ['direct mode with Redis', merged(DIRECT, { limitador: { storage: REDIS } })],
])('templates made once agree with plain synthesis for any values: %s', (_name, base) => {
  const templates = templatesOf(base);
  const fixed = templates.flatMap(({ usage }) => usage.fixed.map(fieldName));
  const open = LEAVES.filter(
    ({ name }) => !fixed.some((path) => name === path || /^[.[]/.test(name.replace(path, ''))),
  ).map((leaf) =>
    // Templates are made for one line, and a chart refuses the others.
    leaf.name === 'version' ? { ...leaf, variants: patchesOf(DEFAULT_VERSION).map((version) => ({ version })) } : leaf,
  );
  // Kubernetes' own types are passed through whole, and have so many fields that they would crowd out the rest.
  const leaves = open.filter(({ name }) => !/crds|CRDs|(affinity|valueFrom|Selector|Options)\.[a-z]/.test(name));
  const variant = (from: typeof leaves) =>
    fc.constantFrom(...from).chain(({ variants }) => fc.constantFrom(...variants));
  const values = fc.tuple(
    fc.array(variant(leaves.filter(({ name }) => !name.includes('.'))), { maxLength: 6 }),
    fc.array(variant(leaves), { maxLength: 25, size: 'max' }),
  );

  let accepted = 0;
  fc.assert(
    fc.property(values, (variants) => {
      if (compare(templates, merged(base, NO_CRDS, ...variants.flat()))) accepted++;
    }),
    { seed: 20_260_101, numRuns: 120 },
  );
  expect(accepted).toBeGreaterThan(30);
});

test('templates agree on the CRDs and their markers', () => {
  const templates = templatesOf({});
  const some = { crds: { keep: false }, installCRDs: false, limitador: { crds: { enabled: true } } };
  expect([{}, some].map((options) => compare(templates, options))).toEqual([true, true]);
});
