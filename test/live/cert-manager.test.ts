import { X509Certificate } from 'node:crypto';
import { MICROSERVICES, only, tenant } from '../components/trustee/support';
import { scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, type ControlPlane, START_TIMEOUT, startControlPlane } from '../support/control-plane';
import { eventually } from '../support/processes';
import { manifestsOf } from '../support/stack';
import { usePrometheus } from './monitoring/prometheus';
import { CERT_MANAGER_PROGRAMS, IssuedSecrets, METRICS_PORT, startCertManager } from './support/cert-manager';
import { applyAll } from './support/node';
import type { Pod } from './support/pod';
import { describeLive } from './support/programs';
import { Instance, RESOURCE, TRUSTEE_PROGRAMS, VALUE } from './support/trustee';

const COMMON = { resourcePolicy: { type: 'Permissive' }, https: { ipAddresses: ['127.0.0.1'] } } as const;
const TENANTS = [
  { ...COMMON, name: 'alpha' },
  { ...COMMON, ...MICROSERVICES, name: 'beta', access: { admissionPolicy: true } },
] as const;
const ROOTS = ['trustee-https-root', 'trustee-token-root'];
const LEAVES = ['trustee-https', 'trustee-token-signer'];

const daysBetween = (from: string, to: string) => Math.round((Date.parse(to) - Date.parse(from)) / 86_400_000);

const PROGRAMS = [...CERT_MANAGER_PROGRAMS, ...TRUSTEE_PROGRAMS];
const TOOLS = [...CONTROL_PLANE, 'upstream', 'openssl', 'prometheus'];

