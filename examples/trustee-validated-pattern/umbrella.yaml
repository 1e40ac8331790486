# The setup of Red Hat's validated pattern for Confidential Containers, as one tenant on OpenShift. It admits guests on
# Azure by their vTPM and on bare metal by their init data, with NVIDIA GPUs. Something else, such as External Secrets,
# supplies the Secrets, and a job in the cluster computes the reference values.
#
# It differs from the pattern's chart in these ways:
# - It runs in a namespace of its own, with no operator, so the pattern's Secrets and ConfigMap must be delivered there.
# - The job must write one key for each reference value, since Trustee 0.21.0 does not read the pattern's list.
# - The token signer is the tenant's own, and the log level is not debug.
# - Its policies also refuse a guest that allows debugging, and a GPU whose certificates NVIDIA does not report as good.
kuadrantOperator: { enabled: false }
openshift: true
include: [route.yaml]
trustee:
  tenants:
    - name: coco
      https:
        keySecretRef: { name: kbs-https-key }
        certSecretRef: { name: kbs-https-certificate }
      admin:
        publicKeySecretRef: { name: kbs-auth-public-key, key: publicKey }
      # Every key of each is served, as default/<name>/<key>.
      secrets:
        - name: kbsres1
        - name: passphrase
        - name: security-policy
        - name: attestation-status
        - name: cosign-keys
      # One key for each value: init_data, and snp_pcrNN or tdx_pcrNN for the registers below.
      referenceValues:
        configMapRef: { name: rvps-reference-values }
      tdx: { collateralService: 'https://global.acccache.azure.net/sgx/certification/v4/' }
      nvidia: { type: Remote, defaultPolicy: true }
      attestationPolicy:
        rego: |
          package policy

          import rego.v1

          default executables := 33

          default hardware := 97

          default configuration := 36

          trust_claims := {"executables": executables, "hardware": hardware, "configuration": configuration}

          extensions := []

          # Azure's platforms, each with the prefix of its reference values.
          azure := {"az-snp-vtpm": "snp", "az-tdx-vtpm": "tdx"}

          # Trustee has verified the hardware's signature before this policy runs.
          hardware := 2 if {
            some platform in ["snp", "tdx", "az-snp-vtpm", "az-tdx-vtpm"]
            input[platform]
          }

          executables := 3 if {
            some platform, prefix in azure
            registers := input[platform].tpm
            every pcr in ["pcr03", "pcr08", "pcr09", "pcr11", "pcr12"] {
              registers[pcr] in query_reference_value(concat("_", [prefix, pcr]))
            }
          }

          # The host chooses the init data, so this does not prove which image runs. For production, also compare
          # input.snp.measurement, or the registers in input.tdx.quote.body, with reference values.
          executables := 3 if {
            some platform in ["snp", "tdx"]
            input[platform]
            input.init_data in query_reference_value("init_data")
          }

          # The host can read the memory of a guest that allows debugging.
          configuration := 2 if input.snp.policy_debug_allowed == false

          configuration := 2 if input["az-snp-vtpm"].policy_debug_allowed == "false"

          configuration := 2 if {
            some platform in ["tdx", "az-tdx-vtpm"]
            input[platform].td_attributes.debug == false
          }
