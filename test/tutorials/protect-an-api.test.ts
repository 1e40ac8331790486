/**
 * No container runs here. So the add-ons' charts are small stand-ins around Gateway API's real CRDs, the operators and
 * Istio are simulated, and the block that calls the API is left to test/live/tutorial.test.ts. GitHub does not run the
 * workflow, but the page runs its script.
 */
import { join } from 'node:path';
import { simulateOperators } from '../cluster/support/operators';
import { CERT_MANAGER_CRDS, KUADRANT_OPERATOR, Rig, stubCrd } from '../cluster/support/rig';
import { reportStatus, simulateIstioClass } from '../live/support/neighbours';
import { readTree } from '../support/cli';
import { eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith, UPSTREAM } from '../support/needs';
import { controller, packageCharts } from '../support/presets';
import { follow, TUTORIAL_TOOLS } from './follow';

async function serversAreUp(rig: Rig): Promise<boolean> {
  const servers = await Promise.all(['authorino', 'limitador-limitador'].map((name) => rig.get('Deployment', name)));
  return servers.every(
    ({ metadata, status }) => status.availableReplicas && status.observedGeneration === metadata.generation,
  );
}

describeWith([...TUTORIAL_TOOLS, 'upstream'], 'the tutorial "protect an API"', () => {
  test(
    'goes from an empty cluster to a protected route, and its check catches the mistake',
    async () => {
      const charts = await packageCharts({
        'gateway-crds-helm': Object.values(readTree(join(UPSTREAM, 'neighbours/gateway-api'))),
        'cert-manager': [...CERT_MANAGER_CRDS, ...controller('cert-manager')],
        base: [
          stubCrd('WasmPlugin', 'extensions.istio.io'),
          stubCrd('EnvoyFilter', 'networking.istio.io'),
          stubCrd('PeerAuthentication', 'security.istio.io'),
        ],
        istiod: controller('istiod'),
      });
      const rig = await Rig.start();
      const kinds = { AuthPolicy: { by: KUADRANT_OPERATOR, conditions: ['Accepted', 'Enforced'] } };
      const stops = [simulateOperators(rig, { kinds }), reportStatus(rig.cp), simulateIstioClass(rig.cp)];
      try {
        const prepare = async (commands: string) => {
          // The simulated operators report a server ready before its pod is.
          if (commands.includes('umbrella status')) await eventually('the servers', () => serversAreUp(rig));
          return commands.includes('curl') ? undefined : commands;
        };
        await follow('protect-an-api.md', { cluster: rig.cp, charts, prepare });

        const { limits } = (await rig.get('RateLimitPolicy', 'limit', 'api')).spec;
        expect(limits['per-user'].rates).toEqual([{ limit: 5, window: '1m' }]);
        const { authentication } = (await rig.get('AuthPolicy', 'auth', 'api')).spec.rules;
        const { labels } = (await rig.get('Secret', 'alice')).metadata;
        expect(labels).toEqual(authentication['api-key'].apiKey.selector.matchLabels);
      } finally {
        for (const stop of stops) await stop();
        await rig.cp.stop();
      }
    },
    2 * START_TIMEOUT,
  );
});
