/** Synthesizing an import gives the objects that went in. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import ts from 'typescript';
import { readManifests } from '../../src/readers/manifests';
import { toYamlStream } from '../../src/synth/yaml/emit';
import { upstreamFiles } from '../apis/upstream';
import { scratch, umbrella } from '../support/cli';
import { describeWith, ROOT, UPSTREAM } from '../support/needs';
import { manifestsOf } from '../support/stack';
import { appOf, authPolicy, byIdentity, gateway, imported, object, route, runApp } from './support';

async function throughStackFile(objects: readonly object[]): Promise<any[]> {
  const cwd = scratch({ 'input.yaml': toYamlStream(objects) });
  expect(await umbrella(['import', 'input.yaml', '--out', 'stack'], { cwd })).toMatchObject({ status: 0 });
  const outcome = await umbrella(['synth', 'stack', '--out', '-'], { cwd });
  expect(outcome).toMatchObject({ status: 0 });
  return readManifests(outcome.stdout, 'output').map(({ manifest }) => manifest);
}

/** What `tsc` says of some apps, each in a folder of its own. */
function typeErrors(apps: readonly Record<string, string>[]): string[] {
  const texts = new Map(
    apps.flatMap((app, index) => Object.entries(app).map(([name, text]) => [join(ROOT, `app-${index}`, name), text])),
  );
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const paths = { 'cdk8s-umbrella': [join(ROOT, 'src/index.ts')] };
  const options = {
    ...ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT).options,
    paths,
    noUnusedLocals: true,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => texts.get(name) ?? ts.sys.readFile(name);
  host.fileExists = (name) => texts.has(name) || ts.sys.fileExists(name);
  host.directoryExists = undefined;
  const program = ts.createProgram([...texts.keys()], options, host);
  return [...texts.keys()].flatMap((name) => {
    const source = program.getSourceFile(name)!;
    return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map(
      ({ messageText }) => `${ts.flattenDiagnosticMessageText(messageText, ' ')} in:\n${source.text}`,
    );
  });
}

const AWKWARD = [
  '`${process.exit(1)}`\nb',
  'a\\\nb',
  '*/ \'"',
  'no',
  '1e3',
  ' a\n\n',
  'a\r\nb',
  '\u2028\n.',
  '$(A)',
  '<<',
];
const text = fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'grapheme' }));
// Words that a program has other uses for, and names that differ only in punctuation.
const name = fc.constantFrom('default', 'stack', 'a-b', 'a.b', '1st', 'gateway');
const namespace = fc.constantFrom('default', 'authorino', 'a-b', 'ab');
const id = fc.tuple(namespace, name).map((parts) => parts.join('/'));
const parent = fc.record(
  { name, namespace, sectionName: fc.constantFrom('http', 'other'), kind: fc.constant('Gateway') },
  { requiredKeys: ['name'] },
);
const target = fc.record(
  { name, kind: fc.constantFrom('Gateway', 'HTTPRoute'), sectionName: fc.constantFrom('http', 'all') },
  { requiredKeys: ['name'] },
);
const data = fc.dictionary(fc.constantFrom('__proto__', 'constructor', 'value', 'a.b', '1'), text, { minKeys: 1 });
const objects = fc.uniqueArray(
  fc.oneof(
    id.map(gateway),
    fc.tuple(id, fc.array(parent, { maxLength: 2 })).map(([id, parents]) => route(id, ...parents)),
    fc.tuple(id, target, text).map((args) => authPolicy(...args)),
    fc.tuple(id, data).map(([id, data]) => object('v1', 'ConfigMap', id, { data })),
    id.map((id) => object('kuadrant.io/v1', 'RateLimitPolicy', id, { spec: { misspelt: true } })),
  ),
  { minLength: 1, maxLength: 30, size: 'max', selector: ({ kind, metadata }) => JSON.stringify([kind, metadata]) },
);

test('any objects come back, from a stack file and from an app that compiles', async () => {
  const apps: Record<string, string>[] = [];
  const law = fc.asyncProperty(objects, async (input) => {
    expect(byIdentity(await throughStackFile(input))).toEqual(byIdentity(input));
    apps.push(await appOf(imported(input)));
    expect(byIdentity(runApp(apps.at(-1)!))).toEqual(byIdentity(input));
  });
  await fc.assert(law, { seed: 18, numRuns: 8, endOnFailure: true });
  expect(new Set(apps.map((app) => Object.keys(app).length > 1)).size).toBe(2);
  expect(typeErrors(apps)).toEqual([]);
}, 180_000);

