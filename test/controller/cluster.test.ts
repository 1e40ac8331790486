/** The controller on a real API server, under its own ServiceAccount. Each test goes on from the one before. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { RENEW_EVERY } from '../../src/cluster/state/lock';
import { simulateOperators } from '../cluster/support/operators';
import { CERT_MANAGER_CRDS, GATEWAY_CRDS, KUADRANT_OPERATOR, NS, pathOf, POLICIES, Rig } from '../cluster/support/rig';
import { UMBRELLA_ARGS } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { reconcileWithKills } from './kills';
import { conditionOf, Installation, LEADER_LEASE, type Replica, STACKS } from './support';

const small = (...names: string[]) => ({
  namespace: 'small',
  kuadrantOperator: { enabled: false },
  extraObjects: names.map((name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'small' } })),
});
const SHRUNK = { ...small(), extraObjects: [{ ...small('kept').extraObjects[0], data: { changed: 'yes' } }] };
const metadata = { name: 'fair', namespace: 'default', annotations: { 'cdk8s-umbrella/external': 'Gateway/edge' } };
const LIMITS = { ...POLICIES[1], metadata };
const STACK = { version: '1.5.2', extraObjects: [LIMITS] };
const SERVICE = 'kuadrant-operator-metrics';

describeWith([...CONTROL_PLANE, 'promtool'], 'the controller', () => {
  let rig: Rig;
  let stacks: Installation;
  let replica: Replica;
  let stopOperators: () => Promise<void>;
  beforeAll(async () => {
    rig = await Rig.start({ audit: true });
    stopOperators = simulateOperators(rig);
    stacks = await Installation.on(rig.cp, STACK);
    replica = stacks.start();
  }, START_TIMEOUT);
  afterAll(async () => {
    await replica?.stop();
    await stopOperators?.();
    await rig?.cp.stop();
  });

  const imageOf = async (name: string) => (await rig.get('Deployment', name)).spec.template.spec.containers[0].image;
  const holds = (stack: any) => stack.status.conditions.flatMap((it: any) => (it.status === 'True' ? it.type : []));
  const metrics = async () => (await replica.page('/metrics')).text();
  const configMaps = async () =>
    (await rig.list('ConfigMap', 'small')).map(({ metadata }) => metadata.name).filter((name) => !/^kube-/.test(name));
  const onlyStatus = (writes: string[]) => writes.filter((write) => !/kuadrantstacks|events/.test(write));

  /** Deletes a Service of the stack, and waits for its successor. */
  async function deleteAndAwait(): Promise<void> {
    const { uid } = (await eventually('the Service', () => rig.get('Service', SERVICE))).metadata;
    await rig.cp.request('DELETE', pathOf('Service', NS, SERVICE));
    await eventually('the Service to be back', async () => (await rig.get('Service', SERVICE)).metadata.uid !== uid);
  }

  test('says what preflight lacks, and installs once that is there', async () => {
    await stacks.set({ ...STACK, version: '1.5.1', trustee: { tenants: [{ name: 'tenant' }] } });
    const { message } = conditionOf(await stacks.reaches('PreflightFailed'), 'Degraded');
    expect(message).toMatch(/Gateway API[^]*a second stack file that has \{ name: gateway-api \} under addons/);
    expect(await rig.get('Namespace', NS)).toBeUndefined();

    await rig.cp.installCrds([...GATEWAY_CRDS, ...CERT_MANAGER_CRDS]);
    const stack = await stacks.reaches('Reconciled');
    expect(holds(stack)).toEqual(['Ready']);
    expect(stack.status).toMatchObject({ observedGeneration: 1, version: '1.5.1' });
    expect(stack.status.components).toContainEqual({
      name: 'kuadrant-operator',
      namespace: NS,
      version: 'v1.5.1',
      phase: 'Healthy',
    });
    const row = /kuadrant +1\.5\.1 +True +False +False +(\d+)\/\1 +Reconciled/;
    await eventually('the row', async () => row.test((await rig.cp.kubectl(['get', 'kuadrantstacks'])).stdout));
    expect((await stacks.event('Reconciled')).involvedObject).toMatchObject({ uid: stack.metadata.uid });
    expect((await replica.page('/healthz')).status).toBe(200);
    await eventually('readiness', async () => (await replica.page('/readyz')).ok);
    await eventually('metrics', async () => (await metrics()).includes('{stack="kuadrant",type="Ready"} 1'));
    await rig.cp.run('promtool', ['check', 'metrics'], { input: await metrics() });
  });

  test('upgrades, and prunes a tenant that has left', async () => {
    await stacks.set(STACK);
    expect((await stacks.reaches('Reconciled')).status.version).toBe('1.5.2');
    expect(await imageOf(KUADRANT_OPERATOR)).toMatch(/:v1.5.2$/);
    expect(await rig.list('Deployment', 'tenant')).toEqual([]);
  });

  test('puts back what is changed or deleted, a CRD and the inventory too', async () => {
    await deleteAndAwait();
    await stacks.event('DriftUndone', `Service ${NS}/${SERVICE}`);

    const rates = [{ limit: 5000, window: '1s' }];
    await rig.patch('RateLimitPolicy', 'fair', { spec: { limits: { all: { rates } } } }, { namespace: 'default' });
    const limit = async () => (await rig.get('RateLimitPolicy', 'fair', 'default')).spec.limits.all.rates[0].limit;
    await eventually('the limit', async () => (await limit()) === 5);

    const crd = ['CustomResourceDefinition', 'kuadrants.kuadrant.io'] as const;
    await rig.patch(...crd, { metadata: { labels: { 'app.kubernetes.io/managed-by': null } } });
    await eventually('the label', async () => (await rig.get(...crd)).metadata.labels['app.kubernetes.io/managed-by']);

    const inventory = `umbrella-${(await stacks.reaches('Reconciled')).status.inventory}`;
    await rig.cp.request('DELETE', pathOf('ConfigMap', 'default', inventory));
    await eventually('the inventory', () => rig.get('ConfigMap', inventory, 'default'));
    await stacks.reaches('Reconciled');
  });

  test('removes what someone added to a policy only when that is approved', async () => {
    const limits = { extra: { rates: [{ limit: 1, window: '1s' }] } };
    await rig.patch('RateLimitPolicy', 'fair', { spec: { limits } }, { namespace: 'default' });
    const [question] = await eventually('a question', async () => (await stacks.get()).status.pending);
    expect(question.message).toContain('spec.limits.extra, added by kubectl-patch');
    expect(holds(await stacks.reaches('ComponentsUnhealthy'))).toEqual(['Degraded']);

    await stacks.set({ ...STACK, controller: { approve: [question.id] } });
    expect((await stacks.reaches('Reconciled')).status.pending).toBeUndefined();
    expect(Object.keys((await rig.get('RateLimitPolicy', 'fair', 'default')).spec.limits)).toEqual(['all']);
  });

  test.each([
    [{ authorino: { replicaz: 2 } }, 'spec.authorino.replicaz'],
    [{ include: ['policies'] }, 'spec.include'],
    [{ controller: { stateNamespace: 'other' } }, 'spec.controller.stateNamespace'],
  ])('leaves the stack alone when the spec has %j', async (wrong, field) => {
    const since = Date.now();
    const refusal = await stacks.set({ ...STACK, ...wrong }).catch((error: Error) => error.message);
    expect(refusal ?? conditionOf(await stacks.reaches('InvalidSpec'), 'Degraded').message).toContain(field);
    expect(onlyStatus(stacks.writes(since))).toEqual([]);
  });

  test('stops at a bad image, still undoes drift, and goes on when the image is mended', async () => {
    const next = { ...STACK, kuadrantOperator: { replicas: 2 } };
    await stacks.set({ ...next, dnsOperator: { image: 'example.com/unpullable:1' } });
    const failed = await stacks.reaches('RolloutFailed');
    expect(holds(failed)).toEqual(['Degraded']);
    expect(failed.status.components.find(({ name }: any) => name === 'dns-operator')).toMatchObject({
      phase: 'Failing',
      message: expect.stringContaining('ImagePullBackOff'),
    });
    expect(await stacks.event('RolloutFailed', 'example.com/unpullable:1')).toMatchObject({ type: 'Warning' });
    await deleteAndAwait();
    expect((await rig.get('Deployment', KUADRANT_OPERATOR)).spec.replicas).toBe(1);
    expect(await rig.servicesWithoutPods()).toEqual([]);

    await stacks.set(next);
    await stacks.reaches('Reconciled');
    expect((await rig.get('Deployment', KUADRANT_OPERATOR)).spec.replicas).toBe(2);
  });

  test('writes nothing when nothing has changed, also after a restart, and then asks for nothing', async () => {
    await replica.stop();
    const since = Date.now();
    replica = stacks.start();
    await eventually('a pass', async () => (await metrics()).includes('_total{stack="kuadrant",result="Reconciled"}'));
    await eventually('two renewals of the Lease with nothing between', async () => {
      await sleep(2 * RENEW_EVERY);
      const requests = stacks.requests(since).slice(-4);
      return requests.every(({ objectRef }) => objectRef?.resource === 'leases');
    });
    expect(stacks.writes(since)).toEqual([]);
  });

  test('keeps the commands and a second resource off its stack, hands it back, and adopts it again', async () => {
    for (const command of ['apply', 'uninstall']) {
      const { status, stderr } = await rig.umbrella(command, STACK, '--yes');
      expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('spec.controller.paused') });
    }
    await stacks.set({}, 'twin');
    const twin = await stacks.reaches('PreflightFailed', 'twin');
    expect(conditionOf(twin, 'Degraded').message).toContain('KuadrantStack kuadrant: already describes this stack');
    await rig.cp.request('DELETE', `${STACKS}/twin`);

    await stacks.set({ ...STACK, controller: { paused: true } });
    expect((await stacks.reaches('Paused')).status.inventory).toBeUndefined();
    await rig.must('apply', STACK);

    // Without the policy, which an apply would prune with no question.
    const since = Date.now();
    await stacks.set({ version: '1.5.2' });
    expect((await stacks.reaches('AwaitingApproval')).status.pending[0].message).toContain('default/fair');
    await stacks.set(STACK);
    expect((await stacks.reaches('Reconciled')).status.inventory).toMatch(/^kuadrant-system-/);
    expect(onlyStatus(stacks.writes(since))).toEqual([]);
  });

  test('a second replica waits, takes over when the first ends, and ends on SIGTERM', async () => {
    const args = [...UMBRELLA_ARGS, 'controller', '--kubeconfig', stacks.kubeconfig];
    const child = spawn(process.execPath, args, { env: { ...process.env, POD_NAME: 'second' } });
    const exited = once(child, 'exit');
    let log = '';
    child.stderr.on('data', (text) => (log += text));
    try {
      await eventually('the second to wait', () => log.includes('Waiting for the leader'));
      await deleteAndAwait();
      await replica.stop();
      await eventually('the second to lead', () => log.includes('This replica leads'));
      expect((await rig.cp.request('GET', LEADER_LEASE)).body.spec.holderIdentity).toMatch(/^second /);
      await deleteAndAwait();
    } finally {
      child.kill('SIGTERM');
    }
    expect(await exited).toEqual([0, null]);
    expect(log.split('This replica leads')[0]).not.toContain('kuadrant:');
  });

  test('deleting the resource deletes nothing, and gives the stack back', async () => {
    replica = stacks.start();
    await deleteAndAwait();
    const since = Date.now();
    await rig.cp.request('DELETE', `${STACKS}/kuadrant`, { propagationPolicy: 'Foreground' });
    await eventually('it to go', async () => (await stacks.get()).code === 404);
    await eventually('the loop to end', () => replica.lines.some((line) => line.includes('resource was deleted')));
    expect((await rig.must('apply', STACK, '--dry-run')).stdout).toMatch(
      / 0 created, 0 updated, \d+ unchanged, 0 pruned/,
    );
    expect(onlyStatus(stacks.writes(since))).toEqual([]);
  });

  /** Installs five objects, and gives the question about going on with one of them, changed. */
  async function askToShrink(approve: string[]): Promise<{ id: string; message: string }> {
    await stacks.set({ ...small('kept', 'w', 'x', 'y', 'z'), controller: { approve } }, 'small');
    await stacks.reaches('Reconciled', 'small');
    await stacks.set({ ...SHRUNK, controller: { approve } }, 'small');
    return (await stacks.reaches('AwaitingApproval', 'small')).status.pending[0];
  }

  test('a removal waits for the approval that names it, which outlasts a kill after each write and serves once', async () => {
    await rig.create({ kind: 'Namespace', metadata: { name: 'small' } });
    const { id, message } = await askToShrink(['change-0123456789ab']);
    expect(message).toMatch(/4 of your own 5 objects would go[^]*add change-\w+ to spec.controller.approve/);
    expect(await configMaps()).toEqual(['kept', 'w', 'x', 'y', 'z']);

    await replica.stop();
    await stacks.set({ ...SHRUNK, controller: { approve: [id] } }, 'small');
    const writes = await reconcileWithKills(rig, stacks, 'small');
    expect(writes).toEqual(expect.arrayContaining(['apply ConfigMap small/kept', 'delete ConfigMap small/z']));
    expect(await configMaps()).toEqual(['kept']);
    await rig.must('diff', SHRUNK);

    replica = stacks.start();
    expect((await askToShrink([id])).id).not.toBe(id);
  }, 900_000);

  test('an approval that is under way does not cover an object that it never named', async () => {
    const finalizers = (value: string[] | null) =>
      rig.patch('ConfigMap', 'z', { metadata: { finalizers: value } }, { namespace: 'small' });
    const { id } = (await stacks.reaches('AwaitingApproval', 'small')).status.pending[0];
    const saved = await Promise.all(['w', 'x', 'y'].map((name) => rig.get('ConfigMap', name, 'small')));
    await finalizers(['example.com/hold']);
    await stacks.set({ ...SHRUNK, controller: { approve: [id] } }, 'small');
    await eventually('all but the held one to go', async () => (await configMaps()).length === 2);
    await replica.stop();
    // Someone restores them from a backup.
    for (const { metadata } of saved) {
      const { name, namespace, labels, annotations } = metadata;
      await rig.create({ kind: 'ConfigMap', metadata: { name, namespace, labels, annotations } });
    }

    replica = stacks.start();
    const waiting = await stacks.reaches('AwaitingApproval', 'small');
    expect(conditionOf(waiting, 'Degraded').message).toContain('has grown since you approved it');
    expect(await configMaps()).toEqual(['kept', 'w', 'x', 'y', 'z']);
    await stacks.set({ ...SHRUNK, controller: { approve: [id, waiting.status.pending[0].id] } }, 'small');
    await eventually('the restored ones to go', async () => (await configMaps()).length === 2);
    await finalizers(null);
    expect((await stacks.reaches('Reconciled', 'small')).status.approved).toBeUndefined();
  });

  test('made no forbidden request', () => {
    expect(stacks.requests().length).toBeGreaterThan(1000);
    expect(stacks.forbidden()).toEqual([]);
  });

  test('stops leading while the API server is away, and watches again when it is back', async () => {
    await stacks.set(small('kept', 'w', 'x', 'y', 'z'), 'small');
    await stacks.reaches('Reconciled', 'small');
    await rig.cp.restartApiServer(async () => {
      await eventually('the term to end', async () => (await replica.page('/readyz')).status === 503);
      expect(await metrics()).toContain('umbrella_leader 0');
      expect((await replica.page('/healthz')).status).toBe(200);
    });
    for (let round = 0; round < 2; round++) {
      await rig.cp.request('DELETE', pathOf('ConfigMap', 'small', 'kept'));
      await eventually('the ConfigMap', () => rig.get('ConfigMap', 'kept', 'small'));
    }
    await stacks.reaches('Reconciled', 'small');
  });
});
