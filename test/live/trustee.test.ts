import { execFileSync, spawn } from 'node:child_process';
import { generateKeyPairSync, type KeyObject, sign, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import { openssl } from '../components/trustee/issuer';
import { AWKWARD, MICROSERVICES } from '../components/trustee/support';
import { Daemons, eventually, freePort } from '../support/processes';
import { describeLive } from './support/programs';
import { claimsOf, DENIED, Instance, RESOURCE, SAMPLE, secret, TRUSTEE_PROGRAMS, VALUE } from './support/trustee';

const PERMISSIVE = { resourcePolicy: { type: 'Permissive' } } as const;

const statusOf = (token: string) => claimsOf(token).submods.cpu0['ear.status'];

function adminToken(key: KeyObject, claims: object): string {
  const parts = [{ alg: 'EdDSA' }, { exp: Math.floor(Date.now() / 1000) + 3600, ...claims }];
  const body = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${body}.${sign(null, Buffer.from(body), key).toString('base64url')}`;
}

async function handshake(instance: Instance, options: ConnectionOptions = {}) {
  const ca = instance.issuer.get('trustee-https')['ca.crt'];
  const port = await instance.pod.port(8080);
  const socket = connectTls({ host: '127.0.0.1', port, ca, servername: 'kbs-service.alpha.svc', ...options });
  await once(socket, 'secureConnect');
  const seen = { serial: socket.getPeerX509Certificate()!.serialNumber, cipher: socket.getCipher().name };
  socket.destroy();
  return seen;
}

/** Whether a port of the pod's address answers an HTTP/2 client's greeting. */
async function answers(instance: Instance, port: number): Promise<boolean> {
  const socket = connect(await instance.pod.port(port), '127.0.0.1');
  socket.write('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n');
  const answered = await new Promise<boolean>((resolve) => {
    socket
      .on('data', () => resolve(true))
      .on('close', () => resolve(false))
      .on('error', () => resolve(false));
  });
  socket.destroy();
  return answered;
}

describeLive(TRUSTEE_PROGRAMS, ['openssl', 'redis-server'], 'Trustee on the files of a tenant', () => {
  const stops: (() => Promise<void>)[] = [];
  afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

  function instance(...args: ConstructorParameters<typeof Instance>) {
    const made = new Instance(...args);
    stops.push(() => made.stop());
    return made;
  }

  describe.each([
    ['all in one', {}],
    ['as microservices', MICROSERVICES],
  ])('%s', (_, shape) => {
    test('a default tenant gives the sample attester a token, and no secret and no admin access', async () => {
      const kbs = await instance(shape).start();
      expect(statusOf(await kbs.token())).toBe('contraindicated');
      expect(await kbs.get()).toBe(DENIED);
      const upload = await kbs.client('config', 'set-resource-policy', '--allow-all');
      expect(upload.stderr).toMatch(/Admin/);
      expect(await kbs.get()).toBe(DENIED);
      expect(kbs.containers.flatMap(({ name }) => kbs.pod.exits(name))).toEqual([]);
    });

    test('a permissive tenant releases a secret, and follows a change to it with no restart', async () => {
      const kbs = await instance({ ...shape, ...PERMISSIVE }).start();
      expect(await kbs.get()).toBe(VALUE);
      kbs.pod.update(kbs.world([secret('model', { key: AWKWARD })]));
      expect(await kbs.get()).toBe(AWKWARD);
      expect(await kbs.restartFailing()).toEqual([]);
    });

    test('the default policies release a secret only when the reference values match', async () => {
      const matching = await instance({ ...shape, referenceValues: SAMPLE }).start();
      const other = await instance({ ...shape, referenceValues: { ...SAMPLE, launch_digest: [AWKWARD] } }).start();
      expect([await matching.get(), await other.get()]).toEqual([VALUE, DENIED]);
    });

    test("one tenant's token is refused by another, even a permissive one", async () => {
      const alpha = await instance({ ...shape, attestationPolicy: { type: 'Permissive' } }).start();
      const beta = await instance({ ...shape, ...PERMISSIVE, name: 'beta' }).start();
      const token = await alpha.token();
      expect(statusOf(token)).toBe('affirming');
      expect(await alpha.get(RESOURCE, token)).toBe(VALUE);
      expect(await beta.get(RESOURCE, await beta.token())).toBe(VALUE);
      expect(await beta.get(RESOURCE, token)).toBe('TokenVerifierError');
    });

    test('renewed certificates reach the pod, and old tokens and pinned roots stay good', async () => {
      const kbs = await instance({ ...shape, ...PERMISSIVE }).start();
      const [token, before] = [await kbs.token(), await handshake(kbs)];
      expect(await kbs.restartFailing()).toEqual([]);

      for (const name of ['https-root', 'token-root', 'https', 'token-signer']) kbs.issuer.renew(`trustee-${name}`);
      kbs.pod.update(kbs.world());
      expect(await handshake(kbs)).toEqual(before);
      expect(await kbs.restartFailing()).toEqual(shape === MICROSERVICES ? ['kbs', 'as'] : ['kbs']);

      const serialOf = (pem: string | Buffer) => new X509Certificate(pem).serialNumber;
      expect((await handshake(kbs)).serial).toBe(serialOf(kbs.issuer.get('trustee-https')['tls.crt']));
      const { jwk } = JSON.parse(Buffer.from((await kbs.token()).split('.')[0]!, 'base64url').toString());
      expect(serialOf(Buffer.from(jwk.x5c[0], 'base64'))).toBe(
        serialOf(kbs.issuer.get('trustee-token-signer')['tls.crt']),
      );
      expect([await kbs.get(RESOURCE, token), await kbs.get()]).toEqual([VALUE, VALUE]);
      expect(await kbs.restartFailing()).toEqual([]);
    });

    test("the tenant's own Rego and reference values arrive unchanged", async () => {
      const attestation = `package policy
trust_claims := {"hardware": 2} if query_reference_value("word") == ${JSON.stringify(AWKWARD)}
else := {"hardware": 97}
`;
      const resource = `package policy
default allow := false
allow if {
  input.submods.cpu0["ear.status"] == "affirming"
  data["resource-path"] == ["team", "keys", "key"]
}
`;
      const kbs = await instance({
        ...shape,
        secrets: [
          { name: 'model', keys: ['key'] },
          { name: 'model', keys: ['key'], repository: 'team', type: 'keys' },
          { name: 'not-there-yet', keys: ['key'] },
        ],
        referenceValues: { word: AWKWARD },
        attestationPolicy: { rego: attestation },
        resourcePolicy: { configMapRef: { name: 'mine', key: 'policy' } },
      }).start([{ kind: 'ConfigMap', metadata: { name: 'mine' }, data: { policy: resource } }]);
      expect([await kbs.get('team/keys/key'), await kbs.get()]).toEqual([VALUE, DENIED]);
    });

    test('the admin API takes only a token of the given key, role and issuer', async () => {
      const { publicKey, privateKey } = generateKeyPairSync('ed25519');
      const admin = {
        publicKey: String(publicKey.export({ type: 'spki', format: 'pem' })),
        role: AWKWARD,
        issuer: AWKWARD,
      };
      const kbs = await instance({ ...shape, ...PERMISSIVE, secrets: [], admin }).start();
      const upload = async (key: KeyObject, role: string, iss: string) => {
        const token = kbs.file('admin', adminToken(key, { role, iss }));
        const resource = ['--path', RESOURCE, '--resource-file', kbs.file('resource', 'uploaded')];
        return (await kbs.client('config', '--admin-token-file', token, 'set-resource', ...resource)).status === 0;
      };
      expect(await upload(generateKeyPairSync('ed25519').privateKey, AWKWARD, AWKWARD)).toBe(false);
      expect(await upload(privateKey, 'admin', AWKWARD)).toBe(false);
      expect(await upload(privateKey, AWKWARD, 'another')).toBe(false);
      expect(await upload(privateKey, AWKWARD, AWKWARD)).toBe(true);
      expect(await kbs.get()).toBe('uploaded');
    });

    test('starts for a trial with no keys at all', async () => {
      const kbs = await instance({
        ...shape,
        ...PERMISSIVE,
        https: { enabled: false },
        tokenSigner: { insecure: true },
      }).start();
      expect(await kbs.get()).toBe(VALUE);
    });
  });

  test("the attestation and reference-value ports answer inside the pod, and not at the pod's address", async () => {
    const kbs = await instance({ ...MICROSERVICES, https: { enabled: false } }).start();
    expect([await answers(kbs, 8080), await answers(kbs, 50003), await answers(kbs, 50004)]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('the TLS profile and ciphers are the ones served', async () => {
    const modern = await instance({ tlsConfig: { profile: 'modern' } }).start();
    await expect(handshake(modern, { maxVersion: 'TLSv1.2' })).rejects.toThrow(/protocol/);
    const ciphers = ['ECDHE-ECDSA-CHACHA20-POLY1305', 'TLS_AES_128_GCM_SHA256'];
    const custom = await instance({ tlsConfig: { ciphers, groups: ['X25519', 'P-256'], minVersion: '1.2' } }).start();
    expect([(await handshake(custom, { maxVersion: 'TLSv1.2' })).cipher, (await handshake(custom)).cipher]).toEqual(
      ciphers,
    );
  });

  test('a self-signed signer, made as the guide says, signs tokens that are accepted', async () => {
    const command = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj /CN=signer -keyout -';
    const [key, certificate] = openssl(command.split(' '), {}).split(/(?=-----BEGIN CERTIFICATE)/);
    const tokenSigner = { secretRef: { name: 'signer' }, rootKey: 'tls.crt' };
    const signer = secret('signer', { 'tls.key': key!, 'tls.crt': certificate! });
    expect(await (await instance({ ...PERMISSIVE, tokenSigner }).start([signer])).get()).toBe(VALUE);
  });

  test('the policy for Secure Execution loads, and affirms no other evidence', async () => {
    const kbs = await instance({ ibmSE: { claimName: 'se' }, referenceValues: SAMPLE }).start();
    expect(statusOf(await kbs.token())).toBe('contraindicated');
  });

  test("sessions go to Redis, at the Secret's URL, and replicas honour each other's tokens", async () => {
    const dir = mkdtempSync(join(tmpdir(), 'umbrella-redis-'));
    const [daemons, port] = [new Daemons(dir), await freePort()];
    daemons.start('redis-server', [
      '--bind',
      '127.0.0.1',
      '--port',
      `${port}`,
      '--save',
      '',
      '--dir',
      dir,
      '--requirepass',
      'pw',
    ]);
    stops.push(() => daemons.stop());
    await eventually('Redis', () => daemons.log('redis-server').includes('Ready to accept'));

    const options = {
      ...PERMISSIVE,
      replicas: 2,
      logLevel: 'debug',
      sessionStore: { type: 'Redis', urlSecretRef: { name: 'redis', key: 'url' } },
    } as const;
    const url = [secret('redis', { url: `redis://:pw@127.0.0.1:${port}/3\n` })];
    const first = await instance(options).start(url, [port]);
    const second = await instance(options, first).start(url, [port]);
    expect(await second.get(RESOURCE, await first.token())).toBe(VALUE);
    const redis = connect(port, '127.0.0.1').end('AUTH pw\r\nSELECT 3\r\nKEYS *\r\nQUIT\r\n');
    expect((await redis.toArray()).join('')).toMatch(/^kbs_protocol_session:/m);
    expect(first.pod.log()).toMatch(/DEBUG.*kbs::/);
    expect(first.pod.log()).not.toContain(':pw@');
  });
});

