/** What has to wait for a Lease to lapse. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Syntheses } from '../../src/controller/spec';
import { pathOf, Rig } from '../cluster/support/rig';
import { Installation, LEADER_LEASE, STACKS } from '../controller/support';
import { UMBRELLA_ARGS } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';

const stackOf = (...extraObjects: object[]) => ({ kuadrantOperator: { enabled: false }, extraObjects });
const configMap = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'default' } });
const labels = { app: 'slow' };
const DEPLOYMENT = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'slow', namespace: 'default' },
  spec: {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: 'slow', image: 'example.com/slow:1' }] } },
  },
};

describeWith(CONTROL_PLANE, "the controller's leader", () => {
  let rig: Rig;
  let stacks: Installation;
  beforeAll(async () => {
    rig = await Rig.start({ controllers: false });
    stacks = await Installation.on(rig.cp);
  }, START_TIMEOUT);
  afterAll(() => rig?.cp.stop());
  afterEach(() => jest.restoreAllMocks());

  const lease = async () => (await rig.cp.request('GET', LEADER_LEASE)).body.spec;

  test('killed during a rollout, is followed by another once its Lease has lapsed', async () => {
    const args = [...UMBRELLA_ARGS, 'controller', '--kubeconfig', stacks.kubeconfig];
    const first = spawn(process.execPath, args, { env: { ...process.env, POD_NAME: 'first' }, stdio: 'ignore' });
    const exited = once(first, 'exit');
    try {
      // No pods run here, so the rollout waits for this Deployment with the lock in its hand.
      await stacks.set(stackOf(DEPLOYMENT));
      await eventually('the Deployment', () => rig.get('Deployment', 'slow', 'default'));
    } finally {
      first.kill('SIGKILL');
      await exited;
    }
    const left = await lease();
    expect(left.holderIdentity).toMatch(/^first /);
    expect(await rig.get('Lease', 'umbrella-lock', 'default')).toBeDefined();

    const second = stacks.start({ host: 'second' });
    try {
      const status = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
      await rig.cp.request('PATCH', `${pathOf('Deployment', 'default', 'slow')}/status`, { status });
      const taken = await eventually('the Lease to pass', async () => {
        const now = await lease();
        return /^second /.test(now.holderIdentity) && now;
      });
      expect(Date.parse(taken.renewTime) - Date.parse(left.renewTime)).toBeGreaterThanOrEqual(20_000);
      await stacks.reaches('Reconciled');
      await rig.cp.request('DELETE', pathOf('Deployment', 'default', 'slow'));
      await eventually('the Deployment to be back', () => rig.get('Deployment', 'slow', 'default'));
    } finally {
      await second.stop();
    }
  });

  test.each([
    ['Reconciled', stackOf(configMap('late'))],
    ['InvalidSpec', { ...stackOf(configMap('wrong')), misspelt: 1 }],
  ])('loses its term to a long synthesis once, and then reports %s', async (reason, spec) => {
    const name = reason.toLowerCase();
    const [synthesize, seen] = [Syntheses.prototype.of, new Set<unknown>()];
    // As a synthesis of thousands of tenants does, each new one blocks the process for longer than a term is trusted.
    const block = <T>(result: T): T => {
      if (!seen.has(result)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 13_000);
      seen.add(result);
      return result;
    };
    jest.spyOn(Syntheses.prototype, 'of').mockImplementation(function (this: Syntheses, resource) {
      try {
        return block(synthesize.call(this, resource));
      } catch (error) {
        throw block(error);
      }
    });
    await rig.cp.request('DELETE', STACKS);
    await stacks.set(spec, name);
    const replica = stacks.start();
    try {
      await stacks.reaches(reason, name);
      await eventually('a second term', () => replica.lines.filter((line) => /replica leads/.test(line)).length > 1);
      expect(replica.lines).toContainEqual(expect.stringContaining('has stopped leading'));
      expect(seen.size).toBe(1);
    } finally {
      await replica.stop();
    }
  });
});
