import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { apply } from '../../src/cluster/apply';
import { scratch, UMBRELLA_ARGS } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { planOf } from '../support/stack';
import { CERT_MANAGER_CRDS, GATEWAY_CRDS, type Intercept, isWrite, KUADRANT_OPERATOR, Rig } from './support/rig';

const tenants = (...names: string[]) => ({
  kuadrantOperator: { enabled: false },
  trustee: { tenants: names.map((name) => ({ name })) },
});

describeWith(CONTROL_PLANE, 'several stacks, and many tenants', () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start();
    await rig.cp.installCrds([...GATEWAY_CRDS, ...CERT_MANAGER_CRDS]);
  }, START_TIMEOUT);
  afterAll(() => rig?.cp.stop());

  const running = async () =>
    (await rig.list('Deployment'))
      .filter(({ metadata }) => metadata.name === 'trustee-deployment')
      .map(({ metadata }) => metadata.namespace);

  test("a killed run's lock lapses within 30 seconds, and the next run finishes its work", async () => {
    const args = [...UMBRELLA_ARGS, 'apply', '--kubeconfig', rig.cp.kubeconfig];
    const child = spawn(process.execPath, args, { cwd: scratch({ 'umbrella.yaml': '' }), stdio: 'ignore' });
    const exited = once(child, 'exit');
    try {
      await eventually('the lock', () => rig.get('Lease', 'umbrella-lock', 'default'));
    } finally {
      child.kill('SIGKILL');
      await exited;
    }
    const { spec } = await rig.get('Lease', 'umbrella-lock', 'default');
    expect(spec.leaseDurationSeconds).toBeLessThan(30);
    expect((await rig.must('apply', {}, '--no-wait')).stderr).toContain(
      `Waiting for another run to end: ${spec.holderIdentity}`,
    );
    expect(await rig.get('Lease', 'umbrella-lock', 'default')).toBeUndefined();
  });

  test('a run that has lost the lock writes no more', async () => {
    const after: string[] = [];
    const now = Date.now.bind(Date);
    let stalled = false;
    const intercept: Intercept = async (request, send) => {
      if (stalled && isWrite(request)) after.push(request.action);
      const response = await send();
      if (!stalled && request.action.startsWith('apply ConfigMap default/') && isWrite(request)) {
        await rig.patch('Lease', 'umbrella-lock', { spec: { holderIdentity: 'another' } }, { namespace: 'default' });
        stalled = true;
        jest.spyOn(Date, 'now').mockImplementation(() => now() + 25_000);
      }
      return response;
    };
    try {
      await expect(
        rig.session(planOf(tenants('a')), intercept, (session) => apply(session, () => undefined)),
      ).rejects.toThrow('lost its lock');
    } finally {
      jest.restoreAllMocks();
      await rig.delete('Lease', 'umbrella-lock', 'default');
    }
    expect(after.filter((action) => action !== 'take the lock')).toEqual([]);
  });

  test("stacks that differ in their objects never prune each other's", async () => {
    await rig.must('apply', tenants('a', 'b'));
    await rig.must('apply', tenants('c'));
    expect((await rig.must('apply', {}, '--no-wait')).stdout).toContain('0 created, 0 updated');
    expect(await running()).toEqual(['a', 'b', 'c']);
    await rig.must('apply', tenants('a'));
    expect(await running()).toEqual(['a', 'c']);
    await rig.must('uninstall', tenants('c'), '--yes');
    expect(await running()).toEqual(['a']);
    expect(await rig.get('Deployment', KUADRANT_OPERATOR)).toBeDefined();
    expect((await rig.must('diff', tenants('a'))).stdout).toBe('');
  });

  test("a departed tenant's namespace stays, and preflight says that it holds keys", async () => {
    await rig.create({ kind: 'Secret', metadata: { name: 'trustee-token-signer', namespace: 'b' } });
    expect((await rig.must('preflight', tenants('a'))).stdout).toMatch(
      /Namespace b: .* still holds its keys: trustee-token-signer/,
    );
    expect((await rig.must('preflight', tenants('a', 'b'))).stdout).toMatch(
      /Namespace b: still holds an earlier tenant's keys/,
    );
  });

  test('a namespace that was there before is neither adopted nor purged', async () => {
    const { metadata } = await rig.create({ kind: 'Namespace', metadata: { name: 'old' } });
    expect((await rig.must('apply', tenants('old'))).stderr).toContain('Namespace old: was there before');
    await rig.must('uninstall', tenants('old'), '--yes', '--purge', 'tenants');
    expect((await rig.get('Namespace', 'old')).metadata).toEqual(metadata);
  });

  test('tenants move between stacks only when the user names the inventory', async () => {
    const both = { trustee: { tenants: [{ name: 'a' }] } };
    expect((await rig.umbrella('apply', both)).stderr).toContain('more than one inventory');
    const name = JSON.parse((await rig.umbrella('status', {}, '--output', 'json')).stdout).inventory;
    const { uid } = (await rig.get('Deployment', 'trustee-deployment', 'a')).metadata;
    await rig.must('apply', both, '--no-wait', '--inventory', name);

    // Splitting the file again must not take Kuadrant away.
    expect(await rig.umbrella('apply', tenants('a'))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--inventory NAME'),
    });
    await rig.must('apply', tenants('a'), '--inventory', 'tenants');
    await rig.must('apply', {}, '--no-wait');
    expect((await rig.get('Deployment', 'trustee-deployment', 'a')).metadata.uid).toBe(uid);
    await rig.must('diff', tenants('a'));
  });

  test(
    '200 tenants apply with bounded concurrency, and a second apply takes few requests',
    async () => {
      const plan = planOf(tenants(...Array.from({ length: 200 }, (_, index) => `t${index}`)));
      let [inFlight, most, requests] = [0, 0, 0];
      const intercept: Intercept = async (request, send) => {
        // The lock is renewed beside the work.
        if (request.path.includes('coordination.k8s.io')) return send();
        requests++;
        most = Math.max(most, ++inFlight);
        return send().finally(() => inFlight--);
      };
      const run = () =>
        rig.session(plan, intercept, (session) => apply(session, () => undefined), { timeout: START_TIMEOUT });
      await run();
      expect(most).toBe(8);
      const ready = (await rig.list('Deployment')).filter(
        ({ metadata, status }) => /^t\d/.test(metadata.namespace) && status.availableReplicas,
      );
      expect(ready).toHaveLength(200);
      requests = 0;
      expect((await run()).survey.items.filter(({ action }) => action !== 'none' && action !== 'leave')).toEqual([]);
      expect(requests).toBeLessThan(100);
    },
    2 * START_TIMEOUT,
  );
});
