import { ageColumn, type Api, type Column, resource } from '../../../apis/api';
import { GATEWAY_GROUP } from '../../../apis/policy';
import { choice, int32, list, object, type Schema, string } from '../../../apis/schema';
import { conditions, status } from '../../../apis/status';

export const toggle = (description: string, initial: 'Enabled' | 'Disabled'): Schema =>
  choice(description, ['Enabled', 'Disabled'], { default: initial });

export const readyColumn: Column = {
  name: 'Ready',
  type: 'string',
  jsonPath: ".status.conditions[?(@.type=='Ready')].status",
};

/** An API of mcp-gateway. Each is served as v1 and, with the same schema, as the deprecated v1alpha1. */
export function mcpApi(kind: string, shortName: string, columns: readonly Column[], schema: Schema): Api {
  const deprecationWarning = `Use mcp.kuadrant.io/v1 for ${kind}: v1alpha1 is deprecated.`;
  return {
    group: 'mcp.kuadrant.io',
    kind,
    plural: `${kind.toLowerCase()}s`,
    shortNames: [shortName],
    versions: [
      { name: 'v1', columns, schema },
      { name: 'v1alpha1', columns, schema, deprecationWarning },
    ],
  };
}

const atomic: Schema = { 'x-kubernetes-list-type': 'atomic' };
const secretName = (description: string): Schema => string(description, { minLength: 1 });

export const mcpGatewayExtensionSpec = object(
  'The listener to serve MCP on, and how its broker runs.',
  {
    targetRef: object(
      'The Gateway listener to extend.',
      {
        group: choice("The target's API group.", [GATEWAY_GROUP], { default: GATEWAY_GROUP }),
        kind: choice("The target's kind.", ['Gateway'], { default: 'Gateway' }),
        name: string("The Gateway's name.", { minLength: 1 }),
        namespace: string("The Gateway's namespace, if it is another. That takes a ReferenceGrant there."),
        sectionName: string('The listener, which gives the port and the host name.', { minLength: 1, maxLength: 253 }),
      },
      { title: 'MCPGatewayTarget', required: ['name', 'sectionName'] },
    ),
    publicHost: string("The host name that clients use. Set it when the listener's is a wildcard."),
    privateHost: string("The address at which the broker calls back into the gateway, in place of its Service's."),
    backendPingIntervalSeconds: int32('The time between health checks of the MCP servers.', {
      default: 60,
      minimum: 10,
      maximum: 7200,
    }),
    httpRouteManagement: toggle("Whether the controller makes the broker's HTTPRoute.", 'Enabled'),
    urlElicitation: toggle('Whether users can be sent to a page to enter a token for a server.', 'Disabled'),
    logLevel: choice('How much the broker logs.', ['debug', 'info', 'warn', 'error']),
    caCertBundleRef: object(
      'A Secret with CA certificates to trust for every MCP server.',
      { name: secretName("The Secret's name."), key: string('The key with the PEM data.', { default: 'ca.crt' }) },
      { required: ['name'] },
    ),
    sessionStore: object(
      'Keeps sessions in Redis, and not in memory.',
      { secretName: secretName('The Secret whose CACHE_CONNECTION_STRING key holds the Redis URL.') },
      { required: ['secretName'] },
    ),
    trustedHeadersKey: object(
      'The key that verifies the signed header by which tools are filtered.',
      {
        secretName: secretName('The Secret with the public key in PEM, under the name key.'),
        generate: toggle('Whether the controller creates the key pair.', 'Disabled'),
      },
      { required: ['secretName'] },
    ),
    oauthProtectedResource: object(
      'What clients read at /.well-known/oauth-protected-resource.',
      {
        authorizationServers: list(
          'The URLs of the servers that issue tokens.',
          string(undefined, { pattern: '^https?://[^,]+$', 'x-expected': 'an http or https URL with no comma' }),
          { minItems: 1, maxItems: 10, ...atomic },
        ),
        resource: string('The URI of the resource, https://PUBLIC-HOST/mcp unless set.', { maxLength: 2048 }),
        resourceName: string('Its name for people, "MCP Server" unless set.', { maxLength: 253 }),
        bearerMethodsSupported: list('How a token may be sent, header unless set.', string(), {
          maxItems: 10,
          ...atomic,
        }),
        scopesSupported: list('The scopes on offer, basic unless set.', string(), { maxItems: 50, ...atomic }),
      },
      { title: 'OAuthProtectedResource', required: ['authorizationServers'] },
    ),
  },
  { title: 'MCPGatewayExtensionSpec', required: ['targetRef'] },
);

export const mcpGatewayExtensionApi = mcpApi(
  'MCPGatewayExtension',
  'mcpge',
  [readyColumn, ageColumn],
  resource(
    'Adds an MCP broker and router to one listener of a Gateway.',
    { spec: mcpGatewayExtensionSpec, status: status('MCPGatewayExtensionStatus', { conditions }) },
    { required: ['spec'] },
  ),
);
