/** What synthesis makes of a lock. The digests are made up, so no registry is asked. */
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { Authorino, checkPlan, CustomComponent, KuadrantStack, Resource, TrusteeTenant } from '../../src';
import { imageFindings } from '../../src/images';
import { lockText } from '../../src/images/lock';
import { stackResource } from '../../src/synth/controller/resource';
import { planOfSpec } from '../../src/synth/controller/spec';
import { FORMATS } from '../../src/synth/formats';
import { releaseOf, upstreamRelease } from '../components/release/support';
import { readTree, scratch, spawnUmbrella, umbrella } from '../support/cli';
import { describeWith, ROOT } from '../support/needs';
import { errorsOf, find, manifestsOf, planOf } from '../support/stack';
import { chartsOf, comparable, type Extend, template, templateBoth, tryTemplate } from '../synth/helm/support';
import { deployment, digestsOf, imagesInText, locked, madeUpDigest, stream, unpinnedIn } from './support';

const LEAN = { crds: { enabled: false } };
const MIRROR = 'mirror.example/team';
const addon = join(scratch({ 'addon.yaml': stream(deployment('addon', 'addon.example/a/addon:1.0.0')) }), 'addon.yaml');
const EVERYTHING = {
  ...LEAN,
  kuadrantOperator: { relatedImages: { wasmShim: 'own.example/wasm:custom1' } },
  authorino: { image: 'own.example/authorino:custom1' },
  limitador: { image: 'own.example/limitador:custom1', operator: { image: 'own.example/operator:custom1' } },
  mcpGateway: { enabled: true },
  addons: [{ name: 'addon', manifests: addon }],
  trustee: {
    operator: { enabled: true },
    tenants: [
      { name: 'a' },
      { name: 'b', deploymentType: 'MicroservicesDeployment', rvps: { image: 'own.example/rvps:1' } },
    ],
  },
} as const;

const extend: Extend = (stack, app) => {
  const custom = new CustomComponent(stack, 'custom', { name: 'custom', version: '1.0.0' });
  new Resource(
    custom,
    'it',
    deployment('custom', 'custom.example/x/custom:1', [
      { name: 'RELATED_IMAGE_X', value: 'custom.example/x/operand:1' },
    ]),
  );
  new Authorino(stack, 'below', { name: 'below', namespace: 'below' });
  new TrusteeTenant(stack, 'c', { name: 'c' });
  const beside = new Chart(app, 'beside', { namespace: 'beside' });
  new Authorino(beside, 'beside', { name: 'beside', mode: 'direct', containerRegistry: 'other.example/team' });
  new kplus.Deployment(beside, 'app', { containers: [{ image: 'own.example/app:1.0.0' }] });
};

describe.each([undefined, MIRROR])('with containerRegistry %s', (containerRegistry) => {
  const options = { ...EVERYTHING, containerRegistry };

  test("a lock adds each image's own digest, and changes nothing else", () => {
    const [plain, plan] = [JSON.stringify(manifestsOf(options, extend)), planOf(locked(options, extend), extend)];
    const pinned = JSON.stringify(plan.objects.map(({ manifest }) => manifest));
    expect([imagesInText(plain).length > 20, unpinnedIn(pinned), imageFindings(plan)]).toEqual([true, [], []]);
    expect(pinned.replace(/@sha256:\w+/g, '')).toBe(plain);
    const operator = 'quay.io/kuadrant/kuadrant-operator:v1.5.2';
    expect(pinned).toContain(
      `${containerRegistry ?? 'quay.io/kuadrant'}/kuadrant-operator:v1.5.2@${madeUpDigest(operator)}`,
    );
  });
});

test('the lock does not depend on the mirror', () => {
  expect(digestsOf(planOf({ ...EVERYTHING, containerRegistry: MIRROR }, extend))).toEqual(
    digestsOf(planOf(EVERYTHING, extend)),
  );
});

test('a stock App gets the digests too, and refuses a stale lock', () => {
  const synth = (options: object): string => {
    const app = new App();
    extend(new KuadrantStack(app, 'kuadrant', options), app);
    return app.synthYaml();
  };
  const options = locked(EVERYTHING, extend);
  const warn = jest.spyOn(console, 'warn').mockImplementation(() => undefined);
  expect(unpinnedIn(synth(options))).toEqual([]);
  expect(() => synth({ ...options, version: '1.5.1' })).toThrow(/has no digest for .*kuadrant-operator:v1.5.1/);
  warn.mockRestore();
});

test('a server whose operator is installed some other way names its own image', () => {
  const options = locked({ ...LEAN, authorino: { operator: { enabled: false } } });
  expect(find(manifestsOf(options), 'Authorino').spec.image).toMatch(/authorino:v[\d.]+@sha256:/);
});

