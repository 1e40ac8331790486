/** What a tenant's objects and files are called. The Deployment, Service and pod label are trustee-operator's. */
export const DEPLOYMENT = 'trustee-deployment';
export const SERVICE = 'kbs-service';
export const POD_LABELS = { app: 'kbs' };
export const INSTANCE = 'trustee';
export const CONFIG_MAP = 'trustee-config';
export const REFERENCE_VALUES = 'trustee-reference-values';
export const SE_CLAIM = 'trustee-ibmse';

export const SELF_SIGNED = 'trustee-self-signed';
/** Each names a Certificate and its Secret, and a root also its Issuer. */
export const HTTPS_ROOT = 'trustee-https-root';
export const HTTPS_KEY = 'trustee-https';
export const TOKEN_ROOT = 'trustee-token-root';
export const TOKEN_KEY = 'trustee-token-signer';
/** trustee-operator's copies of those keys and its admin key, which outlast a change of `mode`. */
export const OPERATOR_KEYS = ['https-key', 'https-cert', 'attestation-key', 'attestation-cert', 'auth'].map(
  (part) => `${INSTANCE}-${part}-secret`,
);

export const KBS_PORT = 8080;
/** These two take writes with no authentication, so they stay on loopback. */
export const AS_ADDRESS = '127.0.0.1:50004';
export const RVPS_ADDRESS = '127.0.0.1:50003';

export const CONFIG_DIR = '/etc/kbs-config';
/** Holds a folder for each Secret that is read only at start. */
export const KEYS_DIR = '/etc/trustee';
export const STORAGE_DIR = '/opt/confidential-containers/storage';
export const VCEK_DIR = '/opt/confidential-containers/attestation-service/kds-store';
export const SE_DIR = '/run/confidential-containers/ibmse';

/** The way out of operator mode, for remedies. A direct tenant is refused in the operator's namespace. */
export const USE_DIRECT = "use mode: direct, with a name other than that of the operator's namespace";
