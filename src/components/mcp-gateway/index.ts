import type { Construct } from 'constructs';
import type { McpGatewayOptions, SharedOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { overridableAttributes } from '../../tree/overridable';
import type { Endpoint } from '../base/attributes';
import { Component } from '../base/component';
import { mcpGateway } from './definition';

/** The options of the stack's `mcpGateway` section, and the shared settings. In a stack those default to the stack's. */
export interface McpGatewayProps extends Omit<McpGatewayOptions, 'enabled' | keyof SharedOptions>, SharedOptions {}

/** mcp-gateway's controller with its three CRDs, and an MCPGatewayExtension if one is given. */
export class McpGateway extends Component {
  static {
    overridableAttributes(this);
  }

  constructor(scope: Construct, id: string, props: WithConstructs<McpGatewayProps> = {}) {
    super(scope, id, mcpGateway, props);
  }

  /** The controller's metrics. */
  override get endpoints(): Readonly<Record<'metrics', Endpoint>> {
    return super.endpoints as never;
  }
}
