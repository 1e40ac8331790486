/** The options of a tenant that become configuration files, volumes and certificates. Each is tried before it is kept. */
import { listAt, mapAt, textAt } from '../../cluster/objects';
import * as names from '../../components/trustee/names';
import { isReadyMade } from '../../components/trustee/nvidia';
import { dig, type Manifest } from '../../core/manifest';
import type { Hint } from '../option-places';
import { parsed, Reading, someOf, textsAt } from './reading';

/** The most rules that a tenant adds to `networkPolicy.egress`. */
const ADDED_EGRESS = 3;

class Tenant extends Reading {
  readonly files = mapAt(this.find('ConfigMap', names.CONFIG_MAP), 'data');
  /** Both say the same things in the same words, one as TOML and one as JSON. */
  readonly config = `${String(this.files['kbs-config.toml'])}\n${String(this.files['as-config.json'])}`;
  readonly resource = mapAt(this.find('TrusteeConfig'), 'spec');

  setting(key: string): unknown {
    const pattern = String.raw`(?:^${key} = |"${key}":)("(?:[^"\\]|\\.)*"|true|false|\[.*\]$)`;
    return parsed(new RegExp(pattern, 'm').exec(this.config)?.[1]);
  }

  secretIn(volume: string): string | undefined {
    return textAt(this.volume(volume), 'secret', 'secretName');
  }

  keyIn(volume: string): object | undefined {
    const name = this.secretIn(volume);
    return name ? { name, key: dig(this.volume(volume), 'secret', 'items', 0, 'key') } : undefined;
  }

  /** The sources of a projected volume, or else the volume as the one source. */
  sourcesOf(name: string): readonly unknown[] {
    return someOf(listAt(this.volume(name), 'projected', 'sources')) ?? [this.volume(name)];
  }

  certificate(name: string): Record<string, unknown> {
    return mapAt(this.find('Certificate', name), 'spec');
  }
}

function keyRefOf(source: unknown, kind: 'secret' | 'configMap'): object {
  return { name: dig(source, kind, 'name'), key: dig(source, kind, 'items', 0, 'key') };
}

