import type { Construct } from 'constructs';
import type { MCPGatewayExtensionSpec, MCPServerRegistrationSpec, MCPVirtualServerSpec } from '../../../imports';
import { TypedResource, type TypedResourceProps } from '../../policies/typed-resource';

const MCP = { apiVersion: 'mcp.kuadrant.io/v1', alsoServed: ['mcp.kuadrant.io/v1alpha1'] };

/** The choice of version that mcp-gateway's kinds have. */
export interface McpVersion {
  /**
   * v1alpha1 has the same fields, and is deprecated.
   * @default 'mcp.kuadrant.io/v1'
   */
  readonly apiVersion?: 'mcp.kuadrant.io/v1' | 'mcp.kuadrant.io/v1alpha1';
}

/** Props of `McpGatewayExtension`. */
export type McpGatewayExtensionProps = TypedResourceProps<MCPGatewayExtensionSpec, 'Gateway'> & McpVersion;

/** Adds an MCP broker and router to one listener of a gateway, given as `gateway.listener(name)`. */
export class McpGatewayExtension extends TypedResource<'MCPGatewayExtension'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: MCP.apiVersion, kind: 'MCPGatewayExtension' } as const;

  constructor(scope: Construct, id: string, props: McpGatewayExtensionProps) {
    super(scope, id, props, { ...MCP, ...McpGatewayExtension.GVK, targets: ['Gateway'], reaches: ['targetRef'] });
  }
}

/** Props of `McpServerRegistration`. */
export type McpServerRegistrationProps = TypedResourceProps<MCPServerRegistrationSpec, 'HTTPRoute'> & McpVersion;

/** Offers the tools of the MCP server behind a route through the gateway. */
export class McpServerRegistration extends TypedResource<'MCPServerRegistration'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: MCP.apiVersion, kind: 'MCPServerRegistration' } as const;

  constructor(scope: Construct, id: string, props: McpServerRegistrationProps) {
    super(scope, id, props, {
      ...MCP,
      ...McpServerRegistration.GVK,
      targets: ['HTTPRoute'],
      wholeTarget: true,
      reaches: ['targetRef'],
    });
  }
}

/** Props of `McpVirtualServer`. */
export type McpVirtualServerProps = TypedResourceProps<MCPVirtualServerSpec> & McpVersion;

/** A selection of the registered tools, offered as one server. */
export class McpVirtualServer extends TypedResource<'MCPVirtualServer'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: MCP.apiVersion, kind: 'MCPVirtualServer' } as const;

  constructor(scope: Construct, id: string, props: McpVirtualServerProps) {
    super(scope, id, props, { ...MCP, ...McpVirtualServer.GVK });
  }
}
