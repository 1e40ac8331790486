import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { migrate } from '../../src/cluster/migrate';
import { backupFile } from '../../src/cluster/migrate/backup';
import type { Session } from '../../src/cluster/session';
import { scratch } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { planOf } from '../support/stack';
import { simulateOperators } from './support/operators';
import { KUADRANT_OPERATOR, LIMITADOR_OPERATOR, NS, Rig } from './support/rig';
import { addUserResources, installWithHelm, precious } from './support/upstream';

/** Runs `body` on a cluster where Helm has installed upstream's chart. */
async function withUpstream(helm: string, body: (rig: Rig) => Promise<void>): Promise<void> {
  const rig = await Rig.start();
  const stop = simulateOperators(rig);
  try {
    await installWithHelm(rig, helm);
    await addUserResources(rig);
    await body(rig);
  } finally {
    await stop();
    await rig.cp.stop();
  }
}

const uids = async (rig: Rig) =>
  Object.fromEntries((await rig.list('Deployment', NS)).map(({ metadata }) => [metadata.name, metadata.uid]));

describeWith([...CONTROL_PLANE, 'helm', 'helm3', 'upstream'], "migrate from upstream's Helm release", () => {
  let uninterrupted: Record<string, unknown>;

  test(
    'keeps every policy, pod and endpoint, and helm uninstall then deletes nothing of ours',
    () =>
      withUpstream('helm', async (rig) => {
        const [before, deployments, untouched] = [await precious(rig), await uids(rig), await rig.state()];
        const refused = await rig.umbrella('apply', {});
        expect(refused.stderr).toMatch(/18 CRDs .* belong to the Helm release kuadrant-system\/kuadrant-operator/);
        expect(refused.stderr).toMatch(new RegExp(`${LIMITADOR_OPERATOR}: spec.selector: .* immutable`));
        const steps = await rig.must('migrate', { authorino: { logLevel: 'info' }, version: '1.5.1' }, '--dry-run');
        expect(steps.stdout).toContain('spec.logLevel: "debug" becomes "info"');
        expect(steps.stdout).toMatch(/image: ".*:v1.5.2" becomes ".*:v1.5.1"/);
        expect(readdirSync(steps.cwd)).toEqual(['umbrella.json']);
        expect(await rig.umbrella('migrate', {})).toMatchObject({
          status: 2,
          stderr: expect.stringContaining('--yes'),
        });
        expect(await rig.state()).toEqual(untouched);

        const gaps: string[] = [];
        const stopWatching = rig.cp.api.watch(
          `/apis/discovery.k8s.io/v1/namespaces/${NS}/endpointslices`,
          (type, slice) => {
            if (type === 'MODIFIED' && !slice.endpoints?.some(({ conditions }: any) => conditions.ready))
              gaps.push(slice.metadata.name);
          },
        );
        const { stdout, cwd } = await rig.must('migrate', {}, '--yes', '--backup', 'saved.yaml');
        stopWatching();
        expect(gaps).toEqual([]);
        expect(stdout).toContain('The stack changes none of your settings.');
        expect(stdout).toMatch(/stay as they are:[^]*data.PROVIDER[^]*spec.logLevel/);
        expect(stdout).toContain(`Limitador ${NS}/limitador: spec.verbosity\n`);
        expect(stdout).toContain(`You can now run: helm uninstall kuadrant-operator --namespace ${NS}`);
        expect(stdout.match(/was away for \d+\.\ds/g)).toHaveLength(4);
        expect(await precious(rig)).toEqual(before);
        const after = await uids(rig);
        expect(Object.keys(after).filter((name) => after[name] !== deployments[name])).toEqual([LIMITADOR_OPERATOR]);
        await eventually('the old pods to go', async () => (await rig.list('Pod', NS)).length === 6);
        uninterrupted = await rig.state();

        await rig.cp.run('helm', ['uninstall', 'kuadrant-operator', '--namespace', NS]);
        expect(await precious(rig)).toEqual(before);
        await rig.must('diff', {});
        expect((await rig.must('migrate', {})).stdout).toContain('nothing left');
        const { metadata } = await rig.get('Deployment', KUADRANT_OPERATOR);
        expect(JSON.stringify(metadata)).not.toMatch(/helm/i);

        const backup = join(cwd, 'saved.yaml');
        expect(statSync(backup).mode & 0o077).toBe(0);
        expect(readFileSync(backup, 'utf8')).not.toMatch(/uid:|ownerReferences|resourceVersion/);
        await rig.delete('AuthPolicy', 'login', 'default');
        await rig.cp.kubectl(['apply', '--server-side', '--filename', backup]);
        expect((await rig.get('AuthPolicy', 'login', 'default')).spec).toEqual(
          (before['AuthPolicy login'] as any).spec,
        );
      }),
    START_TIMEOUT,
  );

  // Helm 3 writes client-side and Helm 4 server-side, so equal results also show that neither leaves a field behind.
  test(
    'killed after each write in turn, it ends in the same state, with every Service served throughout',
    () =>
      withUpstream('helm3', async (rig) => {
        const before = await precious(rig);
        const options = { dryRun: false, toHelm: false, report: () => undefined, show: () => undefined };
        const run = (session: Session) =>
          migrate(session, { ...options, backup: backupFile(join(scratch(), 'saved.yaml')) });
        const writes = await rig.killAfterEachWrite(planOf(), run, async (write) => {
          expect({ write, unserved: await rig.servicesWithoutPods() }).toEqual({ write, unserved: [] });
        });
        expect(writes.length).toBeGreaterThan(100);
        expect(writes.filter((write) => write.startsWith('delete') && !write.includes('ReplicaSet'))).toEqual([
          `delete Deployment ${NS}/${LIMITADOR_OPERATOR}`,
        ]);
        expect(await precious(rig)).toEqual(before);
        expect(await rig.state()).toEqual(uninterrupted);
        await eventually('the old pods to go', async () => (await rig.list('Pod', NS)).length === 6);

        await rig.cp.run('helm3', ['rollback', 'kuadrant-operator', '1', '--namespace', NS]);
        await rig.cp.run('helm3', ['uninstall', 'kuadrant-operator', '--namespace', NS]);
        expect(await precious(rig)).toEqual(before);
        await rig.must('diff', {});
      }),
    3 * START_TIMEOUT,
  );
});
