import { readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'yaml';
import type { Finding } from '../../src';
import { deployment, EXAMPLES, limit, service, stream } from '../checks/support/examples';
import { widget, widgetCrd } from '../checks/support/schema-cases';
import { upstreamFiles } from '../checks/support/upstream';
import { type CallOptions, scratch, spawnUmbrella, umbrella } from '../support/cli';
import { describeWith, UPSTREAM } from '../support/needs';

const BAD = EXAMPLES['schema-violation']!.failing;

async function errorsOf(args: string[], options?: CallOptions): Promise<Finding[]> {
  const { status, stdout } = await umbrella(['check', ...args, '--output', 'json'], options);
  const errors = JSON.parse(stdout).findings.filter(({ severity }: Finding) => severity === 'error');
  expect(status).toBe(errors.length > 0 ? 1 : 0);
  return errors;
}

test('an error names file, line, object, field, cause and remedy', async () => {
  const { status, stdout, stderr } = await umbrella(['check', '-'], { stdin: limit('rate: []') });
  expect(status).toBe(1);
  expect(stdout).toContain(
    'error: <stdin>:6: RateLimitPolicy api: spec.limits.all.rate: unknown field [schema-violation]\n  Did you mean rates?\n',
  );
  expect(stderr).toBe('Checked 1 object: 1 error, 1 warning.\n');
});

test('the default stack passes with no finding', async () => {
  const { stdout: stdin } = await umbrella(['synth', '--out', '-']);
  expect(await umbrella(['check', '-'], { stdin })).toMatchObject({ status: 0, stdout: '' });
});

test.each<[string, string | Buffer]>([
  ['JSON', JSON.stringify(parse(BAD))],
  ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [parse(BAD)] })],
  ['a BOM and CRLF', `\ufeff---\r\n${BAD.replaceAll('\n', '\r\n')}---\r\n`],
  ['UTF-16', Buffer.from(`\ufeff${BAD}`, 'utf16le')],
])('reads %s', async (_name, stdin) => {
  expect(await errorsOf(['-'], { stdin })).toMatchObject([{ field: 'spec.limits.all.rates[0].window' }]);
});

test('a folder is read once, without what is not manifests', async () => {
  const cwd = scratch({
    'a/policy.yml': BAD,
    'a/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n',
    'a/README.md': '# {{',
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\n',
    'chart/templates/x.yaml': '{{ if }}',
    '.git/x.yaml': '{{',
  });
  symlinkSync(cwd, join(cwd, 'a/loop'));
  expect(await errorsOf(['.', 'a/policy.yml'], { cwd })).toMatchObject([
    { location: { file: 'a/policy.yml', line: 6 } },
  ]);
  expect((await umbrella(['check', '.'], { cwd })).stderr).toContain('helm template chart | umbrella check -');
});

test('a broken file does not hide the findings of the others', async () => {
  const errors = await errorsOf(['.'], { cwd: scratch({ 'a.yaml': 'a: [', 'b.yaml': BAD }) });
  expect(errors.map(({ check }) => check)).toEqual(['unreadable-input', 'schema-violation']);
});

test('a file in a legacy code page is a finding like any other', async () => {
  const stdin = Buffer.from(`${BAD}# Jos\xe9\n`, 'latin1');
  expect(await errorsOf(['-'], { stdin })).toMatchObject([
    { check: 'unreadable-input', location: { file: '<stdin>', line: 7 } },
  ]);
});

test('nor does a broken document hide those of its file', async () => {
  expect(await errorsOf(['-'], { stdin: stream('a: b: c\n', BAD) })).toMatchObject([
    { check: 'unreadable-input', location: { line: 1 } },
    { check: 'schema-violation', location: { line: 8 } },
  ]);
});

test('a stray --- that cuts an object in two is an error in a folder too', async () => {
  const cwd = scratch({ 'a.yaml': deployment('a', 'app: a').replace('spec:', '---\nspec:') });
  expect(await errorsOf(['.'], { cwd })).toMatchObject([
    { check: 'unreadable-input', location: { file: 'a.yaml', line: 5 } },
    { check: 'schema-violation', field: 'spec', message: 'is required' },
  ]);
});

test("other tools' files in a folder are passed over, but not an object that lost its metadata", async () => {
  const patch = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: a }\nspec: { replicas: 2 }\n';
  const cwd = scratch({
    'base/kustomization.yaml': 'resources: [a.yaml]\n',
    'base/a.yaml': deployment('a', 'app: a'),
    'prod/kustomization.yaml':
      'resources: [../base]\npatches: [{ path: a/more.yaml }]\npatchesStrategicMerge: [b.yaml]\n',
    'prod/a/more.yaml': patch,
    'prod/b.yaml': patch,
    'prod/patches/spare.yaml': patch,
    'prod/values.yaml':
      'apiVersion: v1\nkind: Values\nmetadata: { name: a, annotations: { config.kubernetes.io/local-config: "true" } }\n',
    'kind.yaml': 'apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\nnodes: []\n',
    'tsconfig.json': '{\n  // strict: yes\n  "a": 1 "b": 2 }',
    'lost.yaml': 'apiVersion: v1\nkind: ConfigMap\ndata: {}\n',
  });
  expect(await errorsOf(['.'], { cwd })).toMatchObject([{ location: { file: 'lost.yaml' }, field: 'metadata.name' }]);
  expect(await errorsOf(['kind.yaml'], { cwd })).toMatchObject([{ check: 'unreadable-input' }]);
});

