# mcp-gateway beside Kuadrant, serving MCP on one listener of an Istio Gateway in another namespace.
mcpGateway:
  enabled: true
  extension:
    targetRef: { name: edge, namespace: gateways, sectionName: mcp }
    publicHost: mcp.example.com

include: [gateway.yaml]
