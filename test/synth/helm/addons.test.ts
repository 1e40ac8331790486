/** Add-ons as Helm releases, and the size of every release. */
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { parse } from 'yaml';
import { releaseSize } from '../../../src/synth/helm/release-size';
import { scratch } from '../../support/cli';
import { CONTROL_PLANE, type ControlPlane, START_TIMEOUT, startControlPlane } from '../../support/control-plane';
import { documentsIn, tenants, unmarked } from '../../support/gitops';
import { describeWith, findProgram } from '../../support/needs';
import { run } from '../../support/processes';
import { ADDONS, list, Project, TEXTS, widgets } from '../addons';
import { documentsOf, HELMS, SLOW, template, tryTemplate } from './support';

const RELEASES = ['addon-gadgets', 'addon-widgets-setup', 'addon-widgets', 'addon-widgets-resources'];
const SMALL = { kuadrantOperator: { enabled: false } };
const releasesIn = (files: Record<string, string>): any[] => parse(files['helmfile.yaml']!).releases;

/** ConfigMaps that hardly compress, of 100 kB each. */
const bulk = (count: number, namespace = 'default') =>
  Array.from({ length: count }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `bulk-${index}`, namespace },
    data: { a: createHash('shake256', { outputLength: 75_000 }).update(`${index}`).digest('base64') },
  }));

test('each release needs the one before, and the stack and the tenants need the last', async () => {
  const releases = releasesIn((await new Project().synth('helm', tenants('a'))).files);
  expect(releases.map(({ namespace, name, needs }) => [`${namespace}/${name}`, needs])).toEqual([
    ['kuadrant-system/addon-gadgets', undefined],
    ['widgets/addon-widgets-setup', ['kuadrant-system/addon-gadgets']],
    ['widgets/addon-widgets', ['widgets/addon-widgets-setup']],
    ['widgets/addon-widgets-resources', ['widgets/addon-widgets']],
    ['kuadrant-system/kuadrant', ['widgets/addon-widgets-resources']],
    ['kuadrant-system/kuadrant-instance', ['kuadrant-system/kuadrant']],
    ['kuadrant-system/trustee-tenant-a', ['widgets/addon-widgets-resources']],
  ]);
  for (const release of releases.slice(0, 4)) expect(release).toMatchObject({ wait: true, waitForJobs: true });
});

test('two add-ons that would share a release are refused', async () => {
  const addons = [ADDONS[1], { ...ADDONS[0], name: 'widgets-setup' }];
  expect((await new Project().synth('helm', { ...SMALL, addons })).stderr).toContain('share the Helm release');
});

test('an entry of extraObjects that an add-on needs is refused, and `include` takes it to that chart', async () => {
  const metadata = { name: 'mine', namespace: 'widgets', annotations: { 'cdk8s-umbrella/needed-by': 'widgets' } };
  const mine = [{ apiVersion: 'v1', kind: 'ConfigMap', metadata }];
  const project = new Project();
  expect((await project.synth('helm', { ...SMALL, extraObjects: mine })).stderr).toContain(
    'needed by the add-on widgets',
  );
  const { files } = await project.synth('helm', { ...SMALL, include: ['mine.json'] }, { 'mine.json': list(mine) });
  expect(Object.keys(files).filter((path) => path.includes('mine'))).toEqual([
    'addon-widgets-setup/charts/objects/templates/configmap-mine.yaml',
  ]);
});

describe('a release past the size limit is reported', () => {
  const warnings = async (options: object, files: Record<string, string>) => {
    const { status, stderr } = await new Project().synth('helm', { ...SMALL, addons: [], ...options }, files);
    expect(status).toBe(0);
    return [...stderr.matchAll(/the Helm release (\S+) takes/g)].map(([, name]) => name);
  };

  test("with the user's own objects, until they are an add-on", async () => {
    const files = { 'bulk.json': list(bulk(6)) };
    expect(await warnings({ include: ['bulk.json'] }, files)).toEqual(['kuadrant-instance']);
    expect(await warnings({ addons: [{ name: 'bulk', manifests: 'bulk.json' }] }, files)).toEqual([]);
  });

  test('of an add-on, until `exclude` divides it', async () => {
    const files = { 'bulk.json': list(bulk(12)) };
    const addon = { name: 'bulk', manifests: 'bulk.json' };
    expect(await warnings({ addons: [addon] }, files)).toEqual(['addon-bulk']);
    const names = bulk(12).map(({ metadata: { name } }) => ({ name }));
    const halves = [names.slice(0, 6), names.slice(6)].map((exclude, index) => ({
      ...addon,
      name: `b${index}`,
      exclude,
    }));
    expect(await warnings({ addons: halves }, files)).toEqual([]);
  });

  test('of a tenant', async () => {
    const options = { ...tenants('a', 'b'), include: ['bulk.json'] };
    expect(await warnings(options, { 'bulk.json': list(bulk(6, 'b')) })).toEqual(['trustee-tenant-b']);
  });
});

