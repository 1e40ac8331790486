/** The stand-ins and both moves on a real API server. test/live/under-kuadrant.test.ts has upstream's programs. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { parse } from 'yaml';
import type { KuadrantStackProps, Plan } from '../../src';
import { apply, converge, hasWork, pending } from '../../src/cluster/apply';
import { preflight } from '../../src/cluster/preflight';
import { survey } from '../../src/cluster/rollout/survey';
import type { Session } from '../../src/cluster/session';
import { listFile } from '../../src/cluster/stand-in/file';
import { serve } from '../../src/cluster/stand-in/serve';
import { standInsOf } from '../../src/cluster/stand-in/objects';
import { questionAbout } from '../../src/controller/approval';
import { runStandIns } from '../../src/controller/stand-ins';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { planOf } from '../support/stack';
import { ownerRef } from './support/operators';
import { type Intercept, isReady, isWrite, LIMITADOR_OPERATOR, NS, pathOf, Rig } from './support/rig';

const [SERVER, FILE] = ['limitador-limitador', 'limitador-limits-config-limitador'];
const BINDING = `authorino:${NS}:authorino:manager`;
const OUR_SELECTOR = { 'app.kubernetes.io/name': 'limitador', 'app.kubernetes.io/instance': 'limitador' };
const RESIDENT = { resident: true, grace: 1000 };
const LONG = 5 * 60_000;

/** Where the stand-in asks a pod about its file. The port becomes that of the test's own server. */
const REPORT = { port: 0, path: '/status', refusals: 'config_err_since' };

/** The two servers of a stack, with one of each sort of object and a short drain. The rest would only cost time. */
function serversOf(mode: 'operator' | 'direct', { authorino, limitador }: KuadrantStackProps = {}): Plan {
  const plan = planOf({ controller: {}, authorino: { mode, ...authorino }, limitador: { mode, ...limitador } });
  const components = plan.components
    .filter(({ name }) => ['authorino', 'limitador'].includes(name))
    .map((component) => ({ ...component, crds: [] }))
    .map(({ standIn, ...component }) => ({
      ...component,
      standIn: standIn?.file ? { ...standIn, drainSeconds: 0.2, file: { ...standIn.file, report: REPORT } } : standIn,
    }));
  const objects = plan.objects.filter(({ component, manifest: { kind, metadata } }) => {
    const idle = kind.includes('Role') || /^authconfigs\.|metrics$|oidc$/.test(metadata.name);
    const ours = components.some(({ id }) => id === component);
    return kind === 'Namespace' || metadata.name === BINDING || (ours && !idle);
  });
  return { ...plan, components, objects };
}
const DIRECT = serversOf('direct', { authorino: { env: [{ name: 'ONLY_DIRECT', value: 'yes' }] } });
const OPERATED = serversOf('operator');

const uidOf = ({ metadata }: any): string => metadata.uid;
const limitsOf = (max_value: number) => [{ namespace: 'a', max_value, seconds: 1, conditions: [], variables: [] }];

