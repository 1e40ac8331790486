/** Direct servers under the real kuadrant-operator, with the controller in place of the two child operators. */
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFile } from '../../src/cluster/stand-in/file';
import { HOST, keyOf, routeWith } from '../checks/support/policy-pairs';
import { Installation, type Replica } from '../controller/support';
import { CONTROL_PLANE, eventually } from '../support/control-plane';
import { LIMITS } from '../support/limits';
import { type Gateway, startGateway } from './support/gateway';
import { startLimitador } from './support/limitador';
import { applyAll, forbidden } from './support/node';
import type { Pod } from './support/pod';
import { describeLive } from './support/programs';
import { ANYONE, exampleObjects, keySecret, POLICIES, PROGRAMS, STACK, useWorld, type World } from './support/world';

const NEEDED = [...PROGRAMS, 'limitador-server'];
const TOOLS = [...CONTROL_PLANE, 'upstream'];
const LONG = 20 * 60_000;
const NS = 'kuadrant-system';

const DIRECT = {
  ...STACK,
  authorino: { mode: 'direct', env: [{ name: 'GOMAXPROCS', value: '2' }], resources: { limits: { memory: '1Gi' } } },
  limitador: { mode: 'direct' },
};

/** A route that anyone may call so many times in an hour. */
const limitedTo = (name: string, limit: number) =>
  routeWith(name, { AuthPolicy: ANYONE, RateLimitPolicy: { limits: { all: { rates: [{ limit, window: '1h' }] } } } });

/** Runs the controller under its own ServiceAccount, and has it install the stack in a restricted namespace. */
function useStack(world: World, version: string) {
  let [installation, replica]: [Installation?, Replica?] = [];
  const enforce = (level: string) =>
    world.cluster.kubectl(['label', '--overwrite', 'namespace', NS, `pod-security.kubernetes.io/enforce=${level}`]);
  async function become(options: object): Promise<void> {
    await installation!.set({ ...options, version });
    await installation!.reaches('Reconciled', 'kuadrant', 10 * 60_000).catch((error) => {
      throw new Error(`${error.message}\n${replica!.lines.slice(-20).join('\n')}`);
    });
  }
  return {
    enforce,
    become,
    async install() {
      await world.cluster.kubectl(['create', 'namespace', NS]);
      await enforce('restricted');
      installation = await Installation.on(world.cluster);
      replica = installation.start();
      await become(DIRECT);
      await applyAll(world.cluster, [...exampleObjects(), ...['alice', 'bob'].map(keySecret), ...limitedTo('shut', 0)]);
      await world.until(POLICIES, 'Enforced', 6);
      await world.settled();
    },
    stop: () => replica?.stop(),
  };
}

async function expectNoChildOperator(world: World): Promise<void> {
  await world.until('kuadrants', 'Ready');
  await world.until(POLICIES, 'Enforced', 6);
  const names = (await world.all('deployments')).map(({ metadata }) => metadata.name);
  expect(names.filter((name) => /authorino|limitador/.test(name))).toEqual(['authorino', 'limitador-limitador']);
}

/** Changes a route's limit, and waits until the same run of the same pod reports it. */
async function changeLimit(world: World, name: string, limit: number): Promise<void> {
  const [pod, started] = [world.node.podsOf('limitador')[0]!, world.node.started('limitador')];
  await applyAll(world.cluster, limitedTo(name, limit));
  await eventually(`Limitador to have the limit ${limit}`, async () => {
    const answer = await fetch(`http://127.0.0.1:${await pod.port(8080)}/limits/toystore%2F${name}`);
    return ((await answer.json()) as any[])[0]?.max_value === limit;
  });
  expect([world.node.started('limitador'), pod.exits()]).toEqual([started, []]);
}

/** Shows a pod another limits file, with no word to the cluster. */
function showFile(pod: Pod, text: string): void {
  const metadata = { name: 'limitador-limits-config-limitador' };
  pod.update([{ kind: 'ConfigMap', metadata, data: { 'limitador-config.yaml': text } }]);
}

describeLive(['limitador-server'], [], "Limitador's file", () => {
  const stops: (() => Promise<void>)[] = [];
  afterAll(() => Promise.all(stops.map((stop) => stop())));

  test(
    'is refused for just the limits that the controller leaves out',
    async () => {
      const pod = await startLimitador(stops, {});
      const status = async (): Promise<any> => (await fetch(`http://127.0.0.1:${await pod.port(8080)}/status`)).json();
      const verdicts = [];
      for (const { limit } of LIMITS) {
        const before = JSON.stringify(await status());
        showFile(pod, listFile([limit]));
        await eventually('Limitador to read its file', async () => JSON.stringify(await status()) !== before);
        verdicts.push({ limit, accepted: (await status()).config_err_since === 0 });
      }
      expect(verdicts).toEqual(LIMITS);
    },
    LONG,
  );
});

