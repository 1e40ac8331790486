/** What only an app can do: patch components' objects, and expose values of its own. */
import { join } from 'node:path';
import { App, Chart, JsonPatch, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { parse } from 'yaml';
import { exposeValue, interpolate, KuadrantStack, Resource } from '../../../src';
import { FORMATS } from '../../../src/synth/formats';
import { buildPlans } from '../../../src/synth/plan';
import { render } from '../../../src/synth/render';
import { scratch } from '../../support/cli';
import { describeWith } from '../../support/needs';
import { find, manifestsOf } from '../../support/stack';
import {
  chartsOf,
  comparable,
  type Extend,
  filesOf,
  HELMS,
  mergeOver,
  SLOW,
  templateBoth,
  tryTemplate,
} from './support';

jest.setTimeout(SLOW);

const NO_CRDS = { crds: { enabled: false } };
const CONTAINER = '/spec/template/spec/containers/0';

const patched: Extend = (stack) => {
  const deployment = stack.kuadrantOperator!.object('Deployment');
  deployment.metadata.addLabel('team', '{{ edge }}');
  deployment.metadata.addAnnotation('note', 'kept');
  deployment.addJsonPatch(
    JsonPatch.replace('/spec/replicas', 4),
    JsonPatch.add('/spec/template/spec/hostNetwork', true),
    JsonPatch.add(`${CONTAINER}/env/-`, { name: 'EXTRA', value: '1' }),
    JsonPatch.add('/spec/template/spec/containers/-', { name: 'side', image: 'side:1' }),
    JsonPatch.remove(`${CONTAINER}/livenessProbe`),
  );
  stack.dnsOperator!.object('Deployment').addJsonPatch(JsonPatch.add('/spec/template/spec/nodeSelector', { a: 'b' }));
  const account = stack.dnsOperator!.object('ServiceAccount', 'dns-operator-remote-cluster');
  account.node.scope!.node.tryRemoveChild(account.node.id);
};

const exposing: Extend = (stack) => {
  const tag = exposeValue(stack, 'api.tag', { default: 'v1', description: 'The tag of the API.' });
  const deployment = new kplus.Deployment(stack, 'api', {
    metadata: { name: 'api' },
    replicas: exposeValue(stack, 'api.replicas', { default: 2, minimum: 0 }),
    containers: [{ image: interpolate`example.com/api:${tag}` }],
  });
  deployment.containers[0]!.env.addVariable('TAG', kplus.EnvValue.fromValue(tag));
  const data = exposeValue(stack, 'settings', { default: { a: 'b' } });
  const immutable = exposeValue(stack, 'frozen', { default: true });
  new Resource(stack, 'map', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'map' }, data, immutable });
};

describe('an exposed value', () => {
  test('is its default, or what the stack sets, under stock cdk8s', () => {
    const synthesized = (options: object) => {
      const app = new App();
      const stack = new KuadrantStack(app, 'kuadrant', { ...NO_CRDS, ...options });
      exposing(stack, app);
      return find(stack.toJson(), 'Deployment', 'api').spec;
    };
    expect(synthesized({})).toMatchObject({
      replicas: 2,
      template: { spec: { containers: [{ image: 'example.com/api:v1' }] } },
    });
    expect(synthesized({ custom: { api: { replicas: 0 } } }).replicas).toBe(0);
  });

  test.each<[object, string[]]>([
    [{ api: { replicas: 1, tag: 'v2' }, settings: { any: { key: 1 } }, unset: null }, []],
    [{ api: { replica: 5, tag: 'v2' }, apis: { tag: 'v3' } }, ['custom.api.replica', 'custom.apis.tag']],
    [{ api: 5, Frozen: false }, ['custom.Frozen', 'custom.api']],
  ])('leaves of %j the idle keys %j, which warn', (custom, fields) => {
    const app = new App();
    exposing(new KuadrantStack(app, 'kuadrant', { ...NO_CRDS, custom: { ...custom } }), app);
    const { warnings } = buildPlans(app)[0]!;
    expect(warnings.map(({ field }) => field).sort()).toEqual(fields);
    for (const { remedy } of warnings) {
      expect(remedy).toBe('Use one of: custom.api.replicas, custom.api.tag, custom.frozen, custom.settings.');
    }
  });

  test('needs no stack', () => {
    const chart = new Chart(new App(), 'chart');
    new kplus.ConfigMap(chart, 'map', { data: { a: exposeValue(chart, 'a', { default: 'b' }) } });
    expect(Testing.synth(chart)[0].data).toEqual({ a: 'b' });
  });

  test('is documented in values.yaml', () => {
    const values = filesOf(NO_CRDS, exposing)['kuadrant-instance/values.yaml']!;
    expect(values).toContain('# The tag of the API.');
    expect(parse(values).custom).toEqual({ api: { replicas: 2, tag: 'v1' }, frozen: true });
  });

  test.each<[string, object, Extend]>([
    ['custom.api.replicas: must be at least 0', { custom: { api: { replicas: -1 } } }, exposing],
    ['cannot compute with it', {}, (stack) => void `${exposeValue(stack, 'a', { default: 1 })}`],
    ['cannot expose "a b"', {}, (stack) => void exposeValue(stack, 'a b', { default: 1 })],
    [
      'custom.a is exposed in two different ways',
      {},
      (stack) => {
        const data = { a: exposeValue(stack, 'a', { default: 'x' }), b: exposeValue(stack, 'a', { default: 'y' }) };
        new kplus.ConfigMap(stack, 'map', { data });
      },
    ],
  ])('is refused with "%s"', (message, options, extend) => {
    expect(() => filesOf({ ...NO_CRDS, ...options }, extend)).toThrow(message);
  });
});

