import type { Construct } from 'constructs';
import type { McpGatewayOptions, SharedOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { Component } from '../base/component';
import { mcpGateway } from './definition';

/** The options of the stack's `mcpGateway` section, and the shared settings. In a stack those default to the stack's. */
export type McpGatewayProps = WithConstructs<Omit<McpGatewayOptions, 'enabled' | keyof SharedOptions> & SharedOptions>;

/** mcp-gateway's controller with its three CRDs, and an MCPGatewayExtension if one is given. */
export class McpGateway extends Component {
  constructor(scope: Construct, id: string, props: McpGatewayProps = {}) {
    super(scope, id, mcpGateway, props);
  }
}
