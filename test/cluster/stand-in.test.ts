/** The stand-ins and both moves on a real API server. test/live/under-kuadrant.test.ts has upstream's programs. */
import { createHash } from 'node:crypto';
import { parse } from 'yaml';
import type { KuadrantStackProps, Plan } from '../../src';
import { apply, converge, hasWork, pending } from '../../src/cluster/apply';
import { preflight } from '../../src/cluster/preflight';
import { survey } from '../../src/cluster/rollout/survey';
import type { Session } from '../../src/cluster/session';
import { listFile } from '../../src/cluster/stand-in/file';
import { serve } from '../../src/cluster/stand-in/serve';
import { standInsOf } from '../../src/cluster/stand-in/moves';
import { runStandIns } from '../../src/controller/stand-ins';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { planOf } from '../support/stack';
import { ownerRef } from './support/operators';
import { type Intercept, isReady, isWrite, LIMITADOR_OPERATOR, NS, pathOf, Rig } from './support/rig';

const [SERVER, FILE] = ['limitador-limitador', 'limitador-limits-config-limitador'];
const BINDING = `authorino:${NS}:authorino:manager`;
const RESIDENT = { resident: true, grace: 1000 };
const LONG = 5 * 60_000;

/** The two servers of a stack, with one of each sort of object. The rest would only cost time. */
function serversOf(mode: 'operator' | 'direct', authorino: KuadrantStackProps['authorino'] = {}): Plan {
  const plan = planOf({ controller: {}, authorino: { mode, ...authorino }, limitador: { mode } });
  const components = plan.components
    .filter(({ name }) => ['authorino', 'limitador'].includes(name))
    .map((component) => ({ ...component, crds: [] }));
  const objects = plan.objects.filter(({ component, manifest: { kind, metadata } }) => {
    const idle = kind.includes('Role') || /^authconfigs\.|metrics$|oidc$/.test(metadata.name);
    const ours = components.some(({ id }) => id === component);
    return kind === 'Namespace' || metadata.name === BINDING || (ours && !idle);
  });
  return { ...plan, components, objects };
}
const DIRECT = serversOf('direct', { env: [{ name: 'ONLY_DIRECT', value: 'yes' }] });
const OPERATED = serversOf('operator');

const limitsOf = (max_value: number) => [{ namespace: 'a', max_value, seconds: 1, conditions: [], variables: [] }];

