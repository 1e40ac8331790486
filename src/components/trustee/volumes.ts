import type { TenantKeyReference } from '../../../imports/options';
import * as v from '../../values';
import { CONFIG_DIR, CONFIG_MAP, KEYS_DIR, REFERENCE_VALUES, SE_CLAIM, SE_DIR, STORAGE_DIR, VCEK_DIR } from './names';
import { linksSecrets, LISTED_DIR, listedSources, REPOSITORY_DIR, wholeVolumes } from './secrets';
import { given, type Tenant } from './tenant';

/** One of Trustee's three services. In all-in-one, one container is all of them. */
export type Role = 'kbs' | 'as' | 'rvps';

/** A volume, where it goes, and which service reads it. */
export interface Volume {
  readonly name: string;
  readonly mountPath: v.Val<string>;
  readonly subPath?: string;
  /** @default all three */
  readonly role?: Role;
  readonly when: v.Val<boolean>;
  /** Unset for one more mount of a volume that is listed already. */
  readonly source: v.Opt<object>;
}

const KEY_PAIR = ['tls.crt', 'tls.key'].map((key) => ({ key, path: key }));
const DEVICE_CLASSES = ['gpu', 'switch', 'ppcie'];
const DEVICE_POLICY = 'device-policy.rego';
const IN_MEMORY = { emptyDir: { medium: 'Memory' } };

const oneKey = (ref: v.Opt<TenantKeyReference>, path: string): object => ({
  secret: { secretName: v.get(ref, 'name'), items: [{ key: v.get(ref, 'key'), path }] },
});

/** Secrets that are read only at start. */
function keyVolumes({ options, https, signer, trustAuthority, redis }: Tenant): Volume[] {
  const volume = (name: string, role: Role, when: v.Val<boolean>, source: v.Val<object>): Volume => {
    return { name, mountPath: `${KEYS_DIR}/${name}`, role, when, source };
  };
  // From the signer's Secret, so that the root's own key is in no pod and the two always belong together.
  const root = { key: v.orElse(options.section('tokenSigner').value('rootKey'), 'ca.crt'), path: 'ca.crt' };
  const adminKey = options.section('admin').value('publicKeySecretRef');
  const apiKey = options.section('intelTrustAuthority').value('apiKeySecretRef');
  const server = options.section('https');
  const sources = Object.entries({
    'tls.crt': server.value('certSecretRef'),
    'tls.key': server.value('keySecretRef'),
  }).map(([path, ref]) => ({
    secret: { name: v.get(ref, 'name'), items: [{ key: v.orElse(v.get(ref, 'key'), path), path }] },
  }));
  const together = { secret: { secretName: https.secret, items: KEY_PAIR } };
  return [
    volume(
      'https',
      'kbs',
      https.used,
      v.when(v.isSet(server.value('keySecretRef')), { projected: { sources } }, together),
    ),
    volume('signer', 'as', signer.used, { secret: { secretName: signer.secret, items: KEY_PAIR } }),
    volume('token-root', 'kbs', signer.used, { secret: { secretName: signer.secret, items: [root] } }),
    volume('admin', 'kbs', v.isSet(adminKey), oneKey(adminKey, 'admin.pub')),
    volume('trust-authority', 'kbs', trustAuthority, oneKey(apiKey, 'api-key')),
    volume('redis', 'kbs', redis, oneKey(options.section('sessionStore').value('urlSecretRef'), 'url')),
  ];
}

const inStore = (name: string, folder: string, role: Role, when: v.Val<boolean>, source: Volume['source']): Volume => {
  return { name, mountPath: `${STORAGE_DIR}/${folder}`, role, when, source };
};
const mapOf = (ref: v.Opt<TenantKeyReference>): v.Val<string> => v.orElse(v.get(ref, 'name'), CONFIG_MAP);

