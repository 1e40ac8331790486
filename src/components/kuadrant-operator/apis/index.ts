import { type Api, targeting } from '../../../apis/api';
import { authPolicyApi } from './auth-policy';
import { apiKeyApi, apiKeyApprovalApi, apiKeyRequestApi, apiProductApi } from './developer-portal';
import { dnsPolicyApi } from './dns-policy';
import { oidcPolicyApi, planPolicyApi, telemetryPolicyApi } from './extensions';
import { kuadrantApi } from './kuadrant';
import { rateLimitPolicyApi, tokenRateLimitPolicyApi } from './rate-limit-policy';
import { tlsPolicyApi } from './tls-policy';

export const APIS: readonly Api[] = [
  kuadrantApi,
  ...targeting('Gateway', authPolicyApi, rateLimitPolicyApi, tokenRateLimitPolicyApi, dnsPolicyApi, tlsPolicyApi),
  ...targeting('Gateway', oidcPolicyApi, planPolicyApi, telemetryPolicyApi),
  ...targeting('HTTPRoute', apiProductApi),
  apiKeyApi,
  { ...apiKeyRequestApi, addedIn: '1.5.0' },
  { ...apiKeyApprovalApi, addedIn: '1.5.0' },
];
