import { join } from 'node:path';
import { App, JsonPatch } from 'cdk8s';
import fc from 'fast-check';
import { buildPlans, exposeValue, KuadrantStack, type Plan, Resource, type TrusteeTenantOptions } from '../../../src';
import { same } from '../../../src/core/manifest';
import { FORMATS } from '../../../src/synth/formats';
import { Memo } from '../../../src/synth/helm/memo';
import { comesTo } from '../../../src/synth/helm/patches';
import { releaseSize, sizeWarning } from '../../../src/synth/helm/release-size';
import { fingerprintOf } from '../../../src/synth/helm/template/keys';
import { Helpers } from '../../../src/synth/helm/template/scope';
import { render } from '../../../src/synth/render';
import * as v from '../../../src/values';
import { prune } from '../../../src/values/operations';
import { scratch } from '../../support/cli';
import { describeWith } from '../../support/needs';
import { planOf } from '../../support/stack';
import { comparable, filesOf, RUNS, SEED, SLOW, template } from './support';

afterEach(() => jest.restoreAllMocks());

const BARE = { kuadrantOperator: { enabled: false }, crds: { enabled: false } };

const configMap = (stack: KuadrantStack, namespace: string, text: unknown) =>
  new Resource(stack, `own-${namespace}`, {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'own', namespace },
    data: { text },
  });

/** What an app may do to a tenant. `Blank` starts the words that stand for names while a chart is compiled. */
const CHANGES: Record<string, (stack: KuadrantStack, name: string) => unknown> = {
  nothing: () => undefined,
  object: (stack, name) => configMap(stack, name, `of ${name}`),
  blanks: (stack, name) =>
    configMap(stack, name, 'BlankT BlankCcccccccc BlankZT {{ include "trustee-tenant.name" . }}'),
  label: (stack, name) => stack.tenant(name).object('Service').metadata.addLabel('of', name),
  replicas: (stack, name) =>
    stack.tenant(name).object('Deployment').addJsonPatch(JsonPatch.replace('/spec/replicas', 7)),
  // The labels hold the tenant's name, so replacing them fixes that option.
  named: (stack, name) => {
    configMap(stack, name, 'text');
    stack
      .tenant(name)
      .object('Service')
      .addJsonPatch(JsonPatch.replace('/metadata/labels', { of: name }));
  },
  removal: (stack, name) => {
    const { node } = stack.tenant(name).object('LimitRange');
    node.scope!.node.tryRemoveChild(node.id);
  },
};

describe('what a run remembers', () => {
  const OPTIONS: readonly object[] = [
    { containerRegistry: 'registry.example.com/team' },
    { version: '1.5.1' },
    { version: '1.4.6' },
    { namespace: 'edge' },
    { resourceNamespace: 'resources' },
    { commonAnnotations: { note: 'a\u2028b' } },
    { authorino: { replicas: 3 } },
    { gitops: { path: 'prod' } },
  ];
  const cluster = fc.record({
    options: fc.subarray([...OPTIONS], { maxLength: 1 }),
    own: fc.constantFrom('none', 'plain', 'exposed', 'patch'),
    tenants: fc.array(fc.constantFrom(...Object.keys(CHANGES)), { maxLength: 2 }),
  });

  test(
    'changes no byte of a fleet',
    () => {
      const fleet = fc.array(cluster, { minLength: 6, maxLength: 6 });
      const property = fc.property(fleet, (clusters) => {
        const app = new App();
        for (const [index, { options, own, tenants }] of clusters.entries()) {
          const entries = tenants.map((_, at) => ({ name: `t${'x'.repeat(at * 9)}${index}`, replicas: 1 + at }));
          const stack = new KuadrantStack(
            app,
            `c${index}`,
            Object.assign({ trustee: { tenants: entries } }, ...options),
          );
          tenants.forEach((change, at) => CHANGES[change]!(stack, entries[at]!.name));
          if (own === 'plain') configMap(stack, stack.namespace, `of ${index}`);
          if (own === 'exposed') configMap(stack, stack.namespace, exposeValue(stack, 'text', { default: `${index}` }));
          if (own === 'patch')
            stack.dnsOperator!.object('Deployment').addJsonPatch(JsonPatch.add('/spec/replicas', index));
        }
        const files = (plans: Plan[]) => new Map(render({ apps: [app], plans }, FORMATS.helm, () => undefined));
        const plans = buildPlans(app);
        const quick = files(plans);
        // The last have the most to take from others, and making a cluster afresh takes seconds.
        const forgetful = jest.spyOn(Memo.prototype, 'once').mockImplementation((_, make) => make());
        const plain = files(plans.slice(4));
        forgetful.mockRestore();
        expect([...quick.keys()].filter((path) => path > 'c4')).toEqual([...plain.keys()]);
        expect([...plain.keys()].filter((path) => quick.get(path) !== plain.get(path))).toEqual([]);
      });
      fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
    },
    SLOW,
  );

  test('keeps the number of compilations the same, however many clusters and tenants there are', () => {
    const scopes = jest.spyOn(Helpers.prototype, 'scope');
    const app = new App();
    for (const id of ['a', 'b', 'c']) {
      const tenants = [1, 2, 30].map((length) => ({ name: id.repeat(length) }));
      const stack = new KuadrantStack(app, id, {
        ...BARE,
        containerRegistry: `${id}.example.com`,
        trustee: { tenants },
      });
      for (const { name } of tenants) CHANGES.object!(stack, name);
    }
    const paths = [...render({ apps: [app], plans: buildPlans(app) }, FORMATS.helm, () => undefined)].map(
      ([path]) => path,
    );
    expect(paths.filter((path) => path.endsWith('/validate.yaml'))).toHaveLength(18);
    // For kuadrant, kuadrant-instance, the plain tenant chart, and a tenant's own.
    expect(scopes.mock.calls.filter(([subject]) => subject === 'validate')).toHaveLength(4);
  });
});

