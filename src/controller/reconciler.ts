import { Cluster } from '../cluster/client/cluster';
import type { Live } from '../cluster/objects';
import { graceFor, type Session } from '../cluster/session';
import type { Survey } from '../cluster/rollout/survey';
import { some } from '../core/count';
import { UmbrellaError } from '../core/finding';
import type { Plan } from '../core/plan';
import type { LeaderContext } from './context';
import { Keeper, type KeeperListener } from './keeper';
import type { Metrics } from './metrics';
import { Pass } from './pass';
import { Reporter } from './reporter';
import { type Desired, isPaused, type Syntheses } from './spec';
import type { Outcome } from './status';
import { childOf, messageOf, worker, type Worker } from './worker';

export interface StackContext extends LeaderContext {
  /** The longest that any one wait of a rollout may take, in milliseconds. */
  readonly timeout: number;
  readonly metrics: Metrics;
  readonly syntheses: Syntheses;
  /** The name of the resource that holds an inventory. */
  holderOf(inventory: string): string | undefined;
}

/** In the log, a wait is mentioned again after this long. */
const REMIND_AFTER = 30_000;

/** The loop of one KuadrantStack: a whole pass when its spec changes or the last pass failed, and a Keeper in between. */
export class Reconciler {
  private readonly life: AbortController;
  private readonly reporter: Reporter;
  private readonly work: Worker;
  private passing?: AbortController;
  private kept?: { readonly plan: Plan; readonly keeper: Keeper };

  constructor(
    private readonly context: StackContext,
    private resource: Live,
  ) {
    const { signal } = (this.life = childOf(context.signal));
    this.reporter = new Reporter({ ...context, cluster: this.clusterFor(signal), signal }, resource);
    this.work = worker(() => this.reconcile(), signal, this.reporter.logError);
    this.work();
  }

  get uid(): string {
    return this.resource.metadata.uid;
  }

  get inventory(): string | undefined {
    return this.reporter.facts.inventory;
  }

  update(resource: Live): void {
    const changed = resource.metadata.generation !== this.resource.metadata.generation;
    this.resource = resource;
    this.reporter.noticed(resource);
    if (!changed) return;
    // The old spec no longer says what is wanted, and a rollout of it may be waiting for an image that will never come.
    void this.kept?.keeper.stopRepairing();
    this.startOver();
  }

  async stop(): Promise<void> {
    this.life.abort();
    this.context.metrics.showConditions(this.resource.metadata.name);
    await Promise.all([this.work.ended, this.reporter.soon.ended, this.kept?.keeper.stop()]);
  }

  private startOver(): void {
    this.passing?.abort();
    this.work();
  }

  private clusterFor(signal: AbortSignal): Cluster {
    return new Cluster(this.context.cluster.transport, this.context.cluster.concurrency, signal);
  }

  /** Throws when it is to be tried again. */
  private async reconcile(): Promise<void> {
    const { resource, reporter } = this;
    const { name, generation = 0 } = resource.metadata;
    if (reporter.outcome?.generation !== generation) reporter.question = undefined;
    const passing = (this.passing = childOf(this.life.signal));
    const started = performance.now();
    try {
      const outcome = isPaused(resource) ? await this.handBack() : await this.pass(resource, passing.signal);
      if (passing.signal.aborted) return;
      this.context.metrics.passed(name, outcome.reason, (performance.now() - started) / 1000);
      reporter.outcome = { ...outcome, generation };
      await reporter.publish();
      // Only another spec, or a restart, can mend an invalid one.
      if (!['Reconciled', 'Paused', 'InvalidSpec'].includes(outcome.reason))
        throw new UmbrellaError(`${outcome.reason}. The status has the cause, and the pass will be tried again.`);
    } catch (error) {
      if (!passing.signal.aborted) throw error;
    } finally {
      passing.abort();
      this.passing = undefined;
    }
  }

  private async handBack(): Promise<Omit<Outcome, 'generation'>> {
    const { reporter } = this;
    await this.kept?.keeper.stop();
    this.kept = undefined;
    reporter.showComponents([], []);
    reporter.facts = { ...reporter.facts, inventory: undefined, approved: undefined, warnings: undefined };
    return { reason: 'Paused', message: 'The controller leaves the stack alone, and the commands may change it.' };
  }

  private async pass(resource: Live, signal: AbortSignal): Promise<Omit<Outcome, 'generation'>> {
    const { reporter } = this;
    let desired: Desired;
    try {
      desired = this.context.syntheses.of(resource);
    } catch (error) {
      return { reason: 'InvalidSpec', message: messageOf(error) };
    }
    const session = this.sessionFor(desired, signal);
    const supervisor = {
      reporter,
      holderOf: this.context.holderOf,
      keep: (state: Survey) => this.keep(session, desired, state),
    };
    return new Pass(session, desired, supervisor).run(signal);
  }

  /** The Keeper of the session's Plan. The one of an earlier Plan has gone on reporting until now. */
  private async keep(session: Session, { generation }: Desired, state: Survey): Promise<Keeper> {
    if (this.kept?.plan === session.plan) return this.kept.keeper;
    await this.kept?.keeper.stop();
    const keeper = await Keeper.start(session, state, this.listener(), this.life.signal);
    this.kept = { plan: session.plan, keeper };
    if (generation !== this.resource.metadata.generation) await keeper.stopRepairing();
    return keeper;
  }

  private listener(): KeeperListener {
    const { reporter } = this;
    const [{ metrics }, { name }] = [this.context, this.resource.metadata];
    // A counter that begins at zero shows its first rise.
    metrics.repaired(name, 0);
    return {
      looked(components, questions) {
        reporter.showComponents(components, questions);
        reporter.soon();
      },
      async repaired(objects) {
        metrics.repaired(name, objects.length);
        await reporter.event('Warning', 'DriftUndone', `Put back ${some(objects, 10)}.`);
      },
      needsPass: (drifted) => {
        metrics.repaired(name, drifted);
        this.startOver();
      },
      turned: (state) => {
        // A pass restarts an operator that has missed a CRD, and one that failed need not sit out its pause.
        const recovered = state === 'Healthy' && !this.passing && reporter.outcome?.reason === 'RolloutFailed';
        if (state === 'Stale' || recovered) this.work();
      },
      failed: reporter.logError,
    };
  }

  private sessionFor({ plan, settings }: Desired, signal: AbortSignal): Session {
    const { timeout, stateNamespace } = this.context;
    const { log } = this.reporter;
    let reminded = 0;
    const waiting = (line: string) => {
      if (Date.now() - reminded < REMIND_AFTER) return;
      reminded = Date.now();
      log(line);
    };
    return {
      plan,
      cluster: this.clusterFor(signal),
      progress: { done: log, waiting, clear: () => undefined },
      timeout,
      grace: graceFor(timeout),
      wait: true,
      resident: true,
      stateNamespace,
      inventory: this.inventory,
      resource: this.resource.metadata.name,
      acceptedLosses: settings.approve,
      // The pass's guard asks the rollout's questions. What is left is whether to migrate, which `takeOver` answers.
      confirm: async () => undefined,
    };
  }
}
