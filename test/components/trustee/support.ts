import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import type { KuadrantStackProps, TrusteeTenantDefaults } from '../../../src';
import { ROOT } from '../../support/needs';
import { errorsOf, find, manifestsOf, planOf } from '../../support/stack';

/** A stack with nothing but Trustee. */
export const only = (trustee: object, shared: KuadrantStackProps = {}): KuadrantStackProps => ({
  kuadrantOperator: { enabled: false },
  ...shared,
  trustee,
});

const one = (options: object, shared?: KuadrantStackProps) =>
  only({ tenants: [{ name: 'alpha', ...options }] }, shared);

/** The objects of one tenant, called `alpha` unless the options say otherwise. */
export const tenant = (options: TrusteeTenantDefaults & { name?: string } = {}, shared?: KuadrantStackProps) =>
  manifestsOf(one(options, shared));

/** The entries of `examples/trustee-NAME`. */
export const exampleTenants = (name: string): any[] =>
  parseYaml(readFileSync(join(ROOT, `examples/trustee-${name}/umbrella.yaml`), 'utf8')).trustee.tenants;

const within = (findings: readonly { field?: string }[]) =>
  findings.map(({ field }) => field?.replace('trustee.tenants[0].', ''));

export const refusals = (options: object, shared?: KuadrantStackProps) => errorsOf(one(options, shared));
export const refused = (options: object, shared?: KuadrantStackProps) => within(refusals(options, shared));
export const warnings = (options: object, shared?: KuadrantStackProps) => planOf(one(options, shared)).warnings;
export const warned = (options: object, shared?: KuadrantStackProps) => within(warnings(options, shared));

export const filesOf = (objects: readonly any[]): Record<string, string> =>
  find(objects, 'ConfigMap', 'trustee-config').data;
/** Through JSON, since the parser's tables have no prototype. */
export const tomlOf = (text: string): any => JSON.parse(JSON.stringify(parse(text)));
export const kbsConfigOf = (objects: readonly any[]) => tomlOf(filesOf(objects)['kbs-config.toml']!);
export const podOf = (objects: readonly any[]) => find(objects, 'Deployment', 'trustee-deployment').spec.template.spec;
export const containerOf = (objects: readonly any[], name = 'kbs') =>
  podOf(objects).containers.find((container: any) => container.name === name);

export const volumeOf = (objects: readonly any[], name: string) =>
  podOf(objects).volumes.find((volume: any) => volume.name === name);

/** A whole set of reference values for AMD SEV-SNP. */
export const SNP = {
  snp_launch_measurement: ['abc'],
  snp_bootloader: [10],
  snp_microcode: [84],
  snp_snp_svn: [25],
  snp_tee_svn: [0],
};
export const MICROSERVICES = { deploymentType: 'MicroservicesDeployment' } as const;
export const PUBLIC_KEY =
  '-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\n-----END PUBLIC KEY-----\n';
export const AWKWARD = 'a "quoted" \\back\\n\nline \t\x7f\x01 $(HOME) $$ {{ .x }} zoë 鍵 🔑 \u2028 \'\'\' """ #';
