import { toYaml } from '../../../src/synth/yaml/emit';
import { scratch, umbrella } from '../../support/cli';
import {
  CONTROL_PLANE,
  type ControlPlane,
  eventually,
  START_TIMEOUT,
  startControlPlane,
} from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { only } from './support';

const NEXT_KEY = { labels: { 'cert-manager.io/next-private-key': 'true' } };
const TOKEN = [
  { annotations: { 'kubernetes.io/service-account.name': 'default' } },
  'kubernetes.io/service-account-token',
] as const;

describeWith(CONTROL_PLANE, 'on a real API server', () => {
  let cluster: ControlPlane;
  const apply = (stack: object) =>
    umbrella(['apply', 'stack.yaml', '--kubeconfig', cluster.kubeconfig, '--yes', '--no-wait', '--timeout', '2m'], {
      cwd: scratch({ 'stack.yaml': toYaml(stack) }),
    });
  const common = { https: { enabled: false }, tokenSigner: { insecure: true }, secrets: [{ name: 'model' }] };
  const guarded = { ...common, access: { users: ['ann'], admissionPolicy: true } };
  const open = { ...common, name: 'open', access: { users: ['ann'] } };

  /** The status of a server-side apply of the brokered Secret, by the user or else by an administrator. */
  async function supply(
    user: string | undefined,
    namespace: string,
    metadata = {},
    type?: string,
    query = '&dryRun=All',
  ) {
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'model', ...metadata }, type };
    const path = `/api/v1/namespaces/${namespace}/secrets/model?fieldManager=test${query}`;
    const headers = user ? { 'impersonate-user': user } : undefined;
    return (
      await cluster.request('PATCH', path, toYaml(secret), { contentType: 'application/apply-patch+yaml', headers })
    ).status;
  }

  beforeAll(async () => {
    cluster = await startControlPlane();
    await cluster.kubectl(['create', 'namespace', 'existing']);
    const account = '/api/v1/namespaces/existing/serviceaccounts/default';
    await eventually('the default account', async () => (await cluster.request('GET', account)).status === 200);
  }, START_TIMEOUT);
  afterAll(() => cluster?.stop());

  test(
    "the admission policy refuses a tenant's people a next key and a token, and only them, and only there",
    async () => {
      const existing = { ...guarded, name: 'existing', createNamespace: false };
      expect(await apply(only({ tenants: [{ ...guarded, name: 'alpha' }, existing, open] }))).toMatchObject({
        status: 0,
      });
      for (const name of ['alpha', 'existing']) {
        await eventually('the policy', async () => (await supply('ann', name, NEXT_KEY)) === 422);
        expect([await supply('ann', name, ...TOKEN), await supply(undefined, name, NEXT_KEY)]).toEqual([422, 201]);
        expect([await supply('ann', name, {}, undefined, ''), await supply('ann', name, NEXT_KEY)]).toEqual([201, 422]);
      }
      expect([await supply('ann', 'open', NEXT_KEY), await supply('ann', 'open', ...TOKEN)]).toEqual([201, 201]);

      expect(await apply(only({ tenants: [existing, open] }))).toMatchObject({ status: 0 });
      const { stdout } = await cluster.kubectl([
        'get',
        'validatingadmissionpolicies,validatingadmissionpolicybindings',
        '-o',
        'name',
      ]);
      expect(stdout.match(/[^/\n]+$/gm)).toEqual(Array(2).fill('trustee-plain-secrets-existing'));
    },
    START_TIMEOUT,
  );

  test(
    "pull secrets reach a pod that is made as the operator's is, through the account that was there",
    async () => {
      const operated = {
        name: 'existing',
        mode: 'operator',
        createNamespace: false,
        resourcePolicy: { type: 'Permissive' },
      };
      const operator = { enabled: true, multiTenant: true };
      const tenants = [operated, open];
      expect(await apply(only({ operator, tenants }, { imagePullSecrets: ['pull'] }))).toMatchObject({ status: 0 });
      const run = ['-n', 'existing', 'run', 'kbs', '--image=example.com/kbs:1', '--dry-run=server', '-o', 'json'];
      expect(JSON.parse((await cluster.kubectl(run)).stdout).spec.imagePullSecrets).toEqual([{ name: 'pull' }]);
    },
    START_TIMEOUT,
  );
});
