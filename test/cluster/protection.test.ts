import { scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { find, manifestsOf, planOf } from '../support/stack';
import { type KuadrantStackProps, Phase } from '../../src';
import { settingsReport } from '../../src/cluster/migrate/settings';
import { findAdditions } from '../../src/cluster/ownership/additions';
import { preflight } from '../../src/cluster/preflight';
import { write } from '../../src/cluster/rollout';
import { survey } from '../../src/cluster/rollout/survey';
import { formatFinding } from '../../src/core/finding';
import { GATEWAY_CRDS, KUADRANT_OPERATOR, NS, policy, Rig } from './support/rig';

const GATEWAY_API = 'gateway.networking.k8s.io';
const OPENSHIFT = 'openshift.io/gateway-controller/v1';
const NAMES = 'ISTIO_GATEWAY_CONTROLLER_NAMES';
const MODE = 'RATELIMIT_SERVICE_FAILURE_MODE';
const staff = { jwt: { issuerUrl: 'https://id.example.com' } };
const guests = { anonymous: {} };

describeWith(CONTROL_PLANE, 'protection on a real API server', () => {
  let rig: Rig;
  const kubectl = (...args: string[]) => rig.cp.kubectl(args);
  beforeAll(async () => {
    rig = await Rig.start({ controllers: false });
    const [classes, ...others] = GATEWAY_CRDS;
    await rig.cp.installCrds([
      { ...classes, spec: { ...classes!.spec, scope: 'Cluster' } },
      ...others,
      find(manifestsOf(), 'CustomResourceDefinition', 'authpolicies.kuadrant.io'),
    ]);
    await rig.create({ kind: 'Namespace', metadata: { name: NS } });
  }, START_TIMEOUT);
  afterAll(() => rig?.cp.stop());

  const auth = (name: string, authentication: object) => policy('AuthPolicy', name, { rules: { authentication } });
  const rulesOf = async (name: string) =>
    Object.keys((await rig.get('AuthPolicy', name, 'default')).spec.rules.authentication);
  const patch = (kind: string, name: string, change: object) =>
    kubectl('patch', kind, name, '-n', 'default', '--type=merge', '-p', JSON.stringify(change));

  /** A stack of only these objects, as a function that runs a command on it. */
  function stackOf(inventory: string, ...objects: object[]) {
    const cwd = scratch({
      'objects.yaml': objects.map((each) => JSON.stringify(each)).join('\n---\n'),
      'umbrella.json': JSON.stringify({
        kuadrantOperator: { enabled: false },
        createNamespace: false,
        include: ['objects.yaml'],
        checks: { external: [{ kind: 'Gateway', name: 'edge' }] },
      }),
    });
    return (command: string, ...flags: string[]) =>
      umbrella([command, '--kubeconfig', rig.cp.kubeconfig, '--inventory', inventory, ...flags], { cwd });
  }

  describe('what others have added', () => {
    test('an anonymous rule shows in diff, apply and status, and goes only when asked', async () => {
      const run = stackOf('rule', auth('api', { staff }));
      expect(await run('apply')).toMatchObject({ status: 0 });
      await patch('authpolicy', 'api', { spec: { rules: { authentication: { guests } } } });

      const diff = await run('diff');
      expect(diff.status).toBe(1);
      expect(diff.stdout).toContain('has spec.rules.authentication.guests, added by kubectl-patch');
      expect(diff.stdout).toMatch(/^- +guests:\n- +anonymous: \{\}$/m);
      expect(diff.stdout).not.toMatch(/^\+ /m);
      expect(await run('status')).toMatchObject({ status: 1, stdout: expect.stringMatching(/Drifted\n.*guests/) });
      expect(await run('apply', '--yes')).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('is still there'),
        stderr: expect.stringMatching(/guests.*\n.*--remove-additions/),
      });
      expect((await run('apply', '--remove-additions', '--dry-run')).stdout).toContain('remove additions from');
      expect(await rulesOf('api')).toEqual(['guests', 'staff']);

      expect((await run('apply', '--remove-additions')).stdout).not.toContain('is still there');
      expect(await rulesOf('api')).toEqual(['staff']);
      expect([(await run('diff')).status, (await run('status')).status]).toEqual([0, 0]);
    });

    test('defaults are no additions, whoever is credited with them, but another value is', async () => {
      await rig.create(auth('adopted', { staff }));
      const run = stackOf('defaults', auth('adopted', { staff }));
      expect((await run('apply')).stderr).not.toContain('added-fields');
      expect(await run('diff')).toMatchObject({ status: 0, stdout: '' });
      await patch('authpolicy', 'adopted', { spec: { rules: { authentication: { staff: { priority: 3 } } } } });
      expect((await run('diff')).stdout).toContain('has spec.rules.authentication.staff.priority,');
    });

    test("a field that a component declares as another's stays quiet", async () => {
      const manifest = auth('shared', { staff });
      await stackOf('declared', manifest)('apply');
      await patch('authpolicy', 'shared', {
        spec: { when: [{ predicate: 'true' }], rules: { authentication: { guests } } },
      });
      const plan = planOf({});
      const foreignFields = [
        { group: 'kuadrant.io', kind: 'AuthPolicy', ...manifest.metadata, pointers: ['/spec/when'], manager: 'other' },
      ];
      const declaring = {
        ...plan,
        objects: [{ manifest, phase: Phase.POLICIES, location: {} }],
        components: [{ ...plan.components[0]!, foreignFields }],
      };
      const found = await rig.session(declaring, undefined, async (session) =>
        findAdditions(session, await survey(session)),
      );
      expect(found.flatMap(({ paths }) => paths)).toEqual([['spec', 'rules', 'authentication', 'guests']]);
    });

    test('a rule that took the place of the only one is removed after that one is back', async () => {
      await rig.create(auth('replaced', { guests }));
      const run = stackOf('replaced', auth('replaced', { staff }));
      expect(await run('apply', '--remove-additions')).toMatchObject({ status: 0 });
      expect(await rulesOf('replaced')).toEqual(['staff']);
    });

    test('network policies, roles and routes count too, also where the stack has an empty list', async () => {
      const metadata = { name: 'closed', namespace: 'default' };
      const run = stackOf(
        'kinds',
        { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata, spec: { podSelector: {}, ingress: [] } },
        { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata, rules: [] },
        { apiVersion: `${GATEWAY_API}/v1`, kind: 'HTTPRoute', metadata, spec: { parentRefs: [{ name: 'edge' }] } },
      );
      expect(await run('apply')).toMatchObject({ status: 0 });
      expect((await run('diff')).status).toBe(0);
      await patch('networkpolicy', 'closed', { spec: { ingress: [{}], podSelector: { matchLabels: { a: 'b' } } } });
      await patch('role', 'closed', { rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }] });
      await patch('httproute', 'closed', { spec: { hostnames: ['open.example.com'] } });
      const { stdout } = await run('diff');
      for (const field of ['-  ingress:', '-    matchLabels:', 'has rules', 'has spec.hostnames'])
        expect(stdout).toContain(field);
      expect(await run('apply', '--remove-additions')).toMatchObject({ status: 0 });
      expect(await run('diff')).toMatchObject({ status: 0, stdout: '' });
      expect((await rig.get('Role', 'closed', 'default')).rules ?? []).toEqual([]);

      await patch('httproute', 'closed', { spec: { parentRefs: [{ name: 'edge', namespace: 'public' }] } });
      expect((await run('status')).stdout).toContain('HTTPRoute default/closed was changed in the cluster');
    });
  });

  describe("the operator's settings", () => {
    const only = (stack: KuadrantStackProps) => {
      const plan = planOf(stack);
      const objects = plan.objects.filter(
        ({ manifest }) => manifest.kind === 'Deployment' && manifest.metadata.name === KUADRANT_OPERATOR,
      );
      return { ...plan, objects };
    };
    async function findings(check: string, stack: KuadrantStackProps = {}): Promise<string> {
      const result = await rig.session(only(stack), undefined, (session) => preflight(session, 'migrate'));
      return result.findings
        .filter((finding) => finding.check === check)
        .map(formatFinding)
        .join('\n');
    }
    /** Writes the Deployment with no preflight, and gives the variables that the API server then has. */
    async function written(stack: KuadrantStackProps = {}): Promise<Record<string, string>> {
      await rig.session(only(stack), undefined, async (session) => {
        const { items, inventory } = await survey(session);
        await write(session, inventory.name, items[0]!);
      });
      const { env } = (await rig.get('Deployment', KUADRANT_OPERATOR)).spec.template.spec.containers[0];
      return Object.fromEntries(env.map(({ name, value }: any) => [name, value]));
    }
    async function install(manager: string, env: Record<string, string>, namespace = NS, more = {}): Promise<void> {
      const old: any = structuredClone(find(manifestsOf(), 'Deployment', KUADRANT_OPERATOR));
      const [container] = old.spec.template.spec.containers;
      container.env.push(...Object.entries(env).map(([name, value]) => ({ name, value })));
      Object.assign(container, more);
      await rig.create(
        { ...old, metadata: { name: KUADRANT_OPERATOR, namespace, labels: { app: 'kuadrant' } } },
        manager,
      );
    }
    const setEnv = (setting: string) => kubectl('set', 'env', '-n', NS, `deployment/${KUADRANT_OPERATOR}`, setting);
    afterEach(async () => {
      for (const namespace of [NS, 'default']) await rig.delete('Deployment', KUADRANT_OPERATOR, namespace);
    });

    test.each(['helm', 'olm'])('what %s set is not dropped unless the stack says so', async (manager) => {
      await install(manager, { [NAMES]: `${OPENSHIFT}, example.com/mesh`, [MODE]: 'deny', LOG_LEVEL: 'debug' });
      const text = await findings('dropped-safeguard', { openshift: true });
      expect(text.match(/^error: .*would lose \S+/gm)).toEqual([
        expect.stringContaining(`${NAMES}=example.com/mesh,`),
        expect.stringContaining(`${MODE}=deny,`),
      ]);
      expect(text).toContain('set kuadrantOperator.services.ratelimit.failureMode to "deny"');
      const kuadrantOperator = {
        istioGatewayControllerNames: [],
        services: { ratelimit: { failureMode: 'allow' as const } },
      };
      expect(await findings('dropped-safeguard', { kuadrantOperator })).toBe('');
    });

    test("an edit is reported exactly when the API server would lose it, and the stack's own only as a warning", async () => {
      await install('helm', { [MODE]: 'allow' });
      expect(await findings('dropped-safeguard')).toBe('');
      await setEnv(`${NAMES}=example.com/mesh`);
      await setEnv(`${MODE}=deny`);
      const text = await findings('dropped-safeguard');
      const report = await rig.session(only({}), undefined, async (session) =>
        settingsReport(await survey(session), new Map(), new Map()).join('\n'),
      );
      const env = await written();
      expect([env[NAMES], env[MODE]]).toEqual(['example.com/mesh', undefined]);
      expect([text.includes(NAMES), text.includes(MODE)]).toEqual([false, true]);
      expect(report).toContain(`env[${MODE}].value: "deny" is removed`);

      expect(await findings('dropped-safeguard', { openshift: true })).toMatch(/^error: .*=example.com\/mesh,/);
      await written({ kuadrantOperator: { services: { ratelimitCheck: { failureMode: 'deny' } } } });
      expect(await findings('dropped-safeguard')).toMatch(/^warning: .*RATELIMIT_CHECK_SERVICE_FAILURE_MODE=deny/);
    });

    test('an operator that moves loses even what comes from a ConfigMap', async () => {
      await rig.create({
        kind: 'ConfigMap',
        metadata: { name: 'env', namespace: 'default' },
        data: { [MODE]: 'deny' },
      });
      await install('olm', {}, 'default', { envFrom: [{ configMapRef: { name: 'env' } }] });
      expect(await findings('dropped-safeguard')).toMatch(/^error: .*FAILURE_MODE=deny/);
      expect(await rig.umbrella('migrate', {}, '--yes')).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/\[dropped-safeguard\].*Preflight found 1 error, so nothing was written/s),
      });
    });

    test('a gateway that only the cluster knows of is not left to be skipped', async () => {
      const create = (plural: string, kind: string, name: string, spec: object) =>
        rig.cp.request('POST', `/apis/${GATEWAY_API}/v1/${plural}`, {
          apiVersion: `${GATEWAY_API}/v1`,
          kind,
          metadata: { name },
          spec,
        });
      await create('gatewayclasses', 'GatewayClass', 'platform', { controllerName: OPENSHIFT });
      await create('namespaces/default/gateways', 'Gateway', 'edge', { gatewayClassName: 'platform' });
      await rig.create(auth('theirs', { staff }));
      expect(await findings('skipped-gateway')).toMatch(/^warning: Gateway default\/edge.*\n.*Set openshift: true/);

      await install('olm', { [NAMES]: OPENSHIFT });
      const givenUp = { kuadrantOperator: { istioGatewayControllerNames: [] } };
      expect(await findings('skipped-gateway', givenUp)).toMatch(/^error: .*would stop enforcing AuthPolicy/);
      expect(await findings('skipped-gateway', { openshift: true })).toBe('');
      const run = stackOf('policies', auth('mine', { staff }));
      expect((await run('preflight')).status).toBe(0);
      await setEnv(`${NAMES}-`);
      expect(await run('preflight')).toMatchObject({ status: 1, stdout: expect.stringContaining(`variable ${NAMES}`) });
    });
  });
});
