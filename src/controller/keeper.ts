import { Cluster } from '../cluster/client/cluster';
import { refused } from '../cluster/client/transport';
import { groupBy, pause } from '../cluster/collections';
import { annotation, CRD, DIGEST_ANNOTATION, is, SECRET } from '../cluster/objects';
import { findAdditions } from '../cluster/ownership/additions';
import { ownerOf } from '../cluster/ownership/owners';
import { write } from '../cluster/rollout';
import { changes, type Item, survey, type Survey } from '../cluster/rollout/survey';
import type { Session } from '../cluster/session';
import { type ComponentStatus, componentStatuses } from '../cluster/status';
import { displayName } from '../core/manifest';
import type { PlanObject } from '../core/plan';
import { questionAboutAddition } from './approval';
import type { Question } from './status';
import { subjectsOf, watchSubjects } from './watches';
import { childOf, worker, type Worker } from './worker';

/** What a Keeper tells the loop that runs it. */
export interface KeeperListener {
  /** The components' health, and the questions about what others have added. */
  looked(components: readonly ComponentStatus[], questions: readonly Question[]): void;
  repaired(objects: readonly string[]): Promise<void>;
  /** Something has drifted that only a whole pass, with its preflight, may put right. */
  needsPass(drifted: number): void;
  /** Some component has come into this state. */
  turned(state: ComponentStatus['state']): void;
  failed(error: unknown): void;
}

/** Events come in bursts, and one look serves them all. */
const GATHER = 50;
/** When another writer keeps changing an object back, the pause between repairs doubles up to this. */
const SLOWEST_REPAIR = 3000;
/** A pod's fault causes no event on its Deployment, so a component that is not healthy is looked at again. */
const LOOK_AGAIN = 5000;

/** Whether this very manifest was applied before. A Secret's digest leaves out its data, and so cannot tell. */
function hasOnlyDrifted({ manifest, live }: Item): boolean {
  return !is(manifest, SECRET, CRD) && annotation(live, DIGEST_ANNOTATION) === annotation(manifest, DIGEST_ANNOTATION);
}

/**
 * Keeps one Plan's objects as they were rolled out. A watch names the components that something has happened to. Only
 * those are surveyed, so the cost of an event does not grow with the stack. A repair is the rollout's own `write`.
 *
 * It repairs an object only once the rollout has brought that object to this Plan. So it never gets ahead of a phase or
 * an approval, needs no lock, and goes on while a rollout waits or after one has failed.
 */
export class Keeper {
  private readonly life: AbortController;
  private readonly session: Session;
  private readonly objects: ReadonlyMap<string, readonly PlanObject[]>;
  /** The keys of the objects that it may repair. */
  private readonly rolledOut = new Set<string>();
  /** Each object's version when it was last seen. */
  private readonly versions = new Map<string, string | undefined>();
  private readonly statuses = new Map<string, ComponentStatus>();
  private readonly questions = new Map<string, Question[]>();
  private readonly due = new Set<string>();
  private readonly work: Worker;
  private looking: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private repairs = true;
  /** Whether a rollout has ended, and so has stored the inventory. */
  private recorded = false;
  private fight = { rounds: 0, last: 0 };

  /** @param first the survey of the whole Plan. It is not kept, since it holds every live object. */
  static async start(session: Session, first: Survey, listener: KeeperListener, signal: AbortSignal): Promise<Keeper> {
    const keeper = new Keeper(session, first, listener, signal);
    try {
      await keeper.inTurn(() => keeper.take(first));
      return keeper;
    } catch (error) {
      await keeper.stop();
      throw error;
    }
  }

  private constructor(
    session: Session,
    first: Survey,
    private readonly listener: KeeperListener,
    parent: AbortSignal,
  ) {
    const { items, inventory } = first;
    const { signal } = (this.life = childOf(parent));
    const { transport, concurrency } = session.cluster;
    this.session = { ...session, cluster: new Cluster(transport, concurrency, signal), inventory: inventory.name };
    this.objects = groupBy(
      items.map(({ source }) => source),
      ({ component = '' }) => component,
    );
    this.note(items);
    this.work = worker(() => this.lookAtDue(), signal, listener.failed);
    // The rollout would put these right too, but only when it reaches their phase.
    for (const { key, source } of items.filter((item) => changes(item) && hasOnlyDrifted(item))) {
      this.rolledOut.add(key);
      this.due.add(source.component ?? '');
      this.work();
    }
    signal.addEventListener('abort', () => clearTimeout(this.timer));
    watchSubjects(this.session, subjectsOf(session, first), this.onVersion, listener.failed, signal);
  }

  /** From here on it only reports. */
  async stopRepairing(): Promise<void> {
    this.repairs = false;
    await this.looking;
  }

  async stop(): Promise<void> {
    this.life.abort();
    await this.looking;
  }

  /** Brings every component's status up to date, after a rollout that has written all of the Plan. */
  async afterRollout(items: readonly Item[]): Promise<void> {
    this.recorded = items.length > 0;
    for (const item of items) {
      this.rolledOut.add(item.key);
      if (changes(item)) this.due.add(item.source.component ?? '');
    }
    await this.refresh();
  }

