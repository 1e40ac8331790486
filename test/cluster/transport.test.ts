import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import * as http from 'node:http';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { Cluster } from '../../src/cluster/client/cluster';
import { connect, type Connection } from '../../src/cluster/client/connection';
import { concealed } from '../../src/cluster/secrets';
import { type Request, type Response, Transport } from '../../src/cluster/client/transport';
import { scratch } from '../support/cli';

const connection: Connection = {
  server: 'http://127.0.0.1:1',
  context: 'test',
  credentials: () => new Promise(() => undefined),
  close: () => undefined,
};

type Answer = [status: number, body: unknown, headers?: Response['headers']];

/** A transport whose requests `answer` answers. */
function answered(answer: (request: Request) => Answer, retrying?: (line: string) => void): Transport {
  class Answered extends Transport {
    protected override async send(request: Request): Promise<Response> {
      const [status, body, headers = {}] = answer(request);
      return { status, headers, body };
    }
  }
  return new Answered(connection, 60_000, retrying);
}
const READ: Request = { method: 'GET', path: '/version', action: 'read the version' };

afterEach(() => jest.useRealTimers());

test('a sign-in that never ends fails at the timeout, with a remedy', async () => {
  await expect(new Transport(connection, 20).request(READ)).rejects.toThrow(/did not answer[^]*sign in with kubectl/);
});

test('a sign-in that has failed is tried again after a pause', async () => {
  jest.useFakeTimers();
  const tokenFile = join(scratch({ token: '' }), 'token');
  const cluster = { server: connection.server, 'insecure-skip-tls-verify': true };
  const { credentials } = connect({ name: 'test', cluster, user: { tokenFile } });
  await expect(credentials()).rejects.toThrow(/is empty/);
  writeFileSync(tokenFile, 'back');
  await expect(credentials()).rejects.toThrow(/is empty/);
  jest.advanceTimersByTime(5000);
  expect((await credentials()).headers).toEqual({ authorization: 'Bearer back' });
});

test.each<[string, (stop: AbortController) => void]>([
  ['after the longest silence', () => jest.advanceTimersByTime(70_000)],
  ['when it is stopped', (stop) => stop.abort()],
])('a watch through a proxy that never answers ends %s', async (_name, act) => {
  const proxy = createServer();
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const cluster = { server: 'https://127.0.0.1:1', 'proxy-url': `http://127.0.0.1:${(proxy.address() as any).port}` };
  const proxied = connect({ name: 'test', cluster, user: { token: 'token' } });
  const [stop, ended] = [new AbortController(), jest.fn()];
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
  void new Transport(proxied, 60_000).stream(READ, stop.signal).next().then(ended, ended);
  const [socket] = await once(proxy, 'connection');
  try {
    await once(socket, 'data');
    expect(ended).not.toHaveBeenCalled();
    act(stop);
    await nextTurn();
    expect(ended).toHaveBeenCalledWith({ done: true });
  } finally {
    socket.destroy();
    proxied.close();
    proxy.close();
  }
});

describe('a server that takes the connection and never answers', () => {
  test.each([
    [20_000, 20_000],
    [5000, 5000],
    [100, 5000],
  ])('with a timeout of %i ms is given up after %i ms', async (patience, expected) => {
    const server = createServer();
    const accepted = new Promise<Socket>((resolve) => server.on('connection', resolve));
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const silent = {
      ...connection,
      server: `http://127.0.0.1:${(server.address() as any).port}`,
      credentials: async () => ({}),
    };
    jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
    const failed = jest.fn();
    void new Transport(silent, patience).request(READ).catch(failed);
    const socket = await accepted;
    try {
      await jest.advanceTimersByTimeAsync(expected - 1);
      expect(failed).not.toHaveBeenCalled();
      await jest.advanceTimersByTimeAsync(1);
      expect(failed.mock.calls[0]?.[0].message).toMatch(/Cannot reach .*no answer in time/);
    } finally {
      socket.destroy();
      server.close();
    }
  });
});

// Jest fails a test during which an error has no listener. Such an error would end the controller's process.
describe('an answer that goes on', () => {
  /** What a reader gets of an answer, once the connection has closed. */
  async function read(
    answer: (response: http.ServerResponse) => unknown,
    atFirstEvent?: 'leave' | 'abort',
  ): Promise<unknown[]> {
    const server = http.createServer((_request, response) => answer(response.setHeader('connection', 'close')));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const address = `http://127.0.0.1:${(server.address() as any).port}`;
    const transport = new Transport({ ...connection, server: address, credentials: async () => ({}) }, 60_000);
    const [events, stop] = [[] as unknown[], new AbortController()];
    try {
      for await (const event of transport.stream(READ, stop.signal)) {
        events.push(event);
        if (atFirstEvent === 'leave') break;
        if (atFirstEvent === 'abort') stop.abort();
      }
      return events;
    } finally {
      await once(server.close(), 'close');
      await nextTurn();
    }
  }

  test('can be left while the server is still writing, as a watch is after an error event', async () => {
    expect(await read((response) => response.write('{"type":"ERROR"}\n'), 'leave')).toEqual([{ type: 'ERROR' }]);
  });

  test.each(['write', 'end'] as const)("can be stopped at the server's last %s", async (last) => {
    const answer = (response: http.ServerResponse) => response.setHeader('connection', 'keep-alive')[last]('1\n');
    expect(await read(answer, 'abort')).toEqual([1]);
  });

  test('fails once at a line that is no JSON', async () => {
    await expect(read((response) => response.write('<html>\n'))).rejects.toThrow(/JSON/);
  });

  test('gives only whole events, in order, wherever it is split and however it ends', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\u2028', '\n') }), { minLength: 1 }),
        fc.integer({ min: 1, max: 40 }),
        fc.nat(20),
        fc.constantFrom('end', 'destroy'),
        async (events, size, missing, ending) => {
          const whole = Buffer.from(events.map((event) => `${JSON.stringify(event)}\n`).join(''));
          const sent = whole.subarray(0, Math.max(whole.length - missing, 0));
          const got = await read(async (response) => {
            for (let at = 0; at < sent.length; at += size)
              await new Promise((written) => response.write(sent.subarray(at, at + size), written));
            response[ending]();
          });
          // A broken connection may lose its last events, which the next watch gives again.
          const count = ending === 'end' ? sent.toString().split('\n').length - 1 : got.length;
          expect(got).toEqual(events.slice(0, count));
        },
      ),
      { seed: 8, numRuns: 60 },
    ));
});

