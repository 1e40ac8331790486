import { gatewayOf, secretsMadeBy } from '../../src/core/secret-makers';

const object = (apiVersion: string, kind: string, spec: object, annotations?: Record<string, string>) => ({
  apiVersion,
  kind,
  metadata: { name: 'own', namespace: 'shop', annotations },
  spec,
});
const listener = (name: string, mode?: string) => ({
  name,
  hostname: 'a.example.com',
  tls: { mode, certificateRefs: [{ name: `${name}-tls` }] },
});
const gateway = (annotations?: Record<string, string>) =>
  object(
    'gateway.networking.k8s.io/v1',
    'Gateway',
    { listeners: [listener('a'), listener('b'), listener('c', 'Passthrough')] },
    annotations,
  );
const policy = (targetRef: object) => object('kuadrant.io/v1', 'TLSPolicy', { targetRef });

test.each<[string, ReturnType<typeof object>, string[]]>([
  ['a TLSPolicy', policy({ name: 'own' }), ['a-tls', 'b-tls']],
  ['a TLSPolicy on one listener', policy({ name: 'own', sectionName: 'b' }), ['b-tls']],
  ['a TLSPolicy on an absent Gateway', policy({ name: 'other' }), []],
  ['a Gateway alone', gateway(), []],
  ['a Gateway that names an issuer', gateway({ 'cert-manager.io/cluster-issuer': 'ca' }), ['a-tls', 'b-tls']],
  ['a Service', object('v1', 'Service', {}, { 'service.beta.openshift.io/serving-cert-secret-name': 'x' }), ['x']],
  ['an ExternalSecret', object('external-secrets.io/v1', 'ExternalSecret', {}), ['own']],
  ['one with a target', object('external-secrets.io/v1', 'ExternalSecret', { target: { name: 'x' } }), ['x']],
  ['a SealedSecret', object('bitnami.com/v1alpha1', 'SealedSecret', {}), ['own']],
  [
    "Vault's operator",
    object('secrets.hashicorp.com/v1beta1', 'VaultStaticSecret', { destination: { name: 'x' } }),
    ['x'],
  ],
])('the Secrets that come of %s', (_name, maker, names) => {
  const made = secretsMadeBy(maker, gatewayOf(maker)?.metadata.name === 'own' ? gateway() : undefined);
  expect(made).toEqual(
    names.map((name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace: 'shop' } })),
  );
});