describeLive([...NEEDED, 'envoy', 'plugin.wasm'], TOOLS, 'direct servers under Kuadrant 1.5', () => {
  let gateway: Gateway;
  afterAll(() => Promise.all([stack.stop(), gateway?.stop()]));
  const world = useWorld([...PROGRAMS, 'limitador']);
  const stack = useStack(world, '1.5.2');

  const served = async () => {
    const all = await world.all('deployments,services,configmaps,serviceaccounts,authorinos,limitadors');
    const ours = all.filter(({ metadata }) => /^(authorino|limitador)(?!-operator)/.test(metadata.name));
    return Object.fromEntries(ours.map(({ kind, metadata }) => [`${kind} ${metadata.name}`, metadata.uid]));
  };

  /** Moves the stack while requests that must be refused, and some that must not, keep coming. */
  async function moveUnderTraffic(title: string, options: object): Promise<void> {
    const [before, started] = [await served(), ['authorino', 'limitador'].map(world.node.started)];
    const requests = { withoutKey: ['/toys'], overLimit: ['/shut'], withKey: ['/toys', keyOf('bob')] } as const;
    const answers: Record<string, Record<string, number>> = { withoutKey: {}, overLimit: {}, withKey: {} };
    let running = true;
    const traffic = Object.entries(requests).map(async ([who, [path, headers]]) => {
      for (; running; await sleep(who === 'withKey' ? 1000 : 100)) {
        const status = await gateway.ask(path, headers).catch(() => 'no answer');
        answers[who]![status] = (answers[who]![status] ?? 0) + 1;
      }
    });
    try {
      await stack.become(options);
      await world.until(POLICIES, 'Enforced', 6);
      await world.settled();
      await eventually('the old Limitador to end', () => world.node.ending('limitador') === 0);
      // A gateway that still knew that pod would show it now.
      await sleep(3000);
    } finally {
      running = false;
      await Promise.all(traffic);
      process.stderr.write(`Answers during ${title}: ${JSON.stringify(answers)}\n`);
    }
    expect(answers.withoutKey![200]).toBeUndefined();
    expect(answers.overLimit![200]).toBeUndefined();
    expect(Math.min(answers.withoutKey![401]!, answers.overLimit![429]!, answers.withKey![200]!)).toBeGreaterThan(0);
    expect(await served()).toEqual(before);
    expect(['authorino', 'limitador'].map(world.node.started)).toEqual(started.map((count) => count + 1));
  }

  beforeAll(async () => {
    await stack.install();
    gateway = await startGateway(world, HOST, { dns: true });
    await gateway.configuredFor('/shut');
    await eventually('the shut route to refuse', async () => (await gateway.ask('/shut')) === 429);
  }, LONG);

  test('Kuadrant is Ready and its policies are Enforced, with no child operator', async () => {
    await expectNoChildOperator(world);
    expect(['authorino-operator', 'limitador-operator'].map(world.node.started)).toEqual([0, 0]);
  });

  test('the main example gives 401, 200 and 429', async () => {
    expect([await gateway.ask('/toys'), await gateway.ask('/toys', keyOf('nobody'))]).toEqual([401, 401]);
    const burst = await Promise.all(Array.from({ length: 101 }, () => gateway.ask('/toys', keyOf('alice'))));
    expect(burst.toSorted()).toEqual([...Array(100).fill(200), 429]);
  });

  test('a changed limit takes effect with no restart, and the counter is kept', async () => {
    await changeLimit(world, 'counted', 1);
    await world.until(POLICIES, 'Enforced', 8);
    await gateway.configuredFor('/counted');
    const ask = () => gateway.ask('/counted');
    await eventually('the first request', async () => (await ask()) === 200);
    expect(await ask()).toBe(429);
    await changeLimit(world, 'counted', 3);
    expect([await ask(), await ask(), await ask()]).toEqual([200, 200, 429]);
  });

  test(
    'the policies hold while the operators take over',
    async () => {
      await stack.enforce('baseline');
      await moveUnderTraffic('the move to the operators', STACK);
      const authorino = (await world.all('deployments')).find(({ metadata }) => metadata.name === 'authorino');
      expect(authorino.metadata.ownerReferences).toMatchObject([{ kind: 'Authorino' }]);
      expect(JSON.stringify(authorino.spec)).not.toContain('GOMAXPROCS');
      await changeLimit(world, 'counted', 4);
    },
    LONG,
  );

  test(
    'and while they give way again, when no policy has to wait for a server',
    async () => {
      // Kuadrant itself reports every RateLimitPolicy as not enforced for a moment after it has changed a limit.
      await world.settled();
      await world.until(POLICIES, 'Enforced', 6);
      const lapses: string[] = [];
      const stops = ['authpolicies', 'ratelimitpolicies'].map((plural) =>
        world.cluster.api.watch(`/apis/kuadrant.io/v1/${plural}`, (_type, { status }) => {
          const enforced = status.conditions.find(({ type }: any) => type === 'Enforced');
          if (enforced.status !== 'True') lapses.push(enforced.message);
        }),
      );
      await moveUnderTraffic('the move to direct mode', DIRECT).finally(() => stops.forEach((stop) => stop()));
      // Any Authorino that starts marks each AuthConfig as not ready until it has read it, while the old one serves on.
      expect(lapses.filter((message) => !/sync: \[(AuthConfig \(\w+\) ?)+\]$/.test(message))).toEqual([]);
      await expectNoChildOperator(world);
      await changeLimit(world, 'counted', 5);
    },
    LONG,
  );

  test('no request was forbidden', () => expect(forbidden(world.cluster)).toEqual([]));
});

