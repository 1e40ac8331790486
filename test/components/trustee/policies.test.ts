import { describeWith } from '../../support/needs';
import { affirms, decide } from './opa';
import { AWKWARD, exampleTenants, filesOf, tenant } from './support';

type Options = Parameters<typeof tenant>[0];

const allows = (options: Options, tokens: readonly object[], plugin = 'resource') =>
  decide(filesOf(tenant(options))['resource-policy.rego']!, 'allow', tokens, { plugin });
const appraises = (options: Options, evidence: readonly object[], values = {}) =>
  decide(filesOf(tenant(options))['attestation-policy.rego']!, 'trust_claims', evidence, { values });

const token = (statuses: Record<string, string | undefined>) => ({
  submods: Object.fromEntries(Object.entries(statuses).map(([name, status]) => [name, { 'ear.status': status }])),
});

describeWith(['opa'], "a tenant's policies", () => {
  const good = [token({ cpu0: 'affirming' }), token({ cpu0: 'affirming', gpu0: 'affirming' })];
  const poor = [
    ...['warning', 'contraindicated', 'none', undefined].map((cpu0) => token({ cpu0 })),
    token({ cpu0: 'affirming', gpu0: 'warning' }),
    token({ cpu0: 'affirming', gpu0: undefined }),
    token({ gpu0: 'affirming' }),
    token({}),
    {},
  ];

  test('Restricted releases only when the processor and every device are affirmed', async () => {
    expect(await allows({}, [...good, ...poor])).toEqual([...good.map(() => true), ...poor.map(() => false)]);
    expect(await allows({}, good, 'another-plugin')).toEqual([false, false]);
  });

  test('Permissive releases to any token', async () => {
    expect(await allows({ resourcePolicy: { type: 'Permissive' } }, poor)).toEqual(poor.map(() => true));
  });

  test("under Trust Authority, Restricted asks for all of the tenant's policies", async () => {
    const intelTrustAuthority = { apiKeySecretRef: { name: 'ita', key: 'key' }, policyIds: ['a', AWKWARD] };
    const matched = (...ids: string[]) => ({ policy_ids_matched: ids.map((id) => ({ id, version: 'v1' })) });
    const tokens = [matched(AWKWARD, 'a', 'b'), matched('a'), matched(), { policy_ids_matched: null }, good[0]!];
    expect(await allows({ intelTrustAuthority }, tokens)).toEqual([true, false, false, false, false]);
  });

  test('the Permissive appraisal affirms any evidence', async () => {
    const claims = await appraises({ attestationPolicy: { type: 'Permissive' } }, [
      { sample: {} },
      { snp: {} },
      { nvidia: {} },
    ]);
    expect(claims.map(affirms)).toEqual([true, true, true]);
  });

  test("the validated pattern's example affirms known guests on its four platforms, unless they allow debugging", async () => {
    const tpm = { pcr03: '03', pcr08: '08', pcr09: '09', pcr11: '11', pcr12: '12' };
    const registers = Object.entries(tpm).flatMap(([pcr, value]) =>
      ['snp', 'tdx'].map((kind) => [`${kind}_${pcr}`, [value]]),
    );
    const values = { ...Object.fromEntries(registers), init_data: ['known'] };
    const guests = (debug: boolean, init_data: string, changed = {}) => [
      { snp: { policy_debug_allowed: debug }, init_data },
      { tdx: { td_attributes: { debug } }, init_data },
      { 'az-snp-vtpm': { policy_debug_allowed: `${debug}`, tpm: { ...tpm, ...changed } }, init_data: 'known' },
      { 'az-tdx-vtpm': { td_attributes: { debug }, tpm: { ...tpm, ...changed } }, init_data: 'known' },
    ];
    const known = guests(false, 'known');
    const others = [
      ...guests(true, 'known'),
      ...Object.keys(tpm).flatMap((pcr) => guests(false, 'other', { [pcr]: 'other' })),
      { sample: {}, init_data: 'known' },
    ];
    const [options] = exampleTenants('validated-pattern');
    expect((await appraises(options, [...known, ...others], values)).map(affirms)).toEqual([
      ...known.map(() => true),
      ...others.map(() => false),
    ]);
    expect((await appraises(options, known)).map(affirms)).not.toContain(true);
  });

  test('with Secure Execution, Restricted affirms only a known image on a known host', async () => {
    const se = { tag: 't', image_phkh: 'i', attestation_phkh: 'a' };
    const values = { se_tag: ['t'], se_image_phkh: ['i'], se_attestation_phkh: ['a'] };
    const evidence = [{ se }, ...Object.keys(se).map((claim) => ({ se: { ...se, [claim]: 'other' } })), { sample: {} }];
    const options = { ibmSE: { claimName: 'se' } };
    expect((await appraises(options, evidence, values)).map(affirms)).toEqual([true, false, false, false, false]);
    expect((await appraises(options, [{ se }])).map(affirms)).toEqual([false]);
  });
});
