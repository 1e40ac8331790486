import type { Io } from './io';

/** Shorter runs are over before a status line could be read. */
const QUIET_MS = 500;
const INTERVAL_MS = 100;

/** One line on a terminal that says what a long run is doing. Synthesis never yields, so it is drawn by hand. */
export class Progress {
  private next = performance.now() + QUIET_MS;
  private shown = false;

  constructor(private readonly io: Io) {}

  show(status: string): void {
    if (!this.io.stderr.isTTY || this.io.env.TERM === 'dumb' || performance.now() < this.next) return;
    this.next = performance.now() + INTERVAL_MS;
    this.shown = true;
    this.io.stderr.write(`\r\x1b[K${status}`);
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
}
