import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeWith } from '../../support/needs';
import { run } from '../../support/processes';
import { AWKWARD, filesOf, tenant } from './support';

type Options = Parameters<typeof tenant>[0];

/** A rule's value for each input, or null where it has none. */
async function decide(rego: string, rule: string, inputs: readonly object[], data: object): Promise<unknown[]> {
  const dir = mkdtempSync(join(tmpdir(), 'umbrella-opa-'));
  // Trustee adds this function.
  const builtIn = rego.includes('query_reference_value')
    ? '\nquery_reference_value(name) := object.get(data.values, name, null)\n'
    : '';
  writeFileSync(join(dir, 'policy.rego'), rego + builtIn);
  writeFileSync(join(dir, 'data.json'), JSON.stringify({ ...data, inputs }));
  const query = `[found | some one in data.inputs; found := [value | value := data.policy.${rule} with input as one]]`;
  try {
    const { stdout } = await run('opa', ['eval', '--strict', '--format=raw', '--data', dir, query]);
    return JSON.parse(stdout).map(([value = null]) => value);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

const allows = (options: Options, tokens: readonly object[], plugin = 'resource') =>
  decide(filesOf(tenant(options))['resource-policy.rego']!, 'allow', tokens, { plugin });
const appraises = (options: Options, evidence: readonly object[], values = {}) =>
  decide(filesOf(tenant(options))['attestation-policy.rego']!, 'trust_claims', evidence, { values });

const token = (statuses: Record<string, string | undefined>) => ({
  submods: Object.fromEntries(Object.entries(statuses).map(([name, status]) => [name, { 'ear.status': status }])),
});
/** AR4SI's affirming range. */
const affirms = (claims: any) => Object.values<number>(claims).every((claim) => claim >= 2 && claim < 32);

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

  test('with Secure Execution, Restricted affirms only a known image on a known host', async () => {
    const se = { tag: 't', image_phkh: 'i', attestation_phkh: 'a' };
    const values = { se_tag: ['t'], se_image_phkh: ['i'], se_attestation_phkh: ['a'] };
    const evidence = [{ se }, ...Object.keys(se).map((claim) => ({ se: { ...se, [claim]: 'other' } })), { sample: {} }];
    const options = { ibmSE: { claimName: 'se' } };
    expect((await appraises(options, evidence, values)).map(affirms)).toEqual([true, false, false, false, false]);
    expect((await appraises(options, [{ se }])).map(affirms)).toEqual([false]);
  });
});
