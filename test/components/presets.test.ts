/** The presets, and the stack that `init --gateway` makes of them. No test here reaches their public addresses. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { AddonOptions } from '../../imports/options';
import { PRESETS } from '../../src/components/addons/presets';
import { withPreset } from '../../src/components/addons/preset-options';
import { addon, crd, deployment } from '../addons/support';
import { stubCrd } from '../cluster/support/rig';
import { readTree, scratch, spawnUmbrella, umbrella } from '../support/cli';
import { documents } from '../support/gitops';
import { describeWith } from '../support/needs';
import { controller, packageCharts, pushCharts, useRepo } from '../support/presets';
import { REGISTRY, type Registry, startRegistry } from '../support/registry';
import { errorsOf, find, planOf } from '../support/stack';

describe('a preset gives only defaults', () => {
  test('values merge by key, and a null stays for Helm', () => {
    const values = { config: { envoyGateway: { logging: null } } };
    expect(withPreset({ name: 'envoy-gateway', namespace: 'mine', version: 'v1.8.0', values })).toMatchObject({
      namespace: 'mine',
      version: 'v1.8.0',
      images: [],
      values: { config: { envoyGateway: { logging: null, extensionApis: { enableEnvoyPatchPolicy: true } } } },
    });
  });

  test('a chart of your own gets the values, but neither the address nor the version', () => {
    const own = { name: 'cert-manager', chart: './chart.tgz' };
    expect(withPreset(own)).toEqual({
      ...own,
      namespace: 'cert-manager',
      images: [],
      values: { crds: { enabled: true } },
    });
  });

  test("Istio's proxy follows the values that name another image", () => {
    expect(withPreset({ name: 'istio', values: { global: { hub: 'registry.example.com' } } }).values?.global).toEqual({
      hub: 'registry.example.com',
    });
  });

  test.each(['constructor', 'certmanager'])('%s is none, and the error names those that are', (name) => {
    expect(errorsOf({ addons: [{ name }] })[0]?.remedy).toContain(Object.keys(PRESETS).join(', '));
  });
});

test("Gateway API's CRDs must come before the preset that leaves them out of its chart", () => {
  const api = addon('crds', [crd('HTTPRoute', 'gateway.networking.k8s.io')]);
  const provider = addon('envoy-gateway', [deployment('envoy-gateway')]);
  expect(errorsOf({ addons: [provider, api] })).toMatchObject([{ remedy: 'Move it ahead of envoy-gateway.' }]);
  expect(errorsOf({ addons: [api, provider] })).toEqual([]);
});

test('each preset is named by the remedy for an API that it brings', () => {
  const remedies = planOf({ crds: { enabled: false } }).components.flatMap(({ requires = [] }) => requires);
  const named = remedies.flatMap(({ remedy }) => [...remedy.matchAll(/\{ name: (\S+) \}/g)].map(([, name]) => name));
  expect([...new Set(named)].sort()).toEqual(Object.keys(PRESETS).sort());
});

test.each([
  [['--gateway', 'nginx'], {}, 'Use envoy-gateway or istio'],
  [['--gateway', 'istio'], { 'api.yaml': 'mine' }, 'api.yaml already exists'],
])('init %j writes nothing beside %j', async (flags, files, says) => {
  const cwd = scratch(files);
  expect(await umbrella(['init', ...flags], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(says),
  });
  expect(readTree(cwd)).toEqual(files);
});

const GATEWAY_API = 'gateway.networking.k8s.io';
const classCrd = stubCrd('GatewayClass', GATEWAY_API, 'v1', 'gatewayclasses');
/** Small stand-ins, under the names of the real charts. */
const CHARTS: Record<string, object[]> = {
  'gateway-crds-helm': [
    { ...classCrd, spec: { ...classCrd.spec, scope: 'Cluster' } },
    ...['Gateway', 'HTTPRoute'].map((kind) => stubCrd(kind, GATEWAY_API)),
  ],
  'cert-manager': controller('cert-manager'),
  'gateway-helm': [
    stubCrd('EnvoyProxy', 'gateway.envoyproxy.io', 'v1alpha1', 'envoyproxies'),
    stubCrd('Gateway', GATEWAY_API, 'v1alpha2'),
    ...controller('eg'),
  ],
  base: [stubCrd('EnvoyFilter', 'networking.istio.io')],
  istiod: controller('istiod'),
};