describeWith(CONTROL_PLANE, 'a stand-in', () => {
  let rig: Rig;
  const leader = new AbortController();
  let standing: Promise<void>;
  const session = <T>(plan: Plan, work: (session: Session) => Promise<T>, intercept?: Intercept) =>
    rig.session(plan, intercept, work, RESIDENT);
  const roll = async (each: Session) => {
    const resident = { ...each, ...RESIDENT };
    await converge(resident, await pending(resident, await survey(resident)));
  };
  const errorsOf = async (plan: Plan, more: Partial<Session> = RESIDENT) =>
    (await rig.session(plan, undefined, (each) => preflight(each, 'apply'), more)).findings
      .filter(({ severity }) => severity === 'error')
      .map(({ object, field, message }) => `${object ?? field}: ${message}`);

  const setLimits = (max: number) =>
    rig.patch('Limitador', 'limitador', { spec: { limits: limitsOf(max) } }, { manager: 'manager' });
  const limitsInFile = async () => parse((await rig.get('ConfigMap', FILE)).data['limitador-config.yaml']);
  const untilFile = (max: number) => eventually('the file', async () => (await limitsInFile())[0]?.max_value === max);
  const untilReady = (status: string) =>
    eventually(`Ready to be ${status}`, async () => {
      const resource = await rig.get('Limitador', 'limitador');
      const current = resource.status?.observedGeneration === resource.metadata.generation;
      return current && resource.status.conditions[0].status === status && resource.status;
    });
  const serverPods = async () =>
    (await rig.list('Pod', NS)).filter(({ metadata }) => metadata.labels.app === 'limitador');
  const SERVED = [
    ['Deployment', 'authorino'],
    ['Deployment', SERVER],
    ['Service', 'authorino-authorino-authorization'],
    ['Service', SERVER],
    ['ServiceAccount', 'authorino-authorino'],
    ['ConfigMap', FILE],
  ] as const;
  const served = () => Promise.all(SERVED.map(([kind, name]) => rig.get(kind, name)));
  const uids = async () => (await served()).map(({ metadata }) => metadata.uid);

  /** One round of both operators, which apply their objects by force under their own names. */
  async function operate(): Promise<void> {
    for (const { resource, operator, made, finalizer } of standInsOf(DIRECT)) {
      const owner = await rig.get(resource.kind, resource.name);
      if (finalizer) await rig.patch(resource.kind, resource.name, { metadata: { finalizers: [finalizer] } });
      for (const { apiVersion, kind, name, namespace } of made) {
        const ours: any = DIRECT.objects.find(
          ({ manifest }) => manifest.kind === kind && manifest.metadata.name === name,
        )?.manifest;
        const selector = ours?.spec?.selector;
        const containers = [{ name: resource.name, image: 'operated:1' }];
        const body = {
          Deployment: {
            spec: { selector, template: { metadata: { labels: selector?.matchLabels }, spec: { containers } } },
          },
          Service: { spec: { ...ours?.spec, selector: { [`${resource.name}-resource`]: resource.name } } },
          ServiceAccount: {},
          ConfigMap: { data: { 'limitador-config.yaml': JSON.stringify(owner.spec.limits) } },
          ClusterRoleBinding: { roleRef: { kind: 'ClusterRole', name: 'authorino-manager-role' } },
          Role: {},
        }[kind];
        if (!body || (kind === 'Service' && !ours)) continue;
        const metadata = { name, namespace, ...(namespace && { ownerReferences: [ownerRef(owner)] }) };
        const { status, body: answer } = await rig.cp.request(
          'PATCH',
          `${pathOf(kind, namespace, name)}?fieldManager=${operator.name}&force=true`,
          JSON.stringify({ apiVersion, kind, metadata, ...body }),
          { contentType: 'application/apply-patch+yaml' },
        );
        if (status >= 300) throw new Error(answer.message);
      }
    }
  }

  beforeAll(async () => {
    rig = await Rig.start();
    standing = session(DIRECT, ({ cluster, stateNamespace }) =>
      runStandIns({ cluster, stateNamespace, signal: leader.signal, log: () => undefined }),
    );
    expect(await errorsOf(DIRECT)).toEqual([]);
    await session(DIRECT, roll);
  }, START_TIMEOUT);
  afterAll(async () => {
    leader.abort();
    await standing;
    await rig?.cp.stop();
  });

  test('reports where the server is, once it has a ready pod', async () => {
    expect((await untilReady('True')).service).toEqual({
      host: `${SERVER}.${NS}.svc.cluster.local`,
      ports: { http: 8080, grpc: 8081 },
    });
    expect((await rig.get('Authorino', 'authorino')).status.conditions).toMatchObject([{ status: 'True' }]);
    expect(await limitsInFile()).toEqual([]);
  });

  test('carries limits to the same pod, is no drift, and then writes nothing', async () => {
    const [before] = await serverPods();
    await setLimits(5);
    await untilFile(5);
    await untilReady('True');
    await eventually('the pod to be touched', async () => {
      const [{ metadata }] = await serverPods();
      const hash = createHash('sha256').update(listFile((await limitsInFile()) as unknown[]));
      return metadata.annotations?.['cdk8s-umbrella/file'] === hash.digest('hex').slice(0, 20);
    });
    expect((await serverPods()).map(({ metadata }) => metadata.uid)).toEqual([before.metadata.uid]);

    const writes: string[] = [];
    await session(
      DIRECT,
      async (each) => {
        expect(hasWork(await pending(each, await survey(each)))).toBe(false);
        for (const standIn of standInsOf(DIRECT)) await serve(each.cluster, standIn);
      },
      (request, send) => (isWrite(request) && writes.push(request.action), send()),
    );
    expect(writes).toEqual([]);
  });

  test('puts back limits that someone changed in the file', async () => {
    await rig.patch('ConfigMap', FILE, { data: { 'limitador-config.yaml': '[]' } });
    await untilFile(5);
  });

  test('a resource that is made again empties the file only once Kuadrant has written it', async () => {
    await rig.delete('Limitador', 'limitador');
    await session(DIRECT, roll);
    await untilReady('True');
    expect(await limitsInFile()).toEqual(limitsOf(5));
    await rig.patch('Limitador', 'limitador', { spec: { metricLabelsDefault: 'a' } }, { manager: 'kuadrant-operator' });
    await eventually('no limits', async () => (await limitsInFile()).length === 0);
    await setLimits(6);
    await untilFile(6);
  });

  test('a lost server is not Ready, keeps its address, and has its limits before its next pod', async () => {
    await rig.delete('Deployment', SERVER);
    await rig.delete('ConfigMap', FILE);
    expect((await untilReady('False')).service.ports.grpc).toBe(8081);
    let atStart: unknown;
    await session(DIRECT, roll, async (request, send) => {
      if (isWrite(request) && request.path.includes(`/deployments/${SERVER}`)) atStart = await limitsInFile();
      return send();
    });
    expect(atStart).toEqual(limitsOf(6));
  });

  test('only the controller may apply such a stack', async () => {
    expect(await errorsOf(DIRECT, {})).toEqual([
      expect.stringMatching(/^authorino\.mode: .* only in a stack that umbrella controller runs/),
      expect.stringMatching(/^limitador\.mode: /),
    ]);
  });

  test("an operator that is not the stack's is refused", async () => {
    const { spec } = await rig.get('Deployment', SERVER);
    const metadata = { name: LIMITADOR_OPERATOR, namespace: 'default' };
    await rig.create({ kind: 'Deployment', metadata, spec: { ...spec, replicas: 0 } });
    expect(await errorsOf(DIRECT)).toEqual([expect.stringMatching(/default\/limitador-op.* would keep overwriting/)]);
    await rig.delete('Deployment', LIMITADOR_OPERATOR, 'default');
  });

  test(
    'gives the objects to the operators in place, and keeps the permissions until they have begun',
    async () => {
      const before = await uids();
      const moved = session(OPERATED, (each) => apply({ ...each, wait: false }, () => undefined));
      await eventually('both operators to run', async () => {
        const pods = (await rig.list('Pod', NS)).filter(({ metadata }) => metadata.name.includes('-operator-'));
        return pods.filter(isReady).length === 2;
      });
      expect(await rig.get('ClusterRoleBinding', BINDING)).toBeDefined();
      await operate();
      await moved;

      expect(await uids()).toEqual(before);
      // The stand-in still shares the file with the operator, as long as both would write the same text.
      const ours = /.{0,60}(ONLY_DIRECT|umbrella(?!-stand-in)|minReadySeconds).{0,60}/g;
      expect(JSON.stringify(await served()).match(ours)).toBeNull();
      expect(await rig.get('ClusterRoleBinding', BINDING)).toBeUndefined();
      expect(await session(OPERATED, async (each) => hasWork(await pending(each, await survey(each))))).toBe(false);
    },
    LONG,
  );

  test('an operator that others need is not removed', async () => {
    await rig.create({ kind: 'Limitador', metadata: { name: 'theirs', namespace: 'default' } });
    expect(await errorsOf(DIRECT)).toEqual([expect.stringMatching(/default\/theirs: needs limitador-operator/)]);
    await rig.delete('Limitador', 'theirs', 'default');
  });

  test(
    'takes them back in place, with a pod and the limits there after every write, wherever the run is killed',
    async () => {
      // kuadrant-operator's label, in one entry with the fields of the operator that created the Deployment.
      const labels = { 'sidecar.istio.io/inject': 'true' };
      const labelled = await rig.patch(
        'Deployment',
        'authorino',
        { spec: { template: { metadata: { labels } } } },
        { manager: 'manager' },
      );
      const managedFields = labelled.metadata.managedFields.map((entry: any) =>
        entry.manager === 'manager'
          ? { ...entry, fieldsV1: { 'f:spec': { ...entry.fieldsV1['f:spec'], 'f:selector': {} } } }
          : entry,
      );
      await rig.patch('Deployment', 'authorino', { metadata: { managedFields } });

      const before = await uids();
      const writes = await rig.killAfterEachWrite(DIRECT, roll, async (write) => {
        const bare = (await rig.servicesWithoutPods()).filter((name) => !name.includes('-operator-'));
        expect({ write, bare, limits: await limitsInFile() }).toEqual({ write, bare: [], limits: limitsOf(6) });
        if (write === `change ConfigMap ${NS}/${FILE}`) expect(await errorsOf(DIRECT)).toEqual([]);
      });
      const at = (write: string) => writes.indexOf(write);
      expect(at(`delete Deployment ${NS}/${LIMITADOR_OPERATOR}`)).toBeGreaterThan(0);
      expect(at(`delete Deployment ${NS}/${LIMITADOR_OPERATOR}`)).toBeLessThan(at(`change ConfigMap ${NS}/${FILE}`));

      const after = await served();
      expect(after.map(({ metadata }) => [metadata.uid, metadata.ownerReferences])).toEqual(
        before.map((uid) => [uid, undefined]),
      );
      expect(after[0].spec.template.metadata.labels).toMatchObject(labels);
      expect(after[0].spec.minReadySeconds).toBeUndefined();
      expect((await rig.get('Authorino', 'authorino')).metadata.finalizers).toBeUndefined();
      expect(await rig.get('ClusterRoleBinding', 'authorino-authorino')).toBeUndefined();
      expect(await rig.get('Role', 'authorino-leader-election-role')).toBeUndefined();
      await setLimits(7);
      await untilFile(7);
    },
    LONG,
  );
});
