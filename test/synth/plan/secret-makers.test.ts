/** An object that makes a Secret comes before the Secret's consumer, or gets a finding. */
import { join } from 'node:path';
import { checkPlan, Phase, type Plan, Resource, setPhase } from '../../../src';
import { scratch, umbrella } from '../../support/cli';
import { planOf } from '../../support/stack';

const VAULT = 'secrets.hashicorp.com/v1beta1';
const object = (apiVersion: string, kind: string, name: string, spec: object = {}, annotations?: object) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'kuadrant-system', annotations },
  spec,
});
const vaultSecret = (annotations?: object) =>
  object(VAULT, 'VaultStaticSecret', 'from-vault', { destination: { name: 'redis', create: true } }, annotations);
const AUTH = object(VAULT, 'VaultAuth', 'auth');
const REDIS = { limitador: { storage: { redis: { configSecretRef: { name: 'redis' } } } } };
const mounting = (secret: object) =>
  object('v1', 'Pod', 'app', { containers: [{ name: 'a', image: 'a:1.0.0' }], volumes: [{ name: 'a', secret }] });
const POD = mounting({ secretName: 'redis' });

const plan = (extraObjects: object[], options: object = REDIS): Plan =>
  planOf({ crds: { enabled: false }, ...options, extraObjects } as never);
const placeOf = ({ objects }: Plan, kind: string) => objects.findIndex(({ manifest }) => manifest.kind === kind);
const phaseOf = (of: Plan, kind: string) => of.objects[placeOf(of, kind)]!.phase;
const findings = (of: Plan) => checkPlan(of).filter(({ check }) => check === 'secret-made-later');

