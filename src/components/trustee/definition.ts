import type { TrusteeTenantOptions } from '../../../imports/options';
import type { ComponentDescription, Part } from '../../tree/definition';
import { trusteeTenantSchema } from './options';
import * as v from '../../values';
import type { Definition, Varying } from '../base/context';
import { requirementsOf } from '../base/workload';
import { TRUSTEE_CONFIG, trusteeHealth } from '../trustee-operator/kinds';
import { accessParts, admissionParts } from './access';
import { certificateParts } from './certificates';
import { imagesOf } from './containers';
import { directParts } from './direct';
import { claimOf, standaloneTenant } from './entries';
import { checkIsolation } from './isolation';
import { DEPLOYMENT, INSTANCE, KBS_PORT, POD_LABELS, SERVICE } from './names';
import { USE_DIRECT } from './names';
import { operatedParts } from './operated';
import { sizesOf } from './resources';
import { checkRules } from './rules';
import { spaceParts } from './space';
import { Tenant } from './tenant';

const OPERATOR = {
  name: 'trustee-operator',
  anyOf: [['trusteeconfigs.confidentialcontainers.org']],
  remedy: `Set trustee.operator.enabled, or ${USE_DIRECT}.`,
};

function describe(tenant: Tenant, parts: readonly Part[]): ComponentDescription {
  const namespace = tenant.name as string;
  const signingKeys = v.isNever(tenant.signer.used) ? [] : [{ secret: tenant.signer.secret as string, curve: 'P-256' }];
  const common = { version: tenant.objects.identity.version as string, namespace, tenant: namespace, signingKeys };
  const requires = requirementsOf(parts);
  if (tenant.direct === true) {
    const images = Object.values(imagesOf(tenant)).filter((image) => typeof image === 'string');
    return { ...common, requires, images };
  }
  const operand = {
    name: DEPLOYMENT,
    namespace,
    podLabels: POD_LABELS,
    owner: { ...TRUSTEE_CONFIG, name: INSTANCE },
    restricted: false,
    services: [{ name: SERVICE, ports: [KBS_PORT], labels: {} }],
  };
  return { ...common, requires: [OPERATOR, ...requires], operands: [operand], health: trusteeHealth() };
}

const VARYING: Varying = {
  name: true,
  labels: true,
  annotations: true,
  podLabels: true,
  podAnnotations: true,
  secrets: true,
  referenceValues: true,
  access: { users: true, groups: true, serviceAccounts: true },
  https: { dnsNames: true, ipAddresses: true },
  networkPolicy: { from: true },
  service: { annotations: true },
};

/** Under the operator, the policy decides which keys there are, and `describe` must know that. */
const VARYING_DIRECT: Varying = {
  ...VARYING,
  resourcePolicy: { rego: true },
  attestationPolicy: { rego: true, deviceRego: true },
};

export const trusteeTenant: Definition<TrusteeTenantOptions> = {
  name: 'trustee-tenant',
  schema: trusteeTenantSchema,
  standalone: standaloneTenant,
  repeated: {
    varying: ({ mode }) => (mode === 'operator' ? VARYING : VARYING_DIRECT),
    claims: ({ name }) => claimOf(name),
  },
  render(context) {
    const tenant = new Tenant(context);
    const { name, options } = tenant;
    if (typeof name === 'string') {
      options.refuse(
        !context.claim(claimOf(name)),
        'name',
        `is ${name}, as is an earlier tenant's, and a namespace holds only one instance`,
        'Rename or remove one of them.',
      );
    }
    checkIsolation(tenant);
    checkRules(tenant);
    const sizes = sizesOf(tenant);
    const parts = [
      ...spaceParts(tenant, sizes),
      ...admissionParts(tenant),
      ...accessParts(tenant),
      ...certificateParts(tenant),
      ...directParts(tenant, sizes),
      ...operatedParts(tenant),
    ];
    return { parts, describe: () => describe(tenant, parts) };
  },
};
