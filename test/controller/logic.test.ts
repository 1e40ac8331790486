import { gunzipSync } from 'node:zlib';
import { randomBytes } from 'node:crypto';
import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import { Cluster } from '../../src/cluster/client/cluster';
import { ApiError, type Request } from '../../src/cluster/client/transport';
import { watch } from '../../src/cluster/client/watch';
import { CONFIG_MAP } from '../../src/cluster/objects';
import { Lock } from '../../src/cluster/state/lock';
import type { ComponentStatus } from '../../src/cluster/status';
import { backupInCluster } from '../../src/controller/backup';
import { serve } from '../../src/controller/endpoints';
import { componentsOf, conditionsOf, type Outcome, shown } from '../../src/controller/status';
import { worker } from '../../src/controller/worker';
import { umbrella } from '../support/cli';
import { eventually } from '../support/processes';

const component = (state: ComponentStatus['state'], name = 'a'): ComponentStatus => ({
  name,
  namespace: 'n',
  state,
  notes: [],
});

describe('the status', () => {
  const holding = (reason: Outcome['reason'], ...states: ComponentStatus['state'][]) =>
    conditionsOf(
      { reason, message: '', generation: 3 },
      states.map((state) => component(state)),
    ).flatMap(({ type, status }) => (status === 'True' ? type : []));

  test('is Ready only when the pass has ended well and every component serves', () => {
    expect(holding('Reconciled', 'Healthy')).toEqual(['Ready']);
    expect(holding('Reconciled', 'Healthy', 'Stale')).toEqual(['Ready', 'Degraded']);
    expect(holding('Reconciled', 'Healthy', 'Progressing')).toEqual(['Progressing']);
    expect(holding('Reconciled', 'Progressing', 'Failing')).toEqual(['Degraded']);
    expect(holding('Reconciled', 'Drifted')).toEqual(['Degraded']);
    expect(holding('Reconciling', 'Healthy')).toEqual(['Progressing']);
    expect(holding('InvalidSpec', 'Healthy')).toEqual(['Degraded']);
    expect(holding('Paused')).toEqual([]);
  });

  test("keeps a condition's time until its status changes", () => {
    const first = conditionsOf({ reason: 'Reconciling', message: '', generation: 1 }, [], [], 0);
    const next = conditionsOf({ reason: 'RolloutFailed', message: '', generation: 2 }, [], first, 1000);
    expect(next.map(({ lastTransitionTime }) => Date.parse(lastTransitionTime))).toEqual([0, 1000, 1000]);
  });

  test('counts all of many components, and lists the failing ones', () => {
    const all = [...Array.from({ length: 5000 }, () => component('Healthy')), component('Failing', 'last')];
    const { components, readyComponents } = componentsOf(all);
    expect([readyComponents, components?.length, components?.at(-1)?.name]).toEqual(['5000/5001', 100, 'last']);
  });

  test('cuts a text so that the API server returns it unchanged', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), fc.integer({ min: 4, max: 20 }), (text, longest) => {
        const cut = shown(text, longest);
        return cut.length <= longest && Buffer.from(cut).toString() === cut;
      }),
      { seed: 1 },
    );
  });
});

describe('a worker', () => {
  afterEach(() => jest.useRealTimers());

  test('makes one more run of all the requests during a run', async () => {
    const [stop, runs] = [new AbortController(), [] as (() => void)[]];
    const ask = worker(() => new Promise((done) => runs.push(done)), stop.signal, jest.fn());
    for (let request = 0; request < 3; request++) await tick(ask());
    expect(runs).toHaveLength(1);
    await tick(runs[0]!());
    await tick(runs[1]!());
    stop.abort();
    await ask.ended;
    expect(runs).toHaveLength(2);
  });

  test('backs off while its work fails, until it is asked again', async () => {
    jest.useFakeTimers({ now: 0 });
    const [stop, seconds] = [new AbortController(), [] as number[]];
    const fail = () => Promise.reject(seconds.push(Date.now() / 1000));
    const ask = worker(fail, stop.signal, jest.fn());
    ask();
    await jest.advanceTimersByTimeAsync(400_000);
    ask();
    await jest.advanceTimersByTimeAsync(0);
    stop.abort();
    expect(seconds).toEqual([0, 1, 3, 7, 15, 31, 63, 127, 247, 367, 400]);
  });
});