/** Whole folders of the store, since a `subPath` mount never follows its source. */
function brokerVolumes(tenant: Tenant): Volume[] {
  const { ref } = tenant.resourcePolicy;
  const key = v.orElse(v.get(ref, 'key'), 'resource-policy.rego');
  const sources = listedSources(tenant);
  const mountPath = v.when(linksSecrets(tenant), LISTED_DIR, REPOSITORY_DIR);
  return [
    inStore('resource-policy', 'kbs', 'kbs', true, {
      configMap: { name: mapOf(ref), items: [{ key, path: 'resource-policy.rego' }] },
    }),
    { name: 'secrets', mountPath, role: 'kbs', when: given(sources), source: { projected: { sources } } },
  ];
}

/** The service writes its own policy for each class that has none, and exits when it cannot. */
function policyVolumes({ attestationPolicy: { type, ref }, secureExecution, devicePolicy }: Tenant): Volume[] {
  const folder = 'attestation_service_policy';
  const cpu = { key: v.orElse(v.get(ref, 'key'), 'attestation-policy.rego'), path: 'default_cpu.rego' };
  const key = v.when(devicePolicy, DEVICE_POLICY, cpu.key);
  const devices = DEVICE_CLASSES.map((device) => ({ key, path: `default_${device}.rego` }));
  const sources = [
    { configMap: { name: mapOf(ref), items: [cpu] } },
    { configMap: { name: CONFIG_MAP, items: devices } },
  ];
  const all = v.when(
    v.and(devicePolicy, v.isSet(ref)),
    { projected: { sources } },
    { configMap: { name: mapOf(ref), items: [cpu, ...devices] } },
  );
  const replaced = v.or(secureExecution, v.not(v.eq(type, 'Restricted')));
  // The processor keeps Trustee's policy, so the folder must be writable. A change to these files rolls the pod.
  const overlaid = v.and(devicePolicy, v.not(replaced));
  return [
    inStore('attestation-policy', folder, 'as', replaced, all),
    inStore('built-in-policies', folder, 'as', overlaid, IN_MEMORY),
    ...devices.map(({ path }) => ({
      ...inStore('config', `${folder}/${path}`, 'as', overlaid, undefined),
      subPath: DEVICE_POLICY,
    })),
  ];
}

function referenceVolume({ referenceValues: { inline, configMap: name, key } }: Tenant): Volume {
  const ours = { configMap: { name: REFERENCE_VALUES } };
  // Optional, so that the pod starts before it is filled. Of two files with one name, the kubelet takes the later.
  const both = { projected: { sources: [{ configMap: { name, optional: true } }, v.when(given(inline), ours)] } };
  // Not optional, since Trustee exits when it cannot create this file.
  const oneFile = { configMap: { name, items: [{ key, path: 'reference_value' }] } };
  const source = v.when(v.isSet(name), v.when(v.isSet(key), oneFile, both), ours);
  return inStore('reference-values', 'reference_value', 'rvps', v.or(given(inline), v.isSet(name)), source);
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
  { name: 'storage', mountPath: STORAGE_DIR, when: true, source: IN_MEMORY },
];

/** The pod's volumes, but for those already known to be unused. */
export function volumesOf(tenant: Tenant): Volume[] {
  const all = [
    ...COMMON,
    ...keyVolumes(tenant),
    ...brokerVolumes(tenant),
    ...policyVolumes(tenant),
    referenceVolume(tenant),
    ...platformVolumes(tenant),
  ];
  return all.filter(({ when }) => when !== false);
}

/** The `volumes` of the pod's spec. */
export function podVolumes(tenant: Tenant, volumes: readonly Volume[]): v.Val<object[]> {
  const declared = volumes
    .filter(({ source }) => source !== undefined)
    .map(({ name, when, source }) =>
      v.when(when, source instanceof v.Expr ? v.merge({ name }, source) : { name, ...source }),
    );
  return v.concat<object>(declared, wholeVolumes(tenant));
}
