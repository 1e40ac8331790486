# Three production tenants, each in its own namespace with its own keys. The cluster needs cert-manager.
kuadrantOperator: { enabled: false }
trustee:
  defaults:
    tlsConfig: { profile: modern }
    access: { groups: [platform-oncall] }
  tenants:
    # Complete as it is. It releases nothing until it has secrets and reference values.
    - name: research

    - name: payments
      replicas: 2
      service: { type: LoadBalancer }
      https: { dnsNames: [kbs.payments.example.com] }
      access: { groups: [payments-admins], serviceAccounts: [{ name: deployer, namespace: payments-ci }] }
      secrets:
        - { name: card-vault, keys: [key] } # the resource default/card-vault/key
      # Replace the measurement with your guest image's, and the versions with your firmware's.
      referenceValues:
        snp_launch_measurement: [REPLACE_WITH_YOUR_MEASUREMENT]
        snp_bootloader: [10]
        snp_microcode: [84]
        snp_snp_svn: [25]
        snp_tee_svn: [0]
        snp_smt_enabled: true
        snp_tsme_enabled: false
        snp_guest_abi_major: 0
        snp_guest_abi_minor: 0
        snp_single_socket: false
        snp_smt_allowed: true

    - name: inference
      deploymentType: MicroservicesDeployment
      access: { users: [ml-lead@example.com] }
      secrets:
        - { name: model-keys, keys: [small, large], repository: models, type: keys }
      networkPolicy:
        from: [{ namespaceSelector: { matchLabels: { team: inference } } }]
        egress: [{ ports: [{ port: 443 }] }]
      resourcePolicy:
        rego: |
          package policy

          import rego.v1

          default allow := false

          affirmed(name) if input.submods[name]["ear.status"] == "affirming"

          allow if {
            data["resource-path"] == ["models", "keys", "small"]
            affirmed("cpu0")
          }

          # The large model is only for guests whose GPU is affirmed too.
          allow if {
            data["resource-path"] == ["models", "keys", "large"]
            affirmed("cpu0")
            affirmed("gpu0")
          }
