import { CRDS, loadCrd } from '../../imports/crds';
import { describeWith } from '../support/needs';
import { manifestsOf } from '../support/stack';
import { upstreamFiles } from './upstream';

/** A schema without its prose. Of each CEL rule there remain its place, its settings and whether it reads `oldSelf`. */
function facts(schema: any): unknown {
  const { description: _, properties, items, additionalProperties, required, ...rest } = schema;
  return {
    ...rest,
    required: required && [...required].sort(),
    properties: properties && Object.fromEntries(Object.keys(properties).map((key) => [key, facts(properties[key])])),
    items: items && facts(items),
    additionalProperties: additionalProperties && facts(additionalProperties),
    'x-kubernetes-validations': schema['x-kubernetes-validations']?.map(({ rule, message: _, ...settings }: any) => ({
      ...settings,
      transition: rule.includes('oldSelf'),
    })),
  };
}

function crdFacts({ metadata, spec }: any): unknown {
  return {
    name: metadata.name,
    policyLabel: metadata.labels?.['gateway.networking.k8s.io/policy'],
    ...spec,
    versions: spec.versions.map((version: any) => ({
      ...version,
      deprecationWarning: typeof version.deprecationWarning,
      additionalPrinterColumns: version.additionalPrinterColumns?.map(({ description: _, ...column }: any) => column),
      schema: facts(version.schema.openAPIV3Schema),
    })),
  };
}

/** Every description, message and warning of a CRD. */
function prose(crd: unknown): string[] {
  const found: string[] = [];
  JSON.stringify(crd, (key, value) => {
    if (['description', 'message', 'deprecationWarning'].includes(key) && typeof value === 'string') found.push(value);
    return value;
  });
  return found;
}

describeWith(['upstream'], "our CRDs beside upstream's", () => {
  const theirs = new Map(upstreamFiles('crds').map(({ manifest }) => [manifest.metadata.name, manifest]));

  test('are the same 23', () => {
    expect(CRDS.map(({ name }) => name).sort()).toEqual([...theirs.keys()].sort());
    expect(CRDS).toHaveLength(23);
  });

  test.each(CRDS)('$kind is equal in all but prose and the spelling of CEL', ({ name }) => {
    expect(crdFacts(loadCrd(name))).toEqual(crdFacts(theirs.get(name)));
  });

  const older = new Map(upstreamFiles('lines/1.4.6/crds').map(({ manifest }) => [manifest.metadata.name, manifest]));

  test('are the same 16 in a stack of Kuadrant 1.4.6', () => {
    const ours = manifestsOf({ version: '1.4.6' }).filter(({ kind }) => kind === 'CustomResourceDefinition');
    expect(ours.map(({ metadata }) => metadata.name).sort()).toEqual([...older.keys()].sort());
    expect(ours).toHaveLength(16);
  });

  test.each([...older.keys()])('%s is equal in 1.4.6 too', (name) => {
    expect(crdFacts(loadCrd(name, '1.4.6'))).toEqual(crdFacts(older.get(name)));
  });

  // A real API server judges the rules of 1.5. That carries over to each rule that neither side words differently.
  test("have in 1.4.6 the CEL rules of 1.5 wherever upstream's do, and take the same targets", () => {
    const rulesOf = (crd: unknown): string[] => JSON.stringify(crd).match(/"rule":"(\\.|[^"])*"/g) ?? [];
    const kindsIn = (rule: string) => rule.match(/'\w+'/g)!.sort();
    const own = (old: unknown, today: unknown) => rulesOf(old).filter((rule) => !rulesOf(today).includes(rule));
    const differing = [...older].flatMap(([name, crd]) => {
      const ours = own(loadCrd(name, '1.4.6'), loadCrd(name));
      expect(ours.map(kindsIn)).toEqual(own(crd, theirs.get(name)).map(kindsIn));
      return ours;
    });
    expect(differing).toEqual(Array(3).fill(`"rule":"self.kind in ['Gateway', 'HTTPRoute']"`));
  });

  test('share no run of seven words', () => {
    const runs = (text: string): string[] => {
      const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
      return words.slice(6).map((_, start) => words.slice(start, start + 7).join(' '));
    };
    const taken = new Set([...new Set([...theirs.values(), ...older.values()].flatMap(prose))].flatMap(runs));
    const ours = new Set(CRDS.flatMap(({ name }) => [...prose(loadCrd(name)), ...prose(loadCrd(name, '1.4.6'))]));
    expect([...ours].filter((text) => runs(text).some((run) => taken.has(run)))).toEqual([]);
  });
});
