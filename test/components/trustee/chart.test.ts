import { join } from 'node:path';
import { describeWith } from '../../support/needs';
import { chartsOf, comparable, HELMS, SLOW, template, tryTemplate } from '../../synth/helm/support';
import { exampleTenants, MICROSERVICES, only, SNP, tenant } from './support';

const term = { matchExpressions: [{ key: 'pool', operator: 'Exists' }] };

/** Values that are drawn at random from the schema seldom come to these. */
const CASES: [entry: object, shared: object][] = [
  [exampleTenants('validated-pattern')[0], { openshift: true }],
  [
    {
      ...MICROSERVICES,
      nvidia: { type: 'Remote', verifierUrl: 'https://nras.example:8443/v4' },
      networkPolicy: { egress: [] },
      referenceValues: { configMapRef: { name: 'measured', key: 'all' } },
      access: { admissionPolicy: true },
    },
    { openshift: true },
  ],
  [
    {
      nvidia: { type: 'Local' },
      secrets: [{ name: 'a.b' }, { name: 'c', keys: ['k'] }],
      referenceValues: { ...SNP, configMapRef: { name: 'measured' }, nvidia_measurements: [{ 5: 'aa' }] },
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] } } },
    },
    {},
  ],
  [{ mode: 'operator', operator: { multiTenant: true } }, { imagePullSecrets: ['pull'] }],
];

describeWith(HELMS, "a tenant's chart", () => {
  const chart = join(chartsOf(only({ tenants: [{ name: 'plain' }] })), 'trustee-tenant');

  test.each(CASES.map((each, index) => [index, HELMS[index % 2]!, ...each] as const))(
    'takes case %i as values, with %s',
    async (_, helm, entry, shared) => {
      const objects = await template(helm, chart, { name: 'alpha', ...entry, ...shared });
      expect(comparable(objects)).toEqual(comparable(tenant(entry, shared)));
    },
    SLOW,
  );

  test(
    'refuses a reference to values in another namespace',
    async () => {
      const referenceValues = { configMapRef: { name: 'measured', namespace: 'beta' } };
      const { stderr } = await tryTemplate(HELMS[0]!, chart, { name: 'alpha', referenceValues });
      expect(stderr).toMatch(/referenceValues.configMapRef: refers to another namespace's ConfigMap/);
    },
    SLOW,
  );
});
