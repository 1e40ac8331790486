import { Cluster } from '../cluster/client/cluster';
import type { Transport } from '../cluster/client/transport';
import type { LeaderContext, Task } from './context';
import { type Address, serve } from './endpoints';
import { Election } from './election';
import { Metrics } from './metrics';
import { Syntheses } from './spec';
import { reconcileStacks } from './stacks';
import { TASKS } from './tasks';
import { childOf, messageOf, worker } from './worker';

export interface ControllerOptions {
  readonly transport: Transport;
  readonly stateNamespace: string;
  /** The longest that any one wait of a rollout may take, in milliseconds. */
  readonly timeout: number;
  readonly concurrency?: number;
  readonly probeAddress?: Address;
  readonly metricsAddress?: Address;
  /** What the Lease calls this replica. @default the host's name */
  readonly host?: string;
  /** Ends the controller. */
  readonly signal: AbortSignal;
  log(line: string): void;
}

/** Runs the controller until its signal aborts. Whatever goes wrong in the cluster is tried again, and never ends it. */
export async function runController(options: ControllerOptions): Promise<void> {
  const { transport, concurrency, stateNamespace, timeout, log } = options;
  const running = childOf(options.signal);
  const [metrics, syntheses] = [new Metrics(), new Syntheses(stateNamespace)];
  const contextFor = (signal: AbortSignal): LeaderContext => {
    return { cluster: new Cluster(transport, concurrency, signal), signal, stateNamespace, log };
  };
  const election = new Election(contextFor(running.signal), options.host);

  /** Each attempt has a signal of its own, so that the watches of one that fails end with it. */
  function keepRunning(task: Task, signal: AbortSignal): Promise<void> {
    const attempt = async () => {
      const own = childOf(signal);
      await task(contextFor(own.signal)).catch((error: unknown) => {
        own.abort();
        throw error;
      });
    };
    const start = worker(attempt, signal, (error) => log(`error: ${messageOf(error)}`));
    start();
    return start.ended;
  }

  try {
    const probes = { '/healthz': () => 'ok', '/readyz': () => (election.inTouch ? 'ok' : undefined) };
    await serve(options.probeAddress, probes, running.signal, log);
    await serve(options.metricsAddress, { '/metrics': () => metrics.text() }, running.signal, log);
    await election.run(async (signal) => {
      const tasks = [
        (context: LeaderContext) => reconcileStacks({ ...context, timeout, metrics, syntheses }),
        ...TASKS,
      ];
      metrics.leader.set(1);
      signal.addEventListener('abort', () => metrics.leader.set(0));
      await Promise.all(tasks.map((task) => keepRunning(task, signal)));
    });
  } finally {
    running.abort();
  }
}
