# One tenant for each platform. The Secrets, the claim and the policy id are yours to supply.
kuadrantOperator: { enabled: false }
trustee:
  tenants:
    - name: tdx
      tdx: { collateralService: 'https://pccs.example.com/sgx/certification/v4/', tcbUpdateType: standard }
      proxy: { httpsProxy: 'http://proxy.example.com:3128', noProxy: [pccs.example.com] }

    - name: trust-authority
      intelTrustAuthority:
        apiKeySecretRef: { name: trust-authority, key: api-key }
        policyIds: [00000000-0000-0000-0000-000000000000]

    - name: snp-disconnected
      snp:
        offline: true
        vceks: [{ hardwareId: '0a1b2c3d4e5f6a7b', name: vcek-host-1 }]
      networkPolicy: { egress: [], dns: false }

    - name: azure-tdx
      tdx: { collateralService: 'https://global.acccache.azure.net/sgx/certification/v4/' }
      referenceValues:
        tdx_pcr11: [REPLACE_WITH_YOUR_PCR_11]
        mr_td: [REPLACE_WITH_YOUR_MEASUREMENT]
        xfam: [REPLACE_WITH_YOUR_FEATURES]

    - name: gpus
      nvidia: { type: Remote }
      networkPolicy: { egress: [] } # DNS and port 443 stay open
      referenceValues: { configMapRef: { name: measured } }

    - name: secure-execution
      ibmSE: { claimName: ibmse-certificates }
      referenceValues:
        se_tag: [REPLACE_WITH_YOUR_IMAGE_TAG]
        se_image_phkh: [REPLACE_WITH_YOUR_HOST_KEY_HASH]
        se_attestation_phkh: [REPLACE_WITH_YOUR_HOST_KEY_HASH]
