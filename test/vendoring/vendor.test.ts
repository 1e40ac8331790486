import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { readTree, scratch, spawnUmbrella, umbrella, writeTree } from '../support/cli';
import { describeWith } from '../support/needs';

const OPERATOR = `apiVersion: apps/v1
kind: Deployment
metadata: { name: kuadrant-operator-controller-manager, namespace: {{ .Release.Namespace }} }
spec:
  selector: { matchLabels: { app: kuadrant } }
  template:
    metadata: { labels: { app: kuadrant } }
    spec:
      containers: [{ name: manager, image: "quay.io/kuadrant/kuadrant-operator:{{ .Values.tag }}" }]
`;
const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: kuadrant-operator\nversion: 1.5.4\n',
  'chart/values.yaml': 'tag: v1.5.4\n',
  'chart/templates/operator.yaml': OPERATOR,
  'chart/templates/test.yaml':
    'apiVersion: v1\nkind: Pod\nmetadata: { name: probe, annotations: { helm.sh/hook: test } }\n',
};
const stackOf = (release: object) => JSON.stringify({ crds: { enabled: false }, release });

/** A Helm repository and an OCI registry for one archive. It has its own process, since Helm blocks this one. */
const SERVER = `
const archive = require('fs').readFileSync(process.argv[1]);
const config = JSON.stringify({ name: 'kuadrant-operator', version: '1.5.4', apiVersion: 'v2' });
const digest = (data) => 'sha256:' + require('crypto').createHash('sha256').update(data).digest('hex');
const blob = (type, data) => ({ mediaType: 'application/vnd.cncf.helm.' + type, digest: digest(data), size: data.length });
const mediaType = 'application/vnd.oci.image.manifest.v1+json';
const layers = [blob('chart.content.v1.tar+gzip', archive)];
const manifest = JSON.stringify({ schemaVersion: 2, mediaType, config: blob('config.v1+json', config), layers });
const entries = { 'kuadrant-operator': [{ ...JSON.parse(config), urls: ['chart.tgz'] }] };
const files = { 'index.yaml': JSON.stringify({ apiVersion: 'v1', entries }), 'chart.tgz': archive, '1.5.4': manifest };
for (const data of [manifest, config, archive]) files[digest(data)] = data;
const server = require('http').createServer(({ url }, answer) => {
  const body = files[url.split('/').at(-1)] ?? '';
  const headers = { 'content-type': mediaType, 'content-length': body.length, 'docker-content-digest': digest(body) };
  answer.writeHead(body ? 200 : 404, headers).end(body);
});
server.listen(0, '127.0.0.1', () => console.log(String(server.address().port)));`;

