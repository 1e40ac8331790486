import { observe, type Step } from '../progress';
import { counted, type Io } from './io';

/** Shorter runs are over before a status line could be read. */
const QUIET_MS = 500;
const INTERVAL_MS = 100;

const STATUS: Readonly<Record<Step, (count: number) => string>> = {
  building: (count) => `Building the stack: ${counted(count, 'component')}`,
  reading: (count) => `Collecting ${counted(count, 'object')}`,
  checking: (count) => `Running check ${count}`,
};

/** One line on a terminal that says what a long run is doing. Synthesis never yields, so it is drawn by hand. */
export class Progress {
  private next = Date.now() + QUIET_MS;
  private shown = false;

  constructor(private readonly io: Io) {}

  show(status: string): void {
    if (!this.isDue()) return;
    this.next = Date.now() + INTERVAL_MS;
    this.shown = true;
    this.io.stderr.write(`\r\x1b[K${status}`);
  }

  /** Shows the steps that report their own progress, until `stop`. */
  watch(): void {
    const counts = { building: 0, reading: 0, checking: 0 };
    observe((step) => {
      counts[step]++;
      if (this.isDue()) this.show(STATUS[step](counts[step]));
    });
  }

  stop(): void {
    observe(undefined);
    this.clear();
  }

  /** Passes items through, showing how many have gone by. */
  *count<T>(items: Iterable<T>, status: (count: number) => string): Generator<T> {
    let count = 0;
    for (const item of items) {
      this.show(status(++count));
      yield item;
    }
  }

  clear(): void {
    if (this.shown) this.io.stderr.write('\r\x1b[K');
    this.shown = false;
  }

  private isDue(): boolean {
    return this.io.stderr.isTTY === true && this.io.env.TERM !== 'dumb' && Date.now() >= this.next;
  }
}
