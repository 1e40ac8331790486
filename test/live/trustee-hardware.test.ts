import { BOARD, LOCAL_GPU, REMOTE_GPU, REMOTE_SWITCH, withEachFailure } from '../components/trustee/devices';
import { exampleTenants, filesOf, MICROSERVICES, PUBLIC_KEY, tenant } from '../components/trustee/support';
import { eventually } from '../support/processes';
import { KEYS_HOST, startNras, VERIFIER_HOST } from './support/nras';
import { describeLive } from './support/programs';
import { claimsOf, DENIED, Instance, RESOURCE, SAMPLE, secret, TRUSTEE_PROGRAMS, VALUE } from './support/trustee';

const ROOT_FILE = '/usr/local/share/mock-root.crt';
const device = (claims: object, arch = 'HOPPER') => ({ arch, evidence: JSON.stringify(claims), certificate: '' });
const statuses = (token: string) =>
  Object.fromEntries(Object.entries<any>(claimsOf(token).submods).map(([name, each]) => [name, each['ear.status']]));

const configMap = (name: string, data: object) => ({ kind: 'ConfigMap', metadata: { name }, data });
const records = (values: object, encode = (text: string) => text) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      encode(JSON.stringify({ name, expiration: '2099-01-01T00:00:00Z', value })),
    ]),
  );

