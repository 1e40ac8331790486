import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS } from '../../src/cli/commands';
import { loadPlans } from '../../src/cli/source';
import { parseStackFile } from '../../src/stack-file';
import { readTree, scratch, spawnUmbrella, umbrella, UMBRELLA_ARGS } from '../support/cli';

describe('umbrella', () => {
  test('--help lists every command, and loads none of them', () => {
    const spy = `process.on('exit', () => console.log(Object.keys(require.cache).join('\\n')));`;
    const args = ['--require', join(scratch({ 'spy.js': spy }), 'spy.js'), ...UMBRELLA_ARGS, '--help'];
    const printed = execFileSync(process.execPath, args, { encoding: 'utf8' });
    for (const name of Object.keys(COMMANDS)) expect(printed).toMatch(new RegExp(`^  ${name} `, 'm'));
    expect(printed).toMatch(/src\/cli\/commands\/index/);
    expect(printed).not.toMatch(/src\/cli\/commands\/(?!index)|node_modules\/(cdk8s|yaml)\//);
  });

  test.each(Object.keys(COMMANDS))('%s --help has examples', async (name) => {
    const help = await umbrella([name, '--help']);
    expect(help).toMatchObject({ status: 0, stdout: expect.stringMatching(`Examples:[^]*umbrella ${name}`) });
    expect(await umbrella(['help', name])).toEqual(help);
  });

  test('gives its version, and exits 2 on a wrong call', async () => {
    expect(await umbrella(['--version'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+/) });
    expect(await umbrella([])).toMatchObject({ status: 2, stderr: expect.stringContaining('Usage: umbrella') });
    expect(await umbrella(['synht'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Did you mean synth?'),
    });
  });

  test('lets a command demand a source', async () => {
    await expect(loadPlans(undefined, { cwd: scratch() } as never, { required: true })).rejects.toThrow('no SOURCE');
  });
});

describe('umbrella init', () => {
  const stream = async (cwd?: string) => (await umbrella(['synth', '--out', '-'], { cwd })).stdout;

  test('writes a stack file for the default stack, with only shared, stable settings', async () => {
    const cwd = scratch();
    expect((await umbrella(['init', 'new/stack'], { cwd })).stdout).toContain('Wrote new/stack/umbrella.yaml');
    expect(await stream(join(cwd, 'new/stack'))).toBe(await stream());

    const uncommented = readFileSync(join(cwd, 'new/stack/umbrella.yaml'), 'utf8').replace(/^# (?=[a-z ])/gm, '');
    expect(Object.keys(parseStackFile(uncommented, 'umbrella.yaml').options).sort().join(' ')).toBe(
      'containerRegistry crds createNamespace formatVersion imagePullPolicy imagePullSecrets namespace version',
    );
  });

  test('points editors at the schema where it is installed', async () => {
    const cwd = scratch({ 'node_modules/cdk8s-umbrella/stack.schema.json': '{}' });
    await umbrella(['init', 'a/b'], { cwd });
    expect(readTree(cwd)['a/b/umbrella.yaml']).toContain(
      '$schema=../../node_modules/cdk8s-umbrella/stack.schema.json\n',
    );
  });

  test('writes an app for the default stack', async () => {
    const cwd = scratch();
    const spec = 'git+https://git.example.com/umbrella.git';
    await umbrella(['init', '--typescript', '--dependency', spec], { cwd });
    const files = readTree(cwd);
    expect(Object.keys(files)).toEqual([
      '.gitignore',
      'cdk8s.yaml',
      'main.ts',
      'package.json',
      'test/stack.ts',
      'tsconfig.json',
    ]);
    expect(JSON.parse(files['package.json'] ?? '').dependencies['cdk8s-umbrella']).toBe(spec);
    expect(spawnUmbrella(['synth', '--out', '-'], { cwd }).stdout).toBe(await stream());
  });

  test("keeps a project's own files", async () => {
    const own = { 'package.json': '{"dependencies": {"cdk8s-umbrella": "1"}}', '.gitignore': 'mine' };
    const cwd = scratch(own);
    expect((await umbrella(['init', '--typescript'], { cwd })).stdout).toContain('Kept your .gitignore');
    expect(readTree(cwd)).toMatchObject({ ...own, 'main.ts': expect.stringContaining('KuadrantStack') });
  });

  test.each(['umbrella.yaml', 'umbrella.json', 'main.ts'])('writes nothing beside %s', async (name) => {
    const cwd = scratch({ [name]: 'mine' });
    for (const flags of [[], ['--typescript']]) {
      expect(await umbrella(['init', ...flags], { cwd })).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(`${name} already exists`),
      });
    }
    expect(readTree(cwd)).toEqual({ [name]: 'mine' });
  });

  test('refuses a file as DIR', async () => {
    const outcome = await umbrella(['init', 'file'], { cwd: scratch({ file: '' }) });
    expect(outcome).toMatchObject({ status: 2, stderr: expect.stringContaining('file: cannot be written') });
  });
});

describe('umbrella images', () => {
  test("lists the operators' images, their operands' and the user's own, once each", async () => {
    const pod = `{ apiVersion: v1, kind: Pod, metadata: { name: a },
      spec: { initContainers: [{ name: a, image: "own/init:1" }], containers: [{ name: b, image: "own/app:1" }] } }`;
    const cwd = scratch({
      'umbrella.yaml': 'containerRegistry: mirror.example.com/k\ninclude: [pod.yaml]',
      'pod.yaml': pod,
    });
    const images = (await umbrella(['images'], { cwd })).stdout.trimEnd().split('\n');
    expect(images).toEqual([...new Set(images)].sort());
    expect(images.filter((image) => !image.startsWith('mirror.example.com/k/'))).toEqual(['own/app:1', 'own/init:1']);
    for (const name of ['kuadrant-operator:v1.5.2', 'authorino:v0.26.2', 'limitador:v2.4.2', 'wasm-shim:v0.14.1']) {
      expect(images).toContain(`mirror.example.com/k/${name}`);
    }
  });
});
