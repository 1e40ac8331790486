import { join } from 'node:path';
import fc from 'fast-check';
import { CRDS, loadCrd } from '../../imports/crds';
import { AuthPolicy, GrpcRoute, type KuadrantStackProps } from '../../src';
import { checkPlan } from '../../src/checks';
import { atLeast, LINES, lineOf, nearestRelease, VERSIONS } from '../../src/core/releases';
import { scratch, umbrella, writeTree } from '../support/cli';
import { describeWith } from '../support/needs';
import { errorsOf, find, manifestsOf, planOf } from '../support/stack';
import { chartsOf, comparable, SLOW, templateBoth, tryTemplate } from '../synth/helm/support';
import { alone } from './support';

const NO_CRDS = { crds: { enabled: false } };

describe('releases', () => {
  test.each([
    ['1.3.1', '1.4.2'],
    ['1.4.0', '1.4.2'],
    ['1.4.10', '1.4.6'],
    ['v1.5.1', '1.5.1'],
    ['1.6.0-rc1', '1.5.2'],
    ['1.10.0', '1.5.2'],
  ])('%s is nearest to %s', (version, nearest) => expect(nearestRelease(version)).toBe(nearest));

  test('are ordered as their numbers are', () => {
    const numbers = fc.tuple(fc.nat(11), fc.nat(11), fc.nat(11));
    const rank = ([major, minor, patch]: number[]) => major! * 10_000 + minor! * 100 + patch!;
    const law = fc.property(numbers, numbers, (a, b) => atLeast(a.join('.'), b.join('.')) === rank(a) >= rank(b));
    fc.assert(law, { seed: 15 });
    expect(Object.entries(LINES).flatMap(([line, all]) => all.filter((each) => lineOf(each) === line))).toEqual(
      VERSIONS,
    );
  });

  // From release.yaml at each tag of kuadrant-operator, and from the charts that it pins.
  test.each([
    ['1.4.2', '0.23.1 0.24.0 0.17.1 2.3.0 0.16.0 0.12.1 0.1.0 0.3.4'],
    ['1.4.3', '0.23.1 0.24.0 0.17.1 2.3.0 0.16.0 0.12.3 0.1.0 0.3.4'],
    ['1.4.4', '0.23.2 0.24.1 0.17.2 2.3.1 0.16.2 0.12.3 0.1.1 0.3.7'],
    ['1.4.5', '0.23.3 0.24.2 0.17.2 2.3.1 0.16.2 0.12.3 0.1.1 0.3.7'],
    ['1.4.6', '0.23.4 0.24.3 0.17.3 2.3.2 0.16.3 0.12.3 0.1.1 0.3.7'],
  ] as const)('%s has its pins', (version, tags) => {
    const names = `authorino-operator authorino limitador-operator limitador dns-operator wasm-shim developer-portal-controller console-plugin kuadrant-operator console-plugin`;
    const all = `${tags} ${version} 0.1.5`.split(' ');
    const images = planOf({ ...NO_CRDS, version }).components.flatMap(({ images = [] }) => images);
    expect(new Set(images)).toEqual(
      new Set(names.split(' ').map((name, at) => `quay.io/kuadrant/${name}:v${all[at]}`)),
    );
  });

  test("the patches of 1.4 differ in two of Authorino's CRDs, and in no other", () => {
    const changes = LINES['1.4'].slice(1).flatMap((patch, index) => {
      const changed = CRDS.filter(({ name }) => loadCrd(name, patch) !== loadCrd(name, LINES['1.4'][index]));
      return changed.map(({ kind }) => `${patch} ${kind}`);
    });
    expect(changes).toEqual(['1.4.4 Authorino', '1.4.5 AuthConfig']);
    const crds = manifestsOf({ version: '1.4.2' });
    const versionsOf = (name: string) => find(crds, 'CustomResourceDefinition', name).spec.versions;
    expect(versionsOf('authconfigs.authorino.kuadrant.io')).toMatchObject([
      { name: 'v1beta2', served: true, storage: false },
      { name: 'v1beta3', served: true, storage: true },
    ]);
    expect(JSON.stringify(versionsOf('authorinos.operator.authorino.kuadrant.io'))).not.toContain('"default":""');
  });
});