describeWith(CONTROL_PLANE, 'a stand-in', () => {
  let rig: Rig;
  const leader = new AbortController();
  let standing: Promise<void>;
  let refusals: number | undefined;
  const statusPage = createServer((_request, answer) => answer.end(JSON.stringify({ config_err_since: refusals })));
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

  const setList = (limits: object[] | null) =>
    rig.patch('Limitador', 'limitador', { spec: { limits } }, { manager: 'manager' });
  const setLimits = (max: number) => setList(limitsOf(max));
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
  const uids = async () => (await served()).map(uidOf);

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
        // As limitador-operator's do, its pods match the selector of our Service.
        const labels = { ...selector?.matchLabels, ...(name === SERVER && OUR_SELECTOR) };
        const strategy = owner.spec.storage?.disk && { type: 'Recreate' };
        const body = {
          Deployment: { spec: { selector, strategy, template: { metadata: { labels }, spec: { containers } } } },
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

  /** Applies a stack that has the operators, and does their work once they run. */
  async function moveOut(plan: Plan, beforeTheyBegin?: () => Promise<void>): Promise<void> {
    const moved = session(plan, (each) => apply({ ...each, wait: false }, () => undefined));
    await eventually('both operators to run', async () => {
      const pods = (await rig.list('Pod', NS)).filter(({ metadata }) => metadata.name.includes('-operator-'));
      return pods.filter(isReady).length === 2;
    });
    await beforeTheyBegin?.();
    await operate();
    await moved;
  }

  beforeAll(async () => {
    await once(statusPage.listen(0, '127.0.0.1'), 'listening');
    REPORT.port = (statusPage.address() as AddressInfo).port;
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
    statusPage.close();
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

  test('a resource that is made again leaves the file alone until it has had limits of its own', async () => {
    await rig.delete('Limitador', 'limitador');
    await session(DIRECT, roll);
    // kuadrant-operator writes this first, and the limits in a later request.
    await rig.patch('Limitador', 'limitador', { spec: { metricLabelsDefault: 'a' } }, { manager: 'kuadrant-operator' });
    await untilReady('True');
    expect(await limitsInFile()).toEqual(limitsOf(5));
    await setLimits(5);
    await untilReady('True');
    await setList(null);
    await eventually('no limits', async () => (await limitsInFile()).length === 0);
  });

  test('leaves out a limit that would spoil the file, and says which', async () => {
    const [good] = limitsOf(9);
    await setList([{ ...good, variables: ['descriptors[0]["request.headers["user"]"]'] }, good!]);
    expect((await untilReady('False')).conditions[0]).toMatchObject({
      reason: 'ConfigurationNotWritten',
      message: expect.stringMatching(/all but spec\.limits\[0\], where .*headers\["user"\].* is not CEL/),
    });
    expect(await limitsInFile()).toEqual([good]);
    await setLimits(9);
    await untilReady('True');
  });

  test('is not Ready from when a pod says that it refused the file until it says otherwise', async () => {
    expect((await untilReady('True')).conditions[0].message).toMatch(/not every pod could be asked/);
    const [{ metadata, status }] = await serverPods();
    const containerStatuses = status.containerStatuses.map((each: object) => ({ ...each, started: true }));
    const here = { podIP: '127.0.0.1', podIPs: [{ ip: '127.0.0.1' }], containerStatuses };
    await rig.patch('Pod', `${metadata.name}/status`, { status: here });
    refusals = 1;
    await setLimits(6);
    expect((await untilReady('False')).conditions[0]).toMatchObject({
      reason: 'ConfigurationRefused',
      message: expect.stringContaining(metadata.name),
    });

    refusals = undefined;
    await session(DIRECT, ({ cluster }) =>
      serve(
        cluster,
        standInsOf(DIRECT).find(({ file }) => file)!,
      ),
    );
    expect((await rig.get('Limitador', 'limitador')).status.conditions[0].reason).toBe('ConfigurationRefused');
    // Nothing in the cluster changes, so only asking again can find this.
    refusals = 0;
    expect((await untilReady('True')).conditions[0].message).toMatch(/has a ready pod$/);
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
      await moveOut(OPERATED, async () => expect(await rig.get('ClusterRoleBinding', BINDING)).toBeDefined());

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
    "the operator's pod serves on when the new one never starts, and is the operator's again when the stack turns back",
    async () => {
      const [old] = await serverPods();
      const broken = serversOf('direct', { limitador: { image: 'example.com/unpullable:1' } });
      await expect(session(broken, roll)).rejects.toThrow(/ImagePullBackOff/);
      expect(await rig.servicesWithoutPods()).not.toContain(SERVER);
      await setLimits(8);
      await untilFile(8);
      await untilReady('True');

      await setLimits(6);
      await moveOut(OPERATED);
      await eventually('only the old pod', async () => String((await serverPods()).map(uidOf)) === uidOf(old));
    },
    LONG,
  );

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

      const [before, [old]] = [await uids(), await serverPods()];
      /** Where the operator's pod is after each write, and the pods that there have been. */
      const [places, seen] = [new Set<string>(), new Set<string>()];
      const writes = await rig.killAfterEachWrite(DIRECT, roll, async (write) => {
        const bare = (await rig.servicesWithoutPods()).filter((name) => !name.includes('-operator-'));
        expect({ write, bare, limits: await limitsInFile() }).toEqual({ write, bare: [], limits: limitsOf(6) });
        if (write === `change ConfigMap ${NS}/${FILE}`) expect(await errorsOf(DIRECT)).toEqual([]);
        const [pods, { spec }] = [await serverPods(), await rig.get('Service', SERVER)];
        for (const pod of pods) seen.add(uidOf(pod));
        const labels = pods.find((pod) => uidOf(pod) === uidOf(old))?.metadata.labels;
        if (write.endsWith(`/${old.metadata.ownerReferences[0].name}`) && write.startsWith('delete'))
          places.add('deleted');
        if (places.has('deleted')) return;
        if (!labels) places.add('lost');
        else places.add(Object.keys(spec.selector).every((key) => key in labels) ? 'in the Service' : 'draining');
      });
      expect([...places]).toEqual(['in the Service', 'draining', 'deleted']);
      expect(seen.size).toBe(2);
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

  test(
    'a move with disk storage needs a yes each time, and keeps the claim',
    async () => {
      const limitador = { storage: { disk: {} } };
      const [direct, operated] = [serversOf('direct', { limitador }), serversOf('operator', { limitador })];
      const asked = (plan: Plan) =>
        session(plan, async (each) => questionAbout(await pending(each, await survey(each)), plan.version, false));
      const question = { message: expect.stringMatching(/limitador-limitador allows only one pod.* limitador\.mode/) };
      expect([await asked(OPERATED), await asked(direct)]).toEqual([undefined, undefined]);
      // The same change brings the disk.
      const first = await asked(operated);
      expect(first).toMatchObject(question);

      await session(direct, roll);
      const claim = uidOf(await rig.get('PersistentVolumeClaim', SERVER));
      const second = await asked(operated);
      expect(second).toMatchObject(question);
      expect(second!.id).not.toBe(first!.id);
      const confirm = () => Promise.reject(new Error('No.'));
      await expect(session(operated, (each) => apply({ ...each, confirm }, () => undefined))).rejects.toThrow('No.');
      expect(await rig.get('Deployment', LIMITADOR_OPERATOR)).toBeUndefined();

      await moveOut(operated);
      expect(await asked(direct)).toMatchObject(question);
      await session(direct, roll);
      expect(await asked(direct)).toBeUndefined();
      expect(uidOf(await rig.get('PersistentVolumeClaim', SERVER))).toBe(claim);
      // A pod that was kept for draining would hold the disk's lock.
      expect(await serverPods()).toHaveLength(1);
    },
    LONG,
  );
});
