import { join } from 'node:path';
import { migrate } from '../../src/cluster/migrate';
import { backupFile } from '../../src/cluster/migrate/backup';
import type { Session } from '../../src/cluster/session';
import { scratch } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { planOf } from '../support/stack';
import { simulateOperators } from './support/operators';
import { GATEWAY_CRDS, KUADRANT_OPERATOR, NS, Rig } from './support/rig';
import { addUserResources, installWithOlm, precious, simulateCsvCleanup } from './support/upstream';

async function withOlm(body: (rig: Rig) => Promise<void>): Promise<void> {
  const rig = await Rig.start();
  const [stopOperators, stopOlm] = [simulateOperators(rig), simulateCsvCleanup(rig)];
  try {
    await rig.cp.installCrds(GATEWAY_CRDS);
    await rig.cp.installNeighbours('olm-v0/clusterserviceversions', 'olm-v0/subscriptions');
    await installWithOlm(rig);
    await addUserResources(rig);
    await body(rig);
  } finally {
    stopOlm();
    await stopOperators();
    await rig.cp.stop();
  }
}

/** Makes the role by which OLM lets those who may edit a namespace write a CRD's resources. */
async function aggregate(rig: Rig, crd: string): Promise<string> {
  const { apiVersion, kind, metadata } = await rig.get('CustomResourceDefinition', crd);
  const labels = { 'olm.opgroup.permissions/aggregate-to-1a2b-edit': 'true', 'olm.managed': 'true' };
  const ownerReferences = [{ apiVersion, kind, name: crd, uid: metadata.uid }];
  await rig.create({ kind: 'ClusterRole', metadata: { name: `${crd}-v1-edit`, labels, ownerReferences } }, 'olm');
  return `${crd}-v1-edit`;
}

/** Whether each running operator may still do its work. */
async function unauthorized(rig: Rig): Promise<string[]> {
  const work = {
    [KUADRANT_OPERATOR]: ['kuadrant.io', 'authpolicies'],
    'authorino-operator': ['operator.authorino.kuadrant.io', 'authorinos'],
    'limitador-operator-controller-manager': ['limitador.kuadrant.io', 'limitadors'],
    'dns-operator-controller-manager': ['kuadrant.io', 'dnsrecords'],
  };
  const denied = await Promise.all(
    Object.entries(work).map(async ([account, [group, resource]]) => {
      const spec = {
        user: `system:serviceaccount:${NS}:${account}`,
        resourceAttributes: { verb: 'list', group, resource },
      };
      const { body } = await rig.cp.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
      return body.status.allowed ? [] : account;
    }),
  );
  return [...denied.flat(), ...((await rig.get('ClusterRole', 'authorino-manager-role')) ? [] : ['authorino'])];
}

describeWith([...CONTROL_PLANE, 'upstream'], 'migrate from OLM v0', () => {
  let uninterrupted: Record<string, unknown>;

  test(
    "keeps every policy and pod, lists the Subscription's settings, and leaves no trace of OLM",
    () =>
      withOlm(async (rig) => {
        const before = await precious(rig);
        expect((await rig.umbrella('preflight', {})).stdout).toMatch(/CRDs .* belong to OLM \(kuadrant-operator/);
        const [role, foreign] = [
          await aggregate(rig, 'authpolicies.kuadrant.io'),
          await aggregate(rig, 'gateways.gateway.networking.k8s.io'),
        ];
        const { stdout, stderr } = await rig.must('migrate', {}, '--yes');
        expect(stdout).toMatch(new RegExp(`ClusterRoles of OLM stay.*\\n  ${role}\\n  To end that`));
        await rig.cp.kubectl(['delete', 'clusterrole', role, foreign]);
        expect(stdout).toContain('env[HTTPS_PROXY].value: "http://proxy.example.com" is removed');
        expect(stdout).not.toContain('OPERATOR_CONDITION_NAME');
        expect(/deleted Subscription (\S+)/.exec(stderr)?.[1]).toBe(`${NS}/kuadrant`);
        expect(await precious(rig)).toEqual(before);
        expect(await unauthorized(rig)).toEqual([]);

        uninterrupted = await rig.state();
        const ours = Object.entries(uninterrupted).filter(
          ([name]) => !/operators\.coreos\.com$|^ClusterServiceVersion default/.test(name),
        );
        const traces = ours.filter((entry) =>
          /"olm\.|operators\.coreos\.com\/|operatorframework|OPERATOR_CONDITION|generated\d|ClusterServiceVersion/.test(
            JSON.stringify(entry),
          ),
        );
        expect(traces.map(([name]) => name)).toEqual([]);
        expect((await rig.get('ConfigMap', 'dns-operator-controller-env')).data).toEqual({ PROVIDER: 'aws' });
        await rig.must('diff', {});

        // A field that the old install also set can leave the stack again.
        await rig.must('apply', { limitador: { verbosity: 2 } });
        await rig.must('apply', {});
        expect((await rig.get('Limitador', 'limitador')).spec).not.toHaveProperty('verbosity');
      }),
    START_TIMEOUT,
  );

  test(
    'killed after each write in turn, it ends in the same state, with endpoints and permissions throughout',
    () =>
      withOlm(async (rig) => {
        const before = await precious(rig);
        const options = { dryRun: false, toHelm: false, report: () => undefined, show: () => undefined };
        const run = (session: Session) =>
          migrate(session, { ...options, backup: backupFile(join(scratch(), 'saved.yaml')) });
        const writes = await rig.killAfterEachWrite(planOf(), run, async (write) => {
          const faults = [...(await rig.servicesWithoutPods()), ...(await unauthorized(rig))];
          expect({ write, faults }).toEqual({ write, faults: [] });
        });
        expect(writes.length).toBeGreaterThan(100);
        expect(await precious(rig)).toEqual(before);
        expect(await rig.state()).toEqual(uninterrupted);
        await eventually('the old pods to go', async () => (await rig.list('Pod', NS)).length === 6);
      }),
    3 * START_TIMEOUT,
  );
});