describeWith(['helm'], "tenants' own charts", () => {
  test(
    'each come to the objects of their tenant, and have helpers under their own name',
    async () => {
      const names = Object.keys(CHANGES).slice(1);
      // With this many, the template is compiled to compare it with each.
      const plain = [...'abcde'].map((name) => ({ name }));
      const options = {
        ...BARE,
        trustee: { tenants: names.map((name) => ({ name, podAnnotations: { BlankT: name } }) as TrusteeTenantOptions) },
      };
      options.trustee.tenants.push(...plain);
      const change = (stack: KuadrantStack) => names.forEach((name) => CHANGES[name]!(stack, name));
      const files = filesOf(options, change);
      const [folder, { objects }] = [scratch(files), planOf(options, change)];
      expect(Object.keys(files).filter((path) => /^trustee-tenant-.*Chart.yaml/.test(path))).toHaveLength(names.length);
      for (const name of names) {
        const [chart, values] = [`trustee-tenant-${name}`, join(folder, `tenants/${name}.yaml`)];
        const rendered = await template('helm', join(folder, chart), {}, '--values', values);
        const expected = objects.filter(({ tenant }) => tenant === name).map(({ manifest }) => manifest);
        expect(comparable(rendered)).toEqual(comparable(expected));
        const helpers = files[`${chart}/templates/_helpers.tpl`]!.match(/(?<=define ")[^.]+/g);
        expect(new Set(helpers)).toEqual(new Set([chart]));
      }
      for (const name of ['object', 'named']) {
        const other = template('helm', join(folder, `trustee-tenant-${name}`), { name: 'other' });
        await expect(other).rejects.toThrow(/name: (must be object|can only be set at synthesis)/);
      }
    },
    SLOW,
  );
});

test('a fingerprint is the same for two renderings, and tells the elements of two loops apart', () => {
  const list = () => new v.Expr<string[]>('ref', ['list']);
  const loops = (pick: 0 | 1) => v.each(list(), (outer) => v.each(list(), (inner) => [outer, inner][pick]));
  expect(fingerprintOf(loops(0))).toBe(fingerprintOf(loops(0)));
  expect(fingerprintOf(loops(0))).not.toBe(fingerprintOf(loops(1)));
});

test('comparing in place agrees with comparing a pruned copy', () => {
  const { data } = fc.letrec((tie) => ({
    data: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(null, 0, 'a'),
      fc.array(tie('data'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('0', 'a'), tie('data')),
    ),
  }));
  const property = fc.property(data, data, (open, other) => {
    for (const wanted of [prune(open), other, open]) {
      const compute = (value: unknown) => (value as v.Expr).args[0];
      const deferred = [null, new v.Expr('orElse', [open])];
      expect(comesTo(open, wanted, compute)).toBe(same(prune(open), wanted));
      expect(comesTo(deferred, [wanted], compute)).toBe(same(prune([open]), [wanted]));
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 500 });
});

test('an unset key does not stand in for another key that is set', () => {
  expect([same({ a: undefined }, { b: 1 }), same({ b: 1 }, { a: undefined })]).toEqual([false, false]);
});

test('the rough estimate of a release never hides a warning about its size', () => {
  const plan = planOf(BARE);
  const noise = (kB: number, seed: number): string => {
    const bytes = Buffer.alloc(kB * 750).map(() => (seed = (seed * 48_271) % 0x7fffffff) >> 8);
    return Buffer.from(bytes).toString('base64');
  };
  const memo = new Memo();
  const size = fc.integer({ min: 0, max: 900 });
  const seen = new Set<boolean>();
  const property = fc.property(size, size, fc.boolean(), (inFiles, inObjects, repeated) => {
    const files = [0, 1].map((at) => [`f${at}`, noise(inFiles >> 1, repeated ? 1 : 1 + at)] as const);
    const manifest = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: { a: noise(inObjects, 3) } };
    const contents = { name: 'a', files, objects: [{ manifest, phase: 0, location: {} }] };
    const isLarge = releaseSize(contents) >= 0.9 * 2 ** 20;
    seen.add(isLarge);
    expect(sizeWarning(plan, contents, '', memo) !== undefined).toBe(isLarge);
  });
  fc.assert(property, { seed: SEED, numRuns: 8 });
  expect(seen.size).toBe(2);
});