test('a watch resumes after a break, and after an expired version reports only what it missed', async () => {
  const object = (name: string, resourceVersion: string) => ({ ...CONFIG_MAP, metadata: { name, resourceVersion } });
  const lists = [
    { items: [object('a', '1'), object('b', '2')], resourceVersion: '2' },
    { items: [object('a', '3'), object('c', '8')], resourceVersion: '9' },
  ];
  const streams = [
    [{ type: 'MODIFIED', object: object('a', '3') }],
    new ApiError(403, 'no', 'watch'),
    new ApiError(403, 'no', 'watch'),
    [{ type: 'ERROR', object: { code: 410 } }],
  ];
  const [from, seen, onError, stop] = [[] as string[], [] as string[], jest.fn(), new AbortController()];
  const cluster = {
    rediscover: jest.fn(),
    pages: () => [lists.shift()],
    changes(_type: unknown, _options: unknown, version: string) {
      from.push(version);
      const next = streams.shift() ?? [];
      if (next instanceof Error) throw next;
      return next;
    },
  };
  const listener = ({ metadata }: any, deleted: boolean) => seen.push(`${deleted ? '-' : ''}${metadata.name}`);
  await watch(cluster as never, CONFIG_MAP, { onError }, listener, stop.signal);
  await eventually('the second list', () => from.includes('9')).finally(() => stop.abort());
  expect(from.slice(0, 5)).toEqual(['2', '3', '3', '3', '9']);
  expect(seen).toEqual(['a', 'b', 'a', 'c', '-b']);
  expect(onError).toHaveBeenCalledTimes(1);
});

test('a replica finds the Lease although a load balancer answered its first requests with 404', async () => {
  const spec = { holderIdentity: 'other', leaseDurationSeconds: 20, renewTime: new Date(0).toISOString() };
  let [routed, conflicts] = [false, 0];
  async function request({ method, path, action }: Request): Promise<unknown> {
    if (!routed) throw new ApiError(404, 'no route', action);
    if (method === 'GET') return path.endsWith('/v1') ? { resources: [{ kind: 'Lease', name: 'leases' }] } : { spec };
    throw ++conflicts > 10 ? new Error('It goes round in circles.') : new ApiError(409, 'it exists', action);
  }
  const lease = new Lock({ cluster: new Cluster({ request, now: () => 0 } as never), stateNamespace: 'default' });
  await expect(lease.tryToAcquire()).rejects.toThrow('no route');
  routed = true;
  expect(await lease.tryToAcquire()).toBe('other');
});

test('a page that throws is a 500 and a line in the log, and is served again afterwards', async () => {
  const [stop, lines] = [new AbortController(), [] as string[]];
  const page = jest.fn().mockRejectedValueOnce(new Error('too many open files')).mockReturnValue('ok');
  await serve({ host: '127.0.0.1', port: 0 }, { '/metrics': page }, stop.signal, (line) => lines.push(line));
  const status = async () => (await fetch(`http://127.0.0.1:${/\d+/.exec(lines[0]!)![0]}/metrics`)).status;
  try {
    expect([await status(), await status()]).toEqual([500, 200]);
    expect(lines.slice(1)).toEqual(['error: Cannot serve /metrics: too many open files']);
  } finally {
    stop.abort();
  }
});

test('a backup too large for one Secret is cut into parts, and a second attempt keeps the first', async () => {
  const [written, record] = [[] as any[], jest.fn()];
  const cluster = { get: async () => undefined, apply: async (secret: object) => written.push(secret) };
  const session = { cluster: cluster as never, stateNamespace: 'state' };
  const large = { ...CONFIG_MAP, metadata: { name: 'large' }, data: { a: randomBytes(1_200_000).toString('base64') } };
  await backupInCluster(session, undefined, record).save([large], []);
  const parts = written.filter(({ metadata }) => metadata.labels['cdk8s-umbrella/backup-of'] === 'resources');
  expect(parts.map(({ metadata }) => metadata.name.slice(-3))).toEqual(['000', '001']);
  const text = gunzipSync(Buffer.concat(parts.map(({ data }) => Buffer.from(data.part, 'base64')))).toString();
  expect(parseAllDocuments(text).map((each) => each.toJS())).toEqual([large]);

  const [[name]] = record.mock.calls;
  expect(await backupInCluster(session, name, record).save([], [])).toContain(name);
  expect(written).toHaveLength(3);
});

test.each(['8080', 'localhost', ':99999', '::1:80'])('the command refuses the address %s', async (address) => {
  expect(await umbrella(['controller', '--probe-address', address, '--kubeconfig', 'none'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Give HOST:PORT'),
  });
});
