import { simulateOperators } from '../../cluster/support/operators';
import { CERT_MANAGER_CRDS, KUADRANT_OPERATOR, LIMITADOR_OPERATOR, NS, Rig } from '../../cluster/support/rig';
import { eventually, START_TIMEOUT } from '../../support/control-plane';
import { tenants } from '../../support/gitops';
import { Repository, SHOP } from './repository';

/** Argo CD or Flux, as the scenarios drive it. */
export interface Tool {
  readonly format: string;
  /** Starts it, and gives the stack's `gitops` options. */
  start(rig: Rig, repository: Repository): Promise<object>;
  /** Runs the commands of its guide that hand the committed output to it. */
  install(): Promise<void>;
  /** Has it look at Git now, in place of its next poll. */
  notify(commit: string): Promise<void>;
  /** Throws, with the reason, unless it has applied this commit and finds everything healthy. */
  expectHealthy(commit: string): Promise<void>;
  /** What it says has gone wrong with this commit, if anything. */
  failure(commit: string): Promise<string | undefined>;
  /** Has it compare the cluster with Git now, in place of its next interval. */
  reconcile(): Promise<void>;
  /** Deletes its own objects with kubectl, and waits until they have gone. */
  deleteRoot(): Promise<void>;
  /** Deletes them so that it deletes what they have applied. */
  cascade(): Promise<void>;
  /** Runs `work` while it leaves the Kuadrant resource alone, if its guide asks for that. */
  whileSuspended?(work: () => Promise<void>): Promise<void>;
  /** Whether a tenant's workloads go when it leaves the stack. */
  readonly prunesTenants: boolean;
  stop(): Promise<void>;
}

export const PATIENCE = 600_000;
const DNS_OPERATOR = 'dns-operator-controller-manager';
const UNPULLABLE = 'registry.example.com/unpullable:1';
const LIMITS = [{ namespace: SHOP, max_value: 5, seconds: 10, conditions: [], variables: [] }];

/** The reasons that limitador-operator gives. No scenario creates the Secret of a Redis. */
function faultOf({ kind, spec }: any): string | undefined {
  if (kind !== 'Limitador') return undefined;
  if (spec?.storage?.redis) return 'ReconcilliationError';
  return spec?.image?.includes('unpullable') ? 'LimitadorNotAvailable' : undefined;
}

/** Stands in for cert-manager, and gives what stops it. */
function issueCertificates({ cp }: Rig): (() => void)[] {
  const status = { conditions: [{ type: 'Ready', status: 'True', message: 'Issued' }] };
  return ['certificates', 'issuers'].map((plural) =>
    cp.api.watch(`/apis/cert-manager.io/v1/${plural}`, (type, { metadata: { namespace, name } }) => {
      const path = `/apis/cert-manager.io/v1/namespaces/${namespace}/${plural}/${name}`;
      if (type === 'ADDED') cp.request('PATCH', path, { status }).catch(() => undefined);
    }),
  );
}

