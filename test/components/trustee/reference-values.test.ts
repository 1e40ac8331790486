import { find } from '../../support/stack';
import { filesOf, kbsConfigOf, MICROSERVICES, refused, SNP, tenant, volumeOf, warnings } from './support';

const configMapRef = { name: 'measured' };
const said = (options: object) => warnings(options).map(({ message, remedy }) => `${message}. ${remedy}`);
const lists = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, ['1']]));
const AZURE_SNP = lists(
  'measurement snp_pcr11 tcb_bootloader tcb_microcode tcb_snp tcb_tee ' +
    'smt_enabled tsme_enabled abi_major abi_minor single_socket smt_allowed',
);
const policy = (body: string) => ({ attestationPolicy: { rego: `package policy\nok if ${body}` } });

describe('from a ConfigMap', () => {
  test('it is mounted and never written, and need not exist yet', () => {
    const objects = tenant({ referenceValues: { configMapRef } });
    expect(volumeOf(objects, 'reference-values').projected.sources).toEqual([
      { configMap: { name: 'measured', optional: true } },
    ]);
    expect(objects.filter(({ kind }) => kind === 'ConfigMap').map(({ metadata }) => metadata.name)).toEqual([
      'trustee-config',
    ]);
  });

  test("the stack's own values are laid over it", () => {
    const objects = tenant({ referenceValues: { configMapRef, snp_tee_svn: [0] } });
    const { sources } = volumeOf(objects, 'reference-values').projected;
    expect(sources.map(({ configMap }: any) => configMap.name)).toEqual(['measured', 'trustee-reference-values']);
    expect(Object.keys(find(objects, 'ConfigMap', 'trustee-reference-values').data)).toEqual(['snp_tee_svn']);
  });

  test('with a key, that one file is the store', () => {
    const referenceValues = { configMapRef: { ...configMapRef, key: 'all' } };
    const backends = { local_json: { file_dir_path: '/opt/confidential-containers/storage/reference_value' } };
    const objects = tenant({ referenceValues });
    expect(volumeOf(objects, 'reference-values').configMap.items).toEqual([{ key: 'all', path: 'reference_value' }]);
    expect(kbsConfigOf(objects)).toMatchObject({
      storage_backend: { storage_type: 'LocalFs', backends },
      attestation_service: { rvps_config: { type: 'BuiltIn', storage_type: 'LocalJson' } },
    });
    expect(JSON.parse(filesOf(tenant({ referenceValues, ...MICROSERVICES }))['rvps-config.json']!)).toEqual({
      storage: { storage_type: 'LocalJson', backends },
    });
  });

  test.each<[string, object]>([
    ['configMapRef', { configMapRef: { ...configMapRef, keys: ['a'] } }],
    ['configMapRef.name', { configMapRef: { name: 'Not A Name' } }],
    ['configMapRef.name', { configMapRef: { name: 'trustee-config' } }],
    ['configMapRef.name', { configMapRef: { name: 'trustee-reference-values' }, ...SNP }],
    ['configMapRef.key', { configMapRef: { ...configMapRef, key: '../a' } }],
    ['configMapRef.key', { configMapRef: { ...configMapRef, key: 'all' }, ...SNP }],
  ])('%s is refused: %j', (field, referenceValues) =>
    expect(refused({ referenceValues })).toEqual([`referenceValues.${field}`]),
  );
});

test('a misspelt name warns with the nearest, and so does the gap that it leaves', () => {
  const { snp_launch_measurement, ...rest } = SNP;
  expect(said({ referenceValues: { ...rest, snp_launch_measurment: snp_launch_measurement } })).toEqual([
    'has a value that the attestation policy never reads: snp_launch_measurment. Did you mean "snp_launch_measurement"?',
    'is incomplete for AMD SEV-SNP, so no such guest is affirmed. Give at least one value for snp_launch_measurement.',
  ]);
});

test.each<[RegExp, object, object?]>([
  [/SEV-SNP.* for snp_tee_svn\.$/, { ...SNP, snp_tee_svn: [] }],
  [/Intel TDX.* for rtmr_1, rtmr_2, xfam\.$/, lists('mr_td')],
  [/TDX with Azure's vTPM.* for xfam\.$/, lists('mr_td tdx_pcr11')],
  [/SEV-SNP with Azure's vTPM.* for tcb_tee\.$/, { ...AZURE_SNP, tcb_tee: undefined }],
  [/a TPM.* for trusted_aks\.$/, lists('tpm_pcr11')],
  [/Secure Execution.* for se_tag\.$/, lists('se_image_phkh se_attestation_phkh'), { ibmSE: { claimName: 'se' } }],
  [/local verifier.* for nvidia_measurements\.$/, SNP, { nvidia: { type: 'Local' } }],
  [/Azure's evidence has text.*: tcb_snp\./, { ...AZURE_SNP, tcb_snp: ['24', 25] }],
  [/never reads: se_tag\. "se_tag" needs ibmSE/, lists('se_tag')],
  [/never reads: mr_td\./, lists('mr_td'), { ibmSE: { claimName: 'se' } }],
  [/needs the default policy of the matching nvidia.type/, lists('allowed_driver_versions')],
  [/never reads: configMapRef\. Write configMapRef as/, { configMapRef: 'measured' }],
  [/never reads: kernal\. Did you mean "kernel"/, lists('kernal'), policy('1 in query_reference_value("kernel")')],
  [/never reads: mr_td\. Remove "mr_td"/, lists('mr_td'), policy('true')],
  [/older releases/, { configMapRef: { ...configMapRef, key: 'reference-values.json' } }],
])('one warning matches %s', (...[pattern, referenceValues, more]) =>
  expect(said({ referenceValues, ...more })).toEqual([expect.stringMatching(pattern)]),
);

test.each<[object, object?]>([
  [{ ...SNP, ...AZURE_SNP, ...lists('mr_td xfam rtmr_1 rtmr_2 tdx_pcr11') }],
  [lists('mr_td xfam tdx_pcr11')],
  [{ configMapRef, snp_tee_svn: [0] }],
  [lists('allowed_driver_versions'), { nvidia: { type: 'Remote' } }],
  [lists('kernel'), policy('1 in query_reference_value("kernel")')],
  [lists('pcr_3'), policy('1 in query_reference_value(sprintf("pcr_%d", [3]))')],
  [lists('anything'), { attestationPolicy: { configMapRef: { name: 'mine', key: 'policy' } } }],
])('nothing warns of %j with %j', (...[referenceValues, more]) =>
  expect(said({ referenceValues, ...more })).toEqual([]),
);