const some = <T>(model: { [K in keyof T]: fc.Arbitrary<T[K]> }) => fc.record(model, { requiredKeys: [] });
const operator = {
  replicas: fc.integer({ min: 0, max: 3 }),
  image: fc.constant('example.com/team/operator@sha256:' + 'a'.repeat(64)),
  logLevel: fc.constantFrom('debug', 'error'),
  resources: fc.constant({ limits: { memory: '1Gi' } }),
  nodeSelector: fc.constant({ 'example.com/pool': 'a' }),
  tolerations: fc.constant([{ key: 'a', operator: 'Exists' }]),
  env: fc.constant([{ name: 'HTTPS_PROXY', value: 'http://proxy.example.com' }]),
  podAnnotations: fc.constant({ team: 'a' }),
};
const options = some({
  version: fc.constantFrom('1.4.2', '1.5.0'),
  namespace: fc.constant('platform'),
  containerRegistry: fc.constant('registry.example.com/team'),
  imagePullSecrets: fc.constant(['pull']),
  kuadrantOperator: some({ ...operator, dnsDefaultTtl: fc.nat(99), protectedRegistry: fc.constant('a$b') }),
  dnsOperator: some({ ...operator, providers: fc.constant(['aws', 'google']), enableProbes: fc.boolean() }),
  authorino: some({ operator: some(operator), replicas: operator.replicas, image: operator.image }),
  limitador: some({ operator: some(operator), verbosity: fc.constant(2), resources: operator.resources }),
  mcpGateway: fc.record({ enabled: fc.constant(true), logLevel: operator.logLevel }),
});

test('any install comes back, with options alone', () => {
  const law = fc.property(options, (given) => {
    const crds = { enabled: false };
    const input = manifestsOf({ ...given, crds } as never);
    const stack = imported(input);
    expect(stack.options.patches).toBeUndefined();
    const output = [...manifestsOf({ ...stack.options, crds }), ...stack.objects];
    // A variable's place in its list means nothing.
    const sorted = (all: any[]) =>
      JSON.parse(JSON.stringify(byIdentity(all)), (key, value) =>
        key === 'env' ? value.sort((a: any, b: any) => a.name.localeCompare(b.name)) : value,
      );
    expect(sorted(output)).toEqual(sorted(input));
  });
  fc.assert(law, { seed: 18, numRuns: 6, endOnFailure: true });
}, 120_000);

describeWith(['upstream'], "upstream's files", () => {
  test('every sample comes back, from a stack file and from an app that compiles', async () => {
    const samples = upstreamFiles('samples');
    expect(samples.length).toBeGreaterThan(240);
    const isComponents = ({ kind }: any) => ['Kuadrant', 'Authorino', 'Limitador'].includes(kind);
    const all = samples.map(({ manifest }): any => manifest);
    // Those of the components go one at a time. The others share an import, for which their names must differ.
    const renamed = all.map((each, index) => ({ ...each, metadata: { ...each.metadata, name: `sample-${index}` } }));
    const batches = [...all.filter(isComponents).map((each) => [each]), renamed.filter((each) => !isComponents(each))];
    const apps: Record<string, string>[] = [];
    for (const input of batches) {
      const stack = imported(input);
      apps.push(await appOf(stack));
      const fromApp = runApp(apps.at(-1)!);
      if (isComponents(input[0])) {
        const made = fromApp.find(({ kind }) => kind === input[0].kind);
        expect(made.spec).toEqual(Object.values(byIdentity(input))[0].spec ?? {});
        expect(made.metadata).toMatchObject(input[0].metadata);
        expect(stack.objects).toEqual([]);
      } else {
        expect(byIdentity(fromApp)).toEqual(byIdentity(input));
        expect(byIdentity(await throughStackFile(input))).toEqual(byIdentity(input));
        expect(Object.values(apps.at(-1)!).join()).not.toContain('new Resource(');
      }
    }
    expect(typeErrors(apps)).toEqual([]);
  }, 300_000);

  test("the chart's objects are the default stack, with nothing to patch", () => {
    const text = readFileSync(join(UPSTREAM, 'rendered/kuadrant-1.5.2.yaml'), 'utf8');
    const { options } = imported(readManifests(text, 'chart').map(({ manifest }) => manifest));
    expect(options).toEqual({ version: '1.5.2', namespace: 'kuadrant-system' });
  });
});
