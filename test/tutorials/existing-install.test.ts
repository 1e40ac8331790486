/**
 * Real Helm installs upstream's objects first. No container runs here, so the operators are simulated:
 * test/live/migrate.test.ts makes the same takeover under the real ones.
 */
import { simulateOperators } from '../cluster/support/operators';
import { CERT_MANAGER_CRDS, KUADRANT_OPERATOR, NS, policy, Rig } from '../cluster/support/rig';
import { addUserResources, installWithHelm, precious } from '../cluster/support/upstream';
import { run, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { follow, TUTORIAL_TOOLS } from './follow';

const apiVersion = 'gateway.networking.k8s.io/v1';
const listeners = [{ name: 'http', hostname: 'api.example.com', port: 80, protocol: 'HTTP' }];
const rules = [{ backendRefs: [{ name: 'shop', port: 80 }] }];
const TRAFFIC = [
  { apiVersion, kind: 'Gateway', metadata: { name: 'edge' }, spec: { gatewayClassName: 'istio', listeners } },
  { apiVersion, kind: 'HTTPRoute', metadata: { name: 'shop' }, spec: { parentRefs: [{ name: 'edge' }], rules } },
];

describeWith([...TUTORIAL_TOOLS, 'upstream'], 'the tutorial "move an existing install to Git"', () => {
  test(
    'ends with a clean repository, no Helm release, and nothing changed but the limit',
    async () => {
      const rig = await Rig.start();
      const kinds = { AuthPolicy: { by: KUADRANT_OPERATOR, conditions: ['Accepted', 'Enforced'] } };
      const stop = simulateOperators(rig, { kinds });
      try {
        await rig.cp.installCrds(CERT_MANAGER_CRDS);
        await installWithHelm(rig, 'helm');
        await addUserResources(rig);
        const authentication = { anyone: null, staff: { jwt: { issuerUrl: 'https://login.example.com' } } };
        await rig.patch('AuthPolicy', 'login', { spec: { rules: { authentication } } }, { namespace: 'default' });
        const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: TRAFFIC });
        await rig.cp.kubectl(['create', '--filename', '-'], { input });
        const before = await precious(rig);

        const cwd = await follow('existing-install.md', { cluster: rig.cp });

        const { spec } = policy('RateLimitPolicy', 'fair', {
          limits: { all: { rates: [{ limit: 50, window: '10s' }] } },
        });
        const raised = { ...(before['RateLimitPolicy fair'] as object), spec };
        expect(await precious(rig)).toEqual({ ...before, 'RateLimitPolicy fair': raised });
        expect(await rig.list('Secret', NS)).toEqual([]);
        expect((await run('git', ['status', '--porcelain'], { cwd })).stdout).toBe('');
        expect((await run('git', ['ls-files'], { cwd })).stdout).not.toContain('backup');
      } finally {
        await stop();
        await rig.cp.stop();
      }
    },
    2 * START_TIMEOUT,
  );
});
