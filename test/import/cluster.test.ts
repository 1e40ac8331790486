import { join } from 'node:path';
import { parse } from 'yaml';
import { ownerRef } from '../cluster/support/operators';
import { CERT_MANAGER_CRDS, GATEWAY_CRDS, KUADRANT_OPERATOR, NS, POLICIES, Rig } from '../cluster/support/rig';
import { installWithHelm, installWithOlm } from '../cluster/support/upstream';
import { readTree, scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { manifestsOf } from '../support/stack';

const INSTALLERS = {
  Helm: (rig: Rig) => installWithHelm(rig, 'helm'),
  async OLM(rig: Rig) {
    await rig.cp.installCrds(GATEWAY_CRDS);
    await rig.cp.installNeighbours('olm-v0/clusterserviceversions', 'olm-v0/subscriptions');
    await installWithOlm(rig);
  },
};

/** What the operators would make, and what a user has changed since. */
async function useIt(rig: Rig): Promise<void> {
  const create = (object: object, manager?: string) => eventually('the CRD', () => rig.create(object, manager));
  const kuadrant = await create({ kind: 'Kuadrant', metadata: { name: 'kuadrant-sample', namespace: NS }, spec: {} });
  const metadata = (name: string, owner = kuadrant) => ({ name, namespace: NS, ownerReferences: [ownerRef(owner)] });
  const off = { tls: { enabled: false } };
  const spec = { clusterWide: true, supersedingHostSubsets: true, listener: off, oidcServer: off, volumes: {} };
  const authorino = await create({ kind: 'Authorino', metadata: metadata('authorino'), spec }, 'manager');
  const limits = [{ namespace: 'default/edge', max_value: 5, seconds: 10, conditions: [], variables: [] }];
  await create({ kind: 'Limitador', metadata: metadata('limitador'), spec: { limits } }, 'manager');
  const service = {
    kind: 'Service',
    metadata: metadata('authorino-authorino-oidc', authorino),
    spec: { ports: [{ port: 1 }] },
  };
  await create(service, 'manager');
  for (const policy of POLICIES) await create(policy);

  const kubectl = (line: string, ...more: string[]) => rig.cp.kubectl(['-n', NS, ...line.split(' '), ...more]);
  const patch = (target: string, change: object) => kubectl(`patch ${target} --type merge -p`, JSON.stringify(change));
  await kubectl(`set env deployment/${KUADRANT_OPERATOR} RATELIMIT_SERVICE_FAILURE_MODE=deny`);
  await kubectl('annotate service authorino-authorino-oidc example.com/a=b');
  await patch('deployment authorino-operator', {
    spec: { replicas: 2, template: { spec: { hostAliases: [{ ip: '10.0.0.7' }] } } },
  });
  await patch('authorino authorino', { spec: { logLevel: 'debug' } });
  await patch('limitador limitador', { spec: { storage: { disk: {} } } });
  await patch('configmap dns-operator-controller-env', { data: { PROVIDER: 'aws' } });
}

describeWith(CONTROL_PLANE, 'import --from-cluster', () => {
  test(
    'of servers in direct mode and of tenants finds their options, and no patch for what the server filled in',
    async () => {
      const direct = { enabled: true, mode: 'direct' };
      const options = {
        kuadrantOperator: { enabled: false },
        authorino: { ...direct, autoscaling: { maxReplicas: 3 } },
        limitador: { ...direct, storage: { disk: {} } },
        trustee: { tenants: [{ name: 'a', replicas: 2, secrets: [{ name: 'keys' }], service: { type: 'NodePort' } }] },
      };
      const rig = await Rig.start({ controllers: false });
      try {
        await rig.cp.installCrds(CERT_MANAGER_CRDS);
        const items = manifestsOf(options as never);
        const folder = scratch({ 'all.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
        await rig.cp.kubectl(['create', '-f', join(folder, 'all.json')]);
        const cwd = scratch();
        const outcome = await umbrella(['import', '--from-cluster', '-o', '.', '--kubeconfig', rig.cp.kubeconfig], {
          cwd,
        });
        expect(outcome).toMatchObject({ status: 0 });
        const { 'umbrella.yaml': source, ...others } = readTree(cwd);
        expect([parse(source!), others]).toEqual([
          { formatVersion: 1, version: '1.5.2', namespace: NS, ...options },
          {},
        ]);
      } finally {
        await rig.cp.stop();
      }
    },
    START_TIMEOUT * 2,
  );
});

describeWith([...CONTROL_PLANE, 'helm', 'upstream'], 'import --from-cluster', () => {
  test.each(['Helm', 'OLM'] as const)(
    'of an install by %s only reads, and leaves migrate no setting to report',
    async (installer) => {
      const rig = await Rig.start({ controllers: false, audit: true });
      try {
        await INSTALLERS[installer](rig);
        await useIt(rig);
        const cwd = scratch();
        const run = (...args: string[]) => umbrella([...args, '--kubeconfig', rig.cp.kubeconfig], { cwd });
        const before = rig.cp.auditLog().length;
        const outcome = await run('import', '--from-cluster', '--out', '.');
        expect(outcome).toMatchObject({ status: 0 });
        const requests = rig.cp
          .auditLog()
          .slice(before)
          .filter(({ userAgent }) => /umbrella/.test(userAgent ?? ''));
        expect(new Set(requests.map(({ verb }) => verb))).toEqual(new Set(['get', 'list']));
        expect(JSON.stringify(requests)).not.toContain('secrets');

        const tree = readTree(cwd);
        expect(parse(tree['umbrella.yaml']!)).toMatchObject({
          version: '1.5.2',
          kuadrantOperator: { resource: { name: 'kuadrant-sample' }, services: { ratelimit: { failureMode: 'deny' } } },
          authorino: { logLevel: 'debug', operator: { replicas: 2 } },
          limitador: { storage: { disk: {} } },
          patches: [{ name: 'authorino-operator' }, { name: 'dns-operator-controller-env' }],
        });
        expect(Object.keys(tree).filter((name) => name.startsWith('manifests/'))).toHaveLength(POLICIES.length);
        expect(tree['IMPORT-NOTES.md']).toContain('metadata.annotations.example.com/a is "b"');
        expect(tree['IMPORT-NOTES.md']).not.toMatch(/logLevel|storage/);

        const migration = await run('migrate', '--dry-run');
        expect(migration).toMatchObject({
          status: 0,
          stdout: expect.stringContaining('changes none of your settings'),
        });
        expect(migration.stdout).not.toContain('not in the stack');
      } finally {
        await rig.cp.stop();
      }
    },
    START_TIMEOUT * 2,
  );
});
