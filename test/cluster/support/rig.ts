import type { Plan } from '../../../src';
import { Cluster } from '../../../src/cluster/client/cluster';
import { connect } from '../../../src/cluster/client/connection';
import { loadContext } from '../../../src/cluster/client/kubeconfig';
import { asWritten } from '../../../src/cluster/objects';
import type { Session } from '../../../src/cluster/session';
import { type Request, type Response, Transport } from '../../../src/cluster/client/transport';
import { UmbrellaError } from '../../../src/core/finding';
import { displayName } from '../../../src/core/manifest';
import { scratch, umbrella } from '../../support/cli';
import {
  type ControlPlane,
  type ControlPlaneOptions,
  eventually,
  startControlPlane,
} from '../../support/control-plane';

export const NS = 'kuadrant-system';
export const KUADRANT_OPERATOR = 'kuadrant-operator-controller-manager';
export const LIMITADOR_OPERATOR = 'limitador-operator-controller-manager';

const VERSIONS: Record<string, string> = {
  v1: 'Namespace ConfigMap Secret Service ServiceAccount Pod PersistentVolumeClaim',
  'apps/v1': 'Deployment ReplicaSet',
  'rbac.authorization.k8s.io/v1': 'ClusterRole ClusterRoleBinding Role RoleBinding',
  'apiextensions.k8s.io/v1': 'CustomResourceDefinition',
  'coordination.k8s.io/v1': 'Lease',
  'discovery.k8s.io/v1': 'EndpointSlice',
  'kuadrant.io/v1': 'AuthPolicy RateLimitPolicy DNSPolicy',
  'kuadrant.io/v1beta1': 'Kuadrant',
  'kuadrant.io/v1alpha1': 'DNSRecord',
  'operator.authorino.kuadrant.io/v1beta1': 'Authorino',
  'limitador.kuadrant.io/v1alpha1': 'Limitador',
  'operators.coreos.com/v1alpha1': 'ClusterServiceVersion Subscription',
};
export const apiVersionOf = (kind: string) =>
  Object.keys(VERSIONS).find((key) => VERSIONS[key]!.split(' ').includes(kind))!;

