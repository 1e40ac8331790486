import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Daemons, eventually, freePort } from '../../support/processes';
import { describeLive, upstreamProgram } from '../support/programs';
import { METRICS, usePrometheus } from './prometheus';

const TYPES = 'type.googleapis.com/envoy.extensions';
const loopback = (port: number) => ({ socket_address: { address: '127.0.0.1', port_value: port } });

/** One rate limit on every request, which lets it pass when the call fails, as kuadrant-operator's do. */
const PLUGIN = {
  services: { limitador: { type: 'ratelimit', endpoint: 'limitador', failureMode: 'allow' } },
  actionSets: [
    {
      name: 'all',
      routeRuleConditions: { hostnames: ['127.0.0.1'] },
      actions: [
        { service: 'limitador', scope: 'all', conditionalData: [{ data: [{ static: { key: 'a', value: '1' } }] }] },
      ],
    },
  ],
};

function bootstrap(port: number, admin: number, limitador: number): object {
  const config = {
    vm_config: { runtime: 'envoy.wasm.runtime.v8', code: { local: { filename: upstreamProgram('plugin.wasm') } } },
    configuration: { '@type': 'type.googleapis.com/google.protobuf.StringValue', value: JSON.stringify(PLUGIN) },
  };
  const routes = [{ match: { prefix: '/' }, direct_response: { status: 200 } }];
  const manager = {
    '@type': `${TYPES}.filters.network.http_connection_manager.v3.HttpConnectionManager`,
    stat_prefix: 'gateway',
    route_config: { virtual_hosts: [{ name: 'all', domains: ['*'], routes }] },
    http_filters: [
      { name: 'wasm', typed_config: { '@type': `${TYPES}.filters.http.wasm.v3.Wasm`, config } },
      { name: 'router', typed_config: { '@type': `${TYPES}.filters.http.router.v3.Router` } },
    ],
  };
  const endpoints = [{ lb_endpoints: [{ endpoint: { address: loopback(limitador) } }] }];
  return {
    admin: { address: loopback(admin) },
    static_resources: {
      listeners: [{ address: loopback(port), filter_chains: [{ filters: [{ name: 'http', typed_config: manager }] }] }],
      clusters: [
        { name: 'limitador', http2_protocol_options: {}, load_assignment: { cluster_name: 'limitador', endpoints } },
      ],
    },
  };
}

describeLive(['envoy', 'plugin.wasm'], ['prometheus'], 'monitoring the real wasm module in Envoy', () => {
  const { start, stops } = usePrometheus();

  test('with Limitador down, requests pass, it has every metric, and the alert fires', async () => {
    const limitador = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(limitador, 'listening');
    const [daemons, envoy] = [new Daemons(mkdtempSync(join(tmpdir(), 'umbrella-envoy-'))), upstreamProgram('envoy')];
    stops.push(() => daemons.stop().finally(() => limitador.close()));
    const [port, admin] = [await freePort(), await freePort()];
    const config = JSON.stringify(bootstrap(port, admin, (limitador.address() as AddressInfo).port));
    daemons.start(envoy, ['--concurrency', '1', '--disable-hot-restart', '--config-yaml', config]);
    const passes = async () => (await fetch(`http://127.0.0.1:${port}/`)).status === 200;
    await eventually('a request to pass', async () => !daemons.running(envoy) || passes());
    if (!daemons.running(envoy)) throw new Error(daemons.log(envoy).slice(-2000));

    // The gateways' monitors are Kuadrant's or the mesh's, and read this path.
    const monitor = { spec: { endpoints: [{ path: '/stats/prometheus' }] } };
    const prometheus = await start({ monitor, port: admin, namespace: 'gateways', deployment: 'edge' });
    await prometheus.expectAll(METRICS.gateway);
    expect((await prometheus.fires('GatewayChecksFailing', passes)).namespace).toBe('gateways');
  });
});
