import { mkdtempSync } from 'node:fs';
import { connect } from 'node:http2';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { LimitadorOptions } from '../../src';
import { Daemons, eventually, freePort } from '../support/processes';
import { find, manifestsOf } from '../support/stack';
import { imagesFor } from './support/kuadrant';
import { type Pod, startPod } from './support/pod';
import { describeLive } from './support/programs';

// Quotes, a backslash and non-ASCII text must reach the server's YAML parser as they are.
const USER = 'zoë "z" \\ o\'neil';
const limits = (max_value: number) => [
  {
    name: 'per user: #1',
    namespace: 'shop',
    max_value,
    seconds: 3600,
    conditions: [`descriptors[0].user == ${JSON.stringify(USER)}`],
    variables: ['descriptors[0].user'],
  },
];

const render = (options: LimitadorOptions) =>
  manifestsOf({ kuadrantOperator: { enabled: false }, limitador: { enabled: true, mode: 'direct', ...options } });

const field = (number: number, ...content: (Buffer | string)[]) => {
  const bytes = Buffer.concat(content.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, bytes.length]), bytes]);
};

/** Asks as Envoy does, over gRPC. */
async function hit(pod: Pod, port = 8081, user = USER): Promise<'ok' | 'over'> {
  const message = Buffer.concat([field(1, 'shop'), field(2, field(1, field(1, 'user'), field(2, user)))]);
  const session = connect(`http://127.0.0.1:${await pod.port(port)}`);
  const path = '/envoy.service.ratelimit.v3.RateLimitService/ShouldRateLimit';
  const stream = session.request({
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    te: 'trailers',
  });
  stream.end(Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]));
  const answer = Buffer.concat(await stream.toArray());
  session.close();
  // After the frame's header comes field 1, the overall code.
  expect(answer[5]).toBe(8);
  return answer[6] === 1 ? 'ok' : 'over';
}

async function hits(pod: Pod, count: number, port?: number) {
  const answers = [];
  while (answers.length < count) answers.push(await hit(pod, port));
  return answers;
}

describeLive(['limitador-server'], ['redis-server'], 'Limitador in direct mode', () => {
  const stops: (() => Promise<void>)[] = [];
  afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

  async function start(options: LimitadorOptions, redis?: number) {
    const secret = { kind: 'Secret', metadata: { name: 'redis' }, stringData: { URL: `redis://127.0.0.1:${redis}` } };
    const objects = [...render(options), secret];
    const deployment = find(objects, 'Deployment');
    const pod = await startPod({ deployment, objects, images: imagesFor(deployment), reach: redis ? [redis] : [] });
    stops.push(pod.stop);
    await pod.ready();
    return pod;
  }

  async function startRedis() {
    const dir = mkdtempSync(join(tmpdir(), 'umbrella-redis-'));
    const [daemons, port] = [new Daemons(dir), await freePort()];
    daemons.start('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '', '--dir', dir]);
    stops.push(() => daemons.stop());
    await eventually('Redis', () => daemons.log('redis-server').includes('Ready to accept'));
    return port;
  }

  test('refuses the request past the limit, and only for the user that it names', async () => {
    const pod = await start({ limits: limits(2) });
    expect(await hits(pod, 3)).toEqual(['ok', 'ok', 'over']);
    expect(await hit(pod, 8081, 'someone else')).toBe('ok');
  });

  test('starts with no limits, and with every flag that we can give it', async () => {
    const pod = await start({
      listener: { http: { port: 9080 }, grpc: { port: 9081 } },
      rateLimitHeaders: 'DRAFT_VERSION_03',
      telemetry: 'exhaustive',
      verbosity: 3,
      metricLabelsDefault: 'descriptors[1]',
      tracing: { endpoint: 'rpc://127.0.0.1:4317' },
    });
    expect(await hits(pod, 3, 9081)).toEqual(['ok', 'ok', 'ok']);
    expect(pod.exits()).toEqual([]);
  });

  test('picks up changed limits with no restart, and keeps its counters', async () => {
    const pod = await start({ limits: limits(2) });
    expect(await hits(pod, 3)).toEqual(['ok', 'ok', 'over']);
    const changed = render({ limits: limits(3) });
    expect(find(changed, 'Deployment')).toEqual(find(render({ limits: limits(2) }), 'Deployment'));
    pod.update(changed);
    const url = `http://127.0.0.1:${await pod.port(8080)}/limits/shop`;
    await eventually(
      'the new limit',
      async () => ((await (await fetch(url)).json()) as any)[0].max_value === 3,
      30_000,
    );
    expect(await hits(pod, 2)).toEqual(['ok', 'over']);
    expect(pod.exits()).toEqual([]);
  });

  test('two pods share their counters in Redis', async () => {
    const redis = await startRedis();
    const options = { limits: limits(2), replicas: 2, storage: { redis: { configSecretRef: { name: 'redis' } } } };
    const [a, b] = [await start(options, redis), await start(options, redis)];
    expect([await hit(a), await hit(b), await hit(a), await hit(b)]).toEqual(['ok', 'ok', 'over', 'over']);
  });

  test('counts in Redis behind a cache', async () => {
    const options = { 'batch-size': 50, 'flush-period': 100, 'max-cached': 500, 'response-timeout': 5000 };
    const storage = { 'redis-cached': { configSecretRef: { name: 'redis' }, options } };
    const pod = await start({ limits: limits(2), storage }, await startRedis());
    expect(await hits(pod, 3)).toEqual(['ok', 'ok', 'over']);
  });

  test('counts on disk', async () => {
    const pod = await start({ limits: limits(2), storage: { disk: { optimize: 'throughput' } } });
    expect(await hits(pod, 3)).toEqual(['ok', 'ok', 'over']);
  });
});
