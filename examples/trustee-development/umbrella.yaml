# A tenant for a laptop's cluster, with no cert-manager and no trusted hardware. Anyone who reaches it gets its
# secrets, and each of the three choices that make it so warns.
kuadrantOperator: { enabled: false }
trustee:
  tenants:
    - name: sandbox
      https: { enabled: false }
      tokenSigner: { insecure: true }
      resourcePolicy: { type: Permissive }
      secrets: [{ name: greeting, keys: [text] }]
