import { readFileSync } from 'node:fs';
import { request as http } from 'node:http';
import { request as https } from 'node:https';
import { join } from 'node:path';
import type { AuthorinoOptions } from '../../src';
import { CONTROL_PLANE, type ControlPlane, eventually, run, START_TIMEOUT } from '../support/control-plane';
import { startControlPlane } from '../support/control-plane';
import { find, manifestsOf } from '../support/stack';
import { imagesFor } from './support/kuadrant';
import { applyAll, forbidden } from './support/node';
import { type Pod, startPod } from './support/pod';
import { describeLive } from './support/programs';

const KEY = 'a-valid-key';

function protectedHost(namespace: string, host: string) {
  const labels = { 'authorino.kuadrant.io/managed-by': 'authorino', api: host };
  const apiKey = { selector: { matchLabels: { api: host } } };
  return [
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: host, namespace, labels }, stringData: { api_key: KEY } },
    {
      apiVersion: 'authorino.kuadrant.io/v1beta3',
      kind: 'AuthConfig',
      metadata: { name: host, namespace },
      spec: { hosts: [host], authentication: { key: { apiKey, credentials: { customHeader: { name: 'x-key' } } } } },
    },
  ];
}

async function check(pod: Pod, host: string, key?: string, tls?: { port: number; ca: string }): Promise<number> {
  const port = await pod.port(tls?.port ?? 5001);
  const headers = { host, ...(key && { 'x-key': key }) };
  const options = {
    host: '127.0.0.1',
    port,
    path: '/check',
    headers,
    agent: false,
    ca: tls?.ca,
    servername: 'authorino',
  };
  return new Promise((resolve, reject) =>
    (tls ? https : http)(options, (answer) => resolve(answer.resume().statusCode!))
      .on('error', reject)
      .end(),
  );
}

describeLive(['authorino'], [...CONTROL_PLANE, 'openssl'], 'Authorino in direct mode', () => {
  let cluster: ControlPlane;
  const pods: Pod[] = [];
  beforeAll(async () => {
    cluster = await startControlPlane({ controllers: false, audit: true });
  }, START_TIMEOUT);
  afterEach(async () => {
    const exits = pods.flatMap((pod) => pod.exits());
    await Promise.all(pods.splice(0).map((pod) => pod.stop()));
    expect(exits).toEqual([]);
    expect(forbidden(cluster)).toEqual([]);
  });
  afterAll(() => cluster?.stop());

  async function start(namespace: string, options: AuthorinoOptions, more: any[]) {
    const authorino = { enabled: true, mode: 'direct', ...options } as const;
    const objects = [...manifestsOf({ namespace, kuadrantOperator: { enabled: false }, authorino }), ...more];
    await applyAll(cluster, objects);
    const deployment = find(objects, 'Deployment');
    const pod = await startPod({ deployment, objects, images: imagesFor(deployment), cluster });
    pods.push(pod);
    await pod.ready();
    return pod;
  }

  const served = (namespace: string, name: string) =>
    eventually(`the AuthConfig ${name} to be ready`, async () => {
      const path = `/apis/authorino.kuadrant.io/v1beta3/namespaces/${namespace}/authconfigs/${name}`;
      return (await cluster.request('GET', path)).body.status?.summary.ready;
    });

  test('answers 200 with a valid API key and 401 without, for its own namespace only', async () => {
    const pod = await start('one', {}, [
      ...protectedHost('one', 'shop.test'),
      ...protectedHost('default', 'other.test'),
    ]);
    await served('one', 'shop.test');
    expect(await check(pod, 'shop.test', KEY)).toBe(200);
    expect(await check(pod, 'shop.test')).toBe(401);
    expect(await check(pod, 'shop.test', 'another-key')).toBe(401);
    expect(await check(pod, 'other.test', KEY)).toBe(404);
    for (const path of ['/metrics', '/server-metrics']) {
      expect((await fetch(`http://127.0.0.1:${await pod.port(8080)}${path}`)).status).toBe(200);
    }
  });

  test('serves the whole cluster over TLS, with leader election and every flag that we can give it', async () => {
    const [crt, key] = [join(cluster.dir, 'authorino.crt'), join(cluster.dir, 'authorino.key')];
    const subject = ['-subj', '/CN=authorino', '-addext', 'subjectAltName=DNS:authorino'];
    await run('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', key, '-out', crt]);
    const stringData = { 'tls.crt': readFileSync(crt, 'utf8'), 'tls.key': readFileSync(key, 'utf8') };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'cert', namespace: 'two' }, stringData };
    const tls = { certSecretRef: { name: 'cert' } };
    const options: AuthorinoOptions = {
      clusterWide: true,
      replicas: 2,
      supersedingHostSubsets: true,
      authConfigLabelSelectors: '!disabled',
      secretLabelSelectors: 'api',
      evaluatorCacheSize: 2,
      logLevel: 'debug',
      logMode: 'development',
      listener: { ports: { grpc: 9001, http: 9002 }, timeout: 5000, maxHttpRequestBodySize: 4096, tls },
      oidcServer: { port: 9003, tls },
      metrics: { port: 9004, deep: true },
      healthz: { port: 9005 },
      tracing: { endpoint: 'rpc://127.0.0.1:4317', insecure: true, tags: { cost: '$(HOME) $$' } },
      volumes: { items: [{ name: 'ca', mountPath: '/etc/ca', secrets: ['cert'] }] },
      kubeClient: { qps: 50, burst: 60 },
      logRedact: { addFields: ['pin'], removeFields: ['token'], addHeaders: ['x-key'], removeHeaders: ['cookie'] },
    };
    const pod = await start('two', options, [secret, ...protectedHost('default', 'far.test')]);
    await served('default', 'far.test');
    const secure = { port: 9002, ca: stringData['tls.crt'] };
    expect(await check(pod, 'far.test', KEY, secure)).toBe(200);
    expect(await check(pod, 'far.test', undefined, secure)).toBe(401);
    expect(pod.log()).toContain('cost=$(HOME) $$');
  });
});
