import type { Api } from './api';
import { authConfigApi } from './auth-config';
import { authPolicyApi } from './auth-policy';
import { authorinoApi } from './authorino-operator';
import { apiKeyApi, apiKeyApprovalApi, apiKeyRequestApi, apiProductApi } from './developer-portal';
import { dnsHealthCheckProbeApi, dnsPolicyApi, dnsRecordApi } from './dns';
import { oidcPolicyApi, planPolicyApi, telemetryPolicyApi } from './extensions';
import { kuadrantApi } from './kuadrant';
import { limitadorApi } from './limitador';
import { mcpGatewayExtensionApi } from './mcp-extension';
import { mcpServerRegistrationApi, mcpVirtualServerApi } from './mcp-servers';
import { rateLimitPolicyApi, tokenRateLimitPolicyApi } from './rate-limit-policy';
import { tlsPolicyApi } from './tls-policy';
import { kbsConfigApi, trusteeConfigApi } from './trustee-operator';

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