describeLive(TRUSTEE_PROGRAMS, ['openssl'], 'Trustee with GPUs, and with what others supply', () => {
  let nras: Awaited<ReturnType<typeof startNras>>;
  beforeAll(async () => void (nras = await startNras()));
  afterAll(() => nras.stop());
  const running: Instance[] = [];
  afterEach(() => Promise.all(running.splice(0).map((each) => each.stop())));

  function instance(options: any): Instance {
    running.push(new Instance(options));
    return running.at(-1)!;
  }

  /** With the mock for its proxy and its only trusted root. */
  const remote = (options: any) =>
    instance({
      ...options,
      nvidia: { ...options.nvidia, type: 'Remote', verifierUrl: `https://${VERIFIER_HOST}/v4/attest` },
      proxy: { httpsProxy: `http://127.0.0.1:${nras.port}` },
      env: [{ name: 'SSL_CERT_FILE', value: ROOT_FILE }],
    });
  const withMock = (kbs: Instance, more: any[] = []) => kbs.start(more, [nras.port], { [ROOT_FILE]: nras.rootFile });

  describe.each([
    ['all in one', {}],
    ['as microservices', MICROSERVICES],
  ])('%s', (_, shape) => {
    test('the remote verifier releases a secret to a guest with a sound GPU, and not with a failing one', async () => {
      const kbs = await withMock(remote({ ...shape, referenceValues: SAMPLE }));
      const sound = await kbs.tokenWith([device(REMOTE_GPU), device(REMOTE_SWITCH, 'LS10')]);
      expect(statuses(sound)).toEqual({ cpu0: 'affirming', gpu0: 'affirming', switch0: 'affirming' });
      expect(await kbs.get(RESOURCE, sound)).toBe(VALUE);
      const failing = await kbs.tokenWith([device(REMOTE_GPU), device({ ...REMOTE_GPU, measres: 'fail' })]);
      expect(await kbs.get(RESOURCE, failing)).toBe(DENIED);
      expect(nras.requests.splice(0).slice(0, 3)).toEqual([
        `${KEYS_HOST}/.well-known/jwks.json`,
        `${VERIFIER_HOST}/v4/attest/gpu`,
        `${VERIFIER_HOST}/v4/attest/switch`,
      ]);
    });

    test("the local verifier refuses a report that no GPU made, and processors keep Trustee's policy", async () => {
      const kbs = await instance({ ...shape, nvidia: { type: 'Local' }, referenceValues: SAMPLE }).start();
      await expect(kbs.tokenWith([{ arch: 'HOPPER', evidence: '00', certificate: '' }])).rejects.toThrow(
        /Verifier evaluate failed/,
      );
      expect(await kbs.get()).toBe(VALUE);
    });

    test("reference values arrive in a ConfigMap after the start, under the stack's own", async () => {
      const { svn, ...rest } = SAMPLE;
      const kbs = await instance({ ...shape, referenceValues: { configMapRef: { name: 'measured' }, svn } }).start();
      expect(await kbs.get()).toBe(DENIED);
      kbs.pod.update(kbs.world([configMap('measured', records({ ...rest, svn: ['other'] }))]));
      expect(await kbs.get()).toBe(VALUE);
    });

    test("reference values are read from one file in trustee-operator's format", async () => {
      const padded = (text: string) => btoa(text).replaceAll('+', '-').replaceAll('/', '_');
      const store = (values: object) => [configMap('measured', { all: JSON.stringify(records(values, padded)) })];
      const referenceValues = { configMapRef: { name: 'measured', key: 'all' } };
      const kbs = await instance({ ...shape, referenceValues }).start(store(SAMPLE));
      expect(await kbs.get()).toBe(VALUE);
      kbs.pod.update(kbs.world(store({ ...SAMPLE, svn: ['other'] })));
      expect(await kbs.get()).toBe(DENIED);
    });
  });

  test("Trustee's engine decides on each failed check as opa does, and affirms a whole board", async () => {
    const kbs = await withMock(remote({ referenceValues: { ...SAMPLE, allowed_driver_versions: ['575.28'] } }));
    // Trustee refuses a wrong nonce itself, before any policy.
    const failures = withEachFailure(REMOTE_GPU).filter(([name]) => !name.endsWith('nonce-match'));
    const claims = [...failures.map(([, each]) => each), { ...REMOTE_GPU, 'x-nvidia-gpu-driver-version': '1' }];
    const { cpu0, ...gpus } = statuses(await kbs.tokenWith(claims.map((each) => device(each))));
    expect([cpu0, Object.keys(gpus).length]).toEqual(['affirming', claims.length]);
    expect(Object.values(gpus)).not.toContain('affirming');

    const ids = (count: number, kind: string) => Array.from({ length: count }, (_, index) => `${kind}${index}`);
    const [gpuIds, switchIds] = [ids(BOARD.gpu_count, 'g'), ids(BOARD.switch_count, 's')];
    const board = await kbs.tokenWith([
      ...gpuIds.map(() => device({ ...REMOTE_GPU, 'x-nvidia-gpu-switch-pdis': switchIds })),
      ...switchIds.map((id) =>
        device({ ...REMOTE_SWITCH, 'x-nvidia-switch-pdi': id, 'x-nvidia-switch-gpu-pdis': gpuIds }, 'LS10'),
      ),
    ]);
    expect([statuses(board).ppcie0, await kbs.get(RESOURCE, board)]).toEqual(['affirming', VALUE]);
  });

  test("Trustee's engine runs the local verifier's policy, on claims that the mock hands it", async () => {
    const deviceRego = filesOf(tenant({ nvidia: { type: 'Local' } }))['device-policy.rego'];
    const attestationPolicy = { rego: 'package policy\ntrust_claims := {"hardware": 2}', deviceRego };
    const kbs = await withMock(remote({ attestationPolicy, referenceValues: { configMapRef: { name: 'measured' } } }));
    const good = { ...LOCAL_GPU, 'x-nvidia-gpu-attestation-report-nonce-match': true };
    const affirmed = async () => {
      const { gpu0, gpu1 } = statuses(
        await kbs.tokenWith([device(good), device({ ...good, measurements: { 5: 'a5' } })]),
      );
      return [gpu0, gpu1].map((status) => status === 'affirming');
    };
    expect(await affirmed()).toEqual([false, false]);
    kbs.pod.update(kbs.world([configMap('measured', records({ nvidia_measurements: [{}, { 5: 'a5', 6: 'a6' }] }))]));
    expect(await affirmed()).toEqual([true, false]);
  });

  test('every key of a Secret is served, also one that is added later, beside listed ones', async () => {
    const secrets = [{ name: 'model' }, { name: 'listed', keys: ['a'] }, { name: 'later', repository: 'team' }];
    const listed = secret('listed', { a: 'one', b: 'two' });
    const kbs = await instance({ secrets, referenceValues: SAMPLE }).start([listed]);
    expect([await kbs.get(), await kbs.get('default/listed/a')]).toEqual([VALUE, 'one']);
    expect(await kbs.get('default/listed/b')).not.toContain('two');
    kbs.pod.update(kbs.world([listed, secret('model', { other: 'x' }), secret('later', { key: 'new' })]));
    await eventually('the new key', async () => (await kbs.get('team/later/key')) === 'new');
    expect(await kbs.get()).not.toContain(VALUE);
    expect([await kbs.restartFailing(), kbs.pod.exits()]).toEqual([[], []]);
  });

  test("the validated pattern's example serves HTTPS from two Secrets, and affirms a GPU but not the sample attester", async () => {
    const issuer = instance({}).issuer;
    const pair = () => {
      const { 'tls.key': key, 'tls.crt': cert } = issuer.renew('trustee-https');
      return [
        secret('kbs-https-key', { 'tls.key': key }),
        secret('kbs-https-certificate', { 'tls.crt': cert }),
        secret('kbs-auth-public-key', { publicKey: PUBLIC_KEY }),
        secret('passphrase', { key: VALUE }),
      ];
    };
    const kbs = remote(exampleTenants('validated-pattern')[0]);
    kbs.pinned = issuer.get('trustee-https')['ca.crt'];
    await withMock(kbs, pair());
    const token = await kbs.tokenWith([device(REMOTE_GPU)]);
    expect(statuses(token)).toEqual({ cpu0: 'contraindicated', gpu0: 'affirming' });
    kbs.pod.update(kbs.world(pair()));
    expect(await kbs.restartFailing()).toEqual(['kbs']);
    expect(await kbs.get('default/passphrase/key', token)).toBe(DENIED);
  });
});
