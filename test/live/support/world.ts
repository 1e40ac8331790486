import { setTimeout as sleep } from 'node:timers/promises';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { upstreamChart, upstreamObjects } from '../../cluster/support/upstream';
import { spawnUmbrella } from '../../support/cli';
import { type ControlPlane, eventually, START_TIMEOUT, startControlPlane } from '../../support/control-plane';
import { ROOT } from '../../support/needs';
import { OPERATORS } from './kuadrant';
import { reportStatus, startNeighbours, WITHOUT_WEBHOOKS } from './neighbours';
import { applyAll, type Node, startNode } from './node';

export const PROGRAMS = [...OPERATORS, 'extensions', 'authorino'];
export const POLICIES = 'authpolicies,ratelimitpolicies,dnspolicies,tlspolicies';

/** A cluster in which the pods of the four operators and of Authorino really run. */
export interface World {
  cluster: ControlPlane;
  node: Node;
  /** The objects of some kinds, in all namespaces. */
  all(kinds: string): Promise<any[]>;
  /** Waits until every object of these kinds, and at least `count` of them, has the condition. */
  until(kinds: string, condition: string, count?: number): Promise<any[]>;
  /** Waits until a pod of this operator holds its lease. */
  leading(program: string): Promise<unknown>;
  /** Waits until nothing has written the stack's resources and Deployments for a while, and gives their generations. */
  settled(): Promise<Record<string, number>>;
}

/**
 * Gives the enclosing `describe` a world of its own, in which the pods of `programs` run.
 * @param options with `empty`, the cluster starts without Gateway API, Istio and cert-manager, for add-ons to bring.
 */
export function useWorld(programs: readonly string[] = PROGRAMS, { empty = false } = {}): World {
  let stopNeighbours: (() => void) | undefined;
  const all: World['all'] = async (kinds) =>
    JSON.parse((await world.cluster.kubectl(['get', kinds, '--all-namespaces', '--output=json'])).stdout).items;
  const generations = async () => {
    const objects = await all('kuadrants,authorinos,limitadors,deployments');
    return Object.fromEntries(objects.map(({ kind, metadata }) => [`${kind} ${metadata.name}`, metadata.generation]));
  };
  const world = {
    all,
    until: (kinds, type, count = 1) =>
      eventually(
        `${kinds} to be ${type}`,
        async () => {
          const objects = await all(kinds);
          const holds = ({ status }: any) =>
            status?.conditions?.some((c: any) => c.type === type && c.status === 'True');
          const waiting = objects.filter((object) => !holds(object));
          if (waiting.length > 0)
            throw new Error(JSON.stringify(waiting.map(({ kind, status }) => ({ kind, status }))));
          return objects.length >= count && objects;
        },
        120_000,
      ),
    leading: (program) =>
      eventually(`${program} to lead`, () =>
        world.node.podsOf(program).some((pod) => /acquired lease/i.test(pod.log())),
      ),
    settled: () =>
      eventually(
        'the operators to stop writing',
        async () => {
          const before = await generations();
          await sleep(4000);
          return JSON.stringify(before) === JSON.stringify(await generations()) && before;
        },
        60_000,
      ),
  } as World;

  beforeAll(async () => {
    world.cluster = await startControlPlane({ audit: true, apiServerArgs: empty ? WITHOUT_WEBHOOKS : [] });
    stopNeighbours = empty ? reportStatus(world.cluster) : await startNeighbours(world.cluster);
    world.node = startNode(world.cluster, programs);
  }, START_TIMEOUT);
  afterAll(async () => {
    stopNeighbours?.();
    await world.node?.stop();
    await world.cluster?.stop();
  });
  return world;
}

/**
 * Installs upstream's chart with Helm, and a Kuadrant resource. The chart has the one setting that a DNS provider without
 * a network needs. With `version`, kuadrant-operator's image has that tag.
 */
export async function installUpstream(world: World, version?: string): Promise<void> {
  const namespace = 'kuadrant-system';
  const manifests = upstreamObjects()
    .map((object) =>
      object.metadata.name === 'dns-operator-controller-env' ? { ...object, data: { PROVIDER: 'inmemory' } } : object,
    )
    .map((object) => JSON.stringify(object, undefined, 1))
    .join('\n---\n');
  const chart = upstreamChart(version ? manifests.replace(/(?<=\/kuadrant-operator:v)[\d.]+/g, version) : manifests);
  await world.cluster.run('helm', ['install', 'kuadrant-operator', chart, '-n', namespace, '--create-namespace']);
  await world.leading('kuadrant-operator');
  const metadata = { name: 'kuadrant-sample', namespace };
  await applyAll(world.cluster, [{ apiVersion: 'kuadrant.io/v1beta1', kind: 'Kuadrant', metadata, spec: {} }]);
  await world.until('kuadrants', 'Ready');
}

/** The main example's own objects, without the stack, and the DNS provider's Secret that it refers to. */
export function exampleObjects(): any[] {
  const { stdout, status, stderr } = spawnUmbrella(
    ['synth', join(ROOT, 'examples/protected-api/main.ts'), '--out', '-'],
    { cwd: ROOT },
  );
  if (status !== 0) throw new Error(stderr);
  const own = parseAllDocuments(stdout)
    .map((document) => document.toJS())
    .filter(({ metadata }) => (metadata.namespace ?? metadata.name) === 'toystore');
  const [provider] = own.find(({ kind }) => kind === 'DNSPolicy').spec.providerRefs;
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kuadrant.io/inmemory',
    metadata: { name: provider.name, namespace: 'toystore' },
    data: { INMEM_INIT_ZONES: btoa('example.com') },
  };
  return [...own, secret];
}

/** An AuthPolicy that admits every request. */
export const ANYONE = { rules: { authentication: { anyone: { anonymous: {} } } } };

/** A user's API key for the main example. */
export const keySecret = (name: string) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: {
    name,
    namespace: 'kuadrant-system',
    labels: { app: 'toystore', 'authorino.kuadrant.io/managed-by': 'authorino' },
  },
  stringData: { api_key: `key-of-${name}` },
});

/** The default stack, but for a DNS provider that needs no network. */
export const STACK = { dnsOperator: { providers: ['inmemory' as const] } };
