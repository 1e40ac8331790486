import { boolean, object } from '../../apis/schema';
import { dnsLabel, image } from '../../options/schema/names';
import { crds } from '../../options/schema/workload';
import { multiTenant, pods, space } from '../trustee/options';

export const TRUSTEE_OPERATOR_NAMESPACE = 'trustee-operator-system';

export const trusteeOperatorSchema = object(
  'trustee-operator. Only tenants in `mode: operator` need it.',
  {
    enabled: boolean('Include trustee-operator in the stack.', { default: false }),
    namespace: dnsLabel('Its namespace, which it labels privileged.', { default: TRUSTEE_OPERATOR_NAMESPACE }),
    createNamespace: space.createNamespace,
    multiTenant,
    crds,
    ...pods,
    kbsImage: image('The all-in-one key broker that it deploys.'),
    kbsMicroservicesImage: image('The key broker that it deploys beside an attestation service.'),
    asImage: image('The attestation service that it deploys.'),
    rvpsImage: image('The reference value service that it deploys.'),
  },
  { title: 'TrusteeOperatorOptions' },
);
