import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describeWith } from '../../support/needs';
import { find } from '../../support/stack';
import {
  AWKWARD,
  containerOf,
  filesOf,
  kbsConfigOf,
  MICROSERVICES,
  podOf,
  PUBLIC_KEY,
  tenant,
  tomlOf,
  volumeOf,
} from './support';

const ITA = { apiKeySecretRef: { name: 'ita', key: 'key' }, policyIds: ['p'] };
const REDIS = { type: 'Redis', urlSecretRef: { name: 'redis', key: 'url' } } as const;
const mountsOf = (objects: any[], name: string) => containerOf(objects, name).volumeMounts.map(({ name }: any) => name);

test('the default configuration is closed, and listens beyond loopback', () => {
  expect(kbsConfigOf(tenant())).toEqual({
    session_storage_type: 'Memory',
    http_server: {
      sockets: ['0.0.0.0:8080'],
      private_key: '/etc/trustee/https/tls.key',
      certificate: '/etc/trustee/https/tls.crt',
    },
    admin: { authorization_mode: 'DenyAll' },
    attestation_token: { trusted_certs_paths: ['/etc/trustee/token-root/ca.crt'] },
    storage_backend: {
      storage_type: 'LocalFs',
      backends: { local_fs: { dir_path: '/opt/confidential-containers/storage' } },
    },
    plugins: [{ name: 'resource', storage_backend_type: 'kvstorage' }],
    attestation_service: {
      type: 'coco_as_builtin',
      attestation_token_broker: {
        signer: { key_path: '/etc/trustee/signer/tls.key', cert_path: '/etc/trustee/signer/tls.crt' },
      },
    },
  });
});

test('any text reaches the TOML, JSON, Rego and environment unchanged', () => {
  const texts = fc.oneof(fc.constant(AWKWARD), fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }));
  fc.assert(
    fc.property(texts, (inner) => {
      const text = `<${inner}>`;
      const url = `https://${text.replaceAll(' ', '_')}`;
      const rego = `package policy\n${text}`;
      const options = {
        admin: { publicKey: PUBLIC_KEY, role: text, issuer: text, audience: text },
        tlsConfig: { ciphers: [text], groups: [text] },
        tdx: { collateralService: url },
        snp: { kdsUrl: url },
        referenceValues: { word: { [text]: [text] } },
        resourcePolicy: { rego },
        attestationPolicy: { rego, deviceRego: rego },
        proxy: { httpsProxy: text },
      };
      const verifier_config = {
        dcap_verifier: { collateral_service: url },
        snp_verifier: { vcek_sources: [{ type: 'KDS', base_url: url }] },
      };
      const objects = tenant(options);
      expect(kbsConfigOf(objects)).toMatchObject({
        http_server: { tls_ciphers: text, tls_groups: text },
        admin: {
          authentication: { bearer_jwt: { identity_providers: [{ issuer: text, audience: text }] } },
          authorization: { regex_acl: { acls: [{ role: text }] } },
        },
        attestation_service: { verifier_config },
      });
      const split = filesOf(tenant({ ...options, ...MICROSERVICES }));
      expect(JSON.parse(split['as-config.json']!).verifier_config).toEqual(verifier_config);
      expect(['resource', 'attestation', 'device'].map((name) => split[`${name}-policy.rego`])).toEqual([
        rego,
        rego,
        rego,
      ]);
      expect(JSON.parse(find(objects, 'ConfigMap', 'trustee-reference-values').data.word).value).toEqual({
        [text]: [text],
      });
      const { value } = containerOf(objects).env.find(({ name }: any) => name === 'https_proxy');
      expect(value.replaceAll('$$', () => '$')).toBe(text);
      const remote = tenant({ intelTrustAuthority: { ...ITA, policyIds: [text], baseUrl: url } });
      expect(kbsConfigOf(remote).attestation_service).toMatchObject({ policy_ids: [text], base_url: url });
    }),
    { seed: 4, numRuns: 60 },
  );
});

test('a change to configuration, policy or reference values rolls the pod, and a change of access does not', () => {
  const templateOf = (options: Parameters<typeof tenant>[0]) =>
    JSON.stringify(find(tenant(options), 'Deployment').spec.template);
  const variants = [
    {},
    { tlsConfig: { profile: 'modern' as const } },
    ...['1', '2'].flatMap((mark) => [
      { resourcePolicy: { rego: `package policy # ${mark}` } },
      { attestationPolicy: { rego: `package policy # ${mark}` } },
      { referenceValues: { mr_td: [mark] } },
    ]),
  ];
  expect(new Set(variants.map(templateOf)).size).toBe(variants.length);
  expect(templateOf({ access: { users: ['ann'] } })).toBe(templateOf({}));
});

