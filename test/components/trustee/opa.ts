import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../../support/processes';

/** A rule's value for each input, or null where it has none. */
export async function decide(rego: string, rule: string, inputs: readonly object[], data: object): Promise<unknown[]> {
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

/** AR4SI's affirming range. */
export const affirms = (claims: any) => Object.values<number>(claims).every((claim) => claim >= 2 && claim < 32);