test('what holds the place of an image, and a digest of your own, are left alone', () => {
  const images = ['auto', `own.example/a:1@${madeUpDigest('mine')}`];
  const options = locked({ ...LEAN, extraObjects: images.map((image, index) => deployment(`own-${index}`, image)) });
  expect(Object.keys(options.imageDigests!).filter((image) => !image.startsWith('quay.io/'))).toEqual([]);
  expect(imageFindings(planOf(options))).toEqual([]);
});

describeWith(['upstream'], 'a release from files', () => {
  test.each([undefined, MIRROR])('is pinned, with containerRegistry %s', (containerRegistry) => {
    const plan = planOf(locked({ ...LEAN, containerRegistry, release: releaseOf(upstreamRelease('1.5.2')) }));
    expect([unpinnedIn(JSON.stringify(plan.objects)), imageFindings(plan)]).toEqual([[], []]);
  });
});

describe('the lock file', () => {
  const STACK = {
    ...LEAN,
    trustee: { tenants: [{ name: 'a' }] },
    gitops: { repoUrl: 'https://git.example.com/platform.git', path: 'prod' },
    olm: { bundleImage: 'olm.test/bundle:1', catalogImage: 'olm.test/catalog:1' },
  };
  const LOCK = lockText(digestsOf(planOf(STACK)));
  const folder = (options: object = {}, lock: string = LOCK) =>
    scratch({ 'prod/eu.yaml': JSON.stringify({ ...STACK, ...options }), 'prod/eu.images.lock': lock });
  const synth = (cwd: string, ...flags: string[]) => umbrella(['synth', 'prod/eu.yaml', ...flags], { cwd });

  test.each(Object.keys(FORMATS).filter((format) => !['helm', 'controller'].includes(format)))(
    'is read for --format %s',
    async (format) => {
      const cwd = folder(format === 'olm' ? { crds: {} } : {});
      expect(await synth(cwd, '--format', format)).toMatchObject({ status: 0 });
      const text = Object.values(readTree(join(cwd, 'dist'))).join('\n');
      expect(text).toMatch(/key-broker-service:\S+@sha256:/);
      expect(unpinnedIn(text)).toEqual(format === 'olm' ? ['quay.io/operator-framework/opm:latest'] : []);
    },
  );

  test("goes into the controller's resource, which comes to the same images with no file", () => {
    const imageLock = join(folder(), 'prod/eu.images.lock');
    const { spec } = stackResource(planOf({ ...STACK, imageLock }));
    const text = JSON.stringify(planOfSpec(spec, 'kuadrant').objects);
    expect([imagesInText(text).length > 5, unpinnedIn(text)]).toEqual([true, []]);
  });

  test("is read from an app's working folder, by its stack's id", () => {
    const app = `import { App } from 'cdk8s';
      import { KuadrantStack } from ${JSON.stringify(join(ROOT, 'src'))};
      export const app = new App();
      new KuadrantStack(app, 'edge', ${JSON.stringify(STACK)});`;
    const cwd = scratch({ 'main.ts': app, 'edge.images.lock': LOCK });
    const { status, stdout } = spawnUmbrella(['images'], { cwd });
    expect([status, imagesInText(stdout).length > 5, unpinnedIn(stdout)]).toEqual([0, true, []]);
  });

  test.each<[string, object, string | undefined, number, RegExp]>([
    ['another version', { version: '1.5.1' }, LOCK, 1, /eu.images.lock: has no digest for .*kuadrant-operator:v1.5.1/],
    ['one more component', { mcpGateway: { enabled: true } }, LOCK, 1, /has no digest for .*mcp-controller/],
    [
      'one component fewer',
      { dnsOperator: { enabled: false } },
      LOCK,
      1,
      /lists \S+dns-operator\S+ which the stack does not run/,
    ],
    ['a named lock that is missing', { imageLock: 'gone.lock' }, LOCK, 1, /gone.lock: does not exist/],
    ['a newer format', {}, '{"formatVersion": 2}', 2, /formatVersion 2 is newer/],
    ['a merge conflict', {}, `<<<<<<< ours\n${LOCK}`, 2, /holds a merge conflict/],
    ['a cut digest', {}, LOCK.replace(/\w"\n/, '"\n'), 2, /has no sha256 digest/],
    ['some other file', {}, '[]', 2, /not an image lock/],
  ])('stops synthesis for %s', async (_, options, lock, status, message) => {
    expect(await synth(folder(options, lock), '--out', '-')).toEqual({
      status,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  test('can hold the images of other stacks, if the options name it', async () => {
    const { status, stdout } = await synth(folder({ imageLock: 'eu.images.lock', trustee: {} }), '--out', '-');
    expect([status, unpinnedIn(stdout)]).toEqual([0, []]);
  });

  test('is not read beside imageDigests', async () => {
    expect((await synth(folder({ imageDigests: {} }), '--out', '-')).stdout).not.toContain('@sha256');
    expect(errorsOf({ imageLock: 'a.lock', imageDigests: {} })).toMatchObject([{ field: 'imageDigests' }]);
  });
});

describeWith(['helm'], 'a locked chart', () => {
  const { addons: _, ...rest } = EVERYTHING;
  const options = locked({ ...rest, mcpGateway: undefined, trustee: { tenants: [{ name: 'a' }] } });
  const charts = chartsOf(options);
  const [main, tenant] = [join(charts, 'kuadrant'), join(charts, 'trustee-tenant')];

  test.each([{}, { containerRegistry: MIRROR, kuadrantOperator: { ...options.kuadrantOperator, logLevel: 'debug' } }])(
    'comes to what synthesis does with the values %j',
    async (values) => {
      const expected = manifestsOf({ ...options, ...values, trustee: undefined } as never);
      expect(comparable(await templateBoth('helm', charts, values))).toEqual(comparable(expected));
      const text = JSON.stringify(
        await template('helm', tenant, { name: 'new', containerRegistry: values.containerRegistry }),
      );
      expect(imagesInText(text)).toEqual([expect.stringMatching(/key-broker-service:\S+@sha256:/)]);
    },
  );

  test.each<[string, object]>([
    [main, { version: '1.5.1' }],
    [main, { mcpGateway: { enabled: true } }],
    [main, { dnsOperator: { image: 'own.example/dns:2' } }],
    [tenant, { deploymentType: 'MicroservicesDeployment' }],
  ])('refuses values that lead out of the lock (%#)', async (chart, values) => {
    expect((await tryTemplate('helm', chart, values)).stderr).toContain("the chart's lock has no digest for");
  });

  test('takes an image that brings its digest', async () => {
    const image = `own.example/dns:2@${madeUpDigest('dns')}`;
    expect(JSON.stringify(await template('helm', main, { dnsOperator: { image } }))).toContain(`"${image}"`);
  });

  test("pins the app's own components and objects", async () => {
    const folder = chartsOf(locked(LEAN, extend), extend);
    const text = JSON.stringify(await templateBoth('helm', folder, { containerRegistry: MIRROR }));
    expect(unpinnedIn(text)).toEqual([]);
    expect(text).toContain(`${MIRROR}/operand:1@${madeUpDigest('custom.example/x/operand:1')}`);
  });
});

describe('an overriding image', () => {
  const warned = (options: object) => planOf({ ...LEAN, ...options }).warnings.map(({ field }) => field);
  const at = (tag: string) => `own.example/x:${tag}`;

  test.each<[string, object]>([
    ['kuadrantOperator.image', { kuadrantOperator: { image: `${at('v1.5.0')}@${madeUpDigest('a')}` } }],
    ['kuadrantOperator.relatedImages.wasmShim', { kuadrantOperator: { relatedImages: { wasmShim: at('v0.1.0') } } }],
    ['authorino.image', { authorino: { image: at('0.20.0') } }],
    ['limitador.image', { limitador: { image: at('v2.0.0') } }],
    ['limitador.operator.image', { limitador: { operator: { image: at('v0.1.0') } } }],
    ['trustee.tenants[0].image', { trustee: { tenants: [{ name: 'a', image: at('built-in-as-v0.20.0') }] } }],
  ])('of another version is a warning at %s', (field, options) => expect(warned(options)).toEqual([field]));

  test.each([at('v1.5.2'), at('1.5.2-patched.1'), at('abc1234'), `own.example:5000/x@${madeUpDigest('a')}`])(
    '%s is none',
    (image) => expect(warned({ kuadrantOperator: { image } })).toEqual([]),
  );
});

describe('two images in a flat mirror', () => {
  const errors = (images: string[], containerRegistry?: string) => {
    const plan = planOf({ ...LEAN, containerRegistry }, (stack) => {
      for (const [index, image] of images.entries()) {
        const name = `own-${index}`;
        new Resource(new CustomComponent(stack, name, { name, version: '1.0.0' }), 'it', deployment(name, image));
      }
    });
    return checkPlan(plan).filter(({ severity }) => severity === 'error');
  };

  test.each([
    [['a.example/x/controller:1', 'b.example/y/controller:1'], 'controller:1'],
    [['a.example/x/controller', 'b.example/y/controller:latest'], 'controller:latest'],
    [['a.example/x/authorino:v0.26.2'], 'authorino:v0.26.2'],
  ])('collide: %j', (images, name) => {
    const message = expect.stringContaining(`would both be ${MIRROR}/${name}`);
    expect(errors(images, MIRROR)).toMatchObject([{ check: 'mirror-collision', message }]);
    expect(errors(images)).toEqual([]);
  });

  test.each([
    [['a.example/x/controller:1', 'b.example/y/controller:2']],
    [['a.example/x/controller:1', `b.example/y/controller:1@${madeUpDigest('b')}`]],
    [['redis:7.0.0', 'docker.io/library/redis:7.0.0']],
    [['a.example/x/controller:1', `${MIRROR}/controller:1`]],
  ])('do not: %j', (images) => expect(errors(images, MIRROR)).toEqual([]));
});