describe('what a line lacks', () => {
  test('an option is refused with the release that added it', () => {
    const stack = alone('authorino', 'direct', { logRedact: { addFields: ['pin'] } });
    expect(errorsOf({ ...stack, version: '1.4.5' })).toEqual([]);
    expect(errorsOf({ ...stack, version: '1.4.4' })).toMatchObject([
      { field: 'authorino.logRedact', message: 'was added in Kuadrant 1.4.5, and this stack runs 1.4.4' },
    ]);
  });

  test('gateways are not admitted to the operator, and its ports for them are not handed out', () => {
    const manifests = manifestsOf({ ...NO_CRDS, version: '1.4.6', networkPolicies: true }, ({ kuadrantOperator }) => {
      expect(Object.keys(kuadrantOperator!.endpoints)).toEqual(['metrics']);
      expect(() => kuadrantOperator!.endpoints.wasm).toThrow('added in Kuadrant 1.5.0');
    });
    const { ingress } = find(manifests, 'NetworkPolicy', 'kuadrant-operator-controller-manager').spec;
    expect(ingress.map(({ ports }: any) => ports)).toEqual([[{ protocol: 'TCP', port: 8080 }]]);
  });

  const x509 = { selector: { matchLabels: { a: 'b' } }, source: { xfccHeader: 'x-forwarded-client-cert' } };
  const violations = (options: KuadrantStackProps, authentication: object) =>
    checkPlan(
      planOf(options, (stack) => {
        new AuthPolicy(stack, 'mtls', {
          spec: { targetRef: GrpcRoute.fromName('api'), rules: { authentication: authentication as never } },
        });
      }),
    ).filter(({ check }) => check === 'schema-violation');

  test.each([true, false])('a typed policy names the release of a field or a target (CRDs: %s)', (enabled) => {
    expect(violations({ crds: { enabled } }, { cert: { x509 } })).toEqual([]);
    expect(violations({ crds: { enabled }, version: '1.4.6' }, { cert: { x509, typo: 1 } })).toMatchObject(
      [
        { field: 'spec.rules.authentication.cert.typo', message: 'unknown field' },
        {
          severity: 'error',
          field: 'spec.rules.authentication.cert.x509.source',
          message: /^was added in Kuadrant 1.5.0/,
        },
        { field: 'spec.targetRef', message: /Gateway or HTTPRoute before Kuadrant 1.5.0/ },
      ].map(({ message, ...rest }) => ({ ...rest, message: expect.stringMatching(message) })),
    );
  });

  test('umbrella check follows the flag, or else the operator in its input', async () => {
    const approval = {
      apiVersion: 'devportal.kuadrant.io/v1alpha1',
      kind: 'APIKeyApproval',
      metadata: { name: 'a', namespace: 'n' },
      spec: { apiKeyRequestRef: { name: 'r' }, approved: true, reviewedBy: 'me', reviewedAt: '2026-01-01T00:00:00Z' },
    };
    const check = (items: object[], ...flags: string[]) =>
      umbrella(['check', '-', ...flags], { stdin: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
    const refusal = { status: 1, stdout: expect.stringContaining('APIKeyApproval was added in Kuadrant 1.5.0') };
    const operator = find(
      manifestsOf({ ...NO_CRDS, version: '1.4.3' }),
      'Deployment',
      'kuadrant-operator-controller-manager',
    );
    expect(await check([approval])).toMatchObject({ status: 0 });
    expect(await check([approval], '--kuadrant', '1.4.2')).toMatchObject(refusal);
    expect(await check([approval, operator])).toMatchObject(refusal);
    const config = {
      apiVersion: 'authorino.kuadrant.io/v1beta3',
      kind: 'AuthConfig',
      metadata: { name: 'a', namespace: 'n' },
      spec: { hosts: ['a.example.com'], authentication: { cert: { x509 } } },
    };
    const { stdout } = await check([config, loadCrd('authconfigs.authorino.kuadrant.io', '1.4.6')]);
    expect(stdout).toContain('x509.source: was added in Kuadrant 1.5.0 [schema-violation]');
    expect(await check([approval], '--kuadrant', '1.3.0')).toMatchObject({ status: 2 });
  });

  test('on 1.4 an Istio gateway needs the pull secret too', () => {
    const gateway = {
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'Gateway',
      metadata: { name: 'g', namespace: 'n' },
    };
    const listeners = [{ name: 'http', port: 80, protocol: 'HTTP' }];
    const file = JSON.stringify({ ...gateway, spec: { gatewayClassName: 'istio', listeners } });
    const stack = { ...NO_CRDS, containerRegistry: 'registry.redhat.io/x', include: [scratch({ 'g.json': file })] };
    const warns = (version: '1.4.6' | '1.5.2') =>
      checkPlan(planOf({ ...stack, version })).some(({ check }) => check === 'missing-wasm-pull-secret');
    expect([warns('1.4.6'), warns('1.5.2')]).toEqual([true, false]);
  });
});

describe('synth over the output of another line', () => {
  async function step(format: string, from: object, to: object, ...flags: string[]) {
    const cwd = scratch({ 'umbrella.json': JSON.stringify({ ...NO_CRDS, ...from }) });
    expect((await umbrella(['synth', '--format', format], { cwd })).stderr).not.toContain('line-change');
    writeTree(cwd, { 'umbrella.json': JSON.stringify({ ...NO_CRDS, ...to }) });
    return umbrella(['synth', '--format', format, ...flags], { cwd });
  }

  test.each(['yaml', 'helm'])('says what an upgrade does, as %s', async (format) => {
    const kuadrantOperator = { image: 'mirror.example.com/operator:pinned' };
    const { status, stderr } = await step(format, { version: '1.4.2', kuadrantOperator }, { kuadrantOperator });
    expect(status).toBe(0);
    expect(stderr).toContain('upgrades Kuadrant from 1.4.2 to 1.5.2');
    expect(stderr).toContain('no authentication and no limits');
    expect(stderr).toMatch(/APIKey: .* lose status.canReadSecret, status.phase, .* invalid without spec.secretRef/);
    expect(stderr).toMatch(/AuthConfig: .* more strictly .* not served as v1beta2/);
    expect(stderr).not.toContain('AuthPolicy:');
  });

  test('says so with --check too, and for a downgrade, but not for a patch', async () => {
    const { stderr } = await step('yaml', {}, { version: '1.4.6' }, '--check');
    expect(stderr).toMatch(/downgrades Kuadrant from 1.5.2 to 1.4.6[^]*AuthPolicy: .* lose .*x509.source/);
    expect((await step('yaml', { version: '1.4.2' }, { version: '1.4.6' })).stderr).not.toContain('line-change');
  });
});

describeWith(['helm'], 'a chart of Kuadrant 1.4', () => {
  test(
    'gives each patch what synthesis does, CRDs included, and refuses another line',
    async () => {
      const charts = chartsOf({ version: '1.4.4' });
      for (const version of ['1.4.2', '1.4.6'] as const) {
        expect(comparable(await templateBoth('helm', charts, { version }))).toEqual(
          comparable(manifestsOf({ version })),
        );
      }
      const refusal = async (folder: string, values: object) =>
        (await tryTemplate('helm', join(folder, 'kuadrant'), values)).stderr;
      expect(await refusal(charts, { version: '1.5.2' })).toMatch(/made for Kuadrant 1.4, and takes only 1.4.2, /);

      const direct = chartsOf({ ...alone('authorino', 'direct'), ...NO_CRDS, version: '1.4.4' });
      const authorino = { logRedact: { addFields: ['pin'] } };
      expect(await refusal(direct, { authorino })).toContain('was added in Kuadrant 1.4.5');
      expect(await refusal(direct, { authorino, version: '1.4.5' })).toBe('');
    },
    SLOW,
  );
});

describe('Trustee and mcp-gateway', () => {
  const trustee = { operator: { enabled: true }, tenants: [{ name: 'a' }, { name: 'b' }] };
  const stack = { ...NO_CRDS, kuadrantOperator: { enabled: false }, mcpGateway: { enabled: true }, trustee };
  const own = { trusteeVersion: '0.21.3', mcpGatewayVersion: '0.9.1' };
  const aboutVersions = (options: object) =>
    planOf({ ...stack, ...options }).warnings.filter(({ field }) => field?.endsWith('Version'));

  test("have versions that Kuadrant's does not move", () => {
    expect(manifestsOf({ ...stack, version: '1.4.2' })).toEqual(manifestsOf(stack));
    const images = planOf({ ...stack, ...own, trusteeVersion: 'v0.21.3' }).components.flatMap(
      ({ images = [] }) => images,
    );
    const tagsOf = (part: RegExp) => [
      ...new Set(images.filter((it) => part.test(it)).map((it) => /v[\d.]+$/.exec(it)?.[0])),
    ];
    expect([/ghcr.io.confidential/, /trustee-operator/, /mcp/].map(tagsOf)).toEqual([
      ['v0.21.3'],
      ['v0.21.0'],
      ['v0.9.1'],
    ]);
    expect(aboutVersions(own)).toEqual([]);
  });

  test('refuse an earlier line, and warn once of a later one', () => {
    expect(errorsOf({ ...stack, trusteeVersion: '0.2.1' })).toMatchObject([{ field: 'trusteeVersion' }]);
    expect(errorsOf({ ...stack, mcpGatewayVersion: '0.8.0' })).toMatchObject([{ field: 'mcpGatewayVersion' }]);
    const later = aboutVersions({ trusteeVersion: '0.210.0', mcpGatewayVersion: '1.0.1' });
    expect(later.map(({ field }) => field).sort()).toEqual(['mcpGatewayVersion', 'trusteeVersion']);
  });

  describeWith(['helm'], "a tenant's chart", () => {
    test(
      "takes Trustee's version beside Kuadrant's, and refuses an earlier line",
      async () => {
        const chart = join(chartsOf({ ...stack, trustee: { tenants: [{ name: 'a' }] } }), 'trustee-tenant');
        const taken = await tryTemplate('helm', chart, { version: '1.5.0', trusteeVersion: '0.22.0' });
        expect(taken).toMatchObject({ stderr: '', stdout: expect.stringContaining('built-in-as-v0.22.0') });
        expect((await tryTemplate('helm', chart, {})).stdout).toContain('built-in-as-v0.21.0');
        expect((await tryTemplate('helm', chart, { trusteeVersion: '0.20.0' })).stderr).toContain('is before 0.21');
      },
      SLOW,
    );
  });

  test('tell where the version goes', () => {
    expect(errorsOf({ trustee: { version: '0.21.0' } })).toMatchObject([
      { remedy: expect.stringContaining('"trusteeVersion"') },
    ]);
  });
});