test.each([
  [[], 'missing required argument'],
  [['nowhere.yaml'], 'nowhere.yaml: cannot be read'],
  [['-'], 'no Kubernetes object in standard input'],
  [['-', '--output', 'xml'], 'text, json, sarif'],
])('%j is a wrong call', async (args, cause) => {
  expect(await umbrella(['check', ...args])).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
});

test('an empty List, as kubectl prints it, passes', async () => {
  expect(await errorsOf(['-'], { stdin: 'apiVersion: v1\nitems: []\nkind: List\n' })).toEqual([]);
});

test('--crds lends schemas', async () => {
  const cwd = scratch({ 'crd.json': JSON.stringify(widgetCrd({ size: { type: 'integer' } })) });
  const options = { cwd, stdin: JSON.stringify(widget({ size: 'big' })) };
  expect(await errorsOf(['-'], options)).toEqual([]);
  expect(await errorsOf(['-', '--crds', 'crd.json'], options)).toMatchObject([{ field: 'spec.size' }]);
});

test('SARIF has a rule for each result, and exemptions as suppressions', async () => {
  const exempt = service(
    'a, annotations: { exempt.cdk8s-umbrella/selector-matches-none: Pods come later }',
    'selector: { a: b }, ports: [{ port: 80 }]',
  );
  const cwd = scratch({ 'my app.yaml': stream(BAD, exempt) });
  const { version, runs } = JSON.parse((await umbrella(['check', '.', '-o', 'sarif'], { cwd })).stdout);
  const physicalLocation = { artifactLocation: { uri: 'my%20app.yaml' }, region: { startLine: 6 } };
  expect(version).toBe('2.1.0');
  expect(runs[0].results).toMatchObject([
    { ruleId: 'schema-violation', level: 'error', locations: [{ physicalLocation }] },
    { ruleId: 'missing-target', level: 'warning' },
    { ruleId: 'selector-matches-none', suppressions: [{ kind: 'inSource', justification: 'Pods come later' }] },
  ]);
  expect(runs[0].tool.driver.rules.map(({ id }: any) => id)).toEqual(
    expect.arrayContaining(runs[0].results.map(({ ruleId }: any) => ruleId)),
  );
});

test('--checks runs the checks of a TypeScript module, and refuses half a check', () => {
  const cwd = scratch({
    'half.js': "module.exports = { id: 'half' };",
    'own.ts': `export default {
      id: 'no-team', severity: 'error', summary: 's', reason: 'r', remedy: 'Add it.',
      run: (input: any, report: any) => report(input.objects[0], { field: ['spec'], message: 'has no team' }),
    };`,
  });
  const stdin = service('a', 'ports: [{ port: 80 }]');
  expect(spawnUmbrella(['check', '-', '--checks', 'own.ts'], { cwd, stdin })).toMatchObject({
    status: 1,
    stdout: 'error: <stdin>:4: Service a: spec: has no team [no-team]\n  Add it.\n',
  });
  expect(spawnUmbrella(['check', '-', '--checks', 'half.js'], { cwd, stdin })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('half.js: the check half needs a severity'),
  });
});

describeWith(['upstream'], "upstream's files", () => {
  test('each of the 248 valid examples passes alone', async () => {
    const files = upstreamFiles('samples');
    const cwd = scratch();
    expect(files).toHaveLength(248);
    for (const file of files) expect(await errorsOf([file], { cwd })).toEqual([]);
  });

  test('each of the 18 invalid ones fails at the field that the API server names', async () => {
    const files = upstreamFiles('samples-rejected');
    expect(files).toHaveLength(18);
    for (const file of files) {
      const header =
        /^# rejected by .*/m.exec(readFileSync(file, 'utf8'))?.[0] ??
        'spec.attestationTokenVerificationSpec.certificate';
      const field = /apiVersion|\bspec\.[\w.[\]-]*\w/.exec(header)![0];
      const fields = (await errorsOf([file])).map((error) => `${basename(file)} ${error.check} ${error.field}`);
      expect(fields).toContain(`${basename(file)} schema-violation ${field}`);
    }
  });

  test('the Kuadrant chart fails with its one selector overlap', async () => {
    expect(await errorsOf([join(UPSTREAM, 'rendered/kuadrant-1.5.2.yaml')])).toMatchObject([
      {
        check: 'selector-overlap',
        object: 'Deployment kuadrant-system/limitador-operator-controller-manager',
        message: expect.stringContaining('Deployment kuadrant-system/kuadrant-operator-controller-manager'),
      },
    ]);
  });

  test.each(['mcp-gateway-0.9.0', 'trustee-operator-0.21.0'])('%s passes', async (name) => {
    expect(await errorsOf([join(UPSTREAM, `rendered/${name}.yaml`)])).toEqual([]);
  });

  test("the bundle's three dependencies are reported", async () => {
    const { stdout } = await umbrella(['check', join(UPSTREAM, 'olm/dependencies.yaml')]);
    expect(stdout.match(/(?<=depends on )\S+/g)).toEqual(['authorino-operator', 'limitador-operator', 'dns-operator']);
  });
});
