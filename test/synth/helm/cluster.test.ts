/** The life of the charts on a real control plane, with each Helm. */
import { join } from 'node:path';
import { JsonPatch } from 'cdk8s';
import { CRDS } from '../../../imports/crds';
import { scratch } from '../../support/cli';
import {
  CONTROL_PLANE,
  type ControlPlane,
  eventually,
  START_TIMEOUT,
  startControlPlane,
} from '../../support/control-plane';
import { describeWith, findProgram } from '../../support/needs';
import { chartsOf, HELMS, NAMESPACE, SLOW } from './support';

const CRD_API = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const POLICY_CRD = 'ratelimitpolicies.kuadrant.io';
const POLICIES = '/apis/kuadrant.io/v1/namespaces/default/ratelimitpolicies';
const LIMITADOR = `/apis/limitador.kuadrant.io/v1alpha1/namespaces/${NAMESPACE}/limitadors/limitador`;
const OPERATOR = `/apis/apps/v1/namespaces/${NAMESPACE}/deployments/kuadrant-operator-controller-manager`;
const LIMITS = [{ namespace: 'a', max_value: 5, seconds: 10, conditions: [], variables: [] }];

describeWith([...CONTROL_PLANE, ...HELMS, 'helmfile'], 'charts in a cluster', () => {
  describe.each(HELMS)('with %s', (program) => {
    let plane: ControlPlane;
    let charts: string;
    let policy: string;
    const helm = (...args: string[]) => plane.run(program, [...args, '--namespace', NAMESPACE], { cwd: charts });
    const get = async (path: string) => (await plane.request('GET', path)).body;
    const crds = async (): Promise<string[]> => {
      const { stdout } = await plane.kubectl(['get', 'crds', '--output', 'name']);
      return stdout.split('\n').flatMap((line) => CRDS.find(({ name }) => line.endsWith(`/${name}`))?.name ?? []);
    };
    const policyUid = async () => (await get(`${POLICIES}/mine`)).metadata?.uid;
    const newField = async () =>
      (await get(`${CRD_API}/${POLICY_CRD}`)).spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.added;

    beforeAll(async () => {
      plane = await startControlPlane({ audit: true });
      charts = chartsOf();
    }, START_TIMEOUT);
    afterAll(() => plane?.stop(), SLOW);
    jest.setTimeout(SLOW);

    test('the first install needs no retry, and creates the Kuadrant resource last', async () => {
      await helm('install', 'kuadrant', './kuadrant', '--create-namespace');
      await helm('install', 'kuadrant-instance', './kuadrant-instance');
      const resources = ['authorinos', 'limitadors', 'kuadrants'];
      const created = await eventually('the audit log', () => {
        const events = plane.auditLog().filter(({ objectRef, responseStatus }) => {
          return responseStatus?.code === 201 && resources.includes(objectRef?.resource);
        });
        return events.length === 3 && events;
      });
      const [authorino, limitador, kuadrant] = resources.map((name) =>
        created.find((each: any) => each.objectRef.resource === name),
      );
      for (const earlier of [authorino, limitador]) {
        expect(earlier.stageTimestamp < kuadrant.requestReceivedTimestamp).toBe(true);
      }

      const targetRef = { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', name: 'api' };
      const spec = { targetRef, limits: { all: { rates: [{ limit: 5, window: '10s' }] } } };
      const body = { apiVersion: 'kuadrant.io/v1', kind: 'RateLimitPolicy', metadata: { name: 'mine' }, spec };
      policy = (await plane.request('POST', POLICIES, body)).body.metadata.uid;
      expect(policy).toBeDefined();
    });

    test("the release's Secret is under a quarter of its limit", async () => {
      const { data } = await get(`/api/v1/namespaces/${NAMESPACE}/secrets/sh.helm.release.v1.kuadrant.v1`);
      const size = Buffer.from(data.release, 'base64').length;
      if (process.env.UMBRELLA_DEBUG) process.stderr.write(`${program}: the release takes ${size} bytes\n`);
      expect(size).toBeLessThan(2 ** 20 / 4);
    });

    test("an upgrade changes a CRD's schema, and a rollback undoes it", async () => {
      const next = chartsOf({}, (stack) => {
        const path = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/added';
        stack
          .kuadrantOperator!.object('CustomResourceDefinition', POLICY_CRD)
          .addJsonPatch(JsonPatch.add(path, { type: 'string' }));
      });
      await helm('upgrade', 'kuadrant', join(next, 'kuadrant'), '--set', 'kuadrantOperator.replicas=2');
      expect([await newField(), (await get(OPERATOR)).spec.replicas]).toEqual([{ type: 'string' }, 2]);
      await helm('rollback', 'kuadrant');
      expect([await newField(), (await get(OPERATOR)).spec.replicas]).toEqual([undefined, 1]);
      expect(await policyUid()).toBe(policy);
    });

    test("another manager's limits survive an upgrade", async () => {
      const written = await plane.request('PATCH', `${LIMITADOR}?fieldManager=kuadrant`, { spec: { limits: LIMITS } });
      expect(written.status).toBe(200);
      await helm('upgrade', 'kuadrant-instance', './kuadrant-instance', '--set', 'limitador.verbosity=2');
      expect((await get(LIMITADOR)).spec).toEqual({ limits: LIMITS, verbosity: 2 });
    });

    test('uninstalling keeps the CRDs and the policy, and installing again adopts them', async () => {
      const before = await crds();
      await helm('uninstall', 'kuadrant-instance');
      expect((await get(`/apis/kuadrant.io/v1beta1/kuadrants`)).items).toEqual([]);
      await helm('uninstall', 'kuadrant');
      expect([(await get(OPERATOR)).code, await crds(), await policyUid()]).toEqual([404, before, policy]);
      await helm('install', 'kuadrant', './kuadrant');
      expect([await crds(), await policyUid()]).toEqual([before, policy]);
    });

    test('another release name takes the CRDs over only when told to', async () => {
      await helm('uninstall', 'kuadrant');
      await expect(helm('install', 'renamed', './kuadrant')).rejects.toThrow('invalid ownership metadata');
      await helm('install', 'renamed', './kuadrant', '--take-ownership');
      const { annotations } = (await get(`${CRD_API}/${POLICY_CRD}`)).metadata;
      expect([annotations['meta.helm.sh/release-name'], await policyUid()]).toEqual(['renamed', policy]);
    });

    test('with crds.keep=false, uninstalling removes the CRDs', async () => {
      await helm('upgrade', 'renamed', './kuadrant', '--reuse-values', '--set', 'crds.keep=false');
      await helm('uninstall', 'renamed');
      await eventually('the CRDs to go', async () => (await crds()).length === 0);
    });

    test('helmfile installs the stack, trustee-operator and the tenants, as written', async () => {
      const keys = { https: { secretRef: { name: 'https' } }, tokenSigner: { secretRef: { name: 'signer' } } };
      const tenants = [
        { name: 'tenant-a', ...keys },
        { name: 'trustee-operator-system', mode: 'operator' as const, ...keys },
      ];
      const layout = program === 'helm' ? 'split' : 'phases';
      const folder = chartsOf({ helm: { layout }, trustee: { operator: { enabled: true }, tenants } });
      const env = { HELMFILE_UPGRADE_NOTICE_DISABLED: 'true', HELMFILE_CACHE_HOME: scratch() };
      await plane.run('helmfile', ['--helm-binary', findProgram(program)!, 'sync', '--skip-deps'], {
        cwd: folder,
        env,
      });

      expect((await get('/apis/kuadrant.io/v1beta1/kuadrants')).items).toHaveLength(1);
      expect((await get('/apis/confidentialcontainers.org/v1alpha1/trusteeconfigs')).items).toHaveLength(1);
      const deployment = '/apis/apps/v1/namespaces/tenant-a/deployments/trustee-deployment';
      expect((await get(deployment)).spec.replicas).toBe(1);
      const { labels, uid } = (await get('/api/v1/namespaces/tenant-a')).metadata;
      expect(labels['pod-security.kubernetes.io/enforce']).toBe('restricted');

      await helm('uninstall', 'trustee-tenant-tenant-a');
      expect((await get(deployment)).code).toBe(404);
      expect(await get('/api/v1/namespaces/tenant-a')).toMatchObject({
        metadata: { uid },
        status: { phase: 'Active' },
      });
    });
  });
});
