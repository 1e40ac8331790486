import { mcpGatewayExtensionSpec } from './apis/extension';
import { boolean, describe, object } from '../../apis/schema';
import { image, objectName } from '../../options/schema/names';
import { crds, operator } from '../../options/schema/workload';

const { logMode: _, ...controller } = operator;

export const mcpGatewaySchema = object(
  "mcp-gateway's controller. It needs Istio, and not Kuadrant.",
  {
    enabled: boolean('Include mcp-gateway in the stack.', { default: false }),
    crds,
    ...controller,
    replicas: describe('0 or 1: the controller has no leader election.', operator.replicas, {
      maximum: 1,
      'x-default': '1',
    }),
    brokerImage: image('The router and broker that the controller deploys.'),
    extension: object(
      "An MCPGatewayExtension in the stack's namespace, with the ReferenceGrant that a Gateway elsewhere needs.",
      { name: objectName('Its name.', { default: 'mcp-gateway-extension' }), ...mcpGatewayExtensionSpec.properties },
      { title: 'McpExtensionOptions', required: ['targetRef'] },
    ),
  },
  { title: 'McpGatewayOptions', 'x-lifecycle': { beta: true } },
);
