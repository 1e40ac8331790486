import type { BrokeredSecret, TenantKeyReference } from '../../../imports/options';
import * as v from '../../values';
import { CONFIG_DIR, CONFIG_MAP, KEYS_DIR, REFERENCE_VALUES, SE_CLAIM, SE_DIR, STORAGE_DIR, VCEK_DIR } from './names';
import { given, type Tenant } from './tenant';

/** One of Trustee's three services. In all-in-one, one container is all of them. */
export type Role = 'kbs' | 'as' | 'rvps';

/** A volume, where it goes, and which service reads it. */
export interface Volume {
  readonly name: string;
  readonly mountPath: string;
  /** @default all three */
  readonly role?: Role;
  readonly when: v.Val<boolean>;
  readonly source: object;
}

const KEY_PAIR = ['tls.crt', 'tls.key'].map((key) => ({ key, path: key }));
const DEVICE_CLASSES = ['gpu', 'switch', 'ppcie'];

/** The file of a resource in the LocalFs store, which spells a slash as these four characters. */
export function resourceFile(secret: v.Val<BrokeredSecret>, key: v.Val<string>): v.Val<string> {
  const repository = v.orElse(v.get(secret, 'repository'), 'default');
  return v.text`${repository}\\x2F${v.orElse(v.get(secret, 'type'), v.get(secret, 'name'))}\\x2F${key}`;
}

const oneKey = (ref: v.Opt<TenantKeyReference>, path: string): object => ({
  secret: { secretName: v.get(ref, 'name'), items: [{ key: v.get(ref, 'key'), path }] },
});

/** Secrets that are read only at start. */
function keyVolumes({ options, https, signer, trustAuthority, redis }: Tenant): Volume[] {
  const volume = (name: string, role: Role, when: v.Val<boolean>, source: object): Volume => {
    return { name, mountPath: `${KEYS_DIR}/${name}`, role, when, source };
  };
  // From the signer's Secret, so that the root's own key is in no pod and the two always belong together.
  const root = { key: v.orElse(options.section('tokenSigner').value('rootKey'), 'ca.crt'), path: 'ca.crt' };
  const adminKey = options.section('admin').value('publicKeySecretRef');
  const apiKey = options.section('intelTrustAuthority').value('apiKeySecretRef');
  return [
    volume('https', 'kbs', https.used, { secret: { secretName: https.secret, items: KEY_PAIR } }),
    volume('signer', 'as', signer.used, { secret: { secretName: signer.secret, items: KEY_PAIR } }),
    volume('token-root', 'kbs', signer.used, { secret: { secretName: signer.secret, items: [root] } }),
    volume('admin', 'kbs', v.isSet(adminKey), oneKey(adminKey, 'admin.pub')),
    volume('trust-authority', 'kbs', trustAuthority, oneKey(apiKey, 'api-key')),
    volume('redis', 'kbs', redis, oneKey(options.section('sessionStore').value('urlSecretRef'), 'url')),
  ];
}

/** Folders of the store. Whole folders, since a `subPath` mount never follows its source. */
function storeVolumes({ options, resourcePolicy, attestationPolicy, secureExecution }: Tenant): Volume[] {
  const volume = (name: string, folder: string, role: Role, when: v.Val<boolean>, source: object): Volume => {
    return { name, mountPath: `${STORAGE_DIR}/${folder}`, role, when, source };
  };
  const mapOf = (ref: v.Opt<TenantKeyReference>): v.Val<string> => v.orElse(v.get(ref, 'name'), CONFIG_MAP);
  const resourceKey = v.orElse(v.get(resourcePolicy.ref, 'key'), 'resource-policy.rego');
  const cpuKey = v.orElse(v.get(attestationPolicy.ref, 'key'), 'attestation-policy.rego');
  const deviceKey = v.when(
    given(options.section('attestationPolicy').value('deviceRego')),
    'device-policy.rego',
    cpuKey,
  );
  // All four, since the service writes any that is missing, and exits when it cannot.
  const classes = [
    { key: cpuKey, path: 'default_cpu.rego' },
    ...DEVICE_CLASSES.map((device) => ({ key: deviceKey, path: `default_${device}.rego` })),
  ];
  const replaced = v.or(secureExecution, v.not(v.eq(attestationPolicy.type, 'Restricted')));
  const secrets = options.value('secrets');
  const sources = v.each(secrets, (secret) => ({
    secret: {
      name: v.get(secret, 'name'),
      optional: v.orElse(v.get(secret, 'optional'), true),
      items: v.each(v.get(secret, 'keys'), (key: v.Val<string>) => ({ key, path: resourceFile(secret, key) })),
    },
  }));
  return [
    volume('resource-policy', 'kbs', 'kbs', true, {
      configMap: { name: mapOf(resourcePolicy.ref), items: [{ key: resourceKey, path: 'resource-policy.rego' }] },
    }),
    volume('secrets', 'repository', 'kbs', given(secrets), { projected: { sources } }),
    volume('attestation-policy', 'attestation_service_policy', 'as', replaced, {
      configMap: { name: mapOf(attestationPolicy.ref), items: classes },
    }),
    volume('reference-values', 'reference_value', 'rvps', given(options.value('referenceValues')), {
      configMap: { name: REFERENCE_VALUES },
    }),
  ];
}

function platformVolumes({ options, secureExecution }: Tenant): Volume[] {
  const vceks = options.section('snp').value('vceks');
  const sources = v.each(vceks, (vcek) => ({
    secret: {
      name: v.get(vcek, 'name'),
      items: [
        { key: v.orElse(v.get(vcek, 'key'), 'vcek.der'), path: v.text`vcek/${v.get(vcek, 'hardwareId')}/vcek.der` },
      ],
    },
  }));
  const se = options.section('ibmSE');
  const claimName = v.orElse(se.value('claimName'), SE_CLAIM);
  const claim = { persistentVolumeClaim: { claimName, readOnly: true } };
  return [
    { name: 'vceks', mountPath: VCEK_DIR, role: 'as', when: given(vceks), source: { projected: { sources } } },
    { name: 'ibmse', mountPath: SE_DIR, role: 'as', when: secureExecution, source: claim },
  ];
}

const COMMON: readonly Volume[] = [
  { name: 'config', mountPath: CONFIG_DIR, when: true, source: { configMap: { name: CONFIG_MAP } } },
  // In memory, since uploaded secrets and an assembled configuration land here.
  { name: 'storage', mountPath: STORAGE_DIR, when: true, source: { emptyDir: { medium: 'Memory' } } },
];

/** The pod's volumes, but for those already known to be unused. */
export function volumesOf(tenant: Tenant): Volume[] {
  const all = [...COMMON, ...keyVolumes(tenant), ...storeVolumes(tenant), ...platformVolumes(tenant)];
  return all.filter(({ when }) => when !== false);
}
