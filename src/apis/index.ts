import type { Api } from './api';
import { authorinoApi } from './authorino-operator';
import { kuadrantApi } from './kuadrant';
import { limitadorApi } from './limitador';
import { mcpGatewayExtensionApi } from './mcp-extension';

/** Every API whose CRD we ship. `npm run import` reads this; the library reads what that writes to imports/. */
export const APIS: readonly Api[] = [authorinoApi, kuadrantApi, limitadorApi, mcpGatewayExtensionApi];
