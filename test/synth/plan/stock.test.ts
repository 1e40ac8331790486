import { ApiObject, App, Chart, type IResolver, JsonPatch, Lazy } from 'cdk8s';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import { buildPlans, KuadrantStack, type Manifest, OptionsError, Resource } from '../../../src';
import { PLAIN_RENDERINGS } from '../../../src/components/base/stencil';
import { isClusterScoped } from '../../../src/core/kinds';
import { identityOf } from '../../../src/core/manifest';
import { manifestStream } from '../../../src/synth/yaml';
import { tenantOptions } from '../../components/trustee/arbitrary';

const RESOLVERS: Record<string, IResolver> = {
  byValue: { resolve: (at) => void (at.value === 'Memory' && at.replaceValue('HugePages')) },
  byKey: {
    resolve(at) {
      if (at.key.join('.') === 'spec.strategy.type' && at.value !== 'Recreate') at.replaceValue('Recreate');
    },
  },
  byObject: {
    resolve: (at) => void (at.value === 8080 && at.obj.metadata.namespace === 't9' && at.replaceValue(9090)),
  },
};

/** Those on a Deployment reach into what all tenants have in common, so a leak would show in the others. */
const EDITS: Record<string, (object: ApiObject) => void> = {
  label: (object) => object.metadata.addLabel('edited', 'yes'),
  relabel: (object) => object.metadata.addLabel('app.kubernetes.io/version', 'edited'),
  lazyLabel: (object) => object.metadata.addLabel('lazy', Lazy.any({ produce: () => object.name })),
  annotation: (object) => object.metadata.addAnnotation('example.com/note', 'on'),
  finalizer: (object) => object.metadata.addFinalizers('example.com/wait'),
  field: (object) => object.metadata.add('generateName', 'x-'),
  patch: (object) => object.addJsonPatch(JsonPatch.add('/patched', { b: [1], a: 'no' })),
  deepPatch(object) {
    if (object.kind === 'Role') object.addJsonPatch(JsonPatch.add('/rules/0/verbs/-', 'patch'));
    if (object.kind !== 'Deployment') return;
    object.addJsonPatch(JsonPatch.add('/spec/template/spec/containers/0/securityContext/capabilities/drop/0', 'KILL'));
  },
};

const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<unknown>('', 'no', 'Memory', 8080, 1.5, false, Lazy.any({ produce: () => ({ b: 1, a: [2] }) })),
    fc.array(tie('data'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom('a', 'b', 'value', '10'), fc.option(tie('data')), { noNullPrototype: true }),
  ),
}));

const scenario = fc.record({
  kuadrant: fc.boolean(),
  defaults: tenantOptions,
  resolvers: fc.oneof(fc.constant([]), fc.subarray(Object.keys(RESOLVERS))),
  own: fc.array(fc.record({ stock: fc.boolean(), spec: data }), { maxLength: 3 }),
  edits: fc.array(
    fc.record({
      edit: fc.constantFrom(...Object.keys(EDITS)),
      kind: fc.constantFrom('Deployment', 'Role', 'ConfigMap', 'Certificate', 'Widget'),
      fromEnd: fc.nat(3),
    }),
    { maxLength: 8 },
  ),
});
type Scenario = typeof scenario extends fc.Arbitrary<infer T> ? T : never;

const objectsOf = (app: App) => app.node.findAll().filter((it): it is ApiObject => ApiObject.isApiObject(it));

function appOf({ kuadrant, defaults, resolvers, own, edits }: Scenario): App {
  const app = new App({ resolvers: resolvers.map((name) => RESOLVERS[name]!) });
  const tenants = Array.from({ length: PLAIN_RENDERINGS + 3 }, (_, index) => ({ name: `t${index}` }));
  const options = { kuadrantOperator: { enabled: kuadrant }, crds: { enabled: false }, trustee: { defaults, tenants } };
  new KuadrantStack(app, 'kuadrant', options);
  const chart = new Chart(app, 'own', { namespace: 'edge', labels: { team: 'a' } });
  own.forEach(({ stock, spec }, index) => {
    new (stock ? ApiObject : Resource)(chart, `w${index}`, { apiVersion: 'example.com/v1', kind: 'Widget', spec });
  });
  for (const { edit, kind, fromEnd } of edits) {
    const ofKind = objectsOf(app).filter((object) => object.kind === kind);
    const object = ofKind.at(-1 - fromEnd);
    if (object) EDITS[edit]!(object);
  }
  return app;
}

const parsed = (text: string): Manifest[] => parseAllDocuments(text, { version: '1.1' }).map((each) => each.toJS());

/** One intended difference: a `Resource` leaves undefined items out of a list. */
const withoutGaps = (json: unknown): Manifest =>
  JSON.parse(
    JSON.stringify(json, (_, value) => (Array.isArray(value) ? value.filter((it) => it !== undefined) : value)),
  );

/** The other: cdk8s puts a chart's namespace on kinds that have none. */
function byIdentity(manifests: readonly Manifest[]): Record<string, Manifest> {
  const scoped = manifests.map((manifest): Manifest => {
    const { namespace: _, ...metadata } = manifest.metadata;
    return isClusterScoped(manifest) ? { ...manifest, metadata } : manifest;
  });
  return Object.fromEntries(scoped.map((manifest) => [identityOf(manifest), manifest]));
}

test('the fast path gives what stock cdk8s does, for any options, patches and resolvers', () => {
  let compared = 0;
  fc.assert(
    fc.property(scenario, (given) => {
      let app: App;
      try {
        app = appOf(given);
      } catch (error) {
        if (error instanceof OptionsError) return;
        throw error;
      }
      const { objects } = buildPlans(app)[0]!;
      // cdk8s's own method, so that none of our serializing is on this side.
      const stock = objectsOf(app).map((object) => withoutGaps(ApiObject.prototype.toJson.call(object)));
      expect(objects).toHaveLength(stock.length);
      expect(byIdentity(objects.map(({ manifest }) => manifest))).toEqual(byIdentity(stock));
      // Reading YAML is slow, so only some go through both emitters too.
      if (compared++ % 10 === 0) {
        expect(byIdentity(parsed(manifestStream(objects)))).toEqual(byIdentity(parsed(app.synthYaml())));
      }
    }),
    { seed: 20_260_102, numRuns: 60 },
  );
  expect(compared).toBeGreaterThan(30);
});

const PLAIN: Scenario = { kuadrant: false, defaults: {}, resolvers: [], own: [], edits: [] };

test("toJson gives a copy that is the caller's to change, and stock output has no anchors", () => {
  const app = appOf(PLAIN);
  const deployment = objectsOf(app).findLast(({ kind }) => kind === 'Deployment')!;
  deployment.toJson().spec.strategy.type = 'Recreate';
  expect(deployment.toJson().spec.strategy.type).toBe('RollingUpdate');
  expect(app.synthYaml()).not.toMatch(/[&*]a\d+$/m);
});

test("a subclass's toJson is honoured", () => {
  class Stamped extends Resource {
    override toJson(): Manifest {
      return { ...super.toJson(), stamped: true };
    }
  }
  const app = new App();
  new Stamped(new Chart(app, 'own'), 'it', { apiVersion: 'example.com/v1', kind: 'Widget' });
  expect(buildPlans(app)[0]!.objects[0]!.manifest.stamped).toBe(true);
});
