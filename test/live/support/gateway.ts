import { once } from 'node:events';
import { mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer, request } from 'node:http';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Daemons, eventually, freePort } from '../../support/processes';
import { resolveService } from './dns';
import { upstreamProgram } from './programs';
import type { World } from './world';

const RATE_LIMIT = 'kuadrant-ratelimit-service';
/** The program and the port behind each cluster that kuadrant-operator gives a gateway. */
const SERVICES: Record<string, [program: string, port: number]> = {
  'kuadrant-operator-wasm': ['kuadrant-operator', 8082],
  'kuadrant-auth-service': ['authorino', 50051],
  [RATE_LIMIT]: ['limitador', 8081],
};
/** This Service is headless, so in a cluster Envoy shares its requests between the pods that DNS has named. */
const LIMITADOR = { namespace: 'kuadrant-system', name: 'limitador-limitador', port: 8081 };

const TYPES = 'type.googleapis.com/envoy';
const loopback = (port: number) => ({ socket_address: { address: '127.0.0.1', port_value: port } });
const endpoints = (name: string, ports: readonly number[]) => ({
  cluster_name: name,
  endpoints: [{ lb_endpoints: ports.map((port) => ({ endpoint: { address: loopback(port) } })) }],
});
const located = (cluster: any, port: number) => ({
  ...cluster,
  '@type': `${TYPES}.config.cluster.v3.Cluster`,
  type: 'STATIC',
  load_assignment: endpoints(cluster.name, [port]),
});