  /** Resolves once the components that are due, and those that are not healthy, have been looked at. */
  async refresh(): Promise<void> {
    for (const id of this.unhealthy()) this.due.add(id);
    await this.inTurn(() => this.look());
  }

  private readonly onVersion = (key: string, component: string, version: string | undefined): void => {
    if (version === this.versions.get(key)) return;
    this.versions.set(key, version);
    this.due.add(component);
    this.work();
  };

  private unhealthy(): string[] {
    return [...this.statuses].flatMap(([id, { state }]) => (state === 'Progressing' || state === 'Failing' ? id : []));
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.looking.then(work);
    this.looking = turn.catch(() => undefined);
    return turn;
  }

  private async lookAtDue(): Promise<void> {
    await pause(Math.max(this.untilNextRepair(), GATHER), this.life.signal);
    await this.inTurn(() => this.look());
  }

  private untilNextRepair(): number {
    if (Date.now() - this.fight.last > 2 * SLOWEST_REPAIR) this.fight.rounds = 0;
    return Math.max(this.fight.last + Math.min(GATHER * 2 ** this.fight.rounds, SLOWEST_REPAIR) - Date.now(), 0);
  }

  /** A pass ends with a look, so without a pause here a contested object would start one pass after another. */
  private askForPass(drifted: number): void {
    const ask = () => this.repairs && !this.life.signal.aborted && this.listener.needsPass(drifted);
    setTimeout(ask, this.untilNextRepair()).unref();
  }

  private async look(): Promise<void> {
    const [ids, started] = [[...this.due], Date.now()];
    if (ids.length === 0) return;
    this.due.clear();
    const objects = ids.flatMap((id) => this.objects.get(id) ?? []);
    const part = { ...this.session, plan: { ...this.session.plan, objects } };
    try {
      const state = await survey(part);
      await this.take((await this.repair(state)) ? await survey(part) : state, started);
    } catch (error) {
      for (const id of ids) this.due.add(id);
      throw error;
    }
  }

  /** Resolves to whether it wrote anything. */
  private async repair({ items, inventory, namespaces }: Survey): Promise<boolean> {
    if (this.repairs && this.recorded && inventory.entries.length === 0) {
      this.recorded = false;
      this.listener.needsPass(0);
    }
    const repaired: string[] = [];
    let left = 0;
    for (const item of items) {
      const { key, manifest, live } = item;
      if (!this.repairs || !changes(item) || !this.rolledOut.has(key)) continue;
      // What is on its way out is put back when it has gone.
      const home = namespaces.get(manifest.metadata.namespace ?? '');
      if (live?.metadata.deletionTimestamp || home?.metadata.deletionTimestamp) continue;
      // Replacing a CRD can cost data, and taking an object back from another owner starts a fight.
      const plain = !is(manifest, CRD) && (!live || ownerOf(live, inventory.name).type === 'ours');
      if (plain && (await this.putBack(inventory.name, item))) {
        repaired.push(displayName(manifest));
      } else {
        this.rolledOut.delete(key);
        left++;
      }
    }
    if (repaired.length + left > 0) this.fight = { rounds: this.fight.rounds + 1, last: Date.now() };
    if (left > 0) this.askForPass(left);
    if (repaired.length === 0) return false;
    await this.listener.repaired(repaired);
    return true;
  }

  /** False when the API server refuses, which preflight then explains. */
  private async putBack(inventory: string, item: Item): Promise<boolean> {
    try {
      await write(this.session, inventory, item);
      return true;
    } catch (error) {
      if (refused(error, 400, 403, 404, 422)) return false;
      throw error;
    }
  }

  private note(items: readonly Item[]): void {
    for (const item of items) {
      this.versions.set(item.key, item.live?.metadata.resourceVersion);
      if (!changes(item)) this.rolledOut.add(item.key);
    }
  }

  private async take(state: Survey, started = Date.now()): Promise<void> {
    const [session, { items }] = [this.session, state];
    this.note(items);
    const additions = await findAdditions(session, state);
    const added = groupBy(additions, ({ item }) => item.source.component ?? '');
    const turns = new Set<ComponentStatus['state']>();
    for (const [id, status] of await componentStatuses(session, items, additions)) {
      if ((this.statuses.get(id) ?? status).state !== status.state) turns.add(status.state);
      this.statuses.set(id, status);
      this.questions.set(id, added.get(id)?.map(questionAboutAddition) ?? []);
    }
    this.life.signal.throwIfAborted();
    this.listener.looked([...this.statuses.values()], [...this.questions.values()].flat());
    for (const turn of turns) this.listener.turned(turn);
    this.lookAgainLater(Date.now() - started);
  }

  /** Many unhealthy components take long to look at, and are looked at less often. */
  private lookAgainLater(took: number): void {
    if (this.timer || this.unhealthy().length === 0) return;
    const again = () => {
      this.timer = undefined;
      for (const id of this.unhealthy()) this.due.add(id);
      this.work();
    };
    this.timer = setTimeout(again, Math.max(LOOK_AGAIN, 5 * took));
  }
}
