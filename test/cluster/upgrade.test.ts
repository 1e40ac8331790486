import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { simulateOperators } from './support/operators';
import { GATEWAY_CRDS, KUADRANT_OPERATOR, NS, Rig, stubCrd } from './support/rig';
import { addUserResources, installWithHelm, installWithOlm, precious, simulateCsvCleanup } from './support/upstream';

const OLD = { version: '1.4.6' };
const KEYS = 'apikeys.devportal.kuadrant.io';
const KEYS_PATH = '/apis/devportal.kuadrant.io/v1alpha1/namespaces/default/apikeys';

async function withRig(body: (rig: Rig) => Promise<void>): Promise<void> {
  const rig = await Rig.start();
  const [stopOperators, stopOlm] = [simulateOperators(rig), simulateCsvCleanup(rig)];
  try {
    await body(rig);
  } finally {
    stopOlm();
    await stopOperators();
    await rig.cp.stop();
  }
}

/** An upgrade replaces the servers' pods, and must keep all the rest. */
const lasting = async (rig: Rig) =>
  Object.fromEntries(Object.entries(await precious(rig)).filter(([name]) => !/^(authorino|limitador)-/.test(name)));

const imageOf = async (rig: Rig): Promise<string> =>
  (await rig.get('Deployment', KUADRANT_OPERATOR)).spec.template.spec.containers[0].image;

/** An approved APIKey, an AuthConfig that only 1.4 takes, and the WasmPlugin of a gateway. */
async function addWhatAnUpgradeHurts({ cp }: Rig): Promise<void> {
  await cp.installCrds([stubCrd('WasmPlugin', 'extensions.istio.io', 'v1alpha1')]);
  const requestedBy = { userId: 'u', email: 'u@example.com' };
  const items = [
    {
      apiVersion: 'devportal.kuadrant.io/v1alpha1',
      kind: 'APIKey',
      metadata: { name: 'mobile' },
      spec: { apiProductRef: { name: 'toys' }, planTier: 'gold', useCase: 'An app', requestedBy },
    },
    {
      apiVersion: 'authorino.kuadrant.io/v1beta3',
      kind: 'AuthConfig',
      metadata: { name: 'loose' },
      spec: { hosts: ['a.example.com'], authentication: { proxy: { plain: { selector: 'a', expression: 'b' } } } },
    },
    {
      apiVersion: 'extensions.istio.io/v1alpha1',
      kind: 'WasmPlugin',
      metadata: { name: 'kuadrant-edge', labels: { 'kuadrant.io/managed': 'true' } },
    },
  ];
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await cp.kubectl(['create', '--namespace', 'default', '--filename', '-'], { input });
  const status = { phase: 'Approved', secretRef: { name: 'mobile', key: 'api_key' } };
  expect((await cp.request('PATCH', `${KEYS_PATH}/mobile/status`, { status })).status).toBe(200);
}

describeWith([...CONTROL_PLANE, 'helm', 'upstream'], "from upstream's Kuadrant 1.4 to 1.5", () => {
  test(
    'a Helm release is taken over, and the upgrade does what its preview said',
    () =>
      withRig(async (rig) => {
        await installWithHelm(rig, 'helm', '1.4.6');
        await addUserResources(rig);
        const before = await lasting(rig);
        expect((await rig.must('migrate', {}, '--dry-run')).stderr).toMatch(
          /upgrades Kuadrant from 1.4.6 to 1.5.2.*\n.*set version: 1.4.6 and migrate/,
        );
        await addWhatAnUpgradeHurts(rig);
        const migrated = await rig.must('migrate', OLD, '--yes');
        expect(migrated.stdout).toContain('The stack changes none of your settings.');
        expect(migrated.stderr).not.toMatch(/line-change|crd-change/);
        await rig.cp.run('helm', ['uninstall', 'kuadrant-operator', '--namespace', NS]);
        await rig.must('diff', OLD);

        const { status, stdout } = await rig.umbrella('preflight', {});
        expect(status).toBe(1);
        expect(stdout).toMatch(/drop status.canReadSecret, status.phase, status.secretRef from APIKey default\/mobile/);
        expect(stdout).toMatch(/APIKey default\/mobile would stop being valid: spec.secretRef: is required/);
        expect(stdout).toMatch(/AuthConfig default\/loose would stop being valid: .*exactly one of selector/);
        expect(stdout).toMatch(/no authentication and no limits.* WasmPlugin default\/kuadrant-edge/);
        expect(stdout).toContain(`--accept-loss ${KEYS}`);
        expect(stdout).toContain('Preflight failed: 1 error');

        // Neither the loss nor the gap is agreed to by the other's flag.
        expect((await rig.umbrella('apply', {}, '--yes')).status).toBe(1);
        expect((await rig.umbrella('apply', {}, '--accept-loss', KEYS)).stderr).toMatch(/Upgrade to .*\n.*no answer/);
        expect((await rig.cp.request('GET', `${KEYS_PATH}/mobile`)).body.status.phase).toBe('Approved');
        expect(await imageOf(rig)).toMatch(/:v1.4.6$/);

        await rig.must('apply', {}, '--accept-loss', KEYS, '--yes');
        expect(await imageOf(rig)).toMatch(/:v1.5.2$/);
        expect(await lasting(rig)).toMatchObject(before);
        await eventually('the key to lose its phase', async () => {
          const { body } = await rig.cp.request('GET', `${KEYS_PATH}/mobile`);
          return body.kind === 'APIKey' && body.status?.phase === undefined;
        });
        const edit = await rig.cp.request('PATCH', `${KEYS_PATH}/mobile`, { spec: { planTier: 'silver' } });
        expect(edit.body.message).toContain('spec.secretRef: Required value');
        expect((await rig.must('preflight', {})).stdout).not.toMatch(/line-change|crd-change/);
        expect((await rig.must('preflight', OLD)).stdout).toMatch(/downgrades Kuadrant from 1.5.2 to 1.4.6/);
      }),
    2 * START_TIMEOUT,
  );

  test(
    'an OLM install is taken over, and with nothing stored that suffers, the upgrade asks nothing',
    () =>
      withRig(async (rig) => {
        await rig.cp.installCrds(GATEWAY_CRDS);
        await rig.cp.installNeighbours('olm-v0/clusterserviceversions', 'olm-v0/subscriptions');
        await installWithOlm(rig, '1.4.6');
        await addUserResources(rig);
        const before = await lasting(rig);
        await rig.must('migrate', OLD, '--yes');
        expect(await rig.list('ClusterServiceVersion', NS)).toEqual([]);
        expect(await lasting(rig)).toEqual(before);

        const { stderr } = await rig.must('apply', {});
        expect(stderr).toContain('upgrades Kuadrant from 1.4.6 to 1.5.2');
        expect(stderr).not.toMatch(/crd-change|WasmPlugin/);
        expect(await imageOf(rig)).toMatch(/:v1.5.2$/);
        expect(await lasting(rig)).toMatchObject(before);
        await rig.must('diff', {});
      }),
    2 * START_TIMEOUT,
  );
});
