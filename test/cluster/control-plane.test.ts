import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { containerOf, finalShape, releaseOf, upstreamRelease } from '../components/release/support';
import { simulateOperators } from './support/operators';
import { GATEWAY_CRDS, KUADRANT_OPERATOR, LIMITADOR_OPERATOR, NS, Rig } from './support/rig';

const DNS_OPERATOR = 'dns-operator-controller-manager';
const SETTINGS = 'dns-operator-controller-env';

/** Does what Kuadrant 1.6 does when it starts, with the children of 1.5.2's chart. The real one runs in test/live. */
async function startControlPlaneOperator(rig: Rig): Promise<void> {
  const isNew = async () => containerOf(await rig.get('Deployment', KUADRANT_OPERATOR)).image.endsWith('v1.6.0');
  await eventually('the operator of 1.6', isNew, 200_000);
  const items = upstreamRelease('1.5.2').filter(({ metadata }) =>
    /^(authorino|limitador|dns-operator)/.test(metadata.name),
  );
  for (const { metadata } of items)
    metadata.labels = { ...metadata.labels, 'app.kubernetes.io/managed-by': 'kuadrant-operator' };
  const plane = { apiVersion: 'kuadrant.io/v1alpha1', kind: 'KuadrantControlPlane', metadata: { name: 'default' } };
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [...items, plane] });
  await rig.cp.kubectl(
    ['apply', '--server-side', '--force-conflicts', '--field-manager=kuadrant-operator', '-f', '-'],
    { input },
  );
  const ready = {
    type: 'Ready',
    status: 'True',
    reason: 'Healthy',
    message: '',
    lastTransitionTime: '2026-01-01T00:00:00Z',
  };
  const path = '/apis/kuadrant.io/v1alpha1/kuadrantcontrolplanes/default/status';
  expect((await rig.cp.request('PATCH', path, { status: { conditions: [ready] } })).status).toBe(200);
}

describeWith([...CONTROL_PLANE, 'upstream'], 'a Kuadrant that deploys the other operators', () => {
  const release = releaseOf(finalShape());
  const dnsOperator = { insecureHealthChecks: false };
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start();
    await rig.cp.installCrds(GATEWAY_CRDS);
  }, START_TIMEOUT);
  afterAll(() => rig?.cp.stop());

  test('can be installed where the CRDs of its children are still to come', async () => {
    expect(await rig.umbrella('preflight', { release })).toMatchObject({ status: 0 });
    expect(await rig.umbrella('migrate', { release }, '--yes')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('cannot also be that upgrade'),
    });
    expect(await rig.umbrella('diff', { release })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('kind: Limitador'),
    });
  });

  test('takes ours over, with nothing deleted but the Deployment whose selector it could not change', async () => {
    await rig.must('apply', { dnsOperator: { ...dnsOperator, nodeSelector: { a: 'b' } } }, '--no-wait');
    const stop = simulateOperators(rig);
    const kinds = [
      'CustomResourceDefinition',
      'ClusterRole',
      'ServiceAccount',
      'Service',
      'Deployment',
      'Authorino',
      'Limitador',
    ];
    const all = async () => (await Promise.all(kinds.map((kind) => rig.list(kind)))).flat();
    try {
      const before = await all();
      const [{ stdout, stderr }] = await Promise.all([
        rig.must('apply', { release, dnsOperator }, '--yes'),
        startControlPlaneOperator(rig),
      ]);
      expect(stderr + stdout).toMatch(/recreated Deployment[^]*handed Deployment[^]* 0 pruned/);
      const after = new Set((await all()).map(({ metadata }) => metadata.uid));
      expect(before.filter(({ metadata }) => !after.has(metadata.uid))).toMatchObject([
        { kind: 'Deployment', metadata: { name: LIMITADOR_OPERATOR } },
      ]);
      expect((await rig.list('ReplicaSet', NS)).filter(({ metadata }) => !metadata.ownerReferences?.length)).toEqual(
        [],
      );

      const dns = await rig.get('Deployment', DNS_OPERATOR);
      expect([dns.spec.template.spec.nodeSelector, dns.metadata.annotations['cdk8s-umbrella/inventory']]).toEqual([
        undefined,
        undefined,
      ]);
      expect((await rig.get('ConfigMap', SETTINGS)).data).toEqual({ INSECURE_HEALTH_CHECKS: 'false' });
      await rig.must('diff', { release, dnsOperator });

      // The operator reads its settings only at start.
      const changed = await rig.must('apply', { release, dnsOperator: { group: 'a' }, imagePullSecrets: ['pull'] });
      expect(changed.stderr).toContain(`restarted Deployment ${NS}/${DNS_OPERATOR}`);
      await rig.must('apply', { release });
      expect(await rig.get('ConfigMap', SETTINGS)).not.toHaveProperty('data');
      expect(await rig.get('ServiceAccount', DNS_OPERATOR)).not.toHaveProperty('imagePullSecrets');
    } finally {
      await stop();
    }
  }, 400_000);
});