test('retries that go on say why', async () => {
  const lines: string[] = [];
  const transport = answered(
    () => (lines.length > 0 ? [200, 'up'] : [503, { message: 'etcd is down' }]),
    (line) => lines.push(line),
  );
  expect(await transport.request(READ)).toBe('up');
  expect(lines).toEqual([expect.stringMatching(/^Trying again.*etcd is down/)]);
});

test.each([
  ['failed to create typed patch object: .spec.x: field not declared in schema', 1],
  ['failed to convert new object to proper version: json: cannot unmarshal string', 1],
  ['failed to convert new object to proper version: conversion webhook for a/v1 failed', 2],
])('the internal error "%s" takes %i attempts', async (message, attempts) => {
  let sent = 0;
  await answered(() => (++sent > 1 ? [200, {}] : [500, { message }]))
    .request(READ)
    .catch(() => undefined);
  expect(sent).toBe(attempts);
});

describe('a 404', () => {
  const AUDITED = { 'audit-id': '1' };
  const [TEXT, HTML] = [{ 'content-type': 'text/plain' }, { 'content-type': 'text/html' }];
  const POLICY = { apiVersion: 'kuadrant.io/v1', kind: 'AuthPolicy' };

  /** The policies that a cluster with one seems to have, when the first list gets this answer. */
  async function listed(first: Answer, headers: Response['headers']): Promise<string[]> {
    let lists = 0;
    const transport = answered(({ path }) => {
      if (!path.includes('authpolicies'))
        return [200, { resources: [{ kind: POLICY.kind, name: 'authpolicies' }] }, headers];
      return lists++ === 0 ? first : [200, { items: [{ metadata: { name: 'login' } }] }, headers];
    });
    return (await new Cluster(transport).list(POLICY)).map(({ metadata }) => metadata.name);
  }

  test.each<[string, Answer, Response['headers']]>([
    ['a page', [404, undefined, HTML], AUDITED],
    ['plain text', [404, undefined, TEXT], AUDITED],
    ['nothing', [404, undefined], AUDITED],
    ['JSON of its own', [404, { message: 'no Route matched' }], AUDITED],
  ])('from a load balancer that sends %s does not mean that there is nothing', async (_name, first, headers) => {
    expect(await listed(first, headers)).toEqual(['login']);
  });

  test.each<[string, Answer, Response['headers']]>([
    ['a Status', [404, { kind: 'Status' }, AUDITED], AUDITED],
    ['a Status without an Audit-Id', [404, { kind: 'Status' }], AUDITED],
    ['plain text', [404, undefined, { ...TEXT, ...AUDITED }], AUDITED],
    ['plain text, where no answer has an Audit-Id', [404, undefined, TEXT], {}],
  ])('from the API server as %s does', async (_name, first, headers) => {
    expect(await listed(first, headers)).toEqual([]);
  });

  test('that is the very first answer is asked again once the API server answers', async () => {
    let sent = 0;
    const transport = answered(() => (sent++ === 0 ? [404, undefined, TEXT] : [200, 'there', AUDITED]));
    expect(await transport.request({ ...READ, path: '/apis/kuadrant.io/v1' })).toBe('there');
  });

  test.each([HTML, TEXT])('as %j to every request soon fails, and says what answered', async (headers) => {
    await expect(new Cluster(answered(() => [404, undefined, headers])).list(POLICY)).rejects.toThrow(
      /Cannot reach .*a load balancer, answered 404[^]*Check the cluster and the kubeconfig/,
    );
  });
});

describe('a delete that meets a conflict', () => {
  const live: any = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a', uid: '1' } };
  test.each([
    ['is repeated while the object is untouched', { uid: '1' }, 3],
    ['spares a later object of that name', { uid: '2' }, 1],
    ['is done when the object is already going', { uid: '1', deletionTimestamp: '2030-01-01T00:00:00Z' }, 1],
  ])('%s', async (_name, metadata, expected) => {
    let deletes = 0;
    const transport = answered(({ method, path }) => {
      if (path === '/api/v1') return [200, { resources: [{ kind: 'Namespace', name: 'namespaces' }] }];
      if (method === 'GET') return [200, { ...live, metadata }];
      return [++deletes < 3 ? 409 : 200, {}];
    });
    await new Cluster(transport).delete(live);
    expect(deletes).toBe(expected);
  });
});

test('an answer about a Secret shows none of its values, plain or encoded', () => {
  const value = fc.stringMatching(/^[A-Z0-9$&\\.]{4,20}$/);
  fc.assert(
    fc.property(value, value, (plain, encoded) => {
      const secret = { stringData: { a: plain }, data: { b: btoa(encoded) } };
      const message = `denied: ${plain} ${btoa(plain)} ${encoded} ${btoa(encoded)} is weak`;
      expect(concealed(message, secret)).toBe('denied: *** *** *** *** is weak');
    }),
    { seed: 8 },
  );
});