function policies(read: Tenant): Hint[] {
  const devices = read.files['device-policy.rego'];
  const defaultPolicy = isReadyMade(devices);
  const choices = (policy: string, deviceRego?: unknown): object[] => {
    const rego = read.files[`${policy}.rego`];
    const own = rego ? { rego, deviceRego } : { configMapRef: keyRefOf(read.sourcesOf(policy)[0], 'configMap') };
    return read.resource.profileType === 'Restricted' ? [] : [{ type: 'Permissive' }, own];
  };
  const type = /type(?: = |":)"(Local|Remote)"/.exec(read.config)?.[1];
  return [
    ['nvidia', { type, verifierUrl: read.setting('verifier_url'), defaultPolicy }],
    ['resourcePolicy', ...choices('resource-policy')],
    ['attestationPolicy', ...choices('attestation-policy', defaultPolicy ? undefined : devices)],
  ];
}

function keys(read: Tenant): Hint[] {
  const [server, signer] = [read.certificate(names.HTTPS_KEY), read.certificate(names.TOKEN_KEY)];
  const issuerOf = ({ issuerRef }: Record<string, unknown>) =>
    read.find('Issuer', String(dig(issuerRef, 'name'))) ? undefined : issuerRef;
  const daysOf = ({ duration }: Record<string, unknown>) => parseInt(String(duration), 10) / 24 || undefined;
  const days = daysOf(server) ?? daysOf(signer);
  const rootDays = daysOf(read.certificate(names.HTTPS_ROOT)) ?? daysOf(read.certificate(names.TOKEN_ROOT));
  const dnsNames = textsAt(server.dnsNames);
  const serviceNames = dnsNames[0] === names.SERVICE;
  const [certificate, key] = read.sourcesOf('https');
  const secretRef = (volume: string, field: string) => ({
    name: read.secretIn(volume) ?? dig(read.resource, field, 'tlsSecretName'),
  });
  const https = [
    { secretRef: secretRef('https', 'httpsSpec') },
    { certSecretRef: keyRefOf(certificate, 'secret'), keySecretRef: keyRefOf(key, 'secret') },
    { enabled: false },
  ];
  const issued = {
    issuerRef: issuerOf(server),
    serviceNames,
    dnsNames: someOf(dnsNames.slice(serviceNames ? 4 : 0)),
    ipAddresses: server.ipAddresses,
  };
  const signers = [
    {
      secretRef: secretRef('signer', 'attestationTokenVerificationSpec'),
      rootKey: dig(read.keyIn('token-root'), 'key'),
    },
    { secretRef: secretRef('signer', 'attestationTokenVerificationSpec') },
    { insecure: true },
  ];
  const list = (name: string) => (read.setting(name) as string | undefined)?.split?.(':');
  return [
    ['https', ...(server.secretName ? [issued] : https)],
    ['tokenSigner', ...(signer.secretName ? [{ issuerRef: issuerOf(signer) }] : signers)],
    ['certificates', { days, rootDays: rootDays ?? Math.max(3 * (days ?? 0), 3650) }],
    ['certificates.restartOnRenewal', false],
    [
      'tlsConfig',
      read.resource.tlsConfig ?? {
        profile: read.setting('tls_profile'),
        minVersion: read.setting('tls_min_version'),
        maxVersion: read.setting('tls_max_version'),
        ciphers: list('tls_ciphers'),
        groups: list('tls_groups'),
      },
    ],
    [
      'admin',
      {
        publicKey: read.files['admin.pub'],
        publicKeySecretRef: read.keyIn('admin'),
        ...Object.fromEntries(['role', 'issuer', 'audience'].map((name) => [name, read.setting(name)])),
      },
    ],
  ];
}

function platforms(read: Tenant): Hint[] {
  const vceks = listAt(read.volume('vceks'), 'projected', 'sources').map((source) => {
    const { key, path } = listAt(source, 'secret', 'items')[0] ?? {};
    return {
      hardwareId: String(path).split('/')[1],
      name: dig(source, 'secret', 'name'),
      ...(key !== 'vcek.der' && { key }),
    };
  });
  const offline = read.config.includes('"OfflineStore"') && !read.config.includes('"KDS"');
  const pvName = dig(read.find('PersistentVolumeClaim'), 'spec', 'volumeName') ?? dig(read.resource, 'ibmSE', 'pvName');
  return [
    [
      'tdx',
      {
        collateralService: read.setting('collateral_service'),
        useSecureCert: read.setting('use_secure_cert'),
        tcbUpdateType: read.setting('tcb_update_type'),
      },
    ],
    ['snp', { vceks: someOf(vceks), offline, kdsUrl: read.setting('base_url') }],
    ['ibmSE', pvName ? { pvName } : { claimName: dig(read.volume('ibmse'), 'persistentVolumeClaim', 'claimName') }],
    ['ibmSE.offline', true],
  ];
}

function secretsOf(read: Tenant): readonly object[] {
  const entry = (
    name: unknown,
    { optional }: Record<string, unknown>,
    [repository, type]: string[],
    keys?: unknown[],
  ) => ({
    name: String(name),
    ...(keys && { keys }),
    ...(repository !== 'default' && { repository }),
    ...(type !== name && { type }),
    ...(optional !== true && { optional: false }),
  });
  const listed = listAt(read.volume('secrets'), 'projected', 'sources').map((source) => {
    const [secret, items] = [mapAt(source, 'secret'), listAt(source, 'secret', 'items')];
    const keys = items.map(({ key }) => key);
    return entry(secret.name, secret, String(items[0]?.path).split('\\x2F'), keys);
  });
  const whole = listAt(read.pod, 'volumes')
    .filter(({ name }) => String(name).startsWith('all-'))
    .map((volume) => {
      const secret = mapAt(volume, 'secret');
      return entry(secret.secretName, secret, read.mountPathOf(volume.name).split('/').slice(-2));
    });
  // Only the Role has both sorts in the order in which they were given.
  const order = textsAt(listAt(read.find('Role'), 'rules').at(-1)?.resourceNames);
  return [...listed, ...whole].sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
}

function referenceValuesOf(read: Tenant): object {
  const records = Object.entries(mapAt(read.find('ConfigMap', names.REFERENCE_VALUES), 'data'));
  const configMapRef = keyRefOf(read.sourcesOf('reference-values')[0], 'configMap');
  const isOwn = ![undefined, names.REFERENCE_VALUES].includes(textAt(configMapRef, 'name'));
  return {
    ...Object.fromEntries(records.map(([name, record]) => [name, dig(parsed(record), 'value')])),
    ...(isOwn && { configMapRef }),
  };
}

function access(read: Tenant): Hint[] {
  const binding = read.find('RoleBinding');
  const of = (kind: string) => listAt(binding, 'subjects').filter((subject) => subject.kind === kind);
  const accounts = of('ServiceAccount').map(({ name, namespace }) =>
    namespace === binding?.metadata.namespace ? { name } : { name, namespace },
  );
  const egress = listAt(read.find('NetworkPolicy'), 'spec', 'egress');
  const starts = Array.from({ length: ADDED_EGRESS + 1 }, (_, added) => egress.slice(0, egress.length - added));
  return [
    ['access.users', someOf(of('User').map(({ name }) => name))],
    ['access.groups', someOf(of('Group').map(({ name }) => name))],
    ['access.serviceAccounts', someOf(accounts)],
    ['networkPolicy.egress', ...starts.reverse()],
  ];
}

export function tenantHints(objects: readonly Manifest[]): Hint[] {
  const read = new Tenant(objects);
  const trustAuthority = {
    apiKeySecretRef: read.keyIn('trust-authority'),
    policyIds: read.setting('policy_ids'),
    baseUrl: read.setting('base_url'),
    certsUrl: read.setting('certs_file'),
  };
  const urlSecretRef = read.keyIn('redis') ?? read.secretOf('POSTGRES_URL');
  return [
    ['deploymentType', read.files['as-config.json'] ? 'MicroservicesDeployment' : undefined],
    ['intelTrustAuthority', trustAuthority],
    ...policies(read),
    // With no list of ids, it is refused until the tenant has its own policy.
    ['intelTrustAuthority', trustAuthority],
    ...keys(read),
    ...platforms(read),
    ['secrets', someOf(secretsOf(read))],
    ['referenceValues', referenceValuesOf(read)],
    ['sessionStore', { type: read.setting('session_storage_type'), urlSecretRef }],
    ...access(read),
  ];
}
