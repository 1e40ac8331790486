import fc from 'fast-check';
import { ApiError } from '../../src/cluster/client/transport';
import { Election } from '../../src/controller/election';

interface Term {
  readonly host: string;
  readonly from: number;
  to?: number;
}

/** Two replicas and one Lease, in fake time. The requests of a replica that is cut off get no answer meanwhile. */
function cluster() {
  const [terms, stop] = [[] as Term[], new AbortController()];
  const silentUntil = new Map<string, number>();
  let [lease, version] = [undefined as any, 0];

  function start(host: string): void {
    const reach = () => new Promise((done) => setTimeout(done, (silentUntil.get(host) ?? 0) - Date.now()));
    async function request({ body }: any): Promise<void> {
      await reach();
      if (body.metadata.resourceVersion !== lease?.metadata.resourceVersion) throw new ApiError(409, 'stale', 'write');
      lease = { ...body, metadata: { resourceVersion: String(++version) } };
    }
    const transport = { now: () => Date.now(), request };
    const client = { get: () => reach().then(() => lease), rediscover: () => undefined, transport };
    const context = { cluster: client as never, signal: stop.signal, stateNamespace: 'default', log: () => undefined };
    void new Election(context, host).run(async (signal) => {
      const term: Term = { host, from: Date.now() };
      terms.push(term);
      signal.addEventListener('abort', () => (term.to = Date.now()));
    });
  }

  return {
    terms,
    start,
    cutOff: (host: string, milliseconds: number) => silentUntil.set(host, Date.now() + milliseconds),
    renewed: () => Date.parse(lease.spec.renewTime),
  };
}

beforeEach(() => jest.useFakeTimers({ now: 0 }));
afterEach(() => jest.useRealTimers());

test('when the leader dies, the other waits for the Lease to lapse and then leads', async () => {
  const { terms, start, cutOff, renewed } = cluster();
  start('first');
  await jest.advanceTimersByTimeAsync(100);
  start('second');
  await jest.advanceTimersByTimeAsync(61_000);
  expect(terms.map(({ host, to }) => [host, to])).toEqual([['first', undefined]]);

  cutOff('first', 3_600_000);
  const last = renewed();
  await jest.advanceTimersByTimeAsync(60_000);
  expect(terms.map(({ host }) => host)).toEqual(['first', 'second']);
  expect(terms[0]!.to! - last).toBeLessThanOrEqual(12_000);
  expect(terms[1]!.from - last).toBeGreaterThanOrEqual(20_000);
  expect(terms[1]!.from - last).toBeLessThan(22_100);
});

test('however the replicas are cut off, no two lead at once, and one leads in the end', async () => {
  const outage = fc.record({ host: fc.constantFrom('a', 'b'), lasts: fc.nat(40_000), next: fc.nat(30_000) });
  await fc.assert(
    fc.asyncProperty(fc.array(outage, { minLength: 1, maxLength: 5 }), async (outages) => {
      jest.clearAllTimers();
      const { terms, start, cutOff } = cluster();
      for (const host of ['a', 'b']) start(host);
      for (const { host, lasts, next } of outages) {
        await jest.advanceTimersByTimeAsync(next);
        cutOff(host, lasts);
      }
      await jest.advanceTimersByTimeAsync(70_000);
      const lasting = terms.filter(({ from, to }) => to === undefined || to - from > 1);
      expect(lasting.filter(({ from }, at) => at > 0 && !(lasting[at - 1]!.to! <= from))).toEqual([]);
      expect(terms.filter(({ to }) => to === undefined)).toHaveLength(1);
    }),
    { seed: 1, numRuns: 25 },
  );
});
