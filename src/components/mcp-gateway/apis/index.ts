import { type Api, targeting } from '../../../apis/api';
import { mcpGatewayExtensionApi } from './extension';
import { mcpServerRegistrationApi, mcpVirtualServerApi } from './servers';

export const APIS: readonly Api[] = [
  ...targeting('Gateway', mcpGatewayExtensionApi),
  ...targeting('HTTPRoute', mcpServerRegistrationApi),
  mcpVirtualServerApi,
];