describeWith(HELMS, 'charts made from an app', () => {
  describe.each(HELMS)('with %s', (helm) => {
    const holdsLaw = async (stack: object, extend: Extend, ...cases: object[]) => {
      const charts = chartsOf(stack, extend);
      for (const values of cases) {
        const expected = manifestsOf(mergeOver(stack, values), extend);
        expect(comparable(await templateBoth(helm, charts, values))).toEqual(comparable(expected));
      }
      return (values: object) => tryTemplate(helm, join(charts, 'kuadrant'), values);
    };

    test('keep its patches, and refuse only the options that those cover', async () => {
      const kuadrantOperator = { labels: { a: 'b', team: 'lost' }, annotations: { c: 'd' }, logLevel: 'debug' };
      const attempt = await holdsLaw(
        NO_CRDS,
        patched,
        {},
        { version: '1.5.0', containerRegistry: 'r.io', kuadrantOperator },
      );
      const { stderr } = await attempt({
        kuadrantOperator: { replicas: 2 },
        dnsOperator: { nodeSelector: { c: 'd' } },
      });
      expect(stderr).toContain('kuadrantOperator.replicas: can only be set at synthesis');
      expect(stderr).toContain('dnsOperator.nodeSelector: can only be set at synthesis');
    });

    test('keep what its resolvers did', async () => {
      const app = new App({
        resolvers: [{ resolve: (context) => context.value === '/healthz' && context.replaceValue('/alive') }],
      });
      new KuadrantStack(app, 'kuadrant', NO_CRDS);
      const plans = buildPlans(app);
      const charts = scratch(Object.fromEntries(render({ apps: [app], plans }, FORMATS.helm, () => undefined)));
      const objects = await templateBoth(helm, charts, {});
      expect(JSON.stringify(objects)).toContain('/alive');
      expect(comparable(objects)).toEqual(comparable(plans[0]!.objects.map(({ manifest }) => manifest)));
    });

    test('need no stack', async () => {
      const app = new App();
      const chart = new Chart(app, 'chart', { namespace: 'apps' });
      new kplus.ConfigMap(chart, 'map', { data: { a: exposeValue(chart, 'a', { default: 'b' }) } });
      const files = render({ apps: [app], plans: buildPlans(app) }, FORMATS.helm, () => undefined);
      const objects = await templateBoth(helm, scratch(Object.fromEntries(files)), { custom: { a: 'c' } });
      expect(objects).toMatchObject([{ metadata: { namespace: 'apps' }, data: { a: 'c' } }]);
    });

    test('take the values that it exposes', async () => {
      const attempt = await holdsLaw(
        { ...NO_CRDS, custom: { api: { tag: 'v2' } } },
        exposing,
        {},
        { custom: { api: { replicas: 0, tag: null }, frozen: false, settings: { c: '{{ d }}' } } },
      );
      expect((await attempt({ custom: { api: { replicas: -1 } } })).status).toBe(1);
      expect((await attempt({ custom: { api: { replica: 1 } } })).status).toBe(1);
    });
  });
});
