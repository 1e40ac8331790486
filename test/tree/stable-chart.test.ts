import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import fc from 'fast-check';
import { AuthPolicy, buildPlans, DnsPolicy, Gateway, KuadrantStack, Resource, StableChart } from '../../src';

function namesIn(Kind: typeof Chart, stackId: string, chartId: string): string[] {
  const app = new App();
  const stack = new KuadrantStack(app, stackId, { kuadrantOperator: { enabled: false } });
  const chart = new Kind(stack, chartId, { namespace: 'default' });
  const targetRef = Gateway.fromName('public');
  new DnsPolicy(chart, 'dns', { spec: { targetRef } });
  AuthPolicy.apiKey(chart, 'Shop Auth', { targetRef, keyLabels: { app: 'shop' } });
  new kplus.ConfigMap(chart, 'settings');
  new kplus.ConfigMap(chart, 'other', { metadata: { name: 'given' } });
  return buildPlans(app)[0]!
    .objects.map(({ manifest }) => manifest.metadata.name)
    .sort();
}

test('names do not follow the ids of the stack and the chart', () => {
  const names = ['dns', 'given', 'settings', 'shop-auth'];
  expect(namesIn(StableChart, 'kuadrant', 'edge')).toEqual(names);
  expect(namesIn(StableChart, 'prod', 'shop')).toEqual(names);
});

test('an ordinary chart keeps the names that cdk8s generates', () => {
  expect(namesIn(Chart, 'kuadrant', 'edge')).toContainEqual(expect.stringMatching(/^kuadrant-edge-dns-c8\w{6}$/));
});

test('any id gives a valid name, and the same one in every chart', () => {
  const nameOf = (chartId: string, id: string, kind: string) =>
    new Resource(new StableChart(new App(), chartId), id, { apiVersion: 'v1', kind }).name;
  const ids = fc.oneof(fc.string({ minLength: 1, maxLength: 120, size: 'max' }), fc.constantFrom('鍵', 'Resource'));
  fc.assert(
    fc.property(ids, fc.constantFrom('ConfigMap', 'CronJob'), (id, kind) => {
      const name = nameOf('a', id, kind);
      expect(name).toMatch(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/);
      expect(name.length).toBeLessThanOrEqual(kind === 'CronJob' ? 52 : 63);
      expect(nameOf('b', id, kind)).toBe(name);
    }),
    { seed: 3 },
  );
});
