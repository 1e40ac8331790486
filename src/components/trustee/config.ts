/** The files that the three programs read. The TOML is built as text, so that a chart can build it too. */
import * as v from '../../values';
import { AS_ADDRESS, CONFIG_DIR, KBS_PORT, KEYS_DIR, RVPS_ADDRESS, STORAGE_DIR } from './names';
import { deviceRego } from './nvidia';
import { attestationRego, resourceRego } from './policies';
import { given, type Tenant } from './tenant';

type Text = v.Opt<string>;

const INTEL_PCS = 'https://api.trustedservices.intel.com/sgx/certification/v4/';
const SIGNER = { key_path: `${KEYS_DIR}/signer/tls.key`, cert_path: `${KEYS_DIR}/signer/tls.crt` };
const STORAGE = { storage_type: 'LocalFs', backends: { local_fs: { dir_path: STORAGE_DIR } } };
const RVPS_CONFIG = JSON.stringify({ storage: STORAGE });
/** For reference values in one file. */
const JSON_DIR = `${STORAGE_DIR}/reference_value`;
const RVPS_JSON_CONFIG = JSON.stringify({
  storage: { storage_type: 'LocalJson', backends: { local_json: { file_dir_path: JSON_DIR } } },
});

/** JSON's strings, booleans and lists of them are TOML's too, but that TOML forbids a raw DEL. */
function setting(key: string, value: unknown): Text {
  if (value === undefined) return undefined;
  return v.when(v.isSet(value), v.text`${key} = ${v.replace(v.json(value), '\x7f', '\\u007f')}\n`);
}

const lines = (...parts: Text[]): v.Val<string> => v.join(parts, '');
const colonJoined = (items: v.Opt<readonly string[]>): Text => v.unlessEmpty(v.join(items, ':'));

/** Whether `tlsConfig` has more than a profile. */
export function tlsTuned({ options }: Tenant): v.Val<boolean> {
  const tls = options.section('tlsConfig');
  return v.or(...(['minVersion', 'maxVersion', 'ciphers', 'groups'] as const).map((key) => given(tls.value(key))));
}

/** The profile as given, or `custom` when the other fields call for it. */
export function tlsProfile(tenant: Tenant): Text {
  return v.orElse(tenant.options.section('tlsConfig').value('profile'), v.when(tlsTuned(tenant), 'custom'));
}

function httpServer(tenant: Tenant): Text {
  const tls = tenant.options.section('tlsConfig');
  const secure = lines(
    `private_key = "${KEYS_DIR}/https/tls.key"\ncertificate = "${KEYS_DIR}/https/tls.crt"\n`,
    setting('tls_profile', tlsProfile(tenant)),
    setting('tls_min_version', tls.value('minVersion')),
    setting('tls_max_version', tls.value('maxVersion')),
    setting('tls_ciphers', colonJoined(tls.value('ciphers'))),
    setting('tls_groups', colonJoined(tls.value('groups'))),
  );
  const head = `[http_server]\nsockets = ["0.0.0.0:${KBS_PORT}"]\n`;
  return lines(head, v.when(tenant.https.used, secure, 'insecure_http = true\n'));
}

function admin({ options, admin: open }: Tenant): Text {
  const closed = '\n[admin]\nauthorization_mode = "DenyAll"\n';
  if (open === false) return closed;
  const admin = options.section('admin');
  const folder = v.when(v.isSet(admin.value('publicKeySecretRef')), `${KEYS_DIR}/admin`, CONFIG_DIR);
  const authenticated = lines(
    '\n[admin]\nauthorization_mode = "AuthenticatedAuthorization"\n',
    '\n[[admin.authentication.bearer_jwt.identity_providers]]\n',
    v.text`public_key_uri = "${folder}/admin.pub"\n`,
    setting('issuer', v.unlessEmpty(admin.value('issuer'))),
    setting('audience', v.unlessEmpty(admin.value('audience'))),
    '\n[[admin.authorization.regex_acl.acls]]\n',
    setting('role', v.orElse(admin.value('role'), 'admin')),
    'allowed_endpoints = "^/kbs/.+$"\n',
  );
  return v.when(open, authenticated, closed);
}

/** The verifiers' settings, in upstream's words. */
function verifiers({ options, nvidia }: Tenant) {
  const [tdx, snp] = [options.section('tdx'), options.section('snp')];
  const [service, secure, update] = [
    tdx.value('collateralService'),
    tdx.value('useSecureCert'),
    tdx.value('tcbUpdateType'),
  ];
  const [cached, kdsUrl] = [given(snp.value('vceks')), snp.value('kdsUrl')];
  return {
    hasDcap: v.or(v.isSet(service), v.isSet(secure), v.isSet(update)),
    dcap: { collateral_service: v.orElse(service, INTEL_PCS), use_secure_cert: secure, tcb_update_type: update },
    hasSnp: v.or(cached, v.isSet(kdsUrl)),
    cached,
    online: v.not(snp.value('offline')),
    kdsUrl,
    gpu: {
      type: options.section('nvidia').value('type'),
      verifier_url: v.when(nvidia.remote, options.section('nvidia').value('verifierUrl')),
    },
  };
}

const SIGNER_TABLE = `
[attestation_service.attestation_token_broker.signer]
key_path = "${SIGNER.key_path}"
cert_path = "${SIGNER.cert_path}"
`;

const RVPS_JSON_TABLE = '\n[attestation_service.rvps_config]\ntype = "BuiltIn"\nstorage_type = "LocalJson"\n';

