import { QuotaOperator } from '../../examples/custom-component/quota-operator';
import { Resource } from '../../src';
import { apply } from '../../src/cluster/apply';
import { status } from '../../src/cluster/status';
import { scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { planOf } from '../support/stack';
import { Rig } from './support/rig';

const object = (kind: string, name: string, body: object = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: 'default' },
  ...body,
});
const stream = (objects: readonly object[]) => objects.map((each) => JSON.stringify(each)).join('\n---\n');

describeWith([...CONTROL_PLANE, 'helm'], "stacks of the user's own objects", () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start();
  }, START_TIMEOUT);
  afterAll(() => rig?.cp.stop());

  async function run(command: string, objects: readonly object[], ...flags: string[]) {
    const stack = { kuadrantOperator: { enabled: false }, createNamespace: false, include: ['objects.yaml'] };
    const cwd = scratch({ 'umbrella.json': JSON.stringify(stack), 'objects.yaml': stream(objects) });
    const { status, stdout, stderr } = await umbrella([command, '--kubeconfig', rig.cp.kubeconfig, ...flags], { cwd });
    return { status, output: stdout + stderr };
  }

  test("a key that leaves a Secret's stringData leaves the cluster", async () => {
    const secret = (stringData: object) => [object('Secret', 'keys', { stringData })];
    expect(await run('apply', secret({ current: 'né', revoked: 'old-key' }))).toMatchObject({ status: 0 });
    expect(await run('diff', secret({ current: 'né' }))).toMatchObject({
      status: 1,
      output: expect.stringMatching(/^- {2}revoked: .\*\*\*.$/m),
    });
    expect(await run('apply', secret({ current: 'né' }))).toMatchObject({ status: 0 });
    expect((await rig.get('Secret', 'keys', 'default')).data).toEqual({ current: 'bsOp' });
    expect(await run('diff', secret({ current: 'né' }))).toMatchObject({ status: 0 });
  });

  test('a refusal that quotes a Secret is shown without the value', async () => {
    const apiVersion = 'admissionregistration.k8s.io/v1';
    const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['secrets'] };
    const spec = {
      matchConstraints: { resourceRules: [{ ...rule, resourceNames: ['weak'] }] },
      validations: [{ expression: 'false', messageExpression: "'too weak: ' + object.data.key" }],
    };
    const binding = { policyName: 'strong', validationActions: ['Deny'] };
    await rig.cp.kubectl(['create', '--filename', '-'], {
      input: stream([
        { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata: { name: 'strong' }, spec },
        { apiVersion, kind: 'ValidatingAdmissionPolicyBinding', metadata: { name: 'strong' }, spec: binding },
      ]),
    });
    const { output } = await eventually('the policy to take effect', async () => {
      const outcome = await run('preflight', [object('Secret', 'weak', { stringData: { key: 'hunter2' } })]);
      return outcome.status === 1 && outcome;
    });
    expect(output).toContain('too weak: ***');
    expect(output).not.toMatch(new RegExp(`hunter2|${btoa('hunter2')}`));
  });

  test("a second file that shares one object asks before it prunes the first's", async () => {
    const maps = (...names: string[]) => names.map((name) => object('ConfigMap', name));
    expect(await run('apply', maps('shared', 'a1', 'a2', 'a3'))).toMatchObject({ status: 0 });
    expect(await run('apply', maps('shared', 'b1'))).toMatchObject({
      status: 2,
      output: expect.stringMatching(/This removes ConfigMap default\/a1[^]*--inventory NAME/),
    });
    expect(await rig.get('ConfigMap', 'a1', 'default')).toBeDefined();

    expect(await run('apply', maps('shared', 'a1', 'a2', 'renamed'))).toMatchObject({ status: 0 });
    expect(await rig.get('ConfigMap', 'a3', 'default')).toBeUndefined();
  });

  test("a component of one's own has its own status, and its health rule judges its resources", async () => {
    const apiVersion = 'platform.example.com/v1';
    const plan = planOf(
      { kuadrantOperator: { enabled: false }, namespace: 'quota', createNamespace: true },
      (stack) => {
        const operator = new QuotaOperator(stack, 'quota', { replicas: 0 });
        new Resource(operator, 'free', { apiVersion, kind: 'Quota', spec: { requestsPerMonth: 1 } });
      },
    );
    const more = { wait: false, stateNamespace: 'quota' };
    await rig.create({ kind: 'Namespace', metadata: { name: 'quota' } });
    await rig.session(plan, undefined, (session) => apply(session, () => undefined), more);
    const statusWith = async (condition: object) => {
      const path = `/apis/${apiVersion}/namespaces/quota/quotas/free/status`;
      await rig.cp.request('PATCH', path, { status: { conditions: [{ type: 'Ready', ...condition }] } });
      return (await rig.session(plan, undefined, status, more)).components;
    };
    expect(await statusWith({ status: 'False', reason: 'Invalid' })).toMatchObject([
      { name: 'quota-operator', namespace: 'quota', version: 'v1.2.0', state: 'Failing' },
    ]);
    await eventually('it to be healthy', async () => (await statusWith({ status: 'True' }))[0]?.state === 'Healthy');
  });

  describe('migrate from a Helm release that holds more than the stack', () => {
    const install = (release: string, objects: readonly object[]) => {
      const chart = scratch({
        'Chart.yaml': 'apiVersion: v2\nname: platform\nversion: 1.0.0\n',
        'templates/all.yaml': stream(objects),
      });
      return rig.cp.run('helm', ['upgrade', '--install', release, chart, '--namespace', 'default']);
    };

    test('names what an uninstall would take, and does not invite one', async () => {
      const [adopted, left] = [object('ConfigMap', 'adopted'), object('Secret', 'left')];
      await install('platform', [adopted, left]);
      for (const flag of ['--dry-run', '--yes']) {
        const { status, output } = await run('migrate', [adopted], flag);
        expect(output).toContain('also holds what the stack does not: Secret default/left.');
        expect(output).not.toContain('You can now run');
        expect(status).toBe(0);
      }

      expect((await run('migrate', [adopted, left], '--yes')).output).toContain('It deletes only its own records.');
      await rig.cp.run('helm', ['uninstall', 'platform', '--namespace', 'default']);
      expect(await run('diff', [adopted, left])).toMatchObject({ status: 0 });
    });

    test('also when only an earlier revision holds objects of the stack', async () => {
      const [early, late] = [object('ConfigMap', 'early'), object('Secret', 'late')];
      await install('revised', [early]);
      await install('revised', [late]);
      expect((await run('migrate', [early], '--dry-run')).output).toContain('does not: Secret default/late.');
    });
  });
});
