import type { LimitadorOptions } from '../../src';
import { eventually } from '../support/processes';
import { find } from '../support/stack';
import { hit, limits, render, startLimitador, startRedisServer } from './support/limitador';
import type { Pod } from './support/pod';
import { describeLive } from './support/programs';

async function hits(pod: Pod, count: number, port?: number) {
  const answers = [];
  while (answers.length < count) answers.push(await hit(pod, port));
  return answers;
}

describeLive(['limitador-server'], ['redis-server'], 'Limitador in direct mode', () => {
  const stops: (() => Promise<void>)[] = [];
  afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));
  const start = (options: LimitadorOptions, redis?: number) => startLimitador(stops, options, redis);
  const startRedis = async () => (await startRedisServer(stops)).port;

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