describe('as microservices', () => {
  const objects = tenant({
    ...MICROSERVICES,
    secrets: [{ name: 'model', keys: ['key'] }],
    referenceValues: { mr_td: ['0'] },
    snp: { vceks: [{ hardwareId: '0123456789abcdef', name: 'vcek' }], offline: true },
    ibmSE: { pvName: 'se', offline: true },
  });

  test('each container mounts only what it reads', () => {
    expect(mountsOf(objects, 'kbs')).toEqual([
      'config',
      'storage',
      'https',
      'token-root',
      'resource-policy',
      'secrets',
    ]);
    expect(mountsOf(objects, 'as')).toEqual(['config', 'storage', 'signer', 'attestation-policy', 'vceks', 'ibmse']);
    expect(mountsOf(objects, 'rvps')).toEqual(['config', 'storage', 'reference-values']);
    expect(containerOf(objects, 'as').env).toEqual([{ name: 'CERTS_OFFLINE_VERIFICATION', value: 'true' }]);
  });

  test('the unauthenticated services listen on loopback, and the network policy admits 8080 alone', () => {
    expect(containerOf(objects, 'as').args).toContain('127.0.0.1:50004');
    expect(containerOf(objects, 'rvps').args).toContain('127.0.0.1:50003');
    expect(find(objects, 'NetworkPolicy').spec.ingress).toEqual([{ ports: [{ port: 8080, protocol: 'TCP' }] }]);
  });

  test('files are named as the store and the verifier look them up', () => {
    const paths = (name: string) => volumeOf(objects, name).projected.sources[0].secret.items[0].path;
    expect(paths('secrets')).toBe(String.raw`default\x2Fmodel\x2Fkey`);
    expect(paths('vceks')).toBe('vcek/0123456789abcdef/vcek.der');
    expect(JSON.parse(filesOf(objects)['as-config.json']!).verifier_config.snp_verifier.vcek_sources).toEqual([
      { type: 'OfflineStore' },
    ]);
    const policies = volumeOf(objects, 'attestation-policy').configMap.items.map(({ path }: any) => path);
    expect(policies).toEqual(['cpu', 'gpu', 'switch', 'ppcie'].map((kind) => `default_${kind}.rego`));
  });
});

test('narrowed egress keeps DNS unless told otherwise', () => {
  const egressOf = (networkPolicy: object) => find(tenant({ networkPolicy }), 'NetworkPolicy').spec.egress;
  expect(egressOf({})).toEqual([{}]);
  expect(
    egressOf({ egress: [{ ports: [{ port: 443 }] }] }).flatMap(({ ports }: any) => ports.map(({ port }: any) => port)),
  ).toEqual([443, 53, 53]);
  expect(egressOf({ egress: [], dns: false })).toBeUndefined();
});

test("on OpenShift, narrowed egress also reaches the port that the cluster's DNS pods listen on", () => {
  const egressOf = (networkPolicy: object) =>
    find(tenant({ networkPolicy }, { openshift: true }), 'NetworkPolicy').spec.egress;
  expect(egressOf({ egress: [] })[1]).toEqual({
    to: [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'openshift-dns' } } }],
    ports: ['UDP', 'TCP'].map((protocol) => ({ protocol, port: 5353 })),
  });
  expect(egressOf({ egress: [], dns: false })).toBeUndefined();
});

test('an HTTPS key and certificate in separate Secrets land in the folder that is watched for renewals', () => {
  const https = { keySecretRef: { name: 'key', key: 'privateKey' }, certSecretRef: { name: 'cert' } };
  const objects = tenant({ https, access: { manageKeys: true } });
  expect(volumeOf(objects, 'https').projected.sources).toEqual([
    { secret: { name: 'cert', items: [{ key: 'tls.crt', path: 'tls.crt' }] } },
    { secret: { name: 'key', items: [{ key: 'privateKey', path: 'tls.key' }] } },
  ]);
  expect(containerOf(objects).volumeMounts).toContainEqual({ name: 'https', mountPath: '/etc/trustee/https' });
  expect(objects.filter(({ metadata }) => metadata.name.startsWith('trustee-https'))).toEqual([]);
  expect(find(objects, 'Role').rules.at(-1).resourceNames).toEqual(['key', 'cert', 'trustee-token-signer']);
});

