/**
 * The tutorial "protect an API" with the add-ons' real charts, and with its requests sent through the real operators,
 * Authorino, Limitador and Envoy. Istio's own programs do not run: see `startGateway`.
 */
import { PRESETS } from '../../src/components/addons/presets';
import { eventually } from '../support/control-plane';
import { follow, TUTORIAL_TOOLS } from '../tutorials/follow';
import { type Gateway, startGateway } from './support/gateway';
import { simulateIstioClass } from './support/neighbours';
import { applyAll } from './support/node';
import { describeLive, upstreamProgram } from './support/programs';
import { keySecret, PROGRAMS, useWorld } from './support/world';

const ARCHIVES = [PRESETS['gateway-api'], PRESETS['cert-manager'], PRESETS.istio].flatMap(({ charts, version }) =>
  charts.map((name) => `charts/${name}-${version}.tgz`),
);
const NEEDED = [...PROGRAMS, ...ARCHIVES, 'limitador-server', 'envoy', 'plugin.wasm'];

describeLive(NEEDED, [...TUTORIAL_TOOLS, 'curl'], 'the tutorial "protect an API"', () => {
  let gateway: Gateway | undefined;
  afterAll(() => gateway?.stop());
  const world = useWorld([...PROGRAMS, 'limitador'], { empty: true });

  /** A reader is slower than a test. So wait until a later key than the reader's is accepted and limited. */
  async function readyGateway(): Promise<Gateway> {
    const started = (gateway = await startGateway(world, 'api.example.com'));
    await started.configuredFor('api.example.com');
    const secret = keySecret('probe');
    secret.metadata.labels.app = 'hello';
    await applyAll(world.cluster, [secret]);
    const authorization = `APIKEY ${secret.stringData.api_key}`;
    await eventually('the limit', async () => (await started.ask('/', { authorization })) === 429);
    return started;
  }

  test(
    'its requests get the answers that it shows',
    async () => {
      const stop = simulateIstioClass(world.cluster);
      const prepare = async (commands: string) => {
        if (!commands.includes('curl')) return commands;
        // The Gateway's address is made up, so every connection goes to Envoy on loopback.
        const { port } = await readyGateway();
        return `curl() { command curl --noproxy '*' --connect-to ::127.0.0.1:${port} "$@"; }\n${commands}`;
      };
      const charts = upstreamProgram('charts');
      await follow('protect-an-api.md', { cluster: world.cluster, charts, prepare }).finally(stop);
      expect(gateway).toBeDefined();
    },
    20 * 60_000,
  );
});
