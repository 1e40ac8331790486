import { App, Chart } from 'cdk8s';
import { metadataState, userResolvers } from '../../src/tree/cdk8s-internals';
import { Resource } from '../../src/tree/resource';

const WIDGET = { apiVersion: 'example.com/v1', kind: 'Widget' };

test('the cdk8s that we develop with allows both shortcuts', () => {
  const object = new Resource(new Chart(new App(), 'chart'), 'it', WIDGET);
  expect(metadataState(object)).toBeDefined();
  expect(userResolvers(object)).toEqual([]);
});

test('no resolver is lost when cdk8s has fewer of its own, or more', () => {
  const [mine, added] = [{ resolve: jest.fn() }, { resolve: jest.fn() }];
  const app = new App({ resolvers: [mine] });
  const object = new Resource(new Chart(app, 'chart'), 'it', WIDGET);
  app.resolvers.pop();
  expect(userResolvers(object)).toEqual([mine]);
  app.resolvers.push(added);
  expect(userResolvers(object)).toEqual(expect.arrayContaining([mine, added]));
});

test('a cdk8s that keeps labels elsewhere gives the same manifest', async () => {
  async function manifest(changed: boolean) {
    jest.resetModules();
    const cdk8s = await import('cdk8s');
    if (changed) {
      const { prototype } = cdk8s.ApiObjectMetadataDefinition;
      const { toJson } = prototype;
      const late = new WeakMap<object, object>();
      prototype.addLabel = function (key, value) {
        late.set(this, { ...late.get(this), [key]: value });
      };
      prototype.toJson = function () {
        const json = toJson.call(this);
        return { ...json, labels: { ...json.labels, ...late.get(this) } };
      };
    }
    const fresh = await import('../../src/tree/resource');
    const chart = new cdk8s.Chart(new cdk8s.App(), 'chart', { namespace: 'edge', labels: { team: 'a' } });
    const object = new fresh.Resource(chart, 'it', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a' } });
    object.metadata.addLabel('late', 'yes');
    return [object.toJson(), fresh.Resource.manifestOf(object)];
  }
  const expected = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a', labels: { late: 'yes', team: 'a' } } };
  expect(await manifest(false)).toEqual([expected, expected]);
  expect(await manifest(true)).toEqual([expected, expected]);
});
