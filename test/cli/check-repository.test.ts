import { join } from 'node:path';
import type { Finding } from '../../src';
import { sample } from '../checks/support/built-in-samples';
import { EXAMPLES, service, stream } from '../checks/support/examples';
import { widget, widgetCrd } from '../checks/support/schema-cases';
import { type CallOptions, scratch, umbrella } from '../support/cli';
import { describeWith } from '../support/needs';

const CASES = { cwd: join(__dirname, 'check-cases') };
const NO_PROGRAMS = { PATH: '' };
const BAD = EXAMPLES['schema-violation']!.failing;
const configMap = (name: string, more = '') => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\n${more}`;

async function check(args: string[], options: CallOptions) {
  const { status, stdout, stderr } = await umbrella(['check', ...args, '--output', 'json'], options);
  const { findings, summary } = JSON.parse(stdout) as { findings: Finding[]; summary: { objects: number } };
  const errors = findings.filter(({ severity }) => severity === 'error');
  expect(status).toBe(errors.length > 0 ? 1 : 0);
  return { findings, errors, summary, stderr };
}

test("each object of Kubernetes' own kinds that the API server would refuse is an error", async () => {
  const { errors } = await check(['built-in-kinds.yaml'], CASES);
  expect(errors.map(({ location, field }) => `${location.line} ${field}`)).toEqual([
    '5 spec.replicas',
    '10 spec.template.containers',
    '9 spec.template.spec',
    '19 spec.jobTemplate.spec.serviceAccountName',
  ]);
});

test('a repeated key is named, and not the list before it that kubectl reads well', async () => {
  expect((await check(['duplicate-key.yaml'], CASES)).errors).toMatchObject([
    { location: { line: 12 }, message: expect.stringContaining('duplicate key "imagePullPolicy"') },
  ]);
});

test('a broken manifest in a folder is not taken for another kind of file, nor the other way round', async () => {
  expect((await check(['passed-over'], CASES)).errors).toMatchObject([
    { location: { file: 'passed-over/policy.yaml' }, remedy: 'Write ApiVersion as apiVersion, and Kind as kind.' },
  ]);
  const cwd = scratch({ 'a.yaml': 'metadata: { name: a }\nspec: {}\n', 'b.yaml': 'route: a\nreceivers: b: c\n' });
  expect((await check(['.'], { cwd })).findings.map(({ severity }) => severity)).toEqual(['error', 'warning']);
});

test('a partial server-side apply needs no field, but those that it has must be right', async () => {
  expect((await check(['partial-apply.yaml'], CASES)).findings).toEqual([]);
  const verdict = async (options: string, replicas: unknown) => {
    const metadata = { name: 'web', annotations: { 'argocd.argoproj.io/sync-options': options } };
    const stdin = JSON.stringify({ apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { replicas } });
    return (await check(['-'], { stdin })).findings.map(({ severity, field }) => `${severity} ${field}`);
  };
  expect(await verdict('ServerSideApply=true,Validate=false', 'two')).toEqual(['error spec.replicas']);
  expect(await verdict('ServerSideApply=true', 2)).toEqual(['warning spec.template']);
  expect(await verdict('Validate=false', 2)).toEqual(['error spec.template']);
});

test('a stack may annotate a Service that an operator makes, but not leave one unfinished', async () => {
  const synth = (more: string) => {
    const service = `apiVersion: v1\nkind: Service\nmetadata: { name: theirs, annotations: { a: b } }\n${more}`;
    const cwd = scratch({ 'umbrella.yaml': 'include: [service.yaml]', 'service.yaml': service });
    return umbrella(['synth', '--out', '-'], { cwd });
  };
  expect(await synth('')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('unless this only adds to an object that exists'),
  });
  expect(await synth('spec: { type: ClusterIP }')).toMatchObject({ status: 1 });
});

test("a monitor for a gateway's pods does not stop synthesis", async () => {
  const { status, stderr } = await umbrella(['synth', 'pod-monitor/umbrella.yaml', '--out', '-'], CASES);
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining('another namespace') });
});

test('templates get one note, with the commands that render them', async () => {
  const cwd = scratch({
    'my chart/Chart.yaml': 'apiVersion: v2\nname: chart\n',
    'my chart/templates/x.yaml': '{{ if }}',
    'go.yaml': `{{- if .Values.on }}\n${configMap('a')}{{- end }}\n`,
    'name.yaml': configMap('a').replace('{ name: a }', '\n  name: {{ .Name }}'),
    'vars.yaml': configMap("'${NAME}'"),
    'broken.yaml': configMap('b', "data:\n  alert: '{{ $labels.pod }}'\n   x: y\n"),
  });
  const { errors, stderr } = await check(['.'], { cwd });
  expect(errors).toMatchObject([{ location: { file: 'broken.yaml' } }]);
  expect(stderr.match(/^note: templates/gm)).toHaveLength(1);
  expect(stderr.match(/(?<=^ {2}).*(?= \| umbrella check -$)/gm)).toEqual([
    'YOUR-TEMPLATE-TOOL go.yaml',
    "helm template 'my chart'",
    'YOUR-TEMPLATE-TOOL name.yaml',
    'envsubst < vars.yaml',
  ]);
  expect((await check(['vars.yaml'], { cwd })).errors).toMatchObject([{ check: 'invalid-metadata' }]);
});

test('repeats are summed up in the text, and all are in JSON and under --all', async () => {
  const names = Array.from({ length: 50 }, (_, index) => configMap(`c${index}`));
  const stdin = stream(...names, ...names, BAD);
  const { stdout, stderr } = await umbrella(['check', '-'], { stdin });
  expect(stdout.match(/^error/gm)).toHaveLength(5);
  expect(stdout).toMatch(/^error: 47 more like these, in <stdin> \[duplicate-object\]\n.*\nerror: .*window/m);
  expect(stderr).toContain('51 errors');
  expect((await umbrella(['check', '-', '--all'], { stdin })).stdout.match(/^error/gm)).toHaveLength(51);
  expect((await check(['-'], { stdin })).errors).toHaveLength(51);
});

test("--kubernetes-version and --openapi choose the schemas of Kubernetes' own kinds", async () => {
  const stdin = JSON.stringify(sample('Service', ({ spec }) => (spec.trafficDistribution = 'PreferClose')));
  expect((await check(['-'], { stdin })).errors).toEqual([]);
  expect((await check(['-', '--kubernetes-version', '1.29'], { stdin })).errors).toMatchObject([
    { field: 'spec.trafficDistribution', remedy: 'Remove it, or use Kubernetes 1.30 or later.' },
  ]);
  const Pod = { 'x-kubernetes-group-version-kind': [{ group: '', version: 'v1', kind: 'Pod' }] };
  const cwd = scratch({ 'api.json': JSON.stringify({ definitions: { Pod } }), 'other.json': '{' });
  expect((await check(['-', '--openapi', 'api.json'], { stdin, cwd })).errors).toMatchObject([
    { message: 'the cluster has no Service in v1' },
  ]);
  for (const wrong of [
    ['--openapi', 'other.json'],
    ['--kubernetes-version', '1.3'],
  ])
    expect(await umbrella(['check', '-', ...wrong], { stdin, cwd })).toMatchObject({ status: 2, stdout: '' });
});

const repository = () =>
  scratch({
    'base/kustomization.yaml': 'resources: [a.yaml]\n',
    'base/a.yaml': stream(configMap('a', 'data: { a b: c }\n'), service('web', 'ports: [{ port: 80 }]')),
    'dev/kustomization.yaml': 'resources: [../base]\n',
    'prod/kustomization.yaml': 'resources: [../base]\nnamePrefix: prod-\npatches: [{ path: port.yaml }]\n',
    'prod/port.yaml': service('web', 'type: Internal'),
  });

test('roots that only list files need no program, are sets of their own, and lend each other their CRDs', async () => {
  const cwd = scratch({
    'a/kustomization.yaml': 'resources: [widget.json, ../map.yaml, crd.json]\n',
    'a/widget.json': JSON.stringify(widget({ size: 1 })),
    'a/crd.json': JSON.stringify(widgetCrd({ size: { type: 'integer' } })),
    'b/kustomization.yaml': 'resources: [widget.json, ../map.yaml]\n',
    'b/widget.json': JSON.stringify(widget({ size: 'big' })),
    'map.yaml': configMap('A'),
  });
  const { findings } = await check(['a', 'b'], { cwd, env: NO_PROGRAMS });
  expect(findings.filter(({ check }) => check !== 'crd-not-kept')).toMatchObject([
    { location: { file: 'map.yaml' }, message: expect.stringContaining('(Kustomize root: a, b)') },
    { location: { file: 'b/widget.json' }, field: 'spec.size' },
  ]);
});

test('the phases of a Flux tree that synth wrote are one set', async () => {
  const cwd = scratch({
    'umbrella.yaml': 'crds: { enabled: false }\ngitops: { repoUrl: "https://git.example.com/a.git", path: dist }',
  });
  await umbrella(['synth', '--format', 'flux'], { cwd });
  expect(new Set((await check(['dist'], { cwd })).findings.map(({ check }) => check))).toEqual(
    new Set(['unknown-kind']),
  );
});

test('a root that cannot be built here says so, and its files are judged as parts', async () => {
  const { errors, findings } = await check(['kustomize-base'], { ...CASES, env: NO_PROGRAMS });
  expect(errors).toEqual([]);
  expect(findings).toMatchObject([{ message: expect.stringContaining('neither is on PATH') }]);
  expect((await check(['.'], { cwd: repository(), env: NO_PROGRAMS })).errors).toMatchObject([{ field: 'data.a b' }]);
});

describeWith(['kustomize'], 'with Kustomize', () => {
  test('a base is judged by what it builds', async () => {
    const { findings } = await check(['kustomize-base'], CASES);
    expect(findings.map(({ check }) => check)).toEqual(['pod-security']);
  });

  test('environments are no duplicates, patches count, and findings point at the source', async () => {
    const { errors, summary } = await check(['.'], { cwd: repository() });
    expect(summary.objects).toBe(4);
    expect(errors.map(({ location, object, field }) => `${location.file}:${location.line} ${object} ${field}`)).toEqual(
      [
        'base/a.yaml:4 ConfigMap a data.a b',
        'base/a.yaml:4 ConfigMap prod-a data.a b',
        'base/a.yaml:9 Service prod-web spec.type',
      ],
    );
  });

  test('a root that Kustomize refuses is an error, also where two take each other in', async () => {
    const cwd = scratch({
      'a/kustomization.yaml': 'resources: [../b]\n',
      'b/kustomization.yaml': 'resources: [../a]\n',
      'c/kustomization.yaml': 'resources: [lost.yaml]\n',
    });
    expect((await check(['.'], { cwd })).errors.map(({ location }) => location.file)).toEqual(
      ['a', 'b', 'c'].map((root) => `${root}/kustomization.yaml`),
    );
  });
});