describeLive([...NEEDED, 'kuadrant-operator-1.4', 'extensions-1.4'], TOOLS, 'direct servers under Kuadrant 1.4', () => {
  afterAll(() => stack.stop());
  const world = useWorld([...PROGRAMS, 'limitador']);
  const stack = useStack(world, '1.4.6');
  beforeAll(stack.install, LONG);

  test('Kuadrant is Ready and its policies are Enforced, with no child operator', () => expectNoChildOperator(world));

  test('gateways are told where both servers are', async () => {
    const text = JSON.stringify(await world.all('envoyfilters'));
    for (const service of ['authorino-authorino-authorization', 'limitador-limitador'])
      expect(text).toContain(`"address":"${service}.${NS}.svc.cluster.local"`);
  });

  test('a changed limit takes effect with no restart', () => changeLimit(world, 'shut', 1));

  const untilLimitador = (reason: string) =>
    eventually(`Limitador to be ${reason}`, async () => {
      const [ready] = (await world.all('limitadors'))[0].status.conditions;
      return ready.reason === reason && ready.message;
    });

  test(
    'a counter that would spoil the file is named, and stops neither other changes nor the next start',
    async () => {
      const counters = [{ expression: 'request.headers["user"]' }];
      const limits = { all: { rates: [{ limit: 1, window: '1h' }], counters } };
      await applyAll(world.cluster, routeWith('quoted', { RateLimitPolicy: { limits } }));
      expect(await untilLimitador('ConfigurationNotWritten')).toContain('request.headers["user"]');
      await changeLimit(world, 'shut', 2);
      const pod = world.node.podsOf('limitador')[0]!;
      await pod.kill('limitador');
      await pod.ready();
      expect(pod.exits()).toHaveLength(1);
      await applyAll(world.cluster, limitedTo('quoted', 1));
      await untilLimitador('Ready');
    },
    LONG,
  );

  test(
    'the resource is not Ready while the server says that it refused its file',
    async () => {
      // The pod gets an address at which the controller reaches it.
      const [pod, ip] = [world.node.podsOf('limitador')[0]!, '127.80.80.2'];
      const port = await pod.port(8080);
      const relay = createServer((client) => {
        const server = connect(port, '127.0.0.1').on('error', () => client.destroy());
        client
          .on('error', () => server.destroy())
          .pipe(server)
          .pipe(client);
      }).unref();
      await once(relay.listen(8080, ip), 'listening');
      const { metadata, status } = (await world.all('pods')).find((each) => each.metadata.labels.app === 'limitador');
      const containerStatuses = [{ ...status.containerStatuses[0], started: true }];
      await world.cluster.request('PATCH', `/api/v1/namespaces/${NS}/pods/${metadata.name}/status`, {
        status: { podIP: ip, podIPs: [{ ip }], containerStatuses },
      });

      showFile(pod, 'not a list');
      await eventually('Limitador to refuse its file', () => /Failed reloading/.test(pod.log()));
      // The cluster's copy has not changed, so the controller needs another reason to ask.
      await world.cluster.kubectl(['annotate', '--namespace', NS, 'limitador/limitador', 'example.com/look=now']);
      expect(await untilLimitador('ConfigurationRefused')).toContain(metadata.name);
      await applyAll(world.cluster, limitedTo('shut', 3));
      expect(await untilLimitador('Ready')).toMatch(/has a ready pod$/);
      relay.close();
    },
    LONG,
  );

  test('no request was forbidden', () => expect(forbidden(world.cluster)).toEqual([]));
});