describe('the nodes of a pod', () => {
  const arch = (...values: string[]) => ({ key: 'kubernetes.io/arch', operator: 'In', values });
  const affinityOf = (...nodeSelectorTerms: object[]) => ({
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  });
  const placed = (options: object) => podOf(tenant(options)).affinity;

  test('are those that its images are built for', () => {
    expect(placed({})).toEqual(affinityOf({ matchExpressions: [arch('amd64', 's390x')] }));
    expect(placed({ intelTrustAuthority: ITA })).toEqual(affinityOf({ matchExpressions: [arch('amd64')] }));
    expect(placed({ image: 'kbs:1', ...MICROSERVICES })).toEqual(placed({}));
  });

  test("are narrowed in each of the user's terms, and the rest of the affinity stays", () => {
    const pool = { key: 'pool', operator: 'Exists' };
    const named = { matchFields: [{ key: 'metadata.name', operator: 'In', values: ['a'] }] };
    const podAntiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] };
    const both = arch('amd64', 's390x');
    expect(placed({ affinity: { ...affinityOf({ matchExpressions: [pool] }, named), podAntiAffinity } })).toEqual({
      ...affinityOf({ matchExpressions: [pool, both] }, { ...named, matchExpressions: [both] }),
      podAntiAffinity,
    });
  });

  test('are left to whoever names an architecture or brings every image', () => {
    const affinity = affinityOf({ matchExpressions: [arch('arm64')] });
    expect(placed({ affinity })).toEqual(affinity);
    expect(placed({ nodeSelector: { 'kubernetes.io/arch': 'arm64' } })).toBeUndefined();
    expect(placed({ image: 'kbs:1' })).toBeUndefined();
  });
});

test("Postgres's URL comes from the Secret, and stays out of the log", () => {
  expect(containerOf(tenant({ sessionStore: { ...REDIS, type: 'Postgres' } })).env).toEqual([
    { name: 'RUST_LOG', value: 'info,key_value_storage::postgres=warn' },
    { name: 'POSTGRES_URL', valueFrom: { secretKeyRef: { name: 'redis', key: 'url' } } },
  ]);
});

test("Redis's URL stays out of a debug log", () => {
  expect(containerOf(tenant({ sessionStore: REDIS, logLevel: 'debug' })).env).toEqual([
    { name: 'RUST_LOG', value: 'debug,kbs=info,kbs::=debug' },
  ]);
});

test('without restarts on renewal the program runs with no shell', () => {
  const { command, livenessProbe } = containerOf(tenant({ certificates: { restartOnRenewal: false } }));
  expect([command, livenessProbe.httpGet.path]).toEqual([['/usr/local/bin/kbs'], '/healthz']);
});

describeWith(['sh', 'sha256sum', 'sed'], "the container's scripts", () => {
  const root = mkdtempSync(join(tmpdir(), 'umbrella-scripts-'));
  afterAll(() => rmSync(root, { recursive: true }));
  const moved = (text: string) => text.replaceAll(/\/etc\/|\/opt\//g, (folder) => root + folder);
  const write = (path: string, text: string) => {
    mkdirSync(dirname(moved(path)), { recursive: true });
    writeFileSync(moved(path), text);
  };
  const sh = ([, ...args]: string[]) => execFileSync('sh', args.map(moved), { encoding: 'utf8' });
  const objects = tenant({ intelTrustAuthority: ITA, sessionStore: REDIS });
  const { command, args, livenessProbe } = containerOf(objects);
  const credential = 'a"b\\c $(x) `y` %s &/ zoë';
  /** With `cat` for the key broker, so that it prints the configuration that it is given. */
  const start = () => sh([...command.slice(0, -1), 'cat', args[1]]);

  beforeEach(() => {
    write('/opt/confidential-containers/storage/.keep', '');
    write('/etc/kbs-config/kbs-config.toml', filesOf(objects)['kbs-config.toml']!);
    write('/etc/trustee/https/tls.crt', 'first');
    write('/etc/trustee/trust-authority/api-key', `${credential}\r\n`);
    write('/etc/trustee/redis/url', credential);
  });

  test('put credentials into the configuration at start', () => {
    expect(tomlOf(start())).toMatchObject({
      attestation_service: { type: 'intel_ta', api_key: credential },
      storage_backend: { storage_type: 'LocalFs', backends: { redis: { url: credential } } },
    });
  });

  test('fail the liveness probe from a renewal until the next start', () => {
    start();
    expect(sh(livenessProbe.exec.command)).toBe('');
    write('/etc/trustee/https/tls.crt', 'second');
    expect(() => sh(livenessProbe.exec.command)).toThrow();
    start();
    expect(sh(livenessProbe.exec.command)).toBe('');
  });

  test('hold nothing that Kubernetes would expand', () => {
    expect(JSON.stringify([podOf(objects), podOf(tenant(MICROSERVICES))])).not.toMatch(/\$[($]/);
  });
});
