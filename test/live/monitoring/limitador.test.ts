import { monitored } from '../../components/monitoring/support';
import { REDIS } from '../../components/support';
import { eventually } from '../../support/processes';
import { find } from '../../support/stack';
import { hit, limits, startLimitador, startRedisServer } from '../support/limitador';
import { describeLive } from '../support/programs';
import { METRICS, usePrometheus } from './prometheus';

/** A request within this limit has a count to write to Redis. */
const EVERYONE = { namespace: 'shop', max_value: 1_000_000, seconds: 3600 };

describeLive(['limitador-server'], ['redis-server', 'prometheus'], 'monitoring the real Limitador', () => {
  const { start, stops } = usePrometheus();
  const deployment = 'limitador-limitador';
  const monitor = find(monitored(), 'ServiceMonitor', deployment);

  test.each(['redis', 'redis-cached'])('with %s, it has every metric, and the alerts follow it', async (storage) => {
    const redis = await startRedisServer(stops);
    const pod = await startLimitador(
      stops,
      { limits: [...limits(1), EVERYONE], storage: { [storage]: REDIS.redis } },
      redis.port,
    );
    await eventually('a request to be limited', async () => (await hit(pod)) === 'over');
    const prometheus = await start({ monitor, port: await pod.port(8080), namespace: 'kuadrant-system', deployment });
    await prometheus.expectAll(METRICS.limitador);
    await hit(pod);
    expect([await prometheus.alert('LimitadorDown'), await prometheus.alert('LimitadorRedisCutOff')]).toEqual([[], []]);

    await redis.kill();
    // Limitador keeps trying, and a gateway gives up.
    const ask = () => hit(pod, 8081, 'someone else', AbortSignal.timeout(1000)).catch(() => undefined);
    const alert = await prometheus.fires('LimitadorRedisCutOff', ask);
    expect(alert.pod).toContain(deployment);

    await stops.splice(stops.indexOf(pod.stop), 1)[0]!();
    await prometheus.fires('LimitadorDown');
  });
});
