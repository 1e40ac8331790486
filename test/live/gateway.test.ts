import { setTimeout as sleep } from 'node:timers/promises';
import { AuthPolicy, HttpRoute, RateLimitPolicy } from '../../src';
import { type Form, HOST, keyOf, objectsOf, PAIRS, QUOTED_COUNTER, routeWith } from '../checks/support/policy-pairs';
import { chartIn, specOf } from '../policies/support';
import { scratch, umbrella, writeTree } from '../support/cli';
import { CONTROL_PLANE, eventually } from '../support/control-plane';
import { type Gateway, startGateway } from './support/gateway';
import { applyAll } from './support/node';
import { describeLive } from './support/programs';
import { ANYONE, exampleObjects, installUpstream, keySecret, PROGRAMS, STACK, useWorld } from './support/world';

const NEEDED = [...PROGRAMS, 'limitador-server', 'envoy', 'plugin.wasm'];
const LONG = 20 * 60_000;

/** Ready-made limits for each user, beside a limit of one request for all, on routes where there is no user. */
function withoutUsers(): object[] {
  const [chart, targetRef] = [chartIn(), HttpRoute.fromName('any')];
  AuthPolicy.apiKey(chart, 'auth', { targetRef, keyLabels: { app: 'toystore' } });
  const limitsBy = (id: string, user?: string) => {
    const { limits } = specOf(RateLimitPolicy.perUser(chart, id, { targetRef, limit: 100, window: '1h', user }));
    return { RateLimitPolicy: { limits: { ...limits, all: { rates: [{ limit: 1, window: '1h' }] } } } };
  };
  return [
    ...routeWith('no-identity', { AuthPolicy: ANYONE, ...limitsBy('identity') }),
    ...routeWith('no-header', limitsBy('header', "request.headers['x-user']")),
  ];
}

