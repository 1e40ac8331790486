import { STACK_RESOURCE } from '../../src/apis/stack-resource';
import { connect } from '../../src/cluster/client/connection';
import { loadContext } from '../../src/cluster/client/kubeconfig';
import { Transport } from '../../src/cluster/client/transport';
import { type ControllerOptions, runController } from '../../src/controller';
import { controllerObjects } from '../../src/synth/controller/objects';
import { planOfSpec } from '../../src/synth/controller/spec';
import type { ControlPlane } from '../support/control-plane';
import { eventually } from '../support/processes';

export const STACKS = `/apis/${STACK_RESOURCE.apiVersion}/${STACK_RESOURCE.plural}`;
export const LEADER_LEASE = '/apis/coordination.k8s.io/v1/namespaces/default/leases/umbrella-controller';
const USER = 'system:serviceaccount:umbrella-system:umbrella-controller';

export const conditionOf = (stack: any, type: string) =>
  stack.status?.conditions?.find((each: any) => each.type === type);

/** A controller in this process. */
export interface Replica {
  readonly lines: readonly string[];
  /** Fetches one of its probes or its metrics. */
  page(path: string): Promise<Response>;
  stop(): Promise<void>;
}

/** A cluster with the controller's own manifests in it, and shorthands for its resources. */
export class Installation {
  private constructor(
    readonly cp: ControlPlane,
    /** Signs in as the controller's ServiceAccount. */
    readonly kubeconfig: string,
  ) {}

  /** @param spec a stack whose own objects the controller is to have permissions for. */
  static async on(cp: ControlPlane, spec: object = {}): Promise<Installation> {
    const plan = planOfSpec({ ...spec, controller: { image: 'registry.example.com/umbrella:1' } }, 'kuadrant');
    const [crd, ...items] = controllerObjects(plan).filter(({ kind }) => kind !== 'Deployment');
    await cp.installCrds([crd!]);
    await cp.kubectl(['create', '-f', '-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
    const review = { spec: { user: USER, resourceAttributes: { verb: 'create', resource: 'events' } } };
    await eventually('the permissions', async () => {
      const { body } = await cp.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', review);
      return body.status.allowed;
    });
    return new Installation(cp, await cp.kubeconfigFor('umbrella-system', 'umbrella-controller'));
  }

  start(more: Partial<ControllerOptions> = {}): Replica {
    const connection = connect(loadContext([this.kubeconfig], undefined, {}));
    const [lines, stop, address] = [[] as string[], new AbortController(), { host: '127.0.0.1', port: 0 }];
    const running = runController({
      transport: new Transport(connection, 30_000),
      stateNamespace: 'default',
      timeout: 200_000,
      probeAddress: address,
      metricsAddress: address,
      signal: stop.signal,
      log(line) {
        lines.push(line);
        if (process.env.UMBRELLA_DEBUG) process.stderr.write(`${new Date().toISOString()} ${line}\n`);
      },
      ...more,
    });
    return {
      lines,
      async page(path) {
        const line = await eventually(path, () => lines.find((each) => /^Serving/.test(each) && each.includes(path)));
        return fetch(`http://127.0.0.1:${/port (\d+)/.exec(line)![1]}${path}`);
      },
      async stop() {
        stop.abort();
        await running;
        connection.close();
      },
    };
  }

  async get(name = 'kuadrant'): Promise<any> {
    return (await this.cp.request('GET', `${STACKS}/${name}`)).body;
  }

  /** Creates the resource, or replaces its spec. */
  async set(spec: object, name = 'kuadrant'): Promise<void> {
    const { apiVersion, kind } = STACK_RESOURCE;
    const { status, body } = await this.cp.request(
      'PATCH',
      `${STACKS}/${name}?fieldManager=user&force=true`,
      { apiVersion, kind, metadata: { name }, spec },
      { contentType: 'application/apply-patch+yaml' },
    );
    if (status >= 300) throw new Error(body.message);
  }

  /** The resource, once its conditions give this reason for its present spec. */
  reaches(reason: string, name = 'kuadrant', timeout?: number): Promise<any> {
    return eventually(
      `${name} to be ${reason}`,
      async () => {
        const stack = await this.get(name);
        const ready = conditionOf(stack, 'Ready');
        if (ready?.reason === reason && ready.observedGeneration === stack.metadata.generation) return stack;
        throw new Error(JSON.stringify(stack.status));
      },
      timeout,
    );
  }

  /** Waits for an Event on a resource. */
  event(reason: string, containing = ''): Promise<any> {
    return eventually(`the Event ${reason}`, async () => {
      const { body } = await this.cp.request('GET', `/api/v1/namespaces/default/events?fieldSelector=reason=${reason}`);
      return body.items.find(({ message }: any) => message.includes(containing));
    });
  }

  /** The controller's requests in the audit log since a time. */
  requests(since = 0): any[] {
    return this.cp
      .auditLog()
      .filter(({ user, requestReceivedTimestamp: time }) => user.username === USER && Date.parse(time) >= since);
  }

  forbidden(): string[] {
    const refused = this.requests().filter(({ responseStatus }) => responseStatus?.code === 403);
    return refused.map(({ verb, requestURI }) => `${verb} ${requestURI}`);
  }

  /** Its writes since a time, apart from those to Leases. */
  writes(since: number): string[] {
    return this.requests(since)
      .filter(({ verb, requestURI }) => !/get|list|watch/.test(verb) && !/leases|dryRun|selfsubject/.test(requestURI))
      .map(({ verb, requestURI }) => `${verb} ${requestURI}`);
  }
}
