import { LINE_CHANGE } from '../checks/upgrade/crossing';
import { apply, hasWork, type Pending, summarize } from '../cluster/apply';
import { migrate } from '../cluster/migrate';
import type { Addition } from '../cluster/ownership/additions';
import { addedFields } from '../cluster/preflight/changes';
import type { Survey } from '../cluster/rollout/survey';
import type { Session } from '../cluster/session';
import { type Finding, formatFinding, UmbrellaError } from '../core/finding';
import { isRestOf, partsOf, questionAbout, questionAboutAddition } from './approval';
import { backupInCluster } from './backup';
import type { Keeper } from './keeper';
import type { Reporter } from './reporter';
import type { Desired } from './spec';
import { type Failure, type Outcome, shown } from './status';
import { afterTakeOver } from './wording';
import { messageOf } from './worker';

/** What a pass needs of the loop that runs it. */
export interface Supervisor {
  readonly reporter: Reporter;
  holderOf(inventory: string): string | undefined;
  /** Has the stack watched from this survey on, unless it already is. */
  keep(state: Survey): Promise<Keeper>;
}

const [MOST_WARNINGS, LONGEST_WARNING] = [20, 1000];
const RECONCILED = { reason: 'Reconciled', message: 'The stack is as the spec says.' } as const;

/** One `apply`, after a `migrate` if the spec asks for one, with the resource in the place of the person. */
export class Pass {
  /** What it would be called if the pass failed now. */
  private failure: Failure = 'PreflightFailed';
  private readonly findings: Finding[];
  private keeper?: Keeper;
  /** Whether no earlier pass has come to an end with this generation. */
  private readonly fresh: boolean;

  constructor(
    private readonly session: Session,
    private readonly desired: Desired,
    private readonly supervisor: Supervisor,
  ) {
    this.findings = [...desired.warnings];
    this.fresh = [undefined, 'Reconciling'].includes(supervisor.reporter.reasonFor(desired.generation));
  }

  async run(signal: AbortSignal): Promise<Omit<Outcome, 'generation'>> {
    const { session, desired } = this;
    const { reporter } = this.supervisor;
    if (!desired.settings.takeOver) reporter.facts = { ...reporter.facts, takeOver: undefined };
    if (reporter.reasonFor(desired.generation) === undefined) await this.announce('Checking the cluster.');
    try {
      if (desired.settings.takeOver && !reporter.facts.takeOver?.completed) await this.takeOver();
      const work = await apply(session, this.report, this.approvedAdditions, (each) => this.guard(each, true));
      await this.keeper?.afterRollout(work.survey.items);
      reporter.facts = { ...reporter.facts, approved: undefined, version: session.plan.version };
      return RECONCILED;
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof UmbrellaError)) reporter.log(String((error as Error).stack));
      // So that the components show the cause as soon as the conditions do.
      await this.keeper?.refresh().catch(reporter.logError);
      const errors = this.findings.filter(({ severity }) => severity === 'error').map(formatFinding);
      const message = [messageOf(error), ...errors].join('\n');
      return { reason: this.failure, message: reporter.facts.takeOver?.completed ? afterTakeOver(message) : message };
    }
  }

  private readonly report = (findings: readonly Finding[]): void => void this.findings.push(...findings);

  private readonly approvedAdditions = async (additions: readonly Addition[]): Promise<Addition[]> =>
    additions.filter((each) => this.desired.settings.approve?.includes(questionAboutAddition(each).id));

  private announce(message: string): Promise<void> {
    const { reporter } = this.supervisor;
    reporter.outcome = { reason: 'Reconciling', message, generation: this.desired.generation };
    return reporter.publish();
  }

  private async takeOver(): Promise<void> {
    const { reporter } = this.supervisor;
    let last = '';
    await migrate(this.session, {
      dryRun: false,
      toHelm: false,
      backup: backupInCluster(this.session, reporter.facts.takeOver?.backup, (backup) =>
        reporter.record({ takeOver: { backup, completed: false } }),
      ),
      // A takeover deletes and recreates objects on purpose, so nothing may be put back meanwhile.
      guard: (work) => this.guard(work, false),
      report: this.report,
      show: (text) => reporter.log(shown((last = text), Infinity)),
    });
    await reporter.record({ takeOver: { ...reporter.facts.takeOver, completed: true } });
    await reporter.event('Normal', 'TookOver', last);
  }

  /** Preflight has passed, and nothing has been written. This is where a person would be asked. */
  private async guard(work: Pending, keep: boolean): Promise<void> {
    const { reporter } = this.supervisor;
    const { generation } = this.desired;
    const busy = hasWork(work);
    // A pass that finds nothing to do would wipe out what the last change was warned of.
    if (busy || this.fresh) reporter.facts = { ...reporter.facts, warnings: this.warnings(work) };
    const approved = this.isApproved(work);
    if (approved) this.claim(work.survey.inventory.name);
    if (keep && reporter.facts.inventory) this.keeper = await this.supervisor.keep(work.survey);
    if (!approved) {
      this.failure = 'AwaitingApproval';
      const why =
        reporter.facts.approved?.generation === generation
          ? 'The change has grown since you approved it, so the rest needs an approval.'
          : 'This change needs an approval.';
      throw new UmbrellaError(`${why} ${reporter.question?.message}`);
    }

    this.failure = 'RolloutFailed';
    // A rollout that has failed stays so while it is tried again, or every alert on it would flap.
    if (reporter.reasonFor(generation) === 'RolloutFailed') return reporter.publish();
    if (busy) return this.announce(`Rolling out, to leave ${summarize(work)}.`);
    if (!this.fresh) reporter.outcome = { ...RECONCILED, generation };
    await reporter.publish();
  }

  private warnings({ review }: Pending): string[] | undefined {
    // The list is cut, so it begins with what a question may refer to, and with what the change does to the traffic.
    const upgrade = this.findings.filter(({ check }) => check === LINE_CHANGE);
    const all = [...upgrade, ...review.warnings, ...this.findings].filter(
      // The components show additions for as long as they are there.
      ({ severity, check }) => severity === 'warning' && check !== addedFields.id,
    );
    const texts = [...new Set(all.map((each) => shown(formatFinding(each), LONGEST_WARNING)))];
    const more = texts.length > MOST_WARNINGS ? [`and ${texts.length - MOST_WARNINGS} more warnings`] : [];
    return texts.length > 0 ? [...texts.slice(0, MOST_WARNINGS), ...more] : undefined;
  }

  private isApproved(work: Pending): boolean {
    const { reporter } = this.supervisor;
    const { generation, settings, plan } = this.desired;
    const { approved, inventory } = reporter.facts;
    const { version } = plan;
    const resumed = approved?.generation === generation && approved.version === version && isRestOf(approved, work);
    const question = resumed ? undefined : questionAbout(work, version, inventory === undefined);
    reporter.question = question && !settings.approve?.includes(question.id) ? question : undefined;
    if (question && !reporter.question) {
      const covers = partsOf(work).join(' ');
      reporter.facts = { ...reporter.facts, approved: { id: question.id, generation, version, covers } };
    }
    return !reporter.question;
  }

  /** Preflight has looked for a claim in the cluster. This finds one that is not written yet. */
  private claim(inventory: string): void {
    const { reporter, holderOf } = this.supervisor;
    const holder = holderOf(inventory);
    if (holder !== undefined && holder !== this.session.resource)
      throw new UmbrellaError(`The resource ${holder} already describes this stack.`);
    reporter.facts = { ...reporter.facts, inventory };
  }
}