describeWith([...HELMS, 'helmfile'], 'judged by Helm', () => {
  const project = new Project();
  let out: string;
  let plain: any[];
  beforeAll(async () => {
    plain = documentsIn((await project.synth('yaml', SMALL)).files, /\.yaml$/).filter(
      ({ kind }) => kind !== 'Namespace',
    );
    ({ out } = await project.synth('helm', SMALL));
  });
  const HOOKS = /^helm\.sh\/hook|hook-checksum$/;

  test.each(HELMS)('%s renders the objects of the YAML format, with only the Jobs as hooks', async (helm) => {
    const objects = (await Promise.all(RELEASES.map((name) => template(helm, join(out, name), {})))).flat();
    expect(unmarked(objects, HOOKS)).toEqual(unmarked(plain));
    expect(objects.find(({ metadata }) => metadata.name === 'odd').data).toEqual(TEXTS);
    const hooks = objects.flatMap(({ metadata }) => metadata.annotations?.['helm.sh/hook'] ?? []);
    expect(hooks).toEqual(['pre-install,pre-upgrade', 'post-install']);
    await run(helm, ['lint', '--strict', join(out, 'addon-widgets')]);
    expect((await tryTemplate(helm, join(out, 'addon-widgets'), { replicas: 2 })).stderr).toContain('takes no values');
  });

  test('helmfile renders the same, and leaves the folder as it was', async () => {
    const env = { HELMFILE_UPGRADE_NOTICE_DISABLED: 'true', HELMFILE_CACHE_HOME: scratch() };
    const { stdout } = await run('helmfile', ['template'], { cwd: out, env });
    expect(unmarked(documentsOf(stdout), HOOKS)).toEqual(unmarked(plain));
    expect(Object.keys((await project.synth('helm', SMALL)).files).filter((path) => path.endsWith('.lock'))).toEqual(
      [],
    );
  });
});

describeWith([...CONTROL_PLANE, 'helm', 'helmfile'], 'in a cluster', () => {
  const project = new Project();
  let plane: ControlPlane;
  beforeAll(async () => void (plane = await startControlPlane()), START_TIMEOUT);
  afterAll(() => plane?.stop(), SLOW);

  async function sync(image?: string) {
    const { out, files } = await project.synth('helm', SMALL, {
      'widgets.json': list([...widgets(image), ...bulk(2)]),
    });
    const env = { HELMFILE_UPGRADE_NOTICE_DISABLED: 'true', HELMFILE_CACHE_HOME: scratch() };
    const only = ['--selector', 'namespace=widgets', '--skip-needs'];
    await plane.run('helmfile', ['--helm-binary', findProgram('helm')!, 'sync', ...only], { cwd: out, env });
    const { stdout } = await plane.kubectl(['get', 'jobs,deployments,widgets', '--namespace=widgets', '--output=json']);
    const entries = JSON.parse(stdout).items.map(({ metadata }: any) => [
      metadata.name,
      `${metadata.uid} ${metadata.generation}`,
    ]);
    return { files, state: Object.fromEntries(entries) };
  }

  test(
    'a second sync changes nothing, an upgrade runs only its own hook, and the size is as estimated',
    async () => {
      const { state, files } = await sync();
      expect(Object.keys(state)).toEqual(['prepare', 'verify', 'widgets', 'first']);
      expect((await sync()).state).toEqual(state);
      const upgraded = (await sync('registry.example.com/hooks:2')).state;
      expect(Object.keys(state).filter((name) => upgraded[name] !== state[name])).toEqual(['prepare']);

      const { body } = await plane.request('GET', '/api/v1/namespaces/widgets/secrets?labelSelector=version%3D1');
      const stored = Math.max(...body.items.map(({ data }: any) => atob(data.release).length));
      const own = Object.entries(files).flatMap(([path, text]) =>
        path.startsWith('addon-widgets/') ? [[path.slice(14), text] as const] : [],
      );
      const objects: any[] = [...widgets(), ...bulk(2)].map((manifest) => ({ manifest }));
      expect(releaseSize({ name: '', files: own, objects }) / stored).toBeCloseTo(1, 1);
    },
    SLOW,
  );
});
