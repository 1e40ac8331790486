import { Resource } from '../../src';
import { apply } from '../../src/cluster/apply';
import { uninstall } from '../../src/cluster/uninstall';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { planOf } from '../support/stack';
import { ownerRef, simulateOperators } from './support/operators';
import { CERT_MANAGER_CRDS, GATEWAY_CRDS, KUADRANT_OPERATOR, NS, POLICIES, policy, Rig } from './support/rig';

const ignore = () => undefined;
const OPTIONS = { limitador: { storage: { disk: {} } }, trustee: { tenants: [{ name: 'tenant-a' }] } };
const plan = () => planOf(OPTIONS, (stack) => new Resource(stack, 'fair', POLICIES[1]!));

describeWith(CONTROL_PLANE, 'uninstall', () => {
  let rig: Rig;
  let stopOperators: () => Promise<void>;
  beforeAll(async () => {
    rig = await Rig.start();
    await rig.cp.installCrds([...GATEWAY_CRDS, ...CERT_MANAGER_CRDS]);
    stopOperators = simulateOperators(rig);
  }, START_TIMEOUT);
  afterAll(async () => {
    await stopOperators?.();
    await rig?.cp.stop();
  });

  const install = () => rig.session(plan(), undefined, (session) => apply(session, ignore));
  async function data(): Promise<string[]> {
    const kinds = [
      'CustomResourceDefinition',
      'Namespace',
      'AuthPolicy',
      'RateLimitPolicy',
      'DNSPolicy',
      'DNSRecord',
      'PersistentVolumeClaim',
      'Secret',
    ];
    const all = (await Promise.all(kinds.map((kind) => rig.list(kind)))).flat();
    return all.map(
      ({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.uid} ${metadata.deletionTimestamp ?? ''}`,
    );
  }
  let [installed, uninstalled]: Record<string, unknown>[] = [];
  let before: string[];

  test(
    'an install that is killed after each write in turn has nothing left to do',
    async () => {
      const writes = await rig.killAfterEachWrite(plan(), (session) => apply(session, ignore));
      expect(writes).toHaveLength(plan().objects.length + 1);
      await rig.create(POLICIES[0]);
      const dns = await rig.create(policy('DNSPolicy', 'names', { providerRefs: [{ name: 'aws' }] }));
      const spec = { rootHost: 'a.example.com', providerRef: { name: 'aws' } };
      await rig.create({
        kind: 'DNSRecord',
        metadata: { name: 'a', namespace: 'default', ownerReferences: [ownerRef(dns)] },
        spec,
      });
      await rig.create({ kind: 'Secret', metadata: { name: 'brokered', namespace: 'tenant-a' } });
      await eventually('the operators', async () => {
        const [record, limitador] = [
          await rig.get('DNSRecord', 'a', 'default'),
          await rig.get('Limitador', 'limitador'),
        ];
        return (
          record.metadata.finalizers &&
          limitador.metadata.ownerReferences &&
          (await rig.list('PersistentVolumeClaim')).length
        );
      });
      [installed, before] = [await rig.state(), await data()];
    },
    START_TIMEOUT,
  );

  test('it asks first, and refuses a purge that would take along what is not named', async () => {
    expect((await rig.must('uninstall', OPTIONS, '--dry-run')).stdout).toMatch(
      /keep \(unless --purge volumes\): PersistentVolumeClaim/,
    );
    expect((await rig.umbrella('uninstall', OPTIONS)).status).toBe(2);
    const refusal = async (purge: string) =>
      (await rig.umbrella('uninstall', OPTIONS, '--yes', '--purge', purge)).stderr;
    expect(await refusal('crds')).toMatch(/DNS provider, through: DNSRecord default\/a[^]*Add dns-records/);
    expect(await refusal('crds,dns-records')).toMatch(/AuthPolicy default\/login[^]*Add policies/);
    expect(await refusal('namespaces')).toMatch(/limitador-limitador[^]*Add volumes/);
    expect(await refusal('everything')).toContain('Choose from: policies');
    expect(await rig.state()).toEqual(installed);
  });

  test('a finalizer that does not finish stops it, with the controllers in place', async () => {
    await rig.patch('Kuadrant', 'kuadrant', {
      metadata: { finalizers: ['kuadrant.io/developerportal', 'example.com/slow'] },
    });
    // On a busy machine, so short a timeout can also end an earlier wait.
    const { status, stderr } = await eventually('the uninstall to reach Kuadrant', async () => {
      const outcome = await rig.umbrella('uninstall', OPTIONS, '--yes', '--timeout', '3s');
      return /Gave up.*\s+Kuadrant .*finalizers: example/.test(outcome.stderr) ? outcome : undefined;
    });
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/Kuadrant kuadrant-system\/kuadrant to be deleted \(finalizers: example.com\/slow\)/),
    ]);
    expect(await rig.get('Deployment', KUADRANT_OPERATOR)).toBeDefined();
    await rig.patch('Kuadrant', 'kuadrant', { metadata: { finalizers: null } });
  });

  test('it removes the rest, and keeps CRDs, policies, DNS records, namespaces and the claim', async () => {
    expect((await rig.must('uninstall', OPTIONS, '--yes')).stdout).toMatch(
      /cannot be deleted while their operators are gone: DNSRecord/,
    );
    await eventually('the workloads to go', async () => (await rig.list('Deployment')).length === 0);
    expect(await data()).toEqual(before);
    uninstalled = await rig.state();
    expect(
      Object.keys(uninstalled).filter((name) => /^(ClusterRole|Role|Service |Authorino|Limitador|Kuadrant)/.test(name)),
    ).toEqual([]);
    expect((await rig.must('uninstall', OPTIONS)).stdout).toContain('Nothing that umbrella applied');
    expect((await rig.umbrella('uninstall', OPTIONS, '--yes', '--purge', 'dns-records')).stderr).toContain(
      'The operators are gone',
    );
  });

  test('an uninterrupted reinstall adopts what was kept, and ends as the interrupted install did', async () => {
    await install();
    await eventually('the operators', async () => (await rig.get('Limitador', 'limitador')).metadata.ownerReferences);
    const withoutClaim = (state: object) =>
      Object.entries(state).filter(([name]) => !/^PersistentVolumeClaim|umbrella-/.test(name));
    expect(withoutClaim(await rig.state())).toEqual(withoutClaim(installed!));
    expect(await data()).toEqual(before);
  });

  test(
    'killed after each write in turn, it ends in the same state',
    async () => {
      const writes = await rig.killAfterEachWrite(plan(), (session) => uninstall(session, new Set(), false, ignore));
      expect(writes.length).toBeGreaterThan(50);
      await eventually('the workloads to go', async () => (await rig.list('Deployment')).length === 0);
      expect(await rig.state()).toEqual(uninstalled);
      expect(await data()).toEqual(before);
    },
    START_TIMEOUT,
  );

  test('a full purge leaves nothing, and lets the DNS operator finish first', async () => {
    await install();
    const { stderr } = await rig.must(
      'uninstall',
      OPTIONS,
      '--yes',
      '--purge',
      'policies,dns-records,volumes',
      '--purge',
      'tenants,namespaces,crds',
    );
    expect(stderr.indexOf('deleted DNSRecord')).toBeLessThan(stderr.indexOf(`deleted Deployment ${NS}/dns-operator`));
    expect(Object.keys(await rig.state()).filter((name) => /kuadrant|tenant|umbrella/.test(name))).toEqual([]);
  });
});
