import { request } from 'node:http';
import { parse } from 'yaml';
import { CONTROL_PLANE, eventually } from '../support/control-plane';
import { manifestsOf } from '../support/stack';
import { OPERATORS } from './support/kuadrant';
import { applyAll, forbidden } from './support/node';
import { describeLive } from './support/programs';
import { exampleObjects, POLICIES, PROGRAMS, STACK, useWorld } from './support/world';

describeLive(PROGRAMS, [...CONTROL_PLANE, 'upstream'], 'the stack, applied with kubectl, under its operators', () => {
  const world = useWorld();

  test('Kuadrant turns Ready on the first try', async () => {
    await applyAll(world.cluster, manifestsOf(STACK));
    await world.until('kuadrants,authorinos,limitadors', 'Ready', 3);
    for (const program of OPERATORS) {
      await world.node.podsOf(program)[0]!.ready();
      expect([program, world.node.started(program), world.node.podsOf(program)[0]!.exits()]).toEqual([program, 1, []]);
    }
  });

  test("the main example's policies become an AuthConfig, limits, a DNS record and a certificate", async () => {
    await applyAll(world.cluster, exampleObjects());
    await world.until(POLICIES, 'Enforced', 4);
    await world.until('dnsrecords,authconfigs', 'Ready', 2);
    expect(await world.all('certificates')).toMatchObject([{ spec: { dnsNames: ['api.toystore.example.com'] } }]);
    const [{ spec }] = await world.all('limitadors');
    expect(spec.limits).toMatchObject([{ namespace: 'toystore/toystore', max_value: 100, seconds: 60 }]);
    await eventually('the limits to reach their file', async () => {
      const config = (await world.all('configmaps')).find(({ metadata }) =>
        metadata.name.startsWith('limitador-limits'),
      );
      return parse(config.data['limitador-config.yaml']).length === 1;
    });
  });

  test('that AuthConfig admits the holder of a key and nobody else', async () => {
    const labels = { 'authorino.kuadrant.io/managed-by': 'authorino', app: 'toystore' };
    const metadata = { name: 'alice', namespace: 'kuadrant-system', labels };
    await applyAll(world.cluster, [{ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { api_key: 'opens' } }]);
    const [{ spec }] = await world.all('authconfigs');
    const ask = async (key: string) => {
      const port = await world.node.podsOf('authorino').at(-1)!.port(5001);
      const headers = { host: spec.hosts[0], authorization: `APIKEY ${key}` };
      return new Promise((resolve, reject) =>
        request({ host: '127.0.0.1', port, path: '/check', headers, agent: false }, (answer) =>
          resolve(answer.resume().statusCode),
        )
          .on('error', reject)
          .end(),
      );
    };
    await eventually('the key to be admitted', async () => (await ask('opens')) === 200, 30_000);
    expect(await ask('wrong')).toBe(401);
  });

  test('applying again, server-side or client-side, meets no conflict and changes no spec', async () => {
    const before = await world.settled();
    await applyAll(world.cluster, manifestsOf(STACK));
    await world.cluster.kubectl(['apply', '-f', '-'], {
      input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: manifestsOf(STACK) }),
    });
    const after = await world.settled();
    // Client-side apply writes an annotation, which counts as a new generation of a Deployment.
    const resources = (all: object) => Object.entries(all).filter(([name]) => !name.startsWith('Deployment'));
    expect(resources(after)).toEqual(resources(before));
    expect(OPERATORS.map(world.node.started)).toEqual([1, 1, 1, 1]);
  });

  test('every operator starts with all of its options, and each kuadrant-operator pod serves gateways', async () => {
    const logging = { logLevel: 'debug', logMode: 'development' } as const;
    const service = { timeout: '1s', failureMode: 'deny' } as const;
    const objects = manifestsOf({
      highAvailability: true,
      networkPolicies: true,
      kuadrantOperator: {
        ...logging,
        observability: { enable: true, tracing: { defaultEndpoint: 'rpc://127.0.0.1:4317', insecure: true } },
        mtls: { enable: true },
        components: { developerPortal: { enabled: true } },
        dnsDefaultTtl: 30,
        istioGatewayControllerNames: ['example.com/one', 'example.com/two'],
        services: { auth: service, ratelimit: service },
      },
      authorino: { operator: logging },
      limitador: { operator: logging, replicas: 1 },
      dnsOperator: {
        ...logging,
        providers: ['inmemory', 'endpoint'],
        watchNamespaces: ['toystore', 'kuadrant-system'],
        delegationRole: 'primary',
        group: 'east',
        enableProbes: false,
        insecureHealthChecks: false,
        minRequeueTime: '2s',
        maxRequeueTime: '10m',
        validFor: '9m',
      },
    });
    await applyAll(world.cluster, objects);
    for (const program of OPERATORS) {
      await eventually(
        `two new pods of ${program}`,
        () => world.node.started(program) >= 3 && world.node.podsOf(program).length === 2,
      );
    }
    await eventually('the new leader to deploy the developer portal', async () =>
      (await world.all('deployments')).some(({ metadata }) => metadata.name === 'developer-portal-controller'),
    );
    await world.settled();
    for (const pod of OPERATORS.flatMap(world.node.podsOf)) {
      await pod.ready();
      expect(pod.exits()).toEqual([]);
    }
    for (const pod of world.node.podsOf('kuadrant-operator')) {
      expect((await fetch(`http://127.0.0.1:${await pod.port(8082)}/plugin.wasm`)).status).toBe(200);
    }
    await world.until('kuadrants', 'Ready');
    await applyAll(world.cluster, objects);
  });

  test('no request was forbidden', () => expect(forbidden(world.cluster)).toEqual([]));
});