const table = (name: string, settings: object): Text =>
  lines(
    `\n[attestation_service.verifier_config.${name}]\n`,
    ...Object.entries(settings).map(([key, value]) => setting(key, value)),
  );

function builtInService(tenant: Tenant): Text {
  const { hasDcap, dcap, hasSnp, cached, online, kdsUrl, gpu } = verifiers(tenant);
  const head = lines(
    'type = "coco_as_builtin"\n',
    v.when(tenant.signer.used, SIGNER_TABLE),
    v.when(v.isSet(tenant.referenceValues.key), RVPS_JSON_TABLE),
    v.when(tenant.nvidia.used, table('nvidia_verifier', gpu)),
  );
  if (v.isNever(v.or(hasDcap, hasSnp))) return head;
  const source = '\n[[attestation_service.verifier_config.snp_verifier.vcek_sources]]\n';
  return lines(
    head,
    v.when(hasDcap, table('dcap_verifier', dcap)),
    v.when(cached, `${source}type = "OfflineStore"\n`),
    v.when(v.and(hasSnp, online), lines(`${source}type = "KDS"\n`, setting('base_url', kdsUrl))),
  );
}

function asConfig(tenant: Tenant): Text {
  const { hasDcap, dcap, hasSnp, cached, online, kdsUrl, gpu } = verifiers(tenant);
  const sources = [v.when(cached, { type: 'OfflineStore' }), v.when(online, { type: 'KDS', base_url: kdsUrl })];
  const verifier = {
    dcap_verifier: v.when(hasDcap, dcap),
    snp_verifier: v.when(hasSnp, { vcek_sources: sources }),
    nvidia_verifier: v.when(tenant.nvidia.used, gpu),
  };
  return v.json({
    storage_backend: STORAGE,
    rvps_config: { type: 'GrpcRemote', address: `http://${RVPS_ADDRESS}` },
    attestation_token_broker: v.when(tenant.signer.used, { signer: SIGNER }),
    verifier_config: v.when(v.or(hasDcap, hasSnp, tenant.nvidia.used), verifier),
  });
}

function trustAuthority({ options, trustAuthority: used }: Tenant): { trust?: Text; service?: Text } {
  if (used === false) return {};
  const ita = options.section('intelTrustAuthority');
  const certs = v.orElse(ita.value('certsUrl'), 'https://portal.trustauthority.intel.com');
  const service = lines(
    'type = "intel_ta"\n',
    setting('base_url', v.orElse(ita.value('baseUrl'), 'https://api.trustauthority.intel.com')),
    setting('certs_file', certs),
    setting('policy_ids', ita.value('policyIds')),
  );
  return { trust: setting('trusted_jwk_sets', [certs]), service };
}

const RESOURCES = `
[storage_backend]
storage_type = "LocalFs"
backends.local_fs.dir_path = "${STORAGE_DIR}"
`;

function kbsConfig(tenant: Tenant): Text {
  const ita = trustAuthority(tenant);
  const rooted = `trusted_certs_paths = ["${KEYS_DIR}/token-root/ca.crt"]\n`;
  const remote = `type = "coco_as_grpc"\nas_addr = "http://${AS_ADDRESS}"\n`;
  return lines(
    v.text`session_storage_type = "${v.orElse(tenant.options.section('sessionStore').value('type'), 'Memory')}"\n\n`,
    httpServer(tenant),
    admin(tenant),
    '\n[attestation_token]\n',
    v.when(tenant.trustAuthority, ita.trust, v.when(tenant.signer.used, rooted, 'insecure_header_jwk = true\n')),
    RESOURCES,
    // The table must exist, though POSTGRES_URL replaces all of it.
    v.when(tenant.postgres, 'backends.postgres.port = 5432\n'),
    v.when(
      v.and(tenant.builtIn, v.isSet(tenant.referenceValues.key)),
      `backends.local_json.file_dir_path = "${JSON_DIR}"\n`,
    ),
    '\n[[plugins]]\nname = "resource"\nstorage_backend_type = "kvstorage"\n',
    // Last, since Trust Authority's API key is appended to this table at start.
    '\n[attestation_service]\n',
    v.when(tenant.trustAuthority, ita.service, v.when(tenant.microservices, remote, builtInService(tenant))),
  );
}

/** The data of the tenant's main ConfigMap. */
export function configFiles(tenant: Tenant): Record<string, Text> {
  const { options, microservices } = tenant;
  return {
    'kbs-config.toml': kbsConfig(tenant),
    'as-config.json': microservices === false ? undefined : v.when(microservices, asConfig(tenant)),
    'rvps-config.json': v.when(
      microservices,
      v.when(v.isSet(tenant.referenceValues.key), RVPS_JSON_CONFIG, RVPS_CONFIG),
    ),
    'resource-policy.rego': resourceRego(tenant),
    'attestation-policy.rego': attestationRego(tenant),
    'device-policy.rego': deviceRego(tenant),
    'admin.pub': v.unlessEmpty(options.section('admin').value('publicKey')),
  };
}

/** A record must have an expiration, which Trustee never enforces. */
const NEVER = '9999-12-31T23:59:59Z';

/** A file for each reference value, as the LocalFs store has them. */
export function referenceFiles({ referenceValues }: Tenant): v.Val<Record<string, unknown>> {
  return v.fromEntries(
    v.each(v.entries(referenceValues.inline), (entry) => ({
      key: v.get(entry, 'key'),
      value: v.json({ name: v.get(entry, 'key'), expiration: NEVER, value: v.get(entry, 'value') }),
    })),
  );
}