export function pathOf(kind: string, namespace?: string, name?: string): string {
  const apiVersion = apiVersionOf(kind);
  const scope =
    namespace && !/^(Namespace|ClusterRole.*|CustomResourceDefinition)$/.test(kind) ? `/namespaces/${namespace}` : '';
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${scope}/${plural}${name ? `/${name}` : ''}`;
}

/** A CRD that accepts anything, for a neighbour of which only the presence matters. */
export function stubCrd(kind: string, group: string, version = 'v1', plural = `${kind.toLowerCase()}s`) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, a test' } },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  };
}

export const GATEWAY_CRDS = [
  stubCrd('GatewayClass', 'gateway.networking.k8s.io', 'v1', 'gatewayclasses'),
  ...['Gateway', 'HTTPRoute', 'GRPCRoute'].map((kind) => stubCrd(kind, 'gateway.networking.k8s.io')),
  stubCrd('EnvoyExtensionPolicy', 'gateway.envoyproxy.io', 'v1alpha1', 'envoyextensionpolicies'),
  stubCrd('EnvoyPatchPolicy', 'gateway.envoyproxy.io', 'v1alpha1', 'envoypatchpolicies'),
];
export const CERT_MANAGER_CRDS = ['Certificate', 'Issuer', 'ClusterIssuer'].map((kind) =>
  stubCrd(kind, 'cert-manager.io'),
);

const targetRef = { group: 'gateway.networking.k8s.io', kind: 'Gateway', name: 'edge' };
export const policy = (kind: string, name: string, spec: object, namespace = 'default') => ({
  apiVersion: apiVersionOf(kind),
  kind,
  metadata: { name, namespace },
  spec: { targetRef, ...spec },
});
export const POLICIES = [
  policy('AuthPolicy', 'login', { rules: { authentication: { anyone: { anonymous: {} } } } }),
  policy('RateLimitPolicy', 'fair', { limits: { all: { rates: [{ limit: 5, window: '10s' }] } } }),
];

/** Decides what happens to a request. `send` passes it on, with any changes. */
export type Intercept = (request: Request, send: Send) => Promise<Response>;
type Send = (changes?: Partial<Request>) => Promise<Response>;

class Intercepted extends Transport {
  intercept?: Intercept;
  protected override send(request: Request): Promise<Response> {
    const send: Send = (changes) => super.send({ ...request, ...changes });
    return this.intercept ? this.intercept(request, send) : send();
  }
}

/** Whether a request changes anything. */
export const isWrite = ({ method, path }: Request) => method !== 'GET' && !/dryRun|selfsubject/.test(path);
export const isLock = ({ path }: Request) => path.includes('/namespaces/default/leases');

/**
 * Answers as the API server would, and spares it the decoding and encoding of a megabyte of CRDs in each of many runs.
 * A CRD that was read since the last write to it is fetched again only when the server's cache has a later version.
 */
function cheapCrdReads(): Intercept {
  const accept = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
  const versionOf = ({ body }: Response): number => Number((body as any)?.metadata?.resourceVersion ?? 0);
  const known = new Map<string, Response>();
  return async (request, send) => {
    const [path = ''] = request.path.split('?');
    if (!path.includes('/customresourcedefinitions/')) return send();
    if (isWrite(request)) known.delete(path);
    if (request.method !== 'GET') return send();
    const last = known.get(path);
    if (last) {
      const now = await send({ path: `${path}?resourceVersion=${versionOf(last)}`, accept });
      if (request.accept) return now;
      if (versionOf(now) === versionOf(last)) return last;
    }
    const response = await send();
    if (response.status === 200 && !request.accept) known.set(path, response);
    return response;
  };
}

/** Most writes are to CRDs and RBAC, one much like the next, and each kill costs a whole new run. */
function isRoutine({ action }: Request, earlier: readonly string[]): boolean {
  const [sort] = /^\w+ (CustomResourceDefinition|(Cluster)?Role(Binding)?|ServiceAccount) /.exec(action) ?? [];
  return !process.env.UMBRELLA_EVERY_KILL && earlier.filter((each) => sort && each.startsWith(sort)).length >= 2;
}

/** A control plane with shorthands for these suites. */
export class Rig {
  private constructor(
    readonly cp: ControlPlane,
    private readonly kubeconfig = cp.kubeconfig,
  ) {}

  static async start(options?: ControlPlaneOptions): Promise<Rig> {
    return new Rig(await startControlPlane(options));
  }

  /** The same cluster, where sessions sign in as someone else. */
  signedInWith(kubeconfig: string): Rig {
    return new Rig(this.cp, kubeconfig);
  }

  async get(kind: string, name: string, namespace = NS): Promise<any> {
    const { status, body } = await this.cp.request('GET', pathOf(kind, namespace, name));
    return status === 404 ? undefined : ok(status, body);
  }

  async list(kind: string, namespace?: string): Promise<any[]> {
    const { status, body } = await this.cp.request('GET', pathOf(kind, namespace));
    return status === 404
      ? []
      : ok(status, body).items.map((item: any) => ({ apiVersion: apiVersionOf(kind), kind, ...item }));
  }

  async create(object: any, manager = 'kubectl-create'): Promise<any> {
    const { status, body } = await this.cp.request(
      'POST',
      `${pathOf(object.kind, object.metadata.namespace)}?fieldManager=${manager}`,
      {
        apiVersion: apiVersionOf(object.kind),
        ...object,
      },
    );
    return ok(status, body);
  }

  async patch(
    kind: string,
    name: string,
    patch: object,
    { namespace = NS, manager = 'kubectl-patch' } = {},
  ): Promise<any> {
    const { status, body } = await this.cp.request(
      'PATCH',
      `${pathOf(kind, namespace, name)}?fieldManager=${manager}`,
      patch,
    );
    return ok(status, body);
  }

  async delete(kind: string, name: string, namespace = NS): Promise<void> {
    await this.cp.request('DELETE', pathOf(kind, namespace, name));
    await eventually(`${kind} ${name} to go`, async () => !(await this.get(kind, name, namespace)));
  }

  /** Runs the command on a stack file with these options. */
  umbrella(command: string, options: object, ...flags: string[]) {
    const cwd = scratch({ 'umbrella.json': JSON.stringify(options) });
    const kubeconfig = flags.includes('--kubeconfig') ? [] : ['--kubeconfig', this.cp.kubeconfig];
    return umbrella([command, ...kubeconfig, ...flags], { cwd }).then((outcome) => ({ ...outcome, cwd }));
  }

  /** As `umbrella`, and fails with its output unless it succeeds. */
  async must(command: string, options: object, ...flags: string[]) {
    const outcome = await this.umbrella(command, options, ...flags);
    if (outcome.status !== 0)
      throw new Error(`${command} exited with ${outcome.status}:\n${outcome.stdout}${outcome.stderr.slice(-3000)}`);
    return outcome;
  }

  /** Runs cluster code with each request passing through `intercept`. */
  async session<T>(
    plan: Plan,
    intercept: Intercept | undefined,
    work: (session: Session) => Promise<T>,
    more: Partial<Session> & { concurrency?: number } = {},
  ): Promise<T> {
    const connection = connect(loadContext([this.kubeconfig], undefined, {}));
    const transport = Object.assign(new Intercepted(connection, 200_000), { intercept });
    const quiet = () => undefined;
    try {
      return await work({
        plan,
        cluster: new Cluster(transport, more.concurrency),
        progress: { done: quiet, waiting: quiet, clear: quiet },
        timeout: 200_000,
        grace: 30_000,
        wait: true,
        stateNamespace: 'default',
        confirm: async () => undefined,
        ...more,
      });
    } finally {
      connection.close();
    }
  }

  /**
   * Kills a run as soon as one write has landed, before it hears the answer, and starts another, until one has nothing
   * left to write. So every state on the way is one that a fresh run starts from. Resolves to the writes.
   * Unless `UMBRELLA_EVERY_KILL` is set, a run lives through the routine ones.
   */
  async killAfterEachWrite(
    plan: Plan,
    work: (session: Session) => Promise<unknown>,
    check?: (write: string) => Promise<void>,
  ): Promise<string[]> {
    const writes: string[] = [];
    const killed = new UmbrellaError('killed');
    // Preflight would have the API server accept the same manifests a hundred times, which is most of the cost.
    const accepted = new Map<string, Response>();
    const cheaply = cheapCrdReads();
    for (;;) {
      let [dead, locked] = [false, false];
      let writing: Promise<unknown> = Promise.resolve();
      const intercept: Intercept = async (request, pass) => {
        if (dead) throw killed;
        const send = () => cheaply(request, pass);
        locked ||= isLock(request);
        if (!locked && request.path.includes('dryRun')) {
          const key = JSON.stringify(request.body);
          const response = accepted.get(key) ?? (await send());
          if (response.status < 300) accepted.set(key, response);
          return response;
        }
        if (!isWrite(request) || isLock(request)) return send();
        const turn = writing.then(async () => {
          if (dead) throw killed;
          const response = await send();
          if (response.status >= 300) return response;
          dead = !isRoutine(request, writes);
          writes.push(request.action);
          if (dead) throw killed;
          return response;
        });
        writing = turn.catch(() => undefined);
        return turn;
      };
      try {
        await this.session(plan, intercept, work);
        return writes;
      } catch (error) {
        if (!dead) throw error;
      }
      if (writes.length > 500) throw new Error(`The runs make no progress: ${writes.slice(-6).join('; ')}`);
      // That it lapses by itself has a test of its own.
      await this.cp.request('DELETE', pathOf('Lease', 'default', 'umbrella-lock'));
      await check?.(writes.at(-1)!);
    }
  }

  /** All that an install consists of, without what differs between two equal clusters. */
  async state(): Promise<Record<string, unknown>> {
    const kinds =
      'Namespace CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding ServiceAccount ConfigMap Service Deployment PersistentVolumeClaim Authorino Limitador Kuadrant AuthPolicy RateLimitPolicy Subscription ClusterServiceVersion';
    const all = (await Promise.all(kinds.split(' ').map((kind) => this.list(kind)))).flat();
    const ours = all.filter(
      ({ metadata }) =>
        !/^(kube-|system:|kubernetes$)/.test(metadata.name) &&
        !metadata.namespace?.startsWith('kube-') &&
        !metadata.labels?.['kubernetes.io/bootstrapping'],
    );
    return Object.fromEntries(
      ours.map((object) => {
        const text = JSON.stringify({
          ...asWritten(object),
          annotations: object.metadata.annotations,
          owners: object.metadata.ownerReferences?.map((owner: any) => owner.name),
        });
        const varying = /"(clusterIP|uid|deployment.kubernetes.io\/revision)":"[^"]*"|"clusterIPs":\[[^\]]*\]/g;
        return [displayName(object), JSON.parse(text.replace(varying, '"varies":true'))];
      }),
    );
  }

  /** The Services in a namespace that have no ready pod behind them now. EndpointSlices follow this, a little later. */
  async servicesWithoutPods(namespace = NS): Promise<string[]> {
    const [services, pods] = await Promise.all([this.list('Service', namespace), this.list('Pod', namespace)]);
    const ready = pods.filter(isReady);
    return services
      .filter(
        ({ spec }) =>
          !ready.some((pod) =>
            Object.entries(spec.selector).every(([key, value]) => pod.metadata.labels[key] === value),
          ),
      )
      .map(({ metadata }) => metadata.name);
  }
}

export const isReady = (pod: any): boolean =>
  !pod.metadata.deletionTimestamp &&
  pod.status.conditions?.some(({ type, status }: any) => type === 'Ready' && status === 'True');

function ok(status: number, body: any): any {
  if (status >= 300) throw new Error(`${status}: ${body.message}`);
  return body;
}
