import { isDeepStrictEqual } from 'node:util';
import { CONTROLLER } from '../apis/stack-resource';
import type { Live } from '../cluster/objects';
import type { ComponentStatus } from '../cluster/status';
import { isRecord } from '../core/manifest';
import { sha256 } from '../core/sha256';
import type { LeaderContext } from './context';
import type { Metrics } from './metrics';
import {
  componentsOf,
  type Condition,
  conditionsOf,
  type Outcome,
  type Question,
  shown,
  type Status,
  timestamp,
} from './status';
import { messageOf, worker, type Worker } from './worker';

/** What the status holds apart from the components and the conditions. */
type Facts = Omit<Status, 'observedGeneration' | 'conditions' | 'components' | 'readyComponents' | 'pending'>;

/** The API server takes a cluster-scoped object's Events only here. */
const EVENT_NAMESPACE = 'default';
const [LONGEST_EVENT, REMEMBERED_EVENTS, MOST_QUESTIONS] = [1024, 200, 20];

const statusOf = (resource: Live): Status => (isRecord(resource.status) ? resource.status : {});

/** The merge patch that turns one value into another. */
function patchBetween(before: unknown, after: unknown): unknown {
  if (!isRecord(before) || !isRecord(after)) return after ?? null;
  return Object.fromEntries(
    Object.keys({ ...before, ...after }).map((key) => [key, patchBetween(before[key], after[key])]),
  );
}

/** Tells of one stack: in its resource's status, in Events, in the metrics and in the log. It writes only what is new. */
export class Reporter {
  facts: Facts;
  /** Until a pass has an outcome, the status keeps what an earlier leader said. */
  outcome?: Outcome;
  question?: Question;
  private components?: { readonly all: readonly ComponentStatus[]; readonly questions: readonly Question[] };
  private stored: Status;
  private writing: Promise<unknown> = Promise.resolve();
  private readonly events = new Map<string, { count: number; firstTimestamp: string }>();
  /** Publishes in the background, and tries again if that fails. */
  readonly soon: Worker;

  constructor(
    private readonly context: LeaderContext & { readonly metrics: Metrics },
    private readonly resource: Live,
  ) {
    this.stored = statusOf(resource);
    const { version, warnings, inventory, approved, takeOver } = this.stored;
    this.facts = { version, warnings, inventory, approved, takeOver };
    this.soon = worker(() => this.publish(), context.signal, this.logError);
  }

  /** The reason that the conditions give for this generation, if they are about it. */
  reasonFor(generation: number): string | undefined {
    if (this.outcome?.generation === generation) return this.outcome.reason;
    return this.stored.observedGeneration === generation ? this.stored.conditions?.[0]?.reason : undefined;
  }

  readonly log = (line: string): void => this.context.log(`${this.resource.metadata.name}: ${line}`);

  readonly logError = (error: unknown): void => this.log(`error: ${shown(messageOf(error))}`);

  /** Someone else may have written the status. The event may also be an old one, so the resource is read again. */
  noticed(resource: Live): void {
    if (!isDeepStrictEqual(statusOf(resource), this.stored)) this.soon();
  }

  showComponents(all: readonly ComponentStatus[], questions: readonly Question[]): void {
    this.components = { all, questions };
  }

  /** Resolves once the facts are stored, so that what follows may rely on them after a restart. */
  record(facts: Facts): Promise<void> {
    this.facts = { ...this.facts, ...facts };
    return this.publish();
  }

  publish(): Promise<void> {
    const turn = this.writing.then(() => this.write());
    this.writing = turn.catch(() => undefined);
    return turn;
  }

  /** Records an Event. The same one again only raises its count. One that cannot be written is no reason to stop. */
  async event(type: 'Normal' | 'Warning', reason: string, text: string): Promise<void> {
    const { cluster, signal } = this.context;
    const { apiVersion, kind, metadata } = this.resource;
    const digest = sha256([metadata.uid, reason, text].join());
    const name = `${CONTROLLER.name}.${digest.slice(0, 16)}`;
    const lastTimestamp = timestamp(cluster.transport.now());
    const { count = 0, firstTimestamp = lastTimestamp } = this.events.get(name) ?? {};
    if (this.events.size >= REMEMBERED_EVENTS) this.events.clear();
    this.events.set(name, { count: count + 1, firstTimestamp });
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name, namespace: EVENT_NAMESPACE },
      involvedObject: { apiVersion, kind, name: metadata.name, uid: metadata.uid },
      source: { component: CONTROLLER.name },
      ...{ type, reason, message: shown(text, LONGEST_EVENT), count: count + 1, firstTimestamp, lastTimestamp },
    };
    await cluster.apply(event).catch((error: unknown) => signal.aborted || this.logError(error));
  }

  private wanted(before: Status): Status {
    const { outcome, components, question } = this;
    const questions = [...(question ? [question] : []), ...(components?.questions ?? [])].slice(0, MOST_QUESTIONS);
    const status: Status = {
      ...before,
      ...this.facts,
      ...(components && componentsOf(components.all)),
      ...(outcome && {
        observedGeneration: outcome.generation,
        conditions: conditionsOf(
          outcome,
          components?.all ?? [],
          before.conditions,
          this.context.cluster.transport.now(),
        ),
        pending: questions.length > 0 ? questions : undefined,
      }),
      ...(outcome?.reason === 'Paused' && { components: undefined, readyComponents: undefined }),
    };
    // As the API server would return it, with no undefined.
    return JSON.parse(JSON.stringify(status)) as Status;
  }

  private async write(): Promise<void> {
    const { cluster, metrics, signal } = this.context;
    let before = this.stored;
    const result = await cluster.editStatus(this.resource, (live) => {
      before = statusOf(live);
      const status = this.wanted(before);
      const same = live.metadata.uid !== this.resource.metadata.uid || isDeepStrictEqual(status, before);
      return same ? undefined : (patchBetween(before, status) as object);
    });
    if (signal.aborted || result?.metadata.uid !== this.resource.metadata.uid) return;
    const after = (this.stored = statusOf(result));
    metrics.showConditions(result.metadata.name, after.conditions);
    await this.announce(before, after);
  }

  /** Events follow from changes of the status, so a new leader repeats none. */
  private async announce(before: Status, after: Status): Promise<void> {
    const [was, now] = [before.conditions?.[0], after.conditions?.[0]];
    const degraded = after.conditions?.some(({ type, status }) => type === 'Degraded' && status === 'True');
    const gist = (ready?: Condition) => [ready?.observedGeneration, ready?.reason, degraded && ready?.message].join();
    if (now && gist(now) !== gist(was)) {
      this.log(`${now.reason}: ${now.message}`);
      await this.event(degraded ? 'Warning' : 'Normal', now.reason, now.message);
    }
    for (const warning of after.warnings?.filter((each) => !before.warnings?.includes(each)) ?? []) {
      this.log(warning);
      await this.event('Warning', 'Finding', warning);
    }
  }
}