describeLive(TRUSTEE_PROGRAMS, ['openssl', 'initdb', 'postgres'], 'Trustee with sessions in Postgres', () => {
  test('needs only the one table, and keeps the password out of its log', async () => {
    const [dir, port] = [mkdtempSync(join(tmpdir(), 'umbrella-postgres-')), await freePort()];
    chmodSync(dir, 0o777);
    // Postgres refuses to run as root.
    const options = { cwd: dir, ...(process.getuid?.() === 0 && { uid: 65534, gid: 65534 }) };
    const data = ['-D', join(dir, 'data')];
    const sql = (input: string) =>
      String(execFileSync('postgres', ['--single', ...data, 'postgres'], { ...options, input, stdio: 'pipe' }));
    execFileSync('initdb', [...data, '--username=kbs', '--auth=trust', '--no-sync'], options);
    sql('CREATE TABLE kbs_protocol_session (key TEXT PRIMARY KEY, value BYTEA)');
    const server = spawn('postgres', [...data, '-F', '-h', '127.0.0.1', '-p', `${port}`, '-k', dir], options);
    const ended = once(server, 'exit');
    let log = '';
    server.stderr.on('data', (text) => (log += text));

    const kbs = new Instance({
      ...PERMISSIVE,
      sessionStore: { type: 'Postgres', urlSecretRef: { name: 'db', key: 'url' } },
    });
    try {
      await eventually('Postgres', () => log.includes('ready to accept'));
      await kbs.start([secret('db', { url: `postgresql://kbs:hunter2@127.0.0.1:${port}/postgres` })], [port]);
      expect(await kbs.get()).toBe(VALUE);
      expect(kbs.pod.log()).not.toContain('hunter2');
    } finally {
      await kbs.stop();
      server.kill('SIGINT');
      await ended;
    }
    expect(sql('SELECT count(*) FROM kbs_protocol_session')).toMatch(/count = "[1-9]/);
    rmSync(dir, { recursive: true });
  });
});
