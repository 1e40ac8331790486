import { type Api, resource } from '../../../apis/api';
import { policyColumns, policyLabels, targetRef } from '../../../apis/policy';
import { choice, int32, integer, list, object, rules, string } from '../../../apis/schema';
import { observedGeneration, plainConditions, status } from '../../../apis/status';

// prettier-ignore
const USAGES = [
  'signing', 'digital signature', 'content commitment', 'key encipherment', 'key agreement', 'data encipherment',
  'cert sign', 'crl sign', 'encipher only', 'decipher only', 'any', 'server auth', 'client auth', 'code signing',
  'email protection', 's/mime', 'ipsec end system', 'ipsec tunnel', 'ipsec user', 'timestamping', 'ocsp signing',
  'microsoft sgc', 'netscape sgc',
];

const spec = object(
  'The Gateway, and the certificates to ask for.',
  {
    targetRef: targetRef(['Gateway']),
    issuerRef: object(
      'The cert-manager issuer that signs them.',
      {
        name: string("The issuer's name."),
        kind: string('ClusterIssuer, or Issuer (the default) for one in this namespace.'),
        group: string('Its API group, cert-manager.io unless set.'),
      },
      {
        title: 'IssuerReference',
        required: ['name'],
        ...rules({
          'kind must be Issuer or ClusterIssuer':
            "!has(self.kind) || self.kind == 'ClusterIssuer' || self.kind == 'Issuer'",
        }),
      },
    ),
    commonName: string("The subject's common name, of at most 64 characters."),
    duration: string('The lifetime to ask for, such as 2160h.'),
    renewBefore: string('How long before expiry to renew, such as 360h.'),
    revisionHistoryLimit: int32('How many old CertificateRequests to keep.'),
    usages: list('What the key may be used for.', choice(undefined, USAGES, { title: 'KeyUsage' })),
    privateKey: object('The key to generate.', {
      algorithm: choice('Its algorithm.', ['RSA', 'ECDSA', 'Ed25519']),
      size: integer('Its size in bits.'),
      encoding: choice('The format that it is stored in.', ['PKCS1', 'PKCS8']),
      rotationPolicy: choice('Whether a renewal makes a new key.', ['Never', 'Always']),
    }),
  },
  { title: 'TLSPolicySpec', required: ['issuerRef', 'targetRef'] },
);

export const tlsPolicyApi: Api = {
  group: 'kuadrant.io',
  kind: 'TLSPolicy',
  plural: 'tlspolicies',
  labels: policyLabels('direct'),
  versions: [
    {
      name: 'v1',
      columns: policyColumns('TargetRef'),
      schema: resource("Has cert-manager fill the certificate Secrets of a Gateway's listeners.", {
        spec,
        status: status('TLSPolicyStatus', { conditions: plainConditions, observedGeneration }),
      }),
    },
  ],
};
