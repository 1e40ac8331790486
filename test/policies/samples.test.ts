import { join } from 'node:path';
import { Testing } from 'cdk8s';
import ts from 'typescript';
import { CRDS } from '../../imports/crds';
import * as exported from '../../src';
import { TypedResource } from '../../src/policies/typed-resource';
import { upstreamFiles } from '../apis/upstream';
import { describeWith, ROOT } from '../support/needs';

/** The components make these, and dns-operator makes its own probes. */
const NO_CONSTRUCT = ['Authorino', 'DNSHealthCheckProbe', 'Kuadrant', 'Limitador'];

/** Not the components, two of which are named like the kind that they make. */
const policies = Object.fromEntries(
  Object.entries(exported).filter(([, value]) => Object.prototype.isPrototypeOf.call(TypedResource, value)),
);
const className = (kind: string) => Object.keys(policies).find((name) => name.toLowerCase() === kind.toLowerCase());
/** An empty YAML field is null, which the API server drops too. */
const withoutNulls = (value: unknown) => JSON.parse(JSON.stringify(value, (_, field) => field ?? undefined));

function propsOf({ apiVersion, metadata, spec }: any): object {
  return withoutNulls({ metadata, spec, ...(apiVersion === 'mcp.kuadrant.io/v1alpha1' && { apiVersion }) });
}

/** The lines of a file in the project's root that do not compile. */
function typeErrors(lines: readonly string[]): { line: number; text: string }[] {
  const file = join(ROOT, 'samples.ts');
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT);
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (name === file ? lines.join('\n') : ts.sys.readFile(name));
  const program = ts.createProgram([file], options, host);
  const source = program.getSourceFile(file)!;
  return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map((error) => ({
    line: source.getLineAndCharacterOfPosition(error.start!).line,
    text: ts.flattenDiagnosticMessageText(error.messageText, ' '),
  }));
}

test('every other kind that we define has a construct', () => {
  expect(
    CRDS.map(({ kind }) => kind)
      .filter((kind) => !className(kind))
      .sort(),
  ).toEqual(NO_CONSTRUCT);
});

test('the types take objects where they fit, and nowhere else', () => {
  const fine = [
    `import * as kplus from 'cdk8s-plus-28'; import { ApiObject, Chart } from 'cdk8s'; import * as p from './src';`,
    'declare const c: Chart, gateway: p.Gateway, route: p.HttpRoute, grpc: p.GrpcRoute, other: ApiObject;',
    'declare const service: kplus.Service, secret: kplus.Secret, imported: kplus.ISecret, account: kplus.ServiceAccount;',
    `new p.DnsPolicy(c, '', { spec: { targetRef: gateway.listener('a'), providerRefs: [imported] } });`,
    `new p.DnsPolicy(c, '', { spec: { targetRef: other, providerRefs: [secret] } });`,
    `new p.HttpRoute(c, '', { spec: { parentRefs: [gateway], rules: [{ backendRefs: [service, { service, weight: 2 }] }] } });`,
    `new p.KbsConfig(c, '', { spec: { kbsAuthSecretName: secret, kbsSecretResources: [imported, 'a'] } });`,
    `new p.AuthConfig(c, '', { spec: { hosts: [], when: [{ any: [{ all: [{ predicate: 'true' }] }] }] } });`,
    `new p.AuthConfig(c, '', { spec: { hosts: [], metadata: { a: { http: { sharedSecretRef: { secret, key: 'a' } } } } } });`,
    `p.AuthPolicy.apiKey(c, '', { targetRef: grpc, keyLabels: { a: 'b' }, keys: [secret] });`,
    `p.AuthPolicy.kubernetesToken(c, '', { targetRef: route, audiences: ['a'], subjects: [account, kplus.Group.fromName(c, '', '')] });`,
  ];
  const wrong = [
    `new p.DnsPolicy(c, '', { spec: { targetRef: route } });`,
    `new p.DnsPolicy(c, '', { spec: { targetRef: p.HttpRoute.fromName('a') } });`,
    `new p.DnsPolicy(c, '', { spec: { targetRef: gateway, providerRef: secret } });`,
    `new p.DnsPolicy(c, '', { spec: { targetRef: gateway, healthCheck: { path: secret } } });`,
    `new p.HttpRoute(c, '', { spec: { rules: [{ matches: [{ method: 'get' }] }] } });`,
    `new p.AuthConfig(c, '', { spec: { hosts: [], when: [{ any: [{ predicat: 'true' }] }] } });`,
    `new p.AuthConfig(c, '', { spec: { hosts: [], metadata: { a: { http: { sharedSecretRef: secret } } } } });`,
    `new p.RateLimitPolicy(c, '', { spec: { limits: {} } });`,
    `p.TokenRateLimitPolicy.perUser(c, '', { targetRef: grpc, limit: 1, window: '1s' });`,
    `p.AuthPolicy.apiKey(c, '', { targetRef: route, keyLabels: { a: 'b' }, keys: [imported] });`,
  ];
  const lines = [...fine, ...wrong];
  expect([...new Set(typeErrors(lines).map(({ line }) => lines[line]))]).toEqual(wrong);
});

describeWith(['upstream'], "upstream's samples", () => {
  const samples = upstreamFiles('samples').filter(({ manifest }) => !NO_CONSTRUCT.includes(manifest.kind));

  test('come out of their constructs unchanged', () => {
    expect(samples).toHaveLength(203);
    for (const { name, manifest } of samples) {
      const chart = Testing.chart();
      new (policies as any)[className(manifest.kind)!](chart, 'sample', propsOf(manifest));
      expect({ name, objects: Testing.synth(chart) }).toEqual({ name, objects: [withoutNulls(manifest)] });
    }
  });

  test('compile as props', () => {
    const calls = samples.map(
      ({ manifest }) => `new p.${className(manifest.kind)}(c, '', ${JSON.stringify(propsOf(manifest))});`,
    );
    const errors = typeErrors([...calls, `import * as p from './src'; declare const c: import('cdk8s').Chart;`]);
    expect(errors.map(({ line, text }) => `${samples[line]?.name}: ${text}`)).toEqual([]);
  });
});
