import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleFile, cacheFile } from '../../src/cli/bundle';
import { FORMATS } from '../../src/synth/formats';
import { builtPackage } from '../support/built';
import { readTree, scratch, umbrella, writeTree } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT, startControlPlane } from '../support/control-plane';
import { describeWith, ROOT } from '../support/needs';
import { Daemons } from '../support/processes';

const STACK = JSON.stringify({
  gitops: { repoUrl: 'https://git.example.com/platform.git', path: 'prod' },
  trustee: { tenants: Array.from({ length: 12 }, (_, index) => ({ name: `t${index}` })) },
});

let cli: string;
beforeAll(() => {
  cli = join(builtPackage(), 'lib/src/cli');
});

/** Runs the built command, and says whether it loaded cdk8s or cdk8s-plus-28 from node_modules. */
function built(cwd: string, ...argv: string[]) {
  const probe = `process.on('exit', () => require('fs').writeFileSync('modules', Object.keys(require.cache).join()))`;
  writeFileSync(join(cwd, 'probe.cjs'), probe);
  const args = ['--require', './probe.cjs', join(cli, 'main.js'), ...argv];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  return {
    status,
    stdout,
    stderr,
    bundled: !/node_modules.cdk8s(-plus-28)?.lib/.test(readFileSync(join(cwd, 'modules'), 'utf8')),
  };
}

async function expectAsFromSource(stack: string, ...flags: string[]) {
  const [ours, theirs] = [1, 2].map(() => scratch({ 'umbrella.yaml': stack, 'dist/keep': '' })) as [string, string];
  const expected = await umbrella(['synth', ...flags], { cwd: theirs });
  expect(built(ours, 'synth', ...flags)).toEqual({ ...expected, bundled: true });
  expect(readTree(join(ours, 'dist'))).toEqual(readTree(join(theirs, 'dist')));
  return expected.status;
}

// The source has no image to write until it is built.
test.each(Object.keys(FORMATS).filter((format) => format !== 'controller'))(
  'the bundle writes what the source does: %s',
  async (format) => {
    expect(
      await expectAsFromSource(format === 'olm' ? 'containerRegistry: r.example/a' : STACK, '--format', format),
    ).toBe(0);
  },
);

test('the bundle holds no copy of cdk8s-plus-28', () => {
  expect(readFileSync(bundleFile(cli), 'utf8').includes('cdk8s-plus-28.Deployment')).toBe(false);
});

test('it reports mistakes and differences as the source does', async () => {
  expect(await expectAsFromSource('namspace: a')).toBe(2);
  expect(await expectAsFromSource('crds: { enabled: false }', '--check')).toBe(1);
});

test.each(['--help', 'synth --help', 'synth --format xml', 'apply --timeout soon', 'check --output no -', 'images'])(
  'the built command answers `umbrella %s` as the source does',
  async (line) => expect(built(scratch(), ...line.split(' '))).toMatchObject({ ...(await umbrella(line.split(' '))) }),
);

