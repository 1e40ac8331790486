import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App } from 'cdk8s';
import { loadCrd } from '../../imports/crds';
import { KuadrantStack, synthesize } from '../../src';
import { readManifests } from '../../src/readers/manifests';
import { FORMATS } from '../../src/synth/formats';
import { RECORD } from '../../src/synth/output/record';
import { toYaml, toYamlStream } from '../../src/synth/yaml/emit';
import { readTree, scratch, umbrella, UMBRELLA_ARGS, writeTree } from '../support/cli';
import { describeWith } from '../support/needs';
import { manifestsOf } from '../support/stack';

const SMALL = 'crds: { enabled: false }\n';
const SETTINGS = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings, namespace: kuadrant-system }\n';
const objectsIn = (text: string) => readManifests(text, 'output').map(({ manifest }) => manifest);

describe('umbrella synth', () => {
  test('writes the default stack to dist/, in files that sort as the stream does', async () => {
    const cwd = scratch();
    const { status, stdout, stderr } = await umbrella(['synth'], { cwd });
    expect([status, stdout]).toEqual([0, '']);
    expect(stderr).toMatch(/^note: .*default stack\n[^]*dist: \d+ objects, \d+ files/);

    const { [RECORD]: _record, ...files } = readTree(join(cwd, 'dist'));
    expect(Object.keys(files).slice(0, 2)).toEqual(['00-namespaces.yaml', '01-crds-authorino.yaml']);
    const written = objectsIn(Object.values(files).join(''));
    expect(objectsIn((await umbrella(['synth', '--out', '-'])).stdout)).toEqual(written);
    const sorted = (objects: readonly object[]) => objects.map((each) => JSON.stringify(each)).sort();
    expect(sorted(written)).toEqual(sorted(manifestsOf({})));
  });

  test.each(['umbrella.yaml', 'umbrella.yml', 'umbrella.json'])('finds %s, here or in a named folder', async (name) => {
    const files = { [name]: '{"namespace": "edge", "crds": {"enabled": false}}', 'main.ts': 'throw 1' };
    const here = await umbrella(['synth', '--out', '-'], { cwd: scratch(files) });
    expect(objectsIn(here.stdout)[0]?.metadata.name).toBe('edge');
    expect((await umbrella(['synth', scratch(files), '--out', '-'])).stdout).toBe(here.stdout);
  });

  test('--check passes on fresh output, and otherwise shows a diff and writes nothing', async () => {
    const cwd = scratch({ 'umbrella.yaml': SMALL });
    expect((await umbrella(['synth', '--check'], { cwd })).status).toBe(1);
    await umbrella(['synth'], { cwd });
    expect(await umbrella(['synth', '--check'], { cwd })).toMatchObject({ status: 0, stdout: '' });

    writeTree(cwd, { 'umbrella.yaml': `${SMALL}dnsOperator: { replicas: 3 }` });
    const before = readTree(cwd);
    const { status, stdout, stderr } = await umbrella(['synth', '--check'], { cwd });
    expect(status).toBe(1);
    expect(stdout).toMatch(/^--- dist\/20-operators.yaml\n[^]*\n\+ {2}replicas: 3\n/);
    expect(stderr).toContain('error: dist is out of date in 1 file');
    expect(readTree(cwd)).toEqual(before);
  });

  test("rewrites only a changed tenant's file, and removes a dropped tenant's", async () => {
    const cwd = scratch();
    const synth = async (...tenants: object[]) => {
      writeTree(cwd, { 'umbrella.yaml': SMALL + toYaml({ trustee: { tenants } }) });
      return (await umbrella(['synth'], { cwd })).stderr;
    };
    await synth({ name: 'a' }, { name: 'b' });
    const before = readTree(join(cwd, 'dist'));
    expect(await synth({ name: 'a' }, { name: 'b', podAnnotations: { a: 'b' } })).toContain('(1 written)');
    const after = readTree(join(cwd, 'dist'));
    expect(Object.keys(after).filter((name) => after[name] !== before[name])).toEqual(['71-tenant-b.yaml']);
    expect(await synth({ name: 'a' })).toContain('(0 written, 1 removed)');
  });

  test('stops at a failed check, naming the included file, before anything is written', async () => {
    const cwd = scratch({
      'umbrella.yaml': `${SMALL}include: [a.yaml, b.yaml]`,
      'a.yaml': SETTINGS,
      'b.yaml': SETTINGS,
    });
    const { status, stderr } = await umbrella(['synth'], { cwd });
    expect(status).toBe(1);
    expect(stderr).toMatch(/error: .*b\.yaml:1: .*a\.yaml:1.*\[duplicate-object\]/);
    expect(existsSync(join(cwd, 'dist'))).toBe(false);
  });

  test('gives file and line to what constructs refuse or warn about', async () => {
    const synth = (text: string) => umbrella(['synth', '--out', '-'], { cwd: scratch({ 'umbrella.yaml': text }) });
    expect(await synth('namespace: a\nauthorino:\n  mode: direct\n')).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^error: umbrella.yaml:3: authorino.mode: /),
    });
    expect((await synth('\ninclude:\n  - none.yaml')).stderr).toMatch(
      /^error: umbrella.yaml:3: include\[0\]: .*none.yaml/,
    );

    const { status, stderr } = await synth('\ninstallCRDs: false');
    expect(status).toBe(0);
    expect(stderr.match(/^.*installCRDs.*$/gm)).toEqual(['warning: umbrella.yaml:2: installCRDs: is deprecated']);
  });

  // The controller's resource can name no file.
  test.each(Object.keys(FORMATS).filter((format) => format !== 'controller'))(
    'reads paths relative to the stack file, and keeps them out of %s',
    async (format) => {
      const crds = toYamlStream(['dnsrecords.kuadrant.io', 'dnshealthcheckprobes.kuadrant.io'].map(loadCrd));
      const stack = `${SMALL}include: [own/settings.yaml]
dnsOperator: { crds: { enabled: true, from: own/crds.yaml } }
gitops: { repoUrl: "https://git.example.com/a.git", path: prod }`;
      const outputs = [];
      for (const folder of ['first-place', 'second-place/deeper']) {
        const cwd = scratch();
        writeTree(join(cwd, folder), { 'stack.yaml': stack, 'own/settings.yaml': SETTINGS, 'own/crds.yaml': crds });
        expect(await umbrella(['synth', `${folder}/stack.yaml`, '--format', format], { cwd })).toMatchObject({
          status: 0,
        });
        outputs.push(readTree(join(cwd, 'dist')));
      }
      expect(outputs[0]).toEqual(outputs[1]);
    },
  );

  test.each([
    [['none.yaml'], 'none.yaml: cannot be read: no such file'],
    [[''], 'SOURCE is empty'],
    [['.'], 'holds no umbrella.yaml'],
    [['a', 'b'], 'a: cannot be read'],
    [['--format', 'toml'], 'Allowed choices are yaml'],
    [['--otu', 'a'], 'Did you mean --out?'],
    [['--out', ''], '--out is empty'],
    [['--out', '-', '--check'], '--check compares with a folder'],
  ])('refuses %j as a wrong call', async (args, message) => {
    const cwd = scratch();
    expect(await umbrella(['synth', ...args], { cwd })).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test('refuses to include an object with no fixed name', async () => {
    const cwd = scratch({ 'umbrella.yaml': 'include: [a.yaml]', 'a.yaml': SETTINGS.replace('name:', 'generateName:') });
    const { status, stderr } = await umbrella(['synth'], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining('a.yaml:1: metadata: has only generateName')]);
  });

  test('refuses to choose between two stack files', async () => {
    const { status, stderr } = await umbrella(['synth'], {
      cwd: scratch({ 'umbrella.yaml': '', 'umbrella.json': '' }),
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining('found umbrella.yaml and umbrella.json')]);
  });
});