/** The life of one stack under a real tool, in one cluster. Each test starts from where the one before it ended. */
export function testScenarios(tool: Tool): void {
  const repository = new Repository(tool.format);
  const stops: (() => unknown)[] = [];
  let rig: Rig;
  let stack: Record<string, unknown>;
  let head: string;

  const until = <T>(what: string, probe: () => Promise<T>) => eventually(what, probe, PATIENCE);
  const healthy = () => until('the stack to be healthy', () => tool.expectHealthy(head).then(() => true));
  const failure = () => until('the commit to fail', () => tool.failure(head));
  /** Commits the stack with changes that the next commit reverts. */
  async function push(changes: object = {}): Promise<void> {
    head = await repository.commit({ ...stack, ...changes });
    await tool.notify(head);
  }
  async function change(changes: object): Promise<void> {
    Object.assign(stack, changes);
    await push();
    await healthy();
  }
  const operator = () => rig.get('Deployment', KUADRANT_OPERATOR);
  const limitador = () => rig.get('Limitador', 'limitador');
  const imageOf = (deployment: any): string => deployment.spec.template.spec.containers[0].image;
  const isAlive = (object: any) => object !== undefined && !object.metadata.deletionTimestamp;
  /** The UID and generation of each workload, resource and policy. */
  async function identities(): Promise<string[]> {
    const kinds = ['Namespace', 'Deployment', 'Authorino', 'Limitador', 'Kuadrant', 'AuthPolicy', 'RateLimitPolicy'];
    const objects = (await Promise.all(kinds.map((kind) => rig.list(kind)))).flat().filter(isAlive);
    return objects.map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.uid} ${metadata.generation}`);
  }
  const scenario = (name: string, body: () => Promise<void>) => test(name, body, 3 * PATIENCE);

  beforeAll(async () => {
    rig = await Rig.start();
    await rig.cp.installCrds(CERT_MANAGER_CRDS);
    const kinds = { AuthPolicy: { by: KUADRANT_OPERATOR, conditions: ['Accepted', 'Enforced'] } };
    stops.push(simulateOperators(rig, { kinds, faultOf }), ...issueCertificates(rig));
    stack = { version: '1.5.1', ...tenants('tenant-a', 'tenant-b'), gitops: await tool.start(rig, repository) };
  }, START_TIMEOUT);
  afterAll(async () => {
    await tool.stop();
    for (const stop of stops) await stop();
    await rig?.cp.stop();
  });

  scenario('a first install with two tenants and two policies goes in phase order, and nothing fails', async () => {
    head = await repository.commit(stack);
    await tool.install();
    await tool.notify(head);
    const failures = new Set<string | undefined>([undefined]);
    await until('the stack to be healthy', async () => {
      failures.add(await tool.failure(head));
      return tool.expectHealthy(head).then(() => true);
    });
    expect([...failures]).toEqual([undefined]);

    const inOrder = [
      await rig.get('Namespace', NS),
      await rig.get('Deployment', LIMITADOR_OPERATOR),
      await limitador(),
      await operator(),
      await rig.get('Kuadrant', 'kuadrant'),
    ];
    const last = [
      await rig.get('AuthPolicy', 'login', SHOP),
      await rig.get('RateLimitPolicy', 'fair', SHOP),
      ...(await rig.list('Deployment', 'tenant-a')),
      ...(await rig.list('Deployment', 'tenant-b')),
    ];
    expect(last).toHaveLength(4);
    for (const object of last) {
      const times = [...inOrder, object].map(({ metadata }) => metadata.creationTimestamp);
      expect(times).toEqual(times.toSorted());
    }
  });

  scenario("a steady state changes nothing, and leaves the operator's limits alone", async () => {
    await rig.patch('Limitador', 'limitador', { spec: { limits: LIMITS } }, { manager: 'kuadrant-operator' });
    const before = await identities();
    await tool.reconcile();
    await healthy();
    expect(await identities()).toEqual(before);
    expect((await limitador()).spec.limits).toEqual(LIMITS);
  });

  scenario('removing a tenant keeps its namespace, and switching off dns-operator keeps its CRDs', async () => {
    await change({ ...tenants('tenant-a'), dnsOperator: { enabled: false } });
    expect(isAlive(await rig.get('Namespace', 'tenant-b'))).toBe(true);
    expect((await rig.list('Deployment', 'tenant-b')).filter(isAlive)).toHaveLength(tool.prunesTenants ? 0 : 1);
    expect((await rig.list('Deployment', 'tenant-a')).filter(isAlive)).toHaveLength(1);
    expect(isAlive(await rig.get('Deployment', DNS_OPERATOR))).toBe(false);
    expect(isAlive(await rig.get('CustomResourceDefinition', 'dnsrecords.kuadrant.io'))).toBe(true);
  });

  scenario('1.5.1 becomes 1.5.2 in place, and CRDs that leave the stack stay', async () => {
    const before = await operator();
    expect(imageOf(before)).toMatch(/:v1\.5\.1$/);
    // The CRDs are most of the work in every sync, so they leave the stack until the root is made again.
    await change({ version: '1.5.2', crds: { enabled: false } });
    expect(isAlive(await rig.get('CustomResourceDefinition', 'authpolicies.kuadrant.io'))).toBe(true);
    const after = await operator();
    expect([imageOf(after).split(':').at(-1), after.metadata.uid]).toEqual(['v1.5.2', before.metadata.uid]);
    expect((await limitador()).spec.limits).toEqual(LIMITS);
  });

  scenario('a bad commit holds the later phases, and its revert is taken up unaided', async () => {
    const before = await operator();
    // Argo CD waits for as long as the Deployment does, which is ten minutes.
    await rig.patch('Deployment', LIMITADOR_OPERATOR, { spec: { progressDeadlineSeconds: 15 } });
    await push({
      limitador: { operator: { image: UNPULLABLE } },
      kuadrantOperator: { replicas: 2 },
    });
    // When Flux runs into its time limit, its message may name only the phase.
    expect(await failure()).toMatch(new RegExp(`${LIMITADOR_OPERATOR}|^kuadrant-20-operators: health check failed`));
    expect((await operator()).metadata.generation).toBe(before.metadata.generation);

    await change({});
    expect(imageOf(await rig.get('Deployment', LIMITADOR_OPERATOR))).not.toContain('unpullable');
    expect((await operator()).spec).toEqual(before.spec);
  });

  scenario('a resource that its operator refuses fails, and the revert is taken up unaided', async () => {
    await push({ limitador: { storage: { redis: { configSecretRef: { name: 'missing' } } } } });
    expect(await failure()).toMatch(/Limitador.*(ReconcilliationError|Failed)/);
    await change({});
    expect((await limitador()).spec.storage).toBeUndefined();
  });

  scenario('a resource that never turns Ready times out, and the revert is taken up unaided', async () => {
    await push({ limitador: { image: UNPULLABLE } });
    expect(await failure()).toMatch(/Limitador.*for more than|health check failed.*(timeout|deadline)/);
    await change({});
    expect((await limitador()).spec).toMatchObject({ limits: LIMITS });
    expect((await limitador()).spec.image ?? '').not.toContain('unpullable');
  });

  scenario('drift is undone', async () => {
    const { spec } = await rig.get('RateLimitPolicy', 'fair', SHOP);
    const raised = { spec: { limits: { all: { rates: [{ limit: 5000, window: '10s' }] } } } };
    await rig.patch('RateLimitPolicy', 'fair', raised, { namespace: SHOP });
    await rig.cp.kubectl(['delete', 'authpolicy', 'login', '--namespace', SHOP]);
    await tool.reconcile();
    await until('the policies to be as in Git', async () => {
      expect((await rig.get('RateLimitPolicy', 'fair', SHOP)).spec).toEqual(spec);
      return rig.get('AuthPolicy', 'login', SHOP);
    });
    await healthy();
  });

  scenario('deleting the root deletes nothing else, and a new one adopts it all', async () => {
    const before = await identities();
    await tool.deleteRoot();
    expect(await identities()).toEqual(before);
    head = await repository.commit(Object.assign(stack, { crds: { enabled: true } }));
    await tool.install();
    await tool.notify(head);
    await healthy();
    expect(await identities()).toEqual(before);
  });

  if (tool.whileSuspended) {
    scenario("the guide's steps drop kuadrant-operator, and leave no finalizer behind", async () => {
      await change({ include: ['namespace.yaml'] });
      Object.assign(stack, {
        kuadrantOperator: { enabled: false },
        limitador: { enabled: true },
        authorino: { enabled: true },
      });
      await tool.whileSuspended!(async () => {
        await rig.delete('Kuadrant', 'kuadrant');
        await push();
      });
      await healthy();
      expect([isAlive(await operator()), await rig.list('Kuadrant')]).toEqual([false, []]);
    });
  }

  scenario("a cascading delete spares the namespaces, the user's own included, and the CRDs", async () => {
    await tool.cascade();
    await until('the operators to go', async () => !isAlive(await rig.get('Deployment', LIMITADOR_OPERATOR)));
    for (const name of [NS, SHOP, 'tenant-a'])
      expect([name, isAlive(await rig.get('Namespace', name))]).toEqual([name, true]);
    expect(isAlive(await rig.get('CustomResourceDefinition', 'authpolicies.kuadrant.io'))).toBe(true);
  });
}