describe('an app', () => {
  const IMPORTS = `import { App, Chart, Include } from 'cdk8s';\nimport * as umbrella from 'cdk8s-umbrella';\n`;
  const START = `const app: App = new App();
const stack = new umbrella.KuadrantStack(app, 'kuadrant', { crds: { enabled: false } });\n`;

  /** A project that has installed the built package, beside the packages that it was built with. */
  function project(files: Record<string, string>): string {
    const cwd = scratch(files);
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(join(cli, '../../..'), join(cwd, 'node_modules/cdk8s-umbrella'));
    for (const name of ['cdk8s', 'constructs', 'cdk8s-plus-28']) {
      symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
    }
    return cwd;
  }

  /** With a cache of compiled TypeScript that no other test fills. */
  function synth(cwd: string, file: string, env = {}) {
    const args = [join(cli, 'main.js'), 'synth', file, '--out', '-'];
    const options = { cwd, env: { ...process.env, TMPDIR: cwd, ...env }, encoding: 'utf8' } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    return { status, stdout, stderr };
  }

  test.each(['main.ts', 'main.mts'])(
    '%s shares each class with the bundle, and sees what the plain files give',
    (file) => {
      const app = `${IMPORTS}import assert from 'node:assert';
import { createRequire } from 'node:module';
import { Construct } from 'constructs';
import { ConfigMap } from 'cdk8s-plus-28';
import * as testing from 'cdk8s-umbrella/testing';
import { team } from '@settings/team';
${START}const map = new ConfigMap(stack, 'map', { metadata: { name: 'map' }, data: { team } });
new Include(stack, 'included', { url: 'included.yaml' });
assert(stack instanceof Chart && stack instanceof Construct && map instanceof Construct);
assert.throws(() => testing.manifest(stack, 'Nothing'), umbrella.UmbrellaError);
const names = [...Object.values({ ...umbrella, ...testing }), ...stack.node.findAll().map((it) => it.constructor)];
map.addData('names', names.map((it) => it.name).sort().join());
const modules = Object.values(createRequire(process.argv[1]).cache);
console.log('plain:', modules.some((it) => it.loaded && /src.components/.test(it.id)));
app.synth();`;
      const cwd = project({
        [file]: app,
        'tsconfig.json': JSON.stringify({ compilerOptions: { paths: { '@settings/*': ['./settings/*'] } } }),
        'settings/team.ts': `export const team: string = 'payments';`,
        'included.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: included }',
      });
      const plain = synth(cwd, file, { UMBRELLA_DEBUG: '1' });
      expect(plain).toMatchObject({ status: 0, stderr: expect.stringContaining('plain: true') });
      expect(plain.stdout).toMatch(/name: included[^]*,HttpRoute,[^]*team: payments/);
      expect(synth(cwd, file)).toEqual({ ...plain, stderr: plain.stderr.replace('plain: true', 'plain: false') });
    },
  );

  test('with no node_modules gets the packages of the command, and can import() an ES module in TypeScript', () => {
    const cwd = scratch({
      'main.ts': `${IMPORTS}import { later } from './later';\n${START}export default later.then(() => app);`,
      'later.ts': `export const later = import('./waits.mjs');`,
      'waits.mts': `console.log(await Promise.resolve('imported' as string));`,
    });
    expect(synth(cwd, 'main.ts')).toMatchObject({ status: 0, stderr: 'imported\n' });
  });

  test('is compiled once, and again when a file or a setting changes', () => {
    const config = (useDefineForClassFields: boolean) =>
      JSON.stringify({ compilerOptions: { useDefineForClassFields } });
    const cwd = scratch({
      'main.ts': `${IMPORTS}import './say';\nexport default new App();`,
      'say.ts': `class A { a?: string }\nconsole.log('one', 'a' in new A());`,
      'tsconfig.json': config(true),
    });
    expect(synth(cwd, 'main.ts').stderr).toMatch(/^one true/);
    // esbuild cannot start this way.
    expect(synth(cwd, 'main.ts', { ESBUILD_BINARY_PATH: '/bin/false' }).stderr).toMatch(/^one true/);
    writeTree(cwd, { 'say.ts': readFileSync(join(cwd, 'say.ts'), 'utf8').replace('one', 'two') });
    expect(synth(cwd, 'main.ts').stderr).toMatch(/^two true/);
    writeTree(cwd, { 'tsconfig.json': config(false) });
    expect(synth(cwd, 'main.ts').stderr).toMatch(/^two false/);
  });

  test('that fails in a module of its own is told the line that imports it', () => {
    const cwd = scratch({
      'main.ts': `${IMPORTS}\nimport './fails.js';`,
      'fails.js': `(function fail() { throw new Error('no'); })();`,
    });
    expect(synth(cwd, 'main.ts')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^error: main.ts:4: the app failed: no\n/),
    });
  });
});

