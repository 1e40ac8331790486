import { CONTROLLER } from '../apis/stack-resource';
import { pause } from '../cluster/collections';
import { Lock, RENEW_EVERY } from '../cluster/state/lock';
import type { LeaderContext } from './context';
import { childOf, messageOf } from './worker';

const ASK_EVERY = 2000;
/** How long the end of the process waits for an API server that may be away. The Lease lapses anyway. */
const FAREWELL = 10_000;

/** Lets one replica lead at a time. One that cannot renew its Lease stops in time, and stands again. */
export class Election {
  /** Whether the last attempt to take or renew the Lease got an answer. A replica that waits its turn is in touch. */
  inTouch = false;
  private readonly lease: Lock;

  constructor(
    private readonly context: LeaderContext,
    host?: string,
  ) {
    this.lease = new Lock(context, CONTROLLER.name, host);
  }

  /** Calls `lead` for each term, with a signal that ends it. Resolves when the process is to end. */
  async run(lead: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal, log } = this.context;
    while (await this.elected()) {
      log('This replica leads.');
      const term = childOf(signal);
      const leading = lead(term.signal);
      await this.hold(term);
      if (signal.aborted) return this.resign(leading);
      log('This replica could not renew its Lease, and has stopped leading.');
      this.inTouch = false;
      await leading;
    }
  }

  /** False when the process is to end. */
  private async elected(): Promise<boolean> {
    const { signal, log } = this.context;
    for (let said = ''; !signal.aborted; await pause(ASK_EVERY, signal)) {
      let line: string;
      try {
        const holder = await this.lease.tryToAcquire();
        this.inTouch = true;
        if (holder === undefined) return true;
        line = `Waiting for the leader to end: ${holder}`;
      } catch (error) {
        this.inTouch = false;
        line = `error: ${messageOf(error).split('\n')[0]}`;
      }
      if (line !== said && !signal.aborted) log(line);
      said = line;
    }
    return false;
  }

  /** Renews until the term is over. A renewal that hangs must not keep it going past the Lease. */
  private async hold(term: AbortController): Promise<void> {
    const end = () => term.abort();
    while (!term.signal.aborted) {
      const deadline = setTimeout(end, this.lease.timeLeft());
      await pause(RENEW_EVERY, term.signal);
      const attempt = childOf(term.signal);
      if (!term.signal.aborted) void this.lease.renew().then(() => attempt.abort(), end);
      await pause(Infinity, attempt.signal);
      clearTimeout(deadline);
    }
  }

  /** Gives the Lease up once the last write has landed, so that the next replica need not wait for it to lapse. */
  private async resign(leading: Promise<void>): Promise<void> {
    const done = new AbortController();
    void leading
      .then(() => this.lease.release())
      .catch(() => undefined)
      .finally(() => done.abort());
    await pause(FAREWELL, done.signal);
  }
}
