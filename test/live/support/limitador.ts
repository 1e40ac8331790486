import { mkdtempSync } from 'node:fs';
import { connect } from 'node:http2';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { LimitadorOptions } from '../../../src';
import { Daemons, eventually, freePort } from '../../support/processes';
import { find, manifestsOf } from '../../support/stack';
import { imagesFor } from './kuadrant';
import { type Pod, startPod } from './pod';

/** What to stop when the test ends. */
type Stops = (() => Promise<void>)[];

// Quotes, a backslash and non-ASCII text must reach the server's YAML parser as they are.
const USER = 'zoë "z" \\ o\'neil';
export const limits = (max_value: number) => [
  {
    name: 'per user: #1',
    namespace: 'shop',
    max_value,
    seconds: 3600,
    conditions: [`descriptors[0].user == ${JSON.stringify(USER)}`],
    variables: ['descriptors[0].user'],
  },
];

export const render = (options: LimitadorOptions) =>
  manifestsOf({ kuadrantOperator: { enabled: false }, limitador: { enabled: true, mode: 'direct', ...options } });

const field = (number: number, ...content: (Buffer | string)[]) => {
  const bytes = Buffer.concat(content.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, bytes.length]), bytes]);
};

/** Asks as Envoy does, over gRPC. */
export async function hit(pod: Pod, port = 8081, user = USER, signal?: AbortSignal): Promise<'ok' | 'over'> {
  const message = Buffer.concat([field(1, 'shop'), field(2, field(1, field(1, 'user'), field(2, user)))]);
  const session = connect(`http://127.0.0.1:${await pod.port(port)}`);
  const path = '/envoy.service.ratelimit.v3.RateLimitService/ShouldRateLimit';
  const stream = session.request(
    {
      ':method': 'POST',
      ':path': path,
      'content-type': 'application/grpc',
      te: 'trailers',
    },
    { signal },
  );
  stream.end(Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]));
  const answer = Buffer.concat(await stream.toArray().finally(() => session.close()));
  // After the frame's header comes field 1, the overall code.
  expect(answer[5]).toBe(8);
  return answer[6] === 1 ? 'ok' : 'over';
}

export async function startLimitador(stops: Stops, options: LimitadorOptions, redis?: number) {
  const secret = { kind: 'Secret', metadata: { name: 'redis' }, stringData: { URL: `redis://127.0.0.1:${redis}` } };
  const objects = [...render(options), secret];
  const deployment = find(objects, 'Deployment');
  const pod = await startPod({ deployment, objects, images: imagesFor(deployment), reach: redis ? [redis] : [] });
  stops.push(pod.stop);
  await pod.ready();
  return pod;
}

export async function startRedisServer(stops: Stops) {
  const dir = mkdtempSync(join(tmpdir(), 'umbrella-redis-'));
  const [daemons, port] = [new Daemons(dir), await freePort()];
  daemons.start('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '', '--dir', dir]);
  stops.push(() => daemons.stop());
  await eventually('Redis', () => daemons.log('redis-server').includes('Ready to accept'));
  return { port, kill: () => daemons.kill('redis-server') };
}