describeWith(['helm', ...REGISTRY], 'from a registry', () => {
  let registry: Registry;
  let repo: string;
  beforeAll(async () => {
    registry = await startRegistry();
    const archives = await packageCharts(CHARTS);
    repo = await pushCharts(
      registry,
      readdirSync(archives).map((name) => join(archives, name)),
    );
  }, 120_000);
  afterAll(() => registry?.stop());

  async function synthesized(addon: AddonOptions, options: object) {
    const stack = { crds: { enabled: false }, addons: [{ ...addon, repo }], ...options };
    const cwd = scratch({ 'umbrella.json': JSON.stringify(stack) });
    expect((await umbrella(['vendor'], { cwd })).status).toBe(0);
    const { stdout, stderr } = await umbrella(['synth', '--out', '-'], { cwd });
    return { objects: documents(stdout), stderr, images: (await umbrella(['images'], { cwd })).stdout };
  }
  const containerRegistry = 'mirror.example.com/team';

  test("Istio is two charts in one add-on, and its gateways' image follows the registry", async () => {
    const { objects, images } = await synthesized({ name: 'istio' }, { containerRegistry });
    const proxy = `${containerRegistry}/proxyv2:${PRESETS.istio.version}`;
    find(objects, 'CustomResourceDefinition', 'envoyfilters.networking.istio.io');
    const { metadata, data } = find(objects, 'ConfigMap', 'istiod');
    expect(metadata.namespace).toBe('istio-system');
    expect(JSON.parse(data.values)).toEqual({ ...PRESETS.istio.values, global: { proxy: { image: proxy } } });
    expect(images).toContain(proxy);
  });

  test("Envoy Gateway's proxy follows the registry, and an earlier Kuadrant is told of the pinned version", async () => {
    const { objects, stderr } = await synthesized({ name: 'envoy-gateway' }, { containerRegistry, version: '1.4.6' });
    const { container } = find(objects, 'EnvoyProxy').spec.provider.kubernetes.envoyDeployment;
    expect(container.image).toMatch(`${containerRegistry}/envoy:`);
    expect(find(objects, 'CustomResourceDefinition').spec.group).toBe('gateway.envoyproxy.io');
    expect(stderr).toContain('Upstream tests Kuadrant 1.4 with v1.2.6');
  });

  test('a proxy image that is not known is reported with a registry, until it is listed', async () => {
    const image = 'example.com/proxy:1';
    const addon = { name: 'istio', values: { global: { proxy: { image } } } };
    expect((await synthesized(addon, { containerRegistry })).stderr).toContain('List that image here');
    const { stderr, objects } = await synthesized({ ...addon, images: [image] }, { containerRegistry });
    expect(stderr).not.toContain('List that image here');
    expect(find(objects, 'ConfigMap', 'istiod').data.values).toContain(`${containerRegistry}/proxy:1`);
  });

  test.each([
    ['envoy-gateway', 'umbrella.yaml'],
    ['istio', 'umbrella.yaml'],
    ['envoy-gateway', 'main.ts'],
  ])(
    'init --gateway %s writes a %s that needs only vendor, and has no finding',
    async (gateway, file) => {
      const cwd = scratch();
      const isApp = file === 'main.ts';
      const flags = isApp ? ['--typescript', '--dependency', '1'] : [];
      expect((await umbrella(['init', '--gateway', gateway, ...flags], { cwd })).stdout).toMatch(/vendor\n.*apply\n$/);
      useRepo(join(cwd, file), repo);
      const command = isApp ? spawnUmbrella : umbrella;
      for (const name of ['vendor', 'synth']) {
        expect(await command([name], { cwd })).toMatchObject({
          status: 0,
          stderr: expect.not.stringContaining('warning'),
        });
      }
      expect(JSON.parse((await umbrella(['check', 'dist', '--output', 'json'], { cwd })).stdout).findings).toEqual([]);
      const { paths } = JSON.parse((await umbrella(['explain', 'dist', '--output', 'json'], { cwd })).stdout);
      expect(paths).toMatchObject([{ route: 'api/route', authentication: ['api-key'], limits: ['per-user'] }]);
    },
    240_000,
  );
});