describeLive(NEEDED, [...CONTROL_PLANE, 'helm', 'upstream'], 'through a real gateway', () => {
  let gateway: Gateway;
  afterAll(() => gateway?.stop());
  const world = useWorld([...PROGRAMS, 'limitador']);
  const cwd = scratch();

  async function statuses(count: number, path: string, headers?: Record<string, string>): Promise<number[]> {
    const seen = [];
    while (seen.length < count) seen.push(await gateway.ask(path, headers));
    return seen;
  }

  /** Waits until all that was applied is in force, by adding one more route, with a limit of 0, and asking it. */
  let rounds = 0;
  async function inForce(): Promise<void> {
    const name = `sentinel-${++rounds}`;
    await applyAll(
      world.cluster,
      routeWith(name, {
        AuthPolicy: ANYONE,
        RateLimitPolicy: { limits: { none: { rates: [{ limit: 0, window: '1h' }] } } },
      }),
    );
    await world.until('authpolicies,ratelimitpolicies', 'Accepted');
    await eventually('Authorino to read every AuthConfig', async () =>
      (await world.all('authconfigs')).every(({ status }) => status),
    );
    await world.settled();
    await gateway.configuredFor(`/${name}`);
    await eventually(`${name} to refuse`, async () => (await gateway.ask(`/${name}`)) === 429);
  }

  /** Sends requests with and without a key for as long as the commands run, and counts the answers. */
  async function underTraffic(title: string, options: object, ...argv: string[]) {
    writeTree(cwd, { 'umbrella.json': JSON.stringify({ ...STACK, ...options }) });
    const answers = { withoutKey: {}, withKey: {} } as Record<string, Record<string, number>>;
    let running = true;
    const traffic = Object.entries({ withoutKey: {}, withKey: keyOf('carol') }).map(async ([who, headers]) => {
      for (; running; await sleep(who === 'withKey' ? 1000 : 100)) {
        const status = await gateway.ask('/toys', headers).catch(() => 'no answer');
        answers[who]![status] = (answers[who]![status] ?? 0) + 1;
      }
    });
    try {
      const outcome = await umbrella([...argv, '--kubeconfig', world.cluster.kubeconfig, '--timeout', '5m'], { cwd });
      if (outcome.status !== 0) throw new Error(`${argv[0]} failed:\n${outcome.stdout}${outcome.stderr}`);
      // The new kuadrant-operator writes the gateway's configuration only once it leads.
      await inForce();
    } finally {
      running = false;
      await Promise.all(traffic);
      process.stderr.write(`Answers during ${title}: ${JSON.stringify(answers)}\n`);
    }
    expect(answers.withoutKey![401]).toBeGreaterThan(0);
    expect(answers.withoutKey![200]).toBeUndefined();
    expect([await gateway.ask('/toys'), await gateway.ask('/toys', keyOf('carol'))]).toEqual([401, 200]);
  }

  beforeAll(async () => {
    await installUpstream(world, '1.5.1');
    await applyAll(world.cluster, [...exampleObjects(), ...['alice', 'bob', 'carol'].map(keySecret)]);
    await world.until('authpolicies,ratelimitpolicies', 'Enforced', 2);
    gateway = await startGateway(world, HOST);
    await inForce();
  }, LONG);

  test('the main example gives 401, 200 and 429', async () => {
    expect([await gateway.ask('/toys'), await gateway.ask('/toys', keyOf('nobody'))]).toEqual([401, 401]);
    const burst = await Promise.all(Array.from({ length: 101 }, () => gateway.ask('/toys', keyOf('alice'))));
    expect(burst.toSorted()).toEqual([...Array(100).fill(200), 429]);
    expect(await gateway.ask('/toys', keyOf('bob'))).toBe(200);
  });

  describe('faulty and mended policies', () => {
    const objects = PAIRS.flatMap((pair) => [...objectsOf(pair, 'faulty'), ...objectsOf(pair, 'mended')]);
    beforeAll(async () => {
      await applyAll(world.cluster, [...objects, ...withoutUsers()]);
      await inForce();
    }, LONG);

    test.each(PAIRS)('$name: $says', async ({ name, headers, faulty, mended }) => {
      const answers = (form: Form) => statuses(mended.length, `/${form}-${name}`, headers);
      expect({ faulty: await answers('faulty'), mended: await answers('mended') }).toEqual({ faulty, mended });
    });

    test('status names the policies that Kuadrant does not enforce, although no stack of ours has them', async () => {
      writeTree(cwd, { 'umbrella.json': JSON.stringify(STACK) });
      // The operator marks policies as not enforced while Limitador takes new limits, and is slow to take that back.
      const isEnforced = ({ type, status }: any) => type === 'Enforced' && status === 'True';
      await eventually('the mended policies to be Enforced', async () =>
        (await world.all('authpolicies,ratelimitpolicies'))
          .filter(({ metadata }) => metadata.name.startsWith('mended-'))
          .every(({ status }) => status.conditions.some(isEnforced)),
      );
      const { stdout } = await umbrella(['status', '--kubeconfig', world.cluster.kubeconfig], { cwd });
      expect(stdout).toMatch(/^Policies in the cluster: \d+ enforced, [1-9]\d* not enforced$/m);
      expect(stdout).toMatch(/AuthPolicy toystore\/faulty-auth-variable, from outside this stack: not .*requst/);
      expect(stdout).not.toContain('mended-');
    });

    test.each(['no-identity', 'no-header'])('%s: a ready-made limit leaves the others in force', async (name) => {
      expect(await statuses(2, `/${name}`)).toEqual([200, 429]);
    });

    test(
      "a double quote in a counter leaves every route unlimited after Limitador's next start",
      async () => {
        const [limitador] = world.node.podsOf('limitador');
        await applyAll(world.cluster, objectsOf(QUOTED_COUNTER, 'faulty', 'quoted'));
        await gateway.configuredFor('/quoted');
        await eventually('Limitador to refuse its file', () => /Failed reloading/.test(limitador!.log()));
        expect([await statuses(2, '/quoted'), await gateway.ask('/sentinel-1')]).toEqual([QUOTED_COUNTER.faulty, 429]);

        await limitador!.kill('limitador');
        await eventually('Limitador to crash', () => limitador!.exits().includes('1'));
        expect(await gateway.ask('/sentinel-1')).toBe(200);

        await applyAll(world.cluster, objectsOf(QUOTED_COUNTER, 'mended', 'quoted'));
        await inForce();
        expect(await statuses(2, '/quoted')).toEqual(QUOTED_COUNTER.mended);
      },
      LONG,
    );

    afterAll(async () => {
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
      await world.cluster.kubectl(['delete', '--wait=false', '-f', '-'], { input });
    }, LONG);
  });

  test(
    'no request gets in without a key during migrate',
    () => underTraffic('migrate', { version: '1.5.1' }, 'migrate', '--yes'),
    LONG,
  );

  test(
    'nor during an upgrade that replaces every pod',
    async () => {
      const programs = ['kuadrant-operator', 'authorino', 'limitador'];
      const before = programs.map(world.node.started);
      await underTraffic('the upgrade', { version: '1.5.2', containerRegistry: 'registry.example.com/new' }, 'apply');
      expect(programs.map(world.node.started)).toEqual(before.map((count) => count + 1));
    },
    LONG,
  );
});