/** The module waits a fraction of a second for each service, which a busy machine cannot promise. */
const patient = (filter: object) =>
  JSON.parse(JSON.stringify(filter).replace(/(\\"timeout\\":\s*\\")\d+ms/g, (_all, key) => `${key}20s`));

function listener(port: number, filters: readonly object[]) {
  const router = { name: 'router', typed_config: { '@type': `${TYPES}.extensions.filters.http.router.v3.Router` } };
  const routes = [{ match: { prefix: '/' }, route: { cluster: 'backend' } }];
  const manager = {
    '@type': `${TYPES}.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager`,
    stat_prefix: 'gateway',
    route_config: { virtual_hosts: [{ name: 'all', domains: ['*'], routes }] },
    http_filters: [...filters.map(patient), router],
  };
  return {
    '@type': `${TYPES}.config.listener.v3.Listener`,
    name: 'gateway',
    address: loopback(port),
    filter_chains: [{ filters: [{ name: 'http', typed_config: manager }] }],
  };
}

function get(port: number, path: string, headers = {}): Promise<{ status: number; body: string }> {
  return new Promise((resolve, reject) =>
    request({ host: '127.0.0.1', port, path, headers, agent: false, signal: AbortSignal.timeout(60_000) }, (answer) =>
      answer.toArray().then((parts) => resolve({ status: answer.statusCode!, body: parts.join('') }), reject),
    )
      .on('error', reject)
      .end(),
  );
}

export interface Gateway {
  /** Where it listens on loopback. */
  readonly port: number;
  /** The status of one request. */
  ask(path: string, headers?: Record<string, string>): Promise<number>;
  /** Waits until Envoy has taken on the cluster's EnvoyFilters, and those mention `text`. */
  configuredFor(text: string): Promise<unknown>;
  stop(): Promise<void>;
}

/**
 * Runs Envoy on loopback, and stands in for Istio: it keeps a plain listener with one route to a backend, patched by
 * whatever EnvoyFilters the cluster has at the moment. When there is none, every request gets through.
 *
 * @param dns whether Envoy hears of Limitador's pods as late as it can in a cluster, and not at once.
 */
export async function startGateway(world: World, host: string, { dns = false } = {}): Promise<Gateway> {
  const { cluster, node } = world;
  const dir = mkdtempSync(join(tmpdir(), 'umbrella-gateway-'));
  const servers: Server[] = [];
  const serve = async (server: Server) => {
    servers.push(server.listen(0, '127.0.0.1'));
    await once(server, 'listening');
    return (server.address() as AddressInfo).port;
  };
  const backend = await serve(
    createHttpServer((_request, answer) =>
      answer.setHeader('content-type', 'application/json').end('{"model":"big","usage":{"total_tokens":10}}'),
    ),
  );

  // As a Service does, this gives each connection to a pod that is there at the time.
  const ports = new Map<string, number>();
  for (const [name, [program, port]] of Object.entries(SERVICES)) {
    const service = createServer(async (client) => {
      client.on('error', () => undefined);
      const target = await node.podsOf(program)[0]?.port(port);
      if (!target) return void client.destroy();
      const pod = connect(target, '127.0.0.1').on('error', () => client.destroy());
      client.pipe(pod).pipe(client);
    });
    ports.set(name, await serve(service));
  }

  const [port, admin] = [await freePort(), await freePort()];
  const envoyFilters = new Map<string, any>();
  let version = 0;
  const source = (name: string) => ({ path_config_source: { path: join(dir, `${name}.json`) } });
  const write = (name: string, resources: object[]) => {
    // Envoy rereads a file that is moved into place.
    writeFileSync(join(dir, 'next'), JSON.stringify({ version_info: `v${version}`, resources }));
    renameSync(join(dir, 'next'), join(dir, `${name}.json`));
  };
  // As with DNS, the cluster stays while its pods change. Replacing it would cut off the calls that are under way.
  const discovered = (each: object) => ({
    ...located(each, 0),
    type: 'EDS',
    load_assignment: undefined,
    eds_cluster_config: { eds_config: source('pods') },
  });
  const publish = () => {
    const patches = [...envoyFilters.values()].flatMap(({ spec }) => spec.configPatches ?? []);
    const values = (kind: string) => patches.filter(({ applyTo }) => applyTo === kind).map(({ patch }) => patch.value);
    const clusters = values('CLUSTER').flatMap((each) => {
      if (dns && each.name === RATE_LIMIT) return discovered(each);
      return ports.has(each.name) ? located(each, ports.get(each.name)!) : [];
    });
    version++;
    write('clusters', [located({ name: 'backend' }, backend), ...clusters]);
    write('listeners', [listener(port, values('HTTP_FILTER'))]);
  };
  publish();
  const resolved = (found: number[]) =>
    write('pods', [{ '@type': `${TYPES}.config.endpoint.v3.ClusterLoadAssignment`, ...endpoints(RATE_LIMIT, found) }]);
  const stopResolving = dns ? await resolveService(world, LIMITADOR, resolved) : undefined;
  const stopWatching = cluster.api.watch('/apis/networking.istio.io/v1alpha3/envoyfilters', (type, object) => {
    if (type === 'DELETED') envoyFilters.delete(object.metadata.uid);
    else envoyFilters.set(object.metadata.uid, object);
    publish();
  });

  const bootstrap = {
    node: { id: 'gateway', cluster: 'gateway' },
    admin: { address: loopback(admin) },
    dynamic_resources: { cds_config: source('clusters'), lds_config: source('listeners') },
  };
  const [daemons, envoy] = [new Daemons(dir), upstreamProgram('envoy')];
  const flags = ['--concurrency', '1', '--disable-hot-restart', '--drain-time-s', '5', '--log-level', 'warn'];
  daemons.start(envoy, [...flags, '--file-flush-interval-msec', '500', '--config-yaml', JSON.stringify(bootstrap)]);

  async function isCurrent(): Promise<boolean> {
    const { body } = await get(admin, '/stats?filter=^listener_manager');
    return (
      body.includes(`version_text: "v${version}"`) &&
      body.includes('total_listeners_warming: 0') &&
      body.includes('workers_started: 1')
    );
  }

  return {
    port,
    ask: async (path, headers) => (await get(port, path, { host, ...headers })).status,
    configuredFor: (text) =>
      eventually(
        `Envoy to know ${text}`,
        () => JSON.stringify([...envoyFilters.values()]).includes(text) && isCurrent(),
        300_000,
      ).catch((error) => {
        throw new Error(`${error.message}\n${daemons.log(envoy).slice(-4000)}`);
      }),
    async stop() {
      stopWatching();
      stopResolving?.();
      await daemons.stop();
      for (const server of servers) server.close();
    },
  };
}