describeWith(['helm'], 'umbrella vendor', () => {
  const home = scratch();
  const env = { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home };
  const run = (cwd: string, ...argv: string[]) => umbrella(argv, { cwd, env });
  const synth = (cwd: string) => umbrella(['synth', '--out', '-'], { cwd, env: { PATH: '' } });
  const vendored = scratch({ ...CHART, 'umbrella.json': stackOf({ chart: './chart' }) });
  const copy = () => {
    const cwd = scratch();
    cpSync(vendored, cwd, { recursive: true });
    return { cwd, folder: join(cwd, 'vendor', readdirSync(join(cwd, 'vendor'))[0]!) };
  };
  beforeAll(async () => {
    expect(await synth(vendored)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/umbrella.json:1: release.chart: is not vendored[^]*umbrella vendor/),
    });
    expect(await run(vendored, 'vendor')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^wrote vendor\/kuadrant-operator-/),
    });
  });

  test('the copy serves in another checkout, with other line endings, without Helm or the chart', async () => {
    const { cwd, folder } = copy();
    writeTree(folder, {
      'manifests.yaml': readFileSync(join(folder, 'manifests.yaml'), 'utf8').replaceAll('\n', '\r\n'),
    });
    const before = readTree(cwd);
    expect(await umbrella(['vendor'], { cwd, env: { PATH: '' } })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('up to date'),
    });
    expect(readTree(cwd)).toEqual(before);
    rmSync(join(cwd, 'chart'), { recursive: true });
    const { status, stdout } = await synth(cwd);
    expect([status, stdout.includes('kuadrant-operator:v1.5.4'), stdout.includes('name: probe')]).toEqual([
      0,
      true,
      false,
    ]);
  });

  test.each<[string, (cwd: string, folder: string) => void]>([
    ['was altered', (_, folder) => appendFileSync(join(folder, 'manifests.yaml'), '# more\n')],
    ['missing or damaged', (_, folder) => writeTree(folder, { 'record.json': '{' })],
    [
      'was made for another version',
      (_, folder) => {
        const record = JSON.parse(readFileSync(join(folder, 'record.json'), 'utf8'));
        const inputs = { ...record.inputs, version: '1.5.3' };
        writeTree(folder, { 'record.json': JSON.stringify({ ...record, inputs }) });
      },
    ],
    ['has changed since', (cwd) => writeTree(cwd, { 'chart/values.yaml': 'tag: v1.5.5\n' })],
    [
      'its copy is stale',
      (cwd) => writeTree(cwd, { 'umbrella.json': stackOf({ chart: './chart', values: { tag: 'v1.5.6' } }) }),
    ],
  ])('a copy is refused (%s) until it is vendored again', async (message, spoil) => {
    const { cwd, folder } = copy();
    spoil(cwd, folder);
    const before = readTree(cwd);
    expect(await synth(cwd)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect(await run(cwd, 'vendor', '--check')).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
    expect(readTree(cwd)).toEqual(before);
    expect((await run(cwd, 'vendor')).status).toBe(0);
    expect([(await run(cwd, 'vendor', '--check')).status, readdirSync(join(cwd, 'vendor')).length]).toEqual([0, 1]);
  });

  test('a copy stays while another stack uses it, and a newer record is refused', async () => {
    const { cwd, folder } = copy();
    writeTree(cwd, { 'other.json': '{"extends": "umbrella.json"}' });
    await run(cwd, 'vendor', 'other.json');
    writeTree(cwd, { 'other.json': '{}' });
    expect((await run(cwd, 'vendor', 'other.json')).stdout).not.toContain('removed');
    expect((await synth(cwd)).status).toBe(0);
    writeTree(folder, { 'record.json': '{"formatVersion": 2}' });
    expect(await run(cwd, 'vendor')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Upgrade cdk8s-umbrella'),
    });
  });

  test('a chart that generates a key is refused, and nothing is written', async () => {
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata: { name: key }\nstringData: { a: {{ randAlpha 20 }} }\n';
    const cwd = scratch({ ...CHART, 'chart/templates/key.yaml': secret, 'umbrella.json': stackOf({ chart: 'chart' }) });
    expect(await run(cwd, 'vendor')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('differently each time (Secret key)'),
    });
    expect(readdirSync(cwd)).not.toContain('vendor');
  });

  test('an archive, a repository and a registry give what the folder gives', async () => {
    const cwd = scratch(CHART);
    execFileSync('helm', ['package', 'chart'], { cwd });
    const chart = join(cwd, 'kuadrant-operator-1.5.4.tgz');
    const server = spawn(process.execPath, ['-e', SERVER, chart]);
    try {
      const host = `127.0.0.1:${Number(await once(server.stdout, 'data'))}`;
      const [oci, version] = [`oci://${host}/charts/kuadrant-operator`, '1.5.4'];
      for (const release of [
        { chart },
        { chart: 'kuadrant-operator', repo: `http://${host}`, version },
        { chart: oci, version },
      ]) {
        writeTree(cwd, { 'umbrella.json': stackOf(release) });
        expect(await run(cwd, 'vendor')).toMatchObject({ status: 0 });
        expect((await synth(cwd)).stdout).toBe((await synth(vendored)).stdout);
      }
      writeTree(cwd, { 'umbrella.json': stackOf({ chart: oci }) });
      expect((await run(cwd, 'vendor')).stderr).toContain('has no version');
    } finally {
      server.kill();
    }
  });

  test('a hook with only generateName is refused, and each remedy works', async () => {
    const hook = `{{ if .Values.hook }}
apiVersion: batch/v1
kind: Job
metadata: { generateName: setup-, annotations: { helm.sh/hook: pre-install } }
{{ end }}`;
    const cwd = scratch({ ...CHART, 'chart/templates/hook.yaml': hook });
    const vendor = (stack: object) => {
      writeTree(cwd, { 'umbrella.json': JSON.stringify(stack) });
      return run(cwd, 'vendor');
    };
    const source = { chart: './chart', values: { hook: true } };
    const withAddon = (more?: object) => ({
      kuadrantOperator: { enabled: false },
      addons: [{ name: 'a', ...source, ...more }],
    });

    const refused = await vendor(withAddon());
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/Job setup- .*\n.*addons\[0\].values/) });
    const exclude = parse(/exclude: (.*)/.exec(refused.stderr)![1]!);
    for (const remedy of [{ exclude }, { values: { hook: false } }]) {
      expect(await vendor(withAddon(remedy))).toMatchObject({ status: 0 });
      expect((await synth(cwd)).stdout.match(/^kind: (Deployment|Job)$/gm)).toEqual(['kind: Deployment']);
    }
    // A release has no such option as exclude.
    expect((await vendor({ release: source })).stderr).toMatch(/Switch that off in release.values.\n$/);
  });

  test("an app's chart is vendored too", () => {
    const app = `import { App } from 'cdk8s';
      import { KuadrantStack } from 'cdk8s-umbrella';
      const app = new App();
      new KuadrantStack(app, 'a', ${stackOf({ chart: './chart' })});
      app.synth();`;
    const cwd = scratch({ ...CHART, 'main.ts': app });
    expect(spawnUmbrella(['vendor'], { cwd, env })).toMatchObject({ status: 0 });
    expect(readdirSync(join(cwd, 'vendor'))).toEqual(readdirSync(join(vendored, 'vendor')));
  });
});