test('the command is executable, so a link to it outlives a rebuild', () => {
  expect(execFileSync(join(cli, 'main.js'), ['--help'], { encoding: 'utf8' })).toContain('Usage: umbrella');
});

test("the bundle's packages come with their licences", () => {
  const notices = readFileSync(`${bundleFile(cli)}.LICENSES.txt`, 'utf8');
  for (const name of ['cdk8s', 'constructs', 'yaml']) expect(notices).toContain(`--- ${name}: LICENSE`);
});

test('it runs with a code cache that V8 refuses, and with none', async () => {
  expect(readdirSync(cli).filter((name) => name.endsWith('.cache'))).toHaveLength(1);
  writeFileSync(cacheFile(cli), 'from another V8'.repeat(10));
  expect(await expectAsFromSource('{}')).toBe(0);
  rmSync(cacheFile(cli));
  expect(await expectAsFromSource('{}')).toBe(0);
});

describeWith(CONTROL_PLANE, "the controller's image", () => {
  test(
    "the Dockerfile's command runs a stack with only the files that it copies, and deleting install/ leaves the stack",
    async () => {
      const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'default' } };
      const stack = {
        controller: { image: 'registry.example.com/team/umbrella:1' },
        kuadrantOperator: { enabled: false },
        extraObjects: [settings],
      };
      const cwd = scratch({ 'umbrella.yaml': JSON.stringify(stack) });
      expect(built(cwd, 'synth', '--format', 'controller')).toMatchObject({ status: 0 });
      const [dist, root] = [join(cwd, 'dist'), scratch()];
      const dockerfile = readFileSync(join(dist, 'Dockerfile'), 'utf8');
      expect(dockerfile).not.toMatch(/^(RUN|ADD) /m);
      for (const [, from, to] of dockerfile.matchAll(/^COPY (\S+) (\S+)$/gm))
        cpSync(join(dist, from!), join(root, to!), { recursive: true });
      const [program, ...args] = [...dockerfile.matchAll(/^(?:ENTRYPOINT|CMD) (.*)$/gm)]
        .flatMap(([, words]) => JSON.parse(words!) as string[])
        .map((word) => (word.startsWith('/') ? join(root, word) : word));

      const [cluster, pod] = [await startControlPlane({ controllers: false }), new Daemons(scratch())];
      const install = join(dist, 'install');
      const reaches = (pattern: RegExp) =>
        eventually(String(pattern), async () => {
          const { body } = await cluster.request('GET', '/apis/cdk8s-umbrella.io/v1alpha1/kuadrantstacks/kuadrant');
          if (!pattern.test(JSON.stringify(body.status))) throw new Error(pod.log(program!));
          return true;
        });
      try {
        await cluster.installCrds([readFileSync(join(install, '00-crd.yaml'), 'utf8')]);
        await cluster.kubectl(['apply', '--server-side', '-f', install]);
        const kubeconfig = await cluster.kubeconfigFor('umbrella-system', 'umbrella-controller');
        pod.start(program!, [...args, '--kubeconfig', kubeconfig], { NODE_PATH: '' });
        await reaches(/Reconciled/);

        // Only the models of Kubernetes' kinds, which the build puts into the file, can tell this.
        const patch = JSON.stringify({ spec: { extraObjects: [{ ...settings, dat: {} }] } });
        await cluster.kubectl(['patch', 'kuadrantstack', 'kuadrant', '--type=merge', '--patch', patch]);
        await reaches(/ConfigMap default.settings: dat: /);

        await cluster.kubectl(['delete', '--wait=false', '--ignore-not-found', '-f', install]);
        const { metadata } = (await cluster.request('GET', '/api/v1/namespaces/default/configmaps/settings')).body;
        expect(metadata).toMatchObject({ name: 'settings' });
        expect(metadata).not.toHaveProperty('ownerReferences');
      } finally {
        await pod.stop();
        await cluster.stop();
      }
    },
    START_TIMEOUT,
  );
});
