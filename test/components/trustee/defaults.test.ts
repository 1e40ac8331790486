import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { describeWith } from '../../support/needs';
import { find, manifestsOf, planOf } from '../../support/stack';
import { chartsOf, comparable, HELMS, SLOW, template } from '../../synth/helm/support';
import { only, PUBLIC_KEY, tenant } from './support';

const rego = 'package policy';
const [ref, keyRef] = [{ name: 'mine' }, { name: 'mine', key: 'key' }];
const corporate = { name: 'corp', kind: 'ClusterIssuer' };

/** A section, its default, the tenant's own, and what they come to. */
const CASES: [string, object, object, object?][] = [
  ['https', { issuerRef: corporate, dnsNames: ['a'] }, { secretRef: ref }, { secretRef: ref, dnsNames: ['a'] }],
  ['https', { issuerRef: corporate }, { issuerRef: ref }],
  ['tokenSigner', { insecure: true }, { secretRef: ref }],
  ['tokenSigner', { secretRef: ref, rootKey: 'tls.crt' }, { issuerRef: ref }],
  ['tokenSigner', { secretRef: ref }, { insecure: false }, { secretRef: ref, insecure: false }],
  ['admin', { publicKeySecretRef: keyRef }, { publicKey: PUBLIC_KEY }],
  ['https', { issuerRef: corporate }, { keySecretRef: ref, certSecretRef: ref }],
  ['https', { keySecretRef: ref, certSecretRef: ref }, { secretRef: ref }],
  ['referenceValues', { configMapRef: keyRef }, { configMapRef: { name: 'theirs' } }],
  ['podDisruptionBudget', { minAvailable: 1 }, { maxUnavailable: 0 }],
  ['podDisruptionBudget', { maxUnavailable: 1 }, { minAvailable: '50%' }],
  ['ibmSE', { pvName: 'a' }, { claimName: 'b' }],
  ['resourcePolicy', { type: 'Restricted' }, { rego }],
  ['resourcePolicy', { configMapRef: keyRef }, { rego }],
  ['resourcePolicy', { rego }, { type: 'Restricted' }],
  ['resourcePolicy', { rego }, { type: 'Custom' }, { type: 'Custom', rego }],
  ['attestationPolicy', { rego, deviceRego: rego }, { configMapRef: keyRef }],
];
const stackOf = (section: string, shared: object, own: object) =>
  only({ defaults: { [section]: shared }, tenants: [{ name: 'alpha', [section]: own }] });

test.each(CASES)("a tenant's choice of %s replaces the default one: %j, %j", (...[section, shared, own, merged]) => {
  expect(planOf(stackOf(section, shared, own)).components[0]!.options![section]).toEqual(merged ?? own);
});

test('a message says when its option is from the defaults', () => {
  const tenants = [{ name: 'alpha' }, { name: 'beta', logLevel: 'debug' }];
  expect(planOf(only({ defaults: { logLevel: 'debug' }, tenants })).warnings.map(({ remedy }) => remedy)).toEqual([
    'Use it only for development. It is set in trustee.defaults.',
    'Use it only for development.',
  ]);
});

describeWith(HELMS, 'in a chart', () => {
  test.each(HELMS)(
    'it does so too, with %s',
    async (helm) => {
      const defaults = {
        https: { issuerRef: corporate },
        resourcePolicy: { configMapRef: keyRef },
        podDisruptionBudget: { minAvailable: 1 },
      };
      const entry = {
        name: 'alpha',
        https: { issuerRef: ref },
        resourcePolicy: { rego },
        podDisruptionBudget: { maxUnavailable: 1 },
      };
      const stack = only({ defaults, tenants: [entry] });
      const folder = chartsOf(stack);
      const values = parse(readFileSync(join(folder, 'tenants/alpha.yaml'), 'utf8'));
      const objects = await template(helm, join(folder, 'trustee-tenant'), values);
      expect(comparable(objects)).toEqual(comparable(manifestsOf(stack)));
    },
    SLOW,
  );
});

test('the quota has room for an old pod of the largest default size, beside the new ones', () => {
  const resources = { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '500m', memory: '512Mi' } };
  expect(find(tenant({ resources }), 'ResourceQuota').spec.hard).toEqual({
    pods: '3',
    'requests.cpu': '1050m',
    'requests.memory': '1664Mi',
    'limits.cpu': '8',
    'limits.memory': '8Gi',
  });
});