describe('a known maker', () => {
  test.each<[string, object[], object]>([
    ['Limitador', [], REDIS],
    ['Pod', [POD], {}],
    ['Deployment', [], { imagePullSecrets: ['redis'] }],
  ])('comes before the %s that needs its Secret, with what tells its operator where to look', (kind, more, options) => {
    const made = plan([vaultSecret(), AUTH, ...more], options);
    expect([phaseOf(made, 'VaultAuth'), phaseOf(made, 'VaultStaticSecret')]).toEqual([Phase.CONFIG, Phase.CONFIG]);
    expect(placeOf(made, 'VaultStaticSecret')).toBeLessThan(placeOf(made, kind));
    expect(findings(made)).toEqual([]);
  });

  test('comes with an add-on that needs its Secret', () => {
    const manifests = join(scratch({ 'a.json': JSON.stringify(POD) }), 'a.json');
    const made = plan([vaultSecret(), AUTH], { addons: [{ name: 'a', manifests }] });
    expect(Math.max(placeOf(made, 'VaultAuth'), placeOf(made, 'VaultStaticSecret'))).toBeLessThan(placeOf(made, 'Pod'));
  });

  test('stays last when nothing waits for it', () => {
    const made = plan([vaultSecret(), AUTH, mounting({ secretName: 'redis', optional: true })], {});
    expect([phaseOf(made, 'VaultAuth'), phaseOf(made, 'VaultStaticSecret')]).toEqual([Phase.POLICIES, Phase.POLICIES]);
    expect(findings(made)).toEqual([]);
  });

  test('does not overtake its own operator, where the stack brings that', () => {
    const names = { kind: 'VaultStaticSecret', plural: 'vaultstaticsecrets' };
    const spec = { group: 'secrets.hashicorp.com', names, scope: 'Namespaced' };
    const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${names.plural}.${spec.group}`, spec);
    expect(phaseOf(plan([crd, vaultSecret()]), 'VaultStaticSecret')).toBe(Phase.WORKLOADS);
  });

  test.each<[string, () => Plan]>([
    ['an annotation', () => plan([vaultSecret({ 'cdk8s-umbrella/phase': 'policies' })])],
    [
      'setPhase',
      () => planOf(REDIS, (stack) => setPhase(new Resource(stack, 'it', vaultSecret() as never), Phase.POLICIES)),
    ],
    [
      "the values of Helm's charts for each phase",
      () => plan([vaultSecret()], { ...REDIS, helm: { layout: 'phases' } }),
    ],
  ])('that %s keeps later gets a finding', (_, make) => {
    const message = expect.stringMatching(/VaultStaticSecret .*, which makes it, comes in policies/);
    expect(findings(make())).toMatchObject([{ object: 'Limitador kuadrant-system/limitador', message }]);
  });

  test('from an included file is in the first GitOps step that has configuration', async () => {
    const gitops = { repoUrl: 'https://git.example.com/platform.git', path: 'prod' };
    const stack = JSON.stringify({ ...REDIS, gitops, crds: { enabled: false }, include: ['a.json'] });
    const synth = (maker: object) =>
      umbrella(['synth', '--format', 'flux'], {
        cwd: scratch({ 'umbrella.yaml': stack, 'a.json': JSON.stringify(maker) }),
      });
    expect(await synth(vaultSecret())).toMatchObject({
      status: 0,
      stderr: expect.not.stringContaining('secret-made-later'),
    });
    const late = await synth(vaultSecret({ 'cdk8s-umbrella/phase': 'policies' }));
    expect(late).toMatchObject({ status: 1, stderr: expect.stringContaining('would wait for ever') });
  });

  test.each<[string, string, object, object]>([
    [VAULT, 'VaultStaticSecret', { destination: { name: 'redis' } }, {}],
    [VAULT, 'VaultStaticSecret', vaultSecret().spec, { external: [{ kind: 'Secret', name: 'redis' }] }],
    ['external-secrets.io/v1', 'ExternalSecret', { target: { creationPolicy: 'Merge' } }, {}],
  ])(
    'of %s may come later, with a warning, if its Secret exists without it (%#)',
    async (apiVersion, kind, spec, checks) => {
      const gitops = { repoUrl: 'https://git.example.com/platform.git', path: 'prod' };
      const cwd = scratch({
        'umbrella.yaml': JSON.stringify({ ...REDIS, gitops, checks, crds: { enabled: false }, include: ['a.json'] }),
        'a.json': JSON.stringify(object(apiVersion, kind, 'redis', spec, { 'cdk8s-umbrella/phase': 'policies' })),
      });
      expect(await umbrella(['synth', '--format', 'flux'], { cwd })).toMatchObject({
        status: 0,
        stderr: expect.stringContaining('secret-made-later'),
      });
    },
  );
});

describe('a resource of an unknown operator', () => {
  const stranger = (kind: string, name: string, spec: object, annotations?: object) =>
    object('example.com/v1', kind, name, spec, annotations);

  test.each<[string, string, object]>([
    ['SopsSecret', 'all', { secretTemplates: [{ name: 'redis' }] }],
    ['Cache', 'main', { writeConnectionSecretToRef: { name: 'redis' } }],
    ['KeyVault', 'main', { output: { secret: { name: 'redis' } } }],
    ['Password', 'redis', {}],
  ])('%s gets a finding, which ends with either remedy', (kind, name, spec) => {
    const [found, ...more] = findings(plan([stranger(kind, name, spec)]));
    expect([found?.message, more]).toEqual([expect.stringContaining('seems to make it'), []]);
    const [, key, phase] = /annotation (\S+): ([\w-]+)\./.exec(found!.remedy!)!;
    expect(findings(plan([stranger(kind, name, spec, { [key!]: phase })]))).toEqual([]);
    const checks = { external: [{ kind: 'Secret', name: 'redis' }] };
    expect(findings(plan([stranger(kind, name, spec)], { ...REDIS, checks }))).toEqual([]);
  });

  test.each<[string, object[]]>([
    ['something else makes the Secret', [stranger('Password', 'redis', {}), vaultSecret()]],
    ['the name is in a field about something else', [stranger('Backup', 'nightly', { engine: 'redis' })]],
    [
      'it is in another namespace',
      [{ ...stranger('Password', 'redis', {}), metadata: { name: 'redis', namespace: 'b' } }],
    ],
  ])('gets none when %s', (_, objects) => expect(findings(plan(objects))).toEqual([]));
});
