import { setTimeout as sleep } from 'node:timers/promises';
import { Resource } from '../../src';
import { apply } from '../../src/cluster/apply';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { planOf } from '../support/stack';
import { simulateOperators } from './support/operators';
import {
  CERT_MANAGER_CRDS,
  GATEWAY_CRDS,
  type Intercept,
  isLock,
  isWrite,
  KUADRANT_OPERATOR,
  NS,
  pathOf,
  POLICIES,
  Rig,
} from './support/rig';

const ignore = () => undefined;

describeWith(CONTROL_PLANE, 'apply, diff and status', () => {
  let rig: Rig;
  let stopOperators: () => Promise<void>;
  beforeAll(async () => {
    rig = await Rig.start({ audit: true });
    await rig.cp.installCrds(GATEWAY_CRDS);
    stopOperators = simulateOperators(rig);
  }, START_TIMEOUT);
  afterAll(async () => {
    await stopOperators?.();
    await rig?.cp.stop();
  });

  /** The writes that the API server itself has seen from us during some work. */
  async function writesDuring(work: () => Promise<unknown>): Promise<string[]> {
    const from = rig.cp.auditLog().length;
    await work();
    return rig.cp
      .auditLog()
      .slice(from)
      .filter(
        ({ userAgent, verb, requestURI }) =>
          userAgent === 'umbrella' && !/get|list/.test(verb) && !/dryRun|selfsubject/.test(requestURI),
      )
      .map(({ verb, objectRef }) => `${verb} ${objectRef.resource}/${objectRef.name}`);
  }
  const imageOf = async (name: string) => (await rig.get('Deployment', name)).spec.template.spec.containers[0].image;

  test('preflight, diff, status and a dry run only read', async () => {
    const writes = await writesDuring(async () => {
      expect((await rig.must('preflight', {})).stdout).toMatch(/without cert-manager.*TLSPolicy[^]*Preflight passed/);
      expect(await rig.umbrella('diff', {})).toMatchObject({
        status: 1,
        stdout: expect.stringContaining(`+++ Kuadrant ${NS}/kuadrant`),
      });
      expect(await rig.umbrella('status', {})).toMatchObject({
        status: 1,
        stdout: expect.stringMatching(/kuadrant-operator .* Missing/),
      });
      expect((await rig.must('apply', {}, '--dry-run')).stdout).toContain(`create Namespace ${NS}`);
    });
    expect(writes).toEqual([]);
  });

  test('a first install goes phase by phase, and survives a restart of the API server', async () => {
    const order: string[] = [];
    let restarted: Promise<void> | undefined;
    const intercept: Intercept = async (request, send) => {
      if (isWrite(request) && !isLock(request)) order.push(request.action);
      if (isWrite(request) && request.action.includes('Deployment')) restarted ??= rig.cp.restartApiServer();
      return send();
    };
    await rig.session(planOf(), intercept, (session) => apply(session, ignore));
    await restarted;
    const at = (name: string) => order.findLastIndex((action) => action.includes(name));
    const places = [
      'ConfigMap default/umbrella-',
      'CustomResourceDefinition',
      'ClusterRole',
      `Deployment ${NS}/dns-`,
      'apply Limitador',
      `Deployment ${NS}/${KUADRANT_OPERATOR}`,
      'apply Kuadrant',
    ].map(at);
    expect(places[0]).toBe(0);
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    expect((await rig.get('Kuadrant', 'kuadrant')).status.conditions[0].status).toBe('True');
    expect((await rig.must('status', {})).stdout).toMatch(/kuadrant-operator +kuadrant-system +v1\.5\.2 +Healthy/);
    for (const policy of POLICIES) await rig.create(policy);
  });

  test('a second apply writes nothing, not even the lock, and there is no difference', async () => {
    expect(await writesDuring(() => rig.must('apply', {}))).toEqual([]);
    expect((await rig.must('diff', {})).stdout).toBe('');
  });

  test("it undoes drift in its own fields, and leaves other managers' alone", async () => {
    const limits = [{ namespace: 'a', max_value: 1, seconds: 1, conditions: [], variables: [] }];
    await rig.patch('Limitador', 'limitador', { spec: { limits } }, { manager: 'manager' });
    await rig.patch('Deployment', 'authorino-operator', {
      metadata: { annotations: { team: 'a' } },
      spec: { replicas: 3 },
    });
    await rig.cp.request('PATCH', `${pathOf('Deployment', NS, KUADRANT_OPERATOR)}/scale?fieldManager=autoscaler`, {
      spec: { replicas: 2 },
    });
    await rig.patch('Service', 'kuadrant-operator-wasm', { spec: { selector: { extra: 'x' } } });

    const diff = await rig.umbrella('diff', {});
    expect(diff.status).toBe(1);
    expect(diff.stdout.split('\n').filter((line) => /^[-+] /.test(line))).toEqual([
      '-  replicas: 3',
      '+  replicas: 1',
      '-    extra: x',
    ]);
    expect((await rig.must('apply', { limitador: { verbosity: 1 } })).stderr).toContain(
      'taking fields back from kubectl-patch',
    );
    expect(await rig.get('Deployment', 'authorino-operator')).toMatchObject({
      metadata: { annotations: { team: 'a' } },
      spec: { replicas: 1 },
    });
    expect((await rig.get('Deployment', KUADRANT_OPERATOR)).spec.replicas).toBe(2);
    expect((await rig.get('Limitador', 'limitador')).spec).toEqual({
      limits,
      verbosity: 1,
      metricLabelsDefault: 'descriptors[1]',
    });
  });

  test('the last key of a map that the operator also claims can leave the stack', async () => {
    await rig.must('apply', { authorino: { metrics: { deep: true }, tracing: { endpoint: 'rpc://a:1' } } });
    const spec = { metrics: {}, tracing: {} };
    const echo = { apiVersion: 'operator.authorino.kuadrant.io/v1beta1', kind: 'Authorino', spec };
    const path = `${pathOf('Authorino', NS, 'authorino')}?fieldManager=kuadrant-operator`;
    expect((await rig.cp.request('PATCH', path, echo, { contentType: 'application/apply-patch+yaml' })).status).toBe(
      200,
    );
    await rig.must('apply', {});
    const { metrics, tracing } = (await rig.get('Authorino', 'authorino')).spec;
    expect([metrics, tracing]).toEqual([undefined, undefined]);
    expect(await writesDuring(() => rig.must('apply', {}))).toEqual([]);
  });

  test('an earlier stack rolls workloads back, and never CRDs', async () => {
    const writes = await writesDuring(() => rig.must('apply', { version: '1.5.0' }));
    expect(await imageOf(KUADRANT_OPERATOR)).toMatch(/:v1\.5\.0$/);
    expect(writes.filter((write) => write.includes('customresourcedefinitions'))).toEqual([]);
    expect((await rig.must('status', {})).stdout).toContain('v1.5.0 (stack: v1.5.2)');
  });

  test.each([
    [
      'operator',
      { limitador: { operator: { image: 'example.com/unpullable:1' } } },
      'limitador-operator-controller-manager',
    ],
    ['operand', { authorino: { image: 'example.com/unpullable:1' } }, 'authorino'],
  ])(
    'an unpullable %s stops the upgrade, names the pod, and leaves kuadrant-operator untouched',
    async (_what, options, name) => {
      const before = await rig.get('Deployment', KUADRANT_OPERATOR);
      // Authorino's status has no generation. Let its operator see the change, as a real one has time to.
      const intercept: Intercept = async (request, send) => {
        const response = await send();
        if (name === 'authorino' && isWrite(request) && request.action.startsWith('apply Authorino')) {
          await eventually('the operand', async () => (await imageOf(name)).includes('unpullable'));
        }
        return response;
      };
      const failure = rig.session(planOf(options), intercept, (session) => apply(session, ignore), { grace: 500 });
      await expect(failure).rejects.toThrow(
        new RegExp(
          `rollout failed:\\s+Deployment ${NS}/${name}: pod ${NS}/${name}-\\S+ container \\w+: ImagePullBackOff`,
        ),
      );
      expect((await rig.get('Deployment', KUADRANT_OPERATOR)).metadata.resourceVersion).toBe(
        before.metadata.resourceVersion,
      );
      expect(await rig.umbrella('status', options)).toMatchObject({
        status: 1,
        stdout: expect.stringMatching(/Failing\n.*ImagePullBackOff/),
      });
    },
  );

  test('throttling, conflicts, 5xx answers and dropped connections are retried', async () => {
    const faults = [429, 409, 500, 503, 'before', 'after'];
    const hit = new Set<string>();
    const intercept: Intercept = async (request, send) => {
      const key = `${request.method} ${request.path}`;
      if (hit.has(key) || !isWrite(request) || isLock(request)) return send();
      const fault = faults[hit.add(key).size % faults.length];
      if (typeof fault === 'number') return { status: fault, headers: {}, body: { message: 'injected' } };
      if (fault === 'after') await send();
      throw Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' });
    };
    await rig.session(planOf(), intercept, (session) => apply(session, ignore));
    expect(hit.size).toBeGreaterThanOrEqual(faults.length);
    expect(await imageOf(KUADRANT_OPERATOR)).toMatch(/:v1\.5\.2$/);
    await rig.must('diff', {});
  });

  test('kuadrant-operator is restarted once when a CRD that it uses comes later', async () => {
    // The API server's times are in whole seconds.
    await sleep(1100);
    await rig.cp.installCrds(CERT_MANAGER_CRDS);
    expect((await rig.umbrella('status', {})).stdout).toMatch(/Stale\n.*started before the CRD certificates/);
    expect((await rig.must('apply', {})).stderr).toContain(`restarted Deployment ${NS}/${KUADRANT_OPERATOR}`);
    expect(await writesDuring(() => rig.must('apply', {}))).toEqual([]);
  });

  test('it is restarted too when a CRD was made before its pod, and served only after', async () => {
    await sleep(1100);
    const [name, lastTransitionTime] = ['issuers.cert-manager.io', new Date().toISOString()];
    const conditions = (await rig.get('CustomResourceDefinition', name)).status.conditions.map((each: object) => ({
      ...each,
      lastTransitionTime,
    }));
    await rig.patch('CustomResourceDefinition', `${name}/status`, { status: { conditions } });
    expect((await rig.must('apply', {})).stderr).toContain(`which started before the CRD ${name}`);
    expect(await writesDuring(() => rig.must('apply', {}))).toEqual([]);
  });

  test('an Invalid answer stops the run, and never leads to a delete', async () => {
    const methods = new Set<string>();
    const intercept: Intercept = async (request, send) => {
      if (!isWrite(request) || isLock(request)) return send();
      methods.add(request.method);
      return request.action.includes('Deployment')
        ? { status: 422, headers: {}, body: { message: 'field is immutable' } }
        : send();
    };
    const plan = planOf({ dnsOperator: { enabled: false }, kuadrantOperator: { logLevel: 'debug' } });
    await expect(rig.session(plan, intercept, (session) => apply(session, ignore))).rejects.toThrow(
      'field is immutable',
    );
    expect(methods).not.toContain('DELETE');
  });

  test('it prunes only what it applied, and never what is kept', async () => {
    const configMap = (name: string, annotations = {}) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name, namespace: NS, annotations },
    });
    const objects = [
      configMap('plain'),
      configMap('kept', { 'helm.sh/resource-policy': 'keep' }),
      configMap('replaced'),
    ];
    const plan = planOf({}, (stack) => objects.forEach((object) => new Resource(stack, object.metadata.name, object)));
    await rig.session(plan, undefined, (session) => apply(session, ignore));
    await rig.delete('ConfigMap', 'replaced');
    await rig.create(configMap('replaced'));
    await rig.create({
      ...configMap('lookalike'),
      metadata: { name: 'lookalike', namespace: NS, labels: { 'app.kubernetes.io/managed-by': 'cdk8s-umbrella' } },
    });

    await rig.must('apply', { dnsOperator: { enabled: false }, crds: { keep: false } });
    const names = (await rig.list('ConfigMap', NS)).map(({ metadata }) => metadata.name);
    expect(names.filter((name) => !/config|root-ca/.test(name))).toEqual(['kept', 'lookalike', 'replaced']);
    expect(await rig.get('Deployment', 'dns-operator-controller-manager')).toBeUndefined();
    expect(await rig.get('CustomResourceDefinition', 'dnsrecords.kuadrant.io')).toBeDefined();
  });

  test('two runs at once do not interleave', async () => {
    const order: number[] = [];
    const run = (index: number, version: '1.5.0' | '1.5.1') => {
      const intercept: Intercept = (request, send) => {
        if (isWrite(request) && !isLock(request)) order.push(index);
        return send();
      };
      return rig.session(planOf({ version }), intercept, (session) => apply(session, ignore));
    };
    await Promise.all([run(0, '1.5.0'), run(1, '1.5.1')]);
    expect(order.filter((index, at) => index !== order[at - 1])).toHaveLength(2);
    await rig.must('diff', { version: order.at(-1) ? '1.5.1' : '1.5.0' });
  });

  test('removing Kuadrant from the stack asks first, and spares the Limitador that it owns', async () => {
    const options = { kuadrantOperator: { enabled: false }, limitador: { enabled: true } };
    const { uid, ownerReferences } = (await rig.get('Limitador', 'limitador')).metadata;
    expect(ownerReferences).toHaveLength(1);
    expect(await rig.umbrella('apply', options)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/This removes .*kuadrant-operator[^]*--yes/),
    });
    await rig.must('apply', options, '--yes');
    expect(await rig.list('Kuadrant')).toEqual([]);
    expect((await rig.get('Limitador', 'limitador')).metadata).toEqual(expect.objectContaining({ uid }));
    expect((await rig.get('Limitador', 'limitador')).metadata.ownerReferences).toBeUndefined();
    expect(await rig.list('AuthPolicy')).toHaveLength(1);
  });
});
