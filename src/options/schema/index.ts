export { AUTHORINO_DIRECT_ONLY, authorinoSchema } from './authorino';
export { dnsOperatorSchema } from './dns-operator';
export { kuadrantOperatorSchema } from './kuadrant-operator';
export { LIMITADOR_DIRECT_ONLY, limitadorSchema } from './limitador';
export { mcpGatewaySchema } from './mcp-gateway';
export { DEFAULT_NAMESPACE, sharedSchema } from './shared';
export { stackSchema } from './stack';
export { MAX_TENANTS, TRUSTEE_OPERATOR_NAMESPACE, trusteeOperatorSchema, trusteeTenantSchema } from './trustee';
export { directSchema, workloadSchema } from './workload';
