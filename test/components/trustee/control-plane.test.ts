import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { toYaml } from '../../../src/synth/yaml/emit';
import { scratch, umbrella } from '../../support/cli';
import {
  CONTROL_PLANE,
  type ControlPlane,
  eventually,
  START_TIMEOUT,
  startControlPlane,
} from '../../support/control-plane';
import { describeWith, ROOT } from '../../support/needs';
import { errorsOf, find, manifestsOf } from '../../support/stack';
import { tenantOptions } from './arbitrary';
import { AWKWARD, exampleTenants, MICROSERVICES, only, tenant } from './support';

const secrets = [{ name: 'model', keys: ['key'] }];
const TENANTS = [
  { name: 'alpha', secrets, access: { users: ['ann'] } },
  { name: 'beta', secrets, access: { groups: ['beta-team'] }, ...MICROSERVICES },
  { name: 'gamma', replicas: 3, resources: { requests: { cpu: 3 }, limits: { memory: '100M' } } },
  // The least quota that is accepted.
  { name: 'delta', resourceQuota: { hard: { pods: 2, 'limits.cpu': 4 } }, limitRange: { max: { cpu: 2 } } },
  {
    name: 'epsilon',
    access: { serviceAccounts: [{ name: 'ci', namespace: 'tools' }] },
    referenceValues: { mr_td: ['0'] },
  },
];
const SIZES = { alpha: 1, beta: 1, gamma: 3, delta: 1, epsilon: 1 };
const KEYS = ['trustee-token-signer', 'trustee-token-root', 'trustee-https', 'trustee-https-root'];
const KINDS = 'deploy,svc,cm,sa,role,rolebinding,quota,limits,netpol,certificates,issuers,secrets';