describeLive(PROGRAMS, TOOLS, "tenants' certificates from the real cert-manager", () => {
  let cluster: ControlPlane;
  let certManager: Pod;
  const { start: startPrometheus, stops } = usePrometheus();
  const cwd = scratch({ 'umbrella.yaml': JSON.stringify(only({ tenants: TENANTS })) });
  const run = (...argv: string[]) => umbrella([...argv, '--kubeconfig', cluster.kubeconfig], { cwd });
  const keysOf = (namespace: string) => new IssuedSecrets(cluster, namespace).read();

  async function broker(options: (typeof TENANTS)[number]) {
    const instance = new Instance(options as never, { issuer: await keysOf(options.name) });
    stops.push(() => instance.stop());
    return instance.start();
  }

  beforeAll(async () => {
    cluster = await startControlPlane();
    certManager = await startCertManager(cluster);
    const { status, stderr } = await run('apply', '--yes');
    if (status !== 0) throw new Error(stderr);
  }, START_TIMEOUT);
  afterAll(async () => {
    await certManager?.stop();
    await cluster?.stop();
  });

  test('each is issued with the key, the lifetime and the root that the guide says', async () => {
    const keys = await keysOf('alpha');
    const certificateOf = (name: string, key: 'tls.crt' | 'ca.crt' = 'tls.crt') =>
      new X509Certificate(keys.get(name)[key]);
    const { stdout } = await cluster.kubectl(['get', 'certificates', '--namespace=alpha', '--output=json']);
    const seen = JSON.parse(stdout).items.map(({ metadata: { name }, status }: any) => {
      const { publicKey, validFrom, validTo, ca } = certificateOf(name);
      const days = [daysBetween(validFrom, validTo), daysBetween(validFrom, status.renewalTime)];
      return [name, publicKey.asymmetricKeyDetails?.namedCurve, ca, ...days];
    });
    expect(seen).toEqual([
      ['trustee-https', 'prime256v1', false, 90, 60],
      ['trustee-https-root', 'prime256v1', true, 3650, 2433],
      ['trustee-token-root', 'prime256v1', true, 3650, 2433],
      ['trustee-token-signer', 'prime256v1', false, 90, 60],
    ]);
    const signedBy = (leaf: string) =>
      ROOTS.filter((root) => certificateOf(leaf).verify(certificateOf(root).publicKey));
    expect(LEAVES.map(signedBy)).toEqual([[ROOTS[0]], [ROOTS[1]]]);

    // The guide has tenants read their root from the requests, which hold no key.
    const path = String.raw`{range .items[?(@.metadata.annotations.cert-manager\.io/certificate-name=="trustee-https")]}{.status.ca}{end}`;
    const shown = await cluster.kubectl([
      'get',
      'certificaterequests',
      '--namespace=alpha',
      `--output=jsonpath=${path}`,
    ]);
    expect(atob(shown.stdout)).toBe(keys.get('trustee-https-root')['tls.crt']);
  });

  test('cert-manager changes nothing that the stack states', async () => {
    await Promise.all(TENANTS.map(({ name }) => keysOf(name)));
    expect(await run('diff')).toMatchObject({ status: 0 });
  });

  test("the key brokers serve with them, and refuse each other's tokens", async () => {
    const [alpha, beta] = [await broker(TENANTS[0]), await broker(TENANTS[1])];
    expect([await alpha.get(), await beta.get()]).toEqual([VALUE, VALUE]);
    expect(await beta.get(RESOURCE, await alpha.token())).toBe('TokenVerifierError');
  });

  test.each(TENANTS)(
    'after a renewal in $name, the roots have their keys, and old tokens and pins hold',
    async (options) => {
      const kbs = await broker(options);
      const token = await kbs.token();
      const privateKeys = () => [...ROOTS, ...LEAVES].map((name) => kbs.issuer.get(name)['tls.key']);
      const before = privateKeys();
      for (const name of [...ROOTS, ...LEAVES]) await kbs.issuer.renew(name);
      expect(privateKeys().map((key, index) => key === before[index])).toEqual([true, true, false, false]);

      kbs.pod.update(kbs.world());
      expect(await kbs.restartFailing()).toEqual('deploymentType' in options ? ['kbs', 'as'] : ['kbs']);
      expect([await kbs.get(RESOURCE, token), await kbs.get()]).toEqual([VALUE, VALUE]);
    },
  );

  test("the guide's steps replace a leaked root, and the tokens from before are refused", async () => {
    const kbs = await broker(TENANTS[0]);
    const [keys, token] = [kbs.issuer as IssuedSecrets, await kbs.token()];
    for (const name of ['trustee-token-root', 'trustee-token-signer']) {
      const before = keys.get(name)['tls.key'];
      await cluster.kubectl(['delete', 'secret', name, '--namespace=alpha']);
      await eventually(`a new ${name}`, async () => (await keys.read()).get(name)['tls.key'] !== before);
    }
    kbs.pod.update(kbs.world());
    expect(await kbs.restartFailing()).toEqual(['kbs']);
    expect([await kbs.get(RESOURCE, token), await kbs.get()]).toEqual(['TokenVerifierError', VALUE]);
  });

  test('under trustee-operator, the signer is its own root', async () => {
    const objects = manifestsOf(
      only({ operator: { enabled: true, multiTenant: true }, tenants: [{ name: 'gamma', mode: 'operator' }] }),
    );
    await applyAll(
      cluster,
      objects.filter(({ kind }) => ['Namespace', 'Issuer', 'Certificate'].includes(kind)),
    );
    const signer = new X509Certificate((await keysOf('gamma')).get('trustee-token-signer')['tls.crt']);
    expect(signer.verify(signer.publicKey)).toBe(true);
  });

  test('its scrape has both metrics of the alert, which fires only for a certificate that is not issued', async () => {
    const monitor = { spec: { endpoints: [{ path: '/metrics' }] } };
    const target = {
      monitor,
      port: await certManager.port(METRICS_PORT),
      namespace: 'cert-manager',
      deployment: 'cert-manager',
    };
    const prometheus = await startPrometheus(target);
    for (const time of ['expiration', 'renewal']) {
      const series = `certmanager_certificate_${time}_timestamp_seconds{exported_namespace="alpha"} > time()`;
      await eventually(`the ${time} times`, async () => (await prometheus.query(series)).length === 4);
    }
    expect(await prometheus.alert('TrusteeCertificateExpiring')).toEqual([]);

    const objects = tenant({ name: 'delta', https: { issuerRef: { name: 'absent' } } });
    await applyAll(
      cluster,
      objects.filter(({ kind, metadata }) => kind === 'Namespace' || metadata.name === 'trustee-https'),
    );
    expect(await prometheus.fires('TrusteeCertificateExpiring')).toEqual({ namespace: 'delta', name: 'trustee-https' });
  });
});
