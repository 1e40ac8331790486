import type { Api } from '../../src/apis/api';
import { authConfigApi } from '../../src/components/authorino/apis/auth-config';
import { authPolicyApi } from '../../src/components/kuadrant-operator/apis/auth-policy';
import { authorinoApi } from '../../src/components/authorino/apis/authorino';
import {
  apiKeyApi,
  apiKeyApprovalApi,
  apiKeyRequestApi,
  apiProductApi,
} from '../../src/components/kuadrant-operator/apis/developer-portal';
import { dnsHealthCheckProbeApi, dnsPolicyApi, dnsRecordApi } from '../../src/components/dns-operator/apis';
import {
  oidcPolicyApi,
  planPolicyApi,
  telemetryPolicyApi,
} from '../../src/components/kuadrant-operator/apis/extensions';
import { kuadrantApi } from '../../src/components/kuadrant-operator/apis/kuadrant';
import { limitadorApi } from '../../src/components/limitador/apis';
import { mcpGatewayExtensionApi } from '../../src/components/mcp-gateway/apis/extension';
import { mcpServerRegistrationApi, mcpVirtualServerApi } from '../../src/components/mcp-gateway/apis/servers';
import {
  rateLimitPolicyApi,
  tokenRateLimitPolicyApi,
} from '../../src/components/kuadrant-operator/apis/rate-limit-policy';
import { tlsPolicyApi } from '../../src/components/kuadrant-operator/apis/tls-policy';
import { kbsConfigApi, trusteeConfigApi } from '../../src/components/trustee-operator/apis';

/** Every API whose CRD we ship. `npm run import` reads this; the library reads what that writes to imports/. */
export const APIS: readonly Api[] = [
  apiKeyApi,
  apiKeyApprovalApi,
  apiKeyRequestApi,
  apiProductApi,
  authConfigApi,
  authorinoApi,
  authPolicyApi,
  dnsHealthCheckProbeApi,
  dnsPolicyApi,
  dnsRecordApi,
  kbsConfigApi,
  kuadrantApi,
  limitadorApi,
  mcpGatewayExtensionApi,
  mcpServerRegistrationApi,
  mcpVirtualServerApi,
  oidcPolicyApi,
  planPolicyApi,
  rateLimitPolicyApi,
  telemetryPolicyApi,
  tlsPolicyApi,
  tokenRateLimitPolicyApi,
  trusteeConfigApi,
];
