import { mention, namespaceOf } from '../lib/fields';
import { kuadrant } from '../lib/kinds';
import { isMissing, reference } from '../lib/references';
import type { BuiltInCheck } from '../built-in-check';

const ISSUER = { group: 'cert-manager.io', kind: 'Issuer' };
const CLUSTER_ISSUER = { ...ISSUER, kind: 'ClusterIssuer' };

export const misplacedIssuer: BuiltInCheck = {
  id: 'misplaced-issuer',
  severity: 'warning',
  summary: "A TLSPolicy's issuer is present, but in another namespace or as the other kind.",
  reason:
    "An Issuer must be in the policy's own namespace, and `kind` defaults to Issuer. Kuadrant otherwise requests no " +
    'certificate. An issuer that is not in the input at all is never reported.',
  remedy: "Move the Issuer to the policy's namespace, or use a ClusterIssuer.",
  run(input, report) {
    for (const policy of input.ofKind(kuadrant('TLSPolicy'))) {
      for (const written of reference(policy, ['spec', 'issuerRef'], ISSUER)) {
        const to = { ...written, group: written.group || ISSUER.group };
        if (to.group !== ISSUER.group || !isMissing(input, to)) continue;
        const [clusterWide] = input.named(CLUSTER_ISSUER, to.name);
        const [elsewhere] = input.named(ISSUER, to.name);
        const other = clusterWide ?? input.find(ISSUER, to.namespace, to.name) ?? elsewhere;
        if (!other) continue;
        const { kind } = other.manifest;
        const isInReach = other === clusterWide || namespaceOf(other) === to.namespace;
        const where = to.kind === 'Issuer' && to.namespace ? ` in the namespace ${to.namespace}` : '';
        report(policy, {
          field: to.field,
          message: `there is no ${to.kind} ${to.name}${where}, only ${mention(other)}. So the listeners get no certificate, and HTTPS fails`,
          remedy: isInReach ? `Write: kind: ${kind}` : undefined,
        });
      }
    }
  },
};
