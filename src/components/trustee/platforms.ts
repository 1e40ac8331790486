/** The reference values that the default policies read, by platform. */

export interface Platform {
  readonly title: string;
  /** No guest is affirmed without all of these. Each is a list. */
  readonly required: readonly string[];
  readonly optional?: readonly string[];
}

export const SNP: Platform = {
  title: 'AMD SEV-SNP',
  required: ['snp_launch_measurement', 'snp_bootloader', 'snp_microcode', 'snp_snp_svn', 'snp_tee_svn'],
  optional: [
    ...['snp_smt_enabled', 'snp_tsme_enabled', 'snp_guest_abi_major', 'snp_guest_abi_minor'],
    ...['snp_single_socket', 'snp_smt_allowed'],
  ],
};

export const TDX: Platform = {
  title: 'Intel TDX',
  required: ['mr_td', 'rtmr_1', 'rtmr_2', 'xfam'],
  optional: ['tdvfkernel', 'tdvfkernelparams'],
};

export const AZURE_SNP: Platform = {
  title: "SEV-SNP with Azure's vTPM",
  required: [
    ...['measurement', 'snp_pcr11', 'tcb_bootloader', 'tcb_microcode', 'tcb_snp', 'tcb_tee'],
    ...['smt_enabled', 'tsme_enabled', 'abi_major', 'abi_minor', 'single_socket', 'smt_allowed'],
  ],
};

export const AZURE_TDX: Platform = { title: "TDX with Azure's vTPM", required: ['tdx_pcr11', 'mr_td', 'xfam'] };

export const TPM: Platform = { title: 'a TPM', required: ['tpm_pcr11', 'trusted_aks'] };

/** It is no hardware, and draws a warning of its own, so nothing asks for the rest of its set. */
export const SAMPLE: Platform = {
  title: 'the sample attester',
  required: [],
  optional: ['launch_digest', 'svn', 'major_version', 'minimum_minor_version'],
};

export const SECURE_EXECUTION: Platform = {
  title: 'IBM Secure Execution',
  required: ['se_tag', 'se_image_phkh', 'se_attestation_phkh'],
};

const GPU_VERSIONS = ['allowed_driver_versions', 'allowed_vbios_versions'];

export const NVIDIA_LOCAL: Platform = {
  title: "NVIDIA's local verifier",
  required: ['nvidia_measurements'],
  optional: GPU_VERSIONS,
};

export const NVIDIA_REMOTE: Platform = {
  title: "NVIDIA's remote verifier",
  required: [],
  optional: [...GPU_VERSIONS, 'allowed_switch_bios_versions'],
};

/** Those of Trustee's built-in policy for processors. */
export const BUILT_IN = [SNP, TDX, AZURE_SNP, AZURE_TDX, TPM, SAMPLE];

export const namesOf = ({ required, optional = [] }: Platform): string[] => [...required, ...optional];