describeWith(['bash', 'head'], 'umbrella synth in a pipe', () => {
  test('reads standard input, and ends quietly when its reader does', () => {
    const script = 'set -o pipefail; echo "namespace: piped" | "$@" synth - --out - | head -n 20';
    const { status, stdout, stderr } = spawnSync('bash', ['-c', script, 'bash', process.execPath, ...UMBRELLA_ARGS], {
      cwd: scratch(),
      encoding: 'utf8',
    });
    expect([status, stdout]).toEqual([0, expect.stringContaining('name: piped')]);
    expect(stderr).not.toMatch(/EPIPE|error/);
  });
});

describeWith(['kubectl'], 'the output folder and kubectl', () => {
  test('kubectl reads every object in it, in order, and not the record', async () => {
    const cwd = scratch();
    await umbrella(['synth'], { cwd });
    const args = ['patch', '--local', '--type=merge', '--patch={}', '--output=json', '--filename=dist'];
    const env = { ...process.env, KUBECONFIG: '/dev/null' };
    const { stdout, stderr } = spawnSync('kubectl', args, { cwd, env, encoding: 'utf8', maxBuffer: 1 << 26 });
    expect(stderr).toBe('');
    expect(objectsIn(stdout)).toEqual(objectsIn((await umbrella(['synth', '--out', '-'])).stdout));
  });
});

describe('synthesize', () => {
  test('writes what the command does, and passes warnings on', async () => {
    const cwd = scratch({ 'umbrella.yaml': 'installCRDs: false' });
    await umbrella(['synth'], { cwd });
    const app = new App({ outdir: scratch() });
    new KuadrantStack(app, 'kuadrant', { installCRDs: false });
    const fields: unknown[] = [];
    const { written } = synthesize(app, { onWarning: ({ field }) => fields.push(field) });
    expect(readTree(app.outdir)).toEqual(readTree(join(cwd, 'dist')));
    expect(written).toContain('20-operators.yaml');
    expect(fields).toContain('installCRDs');
  });

  test('gives each stack of a fleet a folder', () => {
    const app = new App();
    for (const name of ['east', 'west']) new KuadrantStack(app, name, { crds: { enabled: false } });
    const outdir = scratch();
    synthesize(app, { outdir, onWarning: () => undefined });
    expect(readdirSync(outdir).sort()).toEqual([RECORD, 'east', 'west']);
    expect(readdirSync(join(outdir, 'east'))).toContain('20-operators.yaml');
  });

  test('names the object that holds NaN, and writes nothing', () => {
    const app = new App({ outdir: scratch() });
    const stack = new KuadrantStack(app, 'kuadrant', { crds: { enabled: false } });
    new ApiObject(stack, 'own', { apiVersion: 'example.com/v1', kind: 'A', metadata: { name: 'a' }, size: NaN });
    expect(() => synthesize(app, { onWarning: () => undefined })).toThrow(
      /kuadrant\/own: A .*a: NaN cannot be written/,
    );
    expect(readdirSync(app.outdir)).toEqual([]);
  });

  test('refuses an unknown format', () => {
    expect(() => synthesize(new App(), { format: 'constructor' as never })).toThrow('is not a format');
  });
});
