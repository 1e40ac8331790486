import { describeWith } from '../../support/needs';
import { find } from '../../support/stack';
import { BOARD, LOCAL_GPU, REMOTE_GPU, REMOTE_SWITCH, withEachFailure } from './devices';
import { affirms, decide } from './opa';
import { containerOf, filesOf, kbsConfigOf, MICROSERVICES, tenant, volumeOf, warned } from './support';

const REMOTE = { nvidia: { type: 'Remote' } } as const;
const LOCAL = { nvidia: { type: 'Local' } } as const;

test('the verifier reaches the program that appraises, in both shapes', () => {
  const nvidia = { type: 'Remote', verifierUrl: 'https://nras.example/"v4"' } as const;
  const expected = { nvidia_verifier: { type: 'Remote', verifier_url: nvidia.verifierUrl } };
  expect(kbsConfigOf(tenant({ nvidia })).attestation_service.verifier_config).toEqual(expected);
  const split = tenant({ nvidia, ...MICROSERVICES });
  expect(JSON.parse(filesOf(split)['as-config.json']!).verifier_config).toEqual(expected);
  expect(kbsConfigOf(split).attestation_service.verifier_config).toBeUndefined();
  expect(kbsConfigOf(tenant(LOCAL)).attestation_service.verifier_config).toEqual({
    nvidia_verifier: { type: 'Local' },
  });
  expect(warned(REMOTE)).toEqual([]);
});

describe('the policy for devices', () => {
  test("is laid over a writable folder, so that processors keep Trustee's own", () => {
    const objects = tenant({ ...REMOTE, ...MICROSERVICES });
    const folder = '/opt/confidential-containers/storage/attestation_service_policy';
    expect(containerOf(objects, 'as').volumeMounts.slice(-4)).toEqual([
      { name: 'built-in-policies', mountPath: folder },
      ...['gpu', 'switch', 'ppcie'].map((device) => ({
        name: 'config',
        mountPath: `${folder}/default_${device}.rego`,
        subPath: 'device-policy.rego',
      })),
    ]);
    expect(volumeOf(objects, 'built-in-policies').emptyDir).toBeDefined();
  });

  test("never replaces the user's own unasked", () => {
    const attestationPolicy = { configMapRef: { name: 'mine', key: 'policy' } };
    const theirs = tenant({ ...REMOTE, attestationPolicy });
    expect(filesOf(theirs)['device-policy.rego']).toBeUndefined();
    expect(volumeOf(theirs, 'attestation-policy')).toEqual(
      volumeOf(tenant({ attestationPolicy }), 'attestation-policy'),
    );

    const asked = tenant({ nvidia: { type: 'Remote', defaultPolicy: true }, attestationPolicy });
    const sources = volumeOf(asked, 'attestation-policy').projected.sources;
    expect(sources.map(({ configMap }: any) => [configMap.name, configMap.items.map(({ key }: any) => key)])).toEqual([
      ['mine', ['policy']],
      ['trustee-config', Array(3).fill('device-policy.rego')],
    ]);
  });
});

test.each<[object, object, number[]]>([
  [REMOTE, {}, [443]],
  [{ nvidia: { type: 'Remote', verifierUrl: 'https://nras.example:8443/v4:1' } }, {}, [443, 8443]],
  [{ nvidia: { type: 'Remote', verifierUrl: 'http://[2001:db8::1]/v4' } }, {}, [443, 80]],
  [REMOTE, { nvidia: false }, []],
  [{ ...REMOTE, proxy: { httpsProxy: 'http://proxy.example:3128' } }, {}, []],
  [LOCAL, {}, []],
])('narrowed egress of %j with %j opens %j', (options, policy, ports) => {
  const objects = tenant({ ...options, networkPolicy: { egress: [], dns: false, ...policy } });
  const { egress = [] } = find(objects, 'NetworkPolicy').spec;
  expect(egress.flatMap((rule: any) => rule.ports.map(({ port }: any) => port))).toEqual(ports);
});

describeWith(['opa'], 'the default policy', () => {
  async function affirmed(options: Parameters<typeof tenant>[0], devices: readonly object[], values = {}) {
    const inputs = devices.map((nvidia) => ({ nvidia }));
    return (await decide(filesOf(tenant(options))['device-policy.rego']!, 'trust_claims', inputs, { values })).map(
      affirms,
    );
  }

  test('of the remote verifier affirms a sound GPU, switch and board, and no other evidence', async () => {
    const devices = [REMOTE_GPU, REMOTE_SWITCH, BOARD, { ...BOARD, gpu_count: 7 }, LOCAL_GPU, {}];
    expect(await affirmed(REMOTE, devices)).toEqual([true, true, true, false, false, false]);
  });

  test('of the remote verifier refuses a device that fails any one check', async () => {
    const failures = [REMOTE_GPU, REMOTE_SWITCH].flatMap(withEachFailure);
    const verdicts = await affirmed(
      REMOTE,
      failures.map(([, claims]) => claims),
    );
    expect(verdicts.length).toBeGreaterThan(60);
    expect(failures.filter((_, index) => verdicts[index]).map(([name]) => name)).toEqual([]);
  });

  test('of the remote verifier holds a device to the versions that are listed', async () => {
    const devices = [REMOTE_GPU, REMOTE_SWITCH];
    const driver = { allowed_driver_versions: ['575.28'] };
    expect(await affirmed(REMOTE, devices, { ...driver, allowed_switch_bios_versions: ['1'] })).toEqual([true, false]);
    expect(await affirmed(REMOTE, devices, { ...driver, allowed_vbios_versions: ['1'] })).toEqual([false, true]);
    expect(await affirmed(REMOTE, devices, { allowed_driver_versions: [] })).toEqual([false, true]);
  });

  test('of the local verifier affirms a GPU only when it matches one whole set of measurements', async () => {
    const measured = (measurements: object) => ({ ...LOCAL_GPU, measurements });
    const nvidia_measurements = [{ 5: 'a5', 6: 'a6' }, { 5: 'b5', 6: 'b6' }, {}];
    const devices = [
      LOCAL_GPU,
      measured({ 5: 'b5', 6: 'b6' }),
      measured({ 5: 'a5', 6: 'b6' }),
      measured({ 5: 'a5' }),
      { ...LOCAL_GPU, arch: 'Blackwell' },
      REMOTE_GPU,
    ];
    expect(await affirmed(LOCAL, devices, { nvidia_measurements })).toEqual([true, true, false, false, false, false]);
    expect(await affirmed(LOCAL, [LOCAL_GPU])).toEqual([false]);
    expect(await affirmed(LOCAL, [LOCAL_GPU], { nvidia_measurements, allowed_driver_versions: ['1'] })).toEqual([
      false,
    ]);
  });
});
