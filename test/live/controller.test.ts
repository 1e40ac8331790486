/** What is too slow for every run of the suite: takeovers, and a whole stack with a kill after each write. */
import { gunzipSync } from 'node:zlib';
import { simulateOperators } from '../cluster/support/operators';
import { GATEWAY_CRDS, NS, Rig } from '../cluster/support/rig';
import {
  addUserResources,
  installWithHelm,
  installWithOlm,
  precious,
  simulateCsvCleanup,
} from '../cluster/support/upstream';
import { reconcileWithKills } from '../controller/kills';
import { conditionOf, Installation } from '../controller/support';
import { CONTROL_PLANE, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';

describeWith([...CONTROL_PLANE, 'helm', 'upstream'], 'the controller', () => {
  let rig: Rig;
  let stacks: Installation;
  let stops: (() => unknown)[];
  beforeEach(async () => {
    // OpenShift turns this plugin on, and a takeover edits owner references.
    const apiServerArgs = ['--enable-admission-plugins=OwnerReferencesPermissionEnforcement'];
    rig = await Rig.start({ audit: true, apiServerArgs });
    stops = [simulateOperators(rig)];
    await rig.cp.installCrds(GATEWAY_CRDS);
    stacks = await Installation.on(rig.cp);
  }, START_TIMEOUT);
  afterEach(async () => {
    jest.restoreAllMocks();
    for (const stop of stops.reverse()) await stop();
    await rig.cp.stop();
  });

  /** As the guide reads it. */
  async function backup(name: string, content: string): Promise<string> {
    const selector = `cdk8s-umbrella/backup=${name},cdk8s-umbrella/backup-of=${content}`;
    const read = `kubectl get secrets -n default -l ${selector} -o go-template='{{range .items}}{{base64decode .data.part}}{{end}}'`;
    return gunzipSync(Buffer.from((await rig.cp.run('sh', ['-c', `${read} | base64`])).stdout, 'base64')).toString();
  }

  async function takeOver(owner: string): Promise<string> {
    await addUserResources(rig);
    const before = await precious(rig);
    stops.push(stacks.start().stop);
    await stacks.set({});
    const { message } = conditionOf(await stacks.reaches('PreflightFailed'), 'Degraded');
    expect(message).toContain(owner);
    expect(message).toContain('set spec.controller.takeOver to true');
    expect(stacks.writes(0).filter((write) => !/kuadrantstacks|events/.test(write))).toEqual([]);

    await stacks.set({ controller: { takeOver: true } });
    const { takeOver } = (await stacks.reaches('Reconciled')).status;
    expect(takeOver.completed).toBe(true);
    expect(await precious(rig)).toEqual(before);
    expect(await backup(takeOver.backup, 'resources')).toMatch(/kind: AuthPolicy[^]*name: kuadrant-sample/);
    expect(stacks.forbidden()).toEqual([]);
    return backup(takeOver.backup, 'install');
  }

  test("takes over from upstream's Helm release", async () => {
    await installWithHelm(rig, 'helm');
    expect(await takeOver('the Helm release')).toContain('sh.helm.release.v1.kuadrant-operator.v1');
    await stacks.event('TookOver', 'helm uninstall kuadrant-operator');
    const before = await precious(rig);
    await rig.cp.run('helm', ['uninstall', 'kuadrant-operator', '--namespace', NS]);
    expect(await precious(rig)).toEqual(before);
  });

  async function withOlm(): Promise<void> {
    await rig.cp.installNeighbours('olm-v0/clusterserviceversions', 'olm-v0/subscriptions');
    stops.push(simulateCsvCleanup(rig));
    await installWithOlm(rig);
  }

  test('takes over from OLM v0', async () => {
    await withOlm();
    expect(await takeOver('OLM (kuadrant-operator')).toContain('kind: Subscription');
    expect(await rig.list('ClusterServiceVersion', NS)).toEqual([]);
  });

  test('killed again and again, finishes a takeover and keeps the first backup', async () => {
    // The kills after every CRD and role are most of the cost, and the suites of migrate make them on the same code.
    jest.replaceProperty(process, 'env', { ...process.env, UMBRELLA_EVERY_KILL: '' });
    await withOlm();
    await addUserResources(rig);
    const before = await precious(rig);
    await stacks.set({ controller: { takeOver: true } });
    await reconcileWithKills(rig, stacks, 'kuadrant');
    expect(await precious(rig)).toEqual(before);
    expect(await backup((await stacks.get()).status.takeOver.backup, 'install')).toContain('kind: Subscription');
    await rig.must('diff', {});
    expect(stacks.forbidden()).toEqual([]);
  }, 1_800_000);

  test('killed after each write, installs the default stack', async () => {
    await stacks.set({});
    expect(await reconcileWithKills(rig, stacks, 'kuadrant')).toContain(`apply Kuadrant ${NS}/kuadrant`);
    await rig.must('diff', {});
    expect(stacks.forbidden()).toEqual([]);
  }, 1_800_000);
});