function pathOf({ apiVersion, kind, metadata: { namespace, name } }: any): string {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${plural}/${name}`;
}

describeWith([...CONTROL_PLANE, 'upstream'], 'five tenants on a control plane', () => {
  let cluster: ControlPlane;
  const list = async (path: string): Promise<any[]> => (await cluster.request('GET', path)).body.items;
  const podsOf = (name: string) => list(`/api/v1/namespaces/${name}/pods`);
  const secret = (namespace: string, name: string) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name },
    stringData: { key: 'value' },
  });
  const apply = (object: any, headers?: Record<string, string>, query = '') =>
    cluster.request(
      'PATCH',
      `${pathOf(object)}?fieldManager=test&force=true&fieldValidation=Strict${query}`,
      toYaml(object),
      {
        contentType: 'application/apply-patch+yaml',
        headers,
      },
    );

  async function applyAll(objects: readonly any[], query?: string) {
    for (const object of objects) {
      const { status, body, warnings } = await apply(object, undefined, query);
      // Pod Security speaks through warnings.
      expect([status < 300 ? 'applied' : body.message, warnings]).toEqual(['applied', []]);
    }
  }

  async function rolledOut() {
    for (const [name, size] of Object.entries(SIZES)) {
      await eventually(`${name} to roll out`, async () => {
        const [{ metadata, status }] = await list(`/apis/apps/v1/namespaces/${name}/deployments`);
        const counts = [status.replicas, status.updatedReplicas, status.availableReplicas, (await podsOf(name)).length];
        return status.observedGeneration === metadata.generation && counts.every((count) => count === size);
      });
    }
  }

  beforeAll(async () => {
    cluster = await startControlPlane();
    await cluster.installNeighbours('cert-manager/certificate', 'cert-manager/issuers');
    await applyAll(manifestsOf(only({ tenants: TENANTS })));
    await applyAll(TENANTS.flatMap(({ name }) => KEYS.slice(0, 3).map((key) => secret(name, key))));
    await rolledOut();
  }, START_TIMEOUT);
  afterAll(() => cluster?.stop());

  test('every pod is admitted under restricted, and counted against its quota, which reads back as written', async () => {
    for (const [name, size] of Object.entries(SIZES)) {
      const { body } = await cluster.request('GET', `/api/v1/namespaces/${name}`);
      expect(body.metadata.labels['pod-security.kubernetes.io/enforce']).toBe('restricted');
      const quota = async () => (await list(`/api/v1/namespaces/${name}/resourcequotas`))[0];
      await eventually('the quota', async () => (await quota()).status.used.pods === `${size}`);
      const written = find(tenant(TENANTS.find((entry) => entry.name === name)), 'ResourceQuota').spec.hard;
      if (name !== 'delta') expect((await quota()).spec.hard).toEqual(written);
    }
  });

  test('each kbs-service reaches its own pods, and no other', async () => {
    for (const name of Object.keys(SIZES)) {
      const pods = (await podsOf(name)).map(({ metadata }) => metadata.uid).sort();
      const path = `/apis/discovery.k8s.io/v1/namespaces/${name}/endpointslices?labelSelector=kubernetes.io/service-name=kbs-service`;
      const targets = async () =>
        (await list(path)).flatMap(({ endpoints }) => endpoints ?? []).map(({ targetRef }) => targetRef.uid);
      await eventually('endpoints', async () => (await targets()).length >= pods.length);
      expect((await targets()).sort()).toEqual(pods);
    }
  });

  describe("a tenant's user", () => {
    const ann = { 'impersonate-user': 'ann' };
    const status = async (method: string, path: string, body?: object, headers: Record<string, string> = ann) =>
      (await cluster.request(method, path, body, { headers })).status;
    const may = async (attributes: object) => {
      const review = { spec: { user: 'ann', groups: ['system:authenticated'], resourceAttributes: attributes } };
      return (await cluster.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', review)).body.status
        .allowed;
    };
    const HOME = '/api/v1/namespaces/alpha';

    test('sees its instance and logs, as do groups and ServiceAccounts', async () => {
      for (const path of ['pods', 'events', 'services/kbs-service', 'configmaps/trustee-config']) {
        expect(await status('GET', `${HOME}/${path}`)).toBe(200);
      }
      expect(await may({ namespace: 'alpha', verb: 'get', resource: 'pods', subresource: 'log' })).toBe(true);
      const member = { 'impersonate-user': 'bob', 'impersonate-group': 'beta-team' };
      expect(await status('GET', '/api/v1/namespaces/beta/pods', undefined, member)).toBe(200);
      const account = { 'impersonate-user': 'system:serviceaccount:tools:ci' };
      expect(await status('GET', '/api/v1/namespaces/epsilon/pods', undefined, account)).toBe(200);
      // It brokers nothing, which must not come to a rule for every Secret.
      expect(await status('GET', '/api/v1/namespaces/epsilon/secrets/trustee-token-signer', undefined, account)).toBe(
        403,
      );
    });

    test('supplies its secret with the commands of the guide', async () => {
      const create = ['create', 'secret', 'generic', 'model', '-n', 'alpha', '--from-literal=key=one'];
      const { stdout } = await cluster.kubectl([...create, '--dry-run=client', '-o', 'yaml']);
      await cluster.kubectl(['--as=ann', 'apply', '--server-side', '-f', '-'], { input: stdout });
      expect((await apply(secret('alpha', 'model'), ann)).status).toBe(200);
      expect(await status('DELETE', `${HOME}/secrets/model`)).toBe(200);
      expect((await cluster.kubectl(['--as=ann', ...create], { allowFailure: true })).stderr).toMatch(/forbidden/);
    });

    test('reads the HTTPS root with the command of the guide', async () => {
      const request = {
        apiVersion: 'cert-manager.io/v1',
        kind: 'CertificateRequest',
        metadata: {
          namespace: 'alpha',
          name: 'trustee-https-1',
          annotations: { 'cert-manager.io/certificate-name': 'trustee-https' },
        },
        spec: { issuerRef: { name: 'trustee-https-root' }, request: btoa('a request') },
      };
      await applyAll([request]);
      await cluster.request('PATCH', `${pathOf(request)}/status`, { status: { ca: btoa('the root') } });
      const guide = readFileSync(join(ROOT, 'docs/guides/trustee.md'), 'utf8');
      const jsonpath = /-o '(jsonpath=.*)'/.exec(guide)![1]!;
      const { stdout } = await cluster.kubectl([
        '--as=ann',
        '-n',
        'alpha',
        'get',
        'certificaterequests',
        '-o',
        jsonpath,
      ]);
      expect(atob(stdout.trim())).toBe('the root');
    });

    test('cannot read, replace or pre-create a key, edit the configuration, or run anything', async () => {
      const answers = [
        await status('GET', `${HOME}/secrets`),
        await status('GET', `${HOME}/secrets?watch=1&timeoutSeconds=1`),
      ];
      // The last of them does not exist yet.
      for (const name of KEYS) {
        const key = secret('alpha', name);
        answers.push((await apply(key, ann)).status, await status('POST', `${HOME}/secrets`, key));
        for (const method of ['GET', 'PUT', 'DELETE'])
          answers.push(await status(method, pathOf(key), method === 'PUT' ? key : undefined));
      }
      for (const object of tenant(TENANTS[0])) {
        answers.push((await apply(object, ann)).status, await status('DELETE', pathOf(object)));
      }
      expect([...new Set(answers)]).toEqual([403]);
      for (const subresource of ['', 'exec', 'attach', 'portforward', 'proxy', 'ephemeralcontainers']) {
        for (const verb of subresource ? ['get', 'create', 'patch'] : ['create', 'patch']) {
          expect(await may({ namespace: 'alpha', verb, resource: 'pods', subresource })).toBe(false);
        }
      }
      expect(
        await may({ namespace: 'alpha', verb: 'create', group: 'cert-manager.io', resource: 'certificaterequests' }),
      ).toBe(false);
    });

    test("is forbidden everything in another's namespace", async () => {
      const answers = [];
      for (const object of [
        ...tenant(TENANTS[1]),
        secret('beta', 'model'),
        secret('beta', KEYS[0]!),
        ...(await podsOf('beta')).map((pod) => ({ ...pod, apiVersion: 'v1', kind: 'Pod' })),
      ]) {
        const path = pathOf(object);
        answers.push(await status('GET', path), await status('GET', path.replace(/\/[^/]+$/, '')));
        answers.push((await apply(object, ann)).status, await status('DELETE', path));
      }
      expect([...new Set(answers)]).toEqual([403]);
    });
  });

  test('the API server accepts the examples, and tenants of any options', async () => {
    await applyAll([find(tenant({ name: 'dry', podSecurity: 'restricted' }), 'Namespace')]);
    const examples = ['tenants', 'development', 'hardware', 'validated-pattern'].flatMap(exampleTenants);
    const entries = [...examples, ...fc.sample(tenantOptions, { seed: 4, numRuns: 30 })].map((entry) => ({
      ...entry,
      name: 'dry',
    }));
    const accepted = entries.filter(
      (entry) => entry.mode !== 'operator' && errorsOf(only({ tenants: [entry] })).length === 0,
    );
    expect(accepted.length).toBeGreaterThan(25);
    for (const entry of accepted)
      await applyAll(
        tenant(entry).filter(({ kind }) => kind !== 'Namespace'),
        '&dryRun=All',
      );
  });

  test('umbrella apply onboards a tenant with any text, and offboarding leaves its namespace and secrets', async () => {
    const rego = `package policy\n${AWKWARD}\u0085`;
    const zeta = { name: 'zeta', https: { enabled: false }, tokenSigner: { insecure: true }, resourcePolicy: { rego } };
    const applyStack = async (tenants: object[]) => {
      const cwd = scratch({ 'stack.yaml': toYaml(only({ tenants })) });
      const outcome = await umbrella(['apply', 'stack.yaml', '--kubeconfig', cluster.kubeconfig, '--yes'], { cwd });
      expect(outcome).toMatchObject({ status: 0 });
    };
    await applyStack([zeta, { ...zeta, name: 'eta' }]);
    const { body } = await cluster.request('GET', '/api/v1/namespaces/zeta/configmaps/trustee-config');
    expect(body.data['resource-policy.rego']).toBe(rego);

    await applyAll([secret('zeta', 'model')]);
    await applyStack([{ ...zeta, name: 'eta' }]);
    await eventually('its pod to go', async () => (await podsOf('zeta')).length === 0);
    expect(await list('/api/v1/namespaces/zeta/secrets')).toHaveLength(1);
    expect(await podsOf('eta')).toHaveLength(1);
  });

  test('a change of policy rolls every pod, within the quota', async () => {
    const uids = async () =>
      (await Promise.all(Object.keys(SIZES).map(podsOf))).flat().map(({ metadata }) => metadata.uid);
    const before = await uids();
    await applyAll(manifestsOf(only({ defaults: { resourcePolicy: { rego: 'package policy' } }, tenants: TENANTS })));
    await rolledOut();
    expect((await uids()).filter((uid) => before.includes(uid))).toEqual([]);
  });

  test('a rollout to smaller pods fits the quota that shrinks with them', async () => {
    const small = { resources: { limits: { cpu: '500m', memory: '512Mi' } } };
    const tenants = [
      { ...TENANTS[1], deploymentType: 'AllInOneDeployment' },
      { ...TENANTS[4], ...small },
    ];
    const objects = manifestsOf(only({ tenants }));
    const quotas = objects.filter(({ kind }) => kind === 'ResourceQuota');
    await applyAll(quotas);
    // Admission goes by the status, which follows late.
    for (const quota of quotas) {
      const enforced = async () => (await cluster.request('GET', pathOf(quota))).body.status.hard['limits.cpu'];
      await eventually('the quota', async () => (await enforced()) === quota.spec.hard['limits.cpu']);
    }
    await applyAll(objects);
    await rolledOut();
  });

  test('deleting a tenant leaves the rest unchanged, and its own keys until its namespace goes', async () => {
    const others = async () => {
      const { items } = JSON.parse((await cluster.kubectl(['get', `${KINDS},pods`, '-A', '-o', 'json'])).stdout);
      const theirs = items.filter(({ metadata }: any) => metadata.namespace !== 'alpha' && metadata.namespace in SIZES);
      // A quota's status follows the rollout late.
      return theirs.map(({ kind, metadata, spec }: any) => [
        metadata.uid,
        kind === 'ResourceQuota' ? spec : metadata.resourceVersion,
      ]);
    };
    const before = await others();
    expect(before.length).toBeGreaterThan(80);
    const guide = readFileSync(join(ROOT, 'docs/guides/trustee.md'), 'utf8');
    const [, selector, kinds] = /delete -l (\S+) \\\n +(\S+)/.exec(guide)!;
    await cluster.kubectl(['-n', 'alpha', 'delete', '-l', selector!, kinds!]);
    for (const object of tenant(TENANTS[0]).filter(({ kind }) => kind !== 'Namespace')) {
      expect((await cluster.request('GET', pathOf(object))).status).toBe(404);
    }
    await eventually('its pod to go', async () => (await podsOf('alpha')).length === 0);
    expect(await list('/api/v1/namespaces/alpha/secrets')).toHaveLength(3);
    await cluster.kubectl(['delete', 'namespace', 'alpha']);
    expect(await others()).toEqual(before);
  });
});
