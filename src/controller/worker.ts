import { setMaxListeners } from 'node:events';
import { pause } from '../cluster/collections';

/** Asks for a run. */
export interface Worker {
  (): void;
  /** Resolves once the signal has aborted and the last run has ended. */
  readonly ended: Promise<void>;
}

const [FIRST_RETRY, SLOWEST_RETRY] = [1000, 120_000];

/** How long to wait after so many failures in a row, in milliseconds. */
export function backOff(failures: number): number {
  return Math.min(FIRST_RETRY * 2 ** (failures - 1), SLOWEST_RETRY);
}

/**
 * Runs `work` when asked to, and never twice at once. Any number of requests during a run make one more run. A run that
 * fails is repeated after a growing pause, which a request cuts short.
 */
export function worker(work: () => Promise<void>, signal: AbortSignal, onError: (error: unknown) => void): Worker {
  let asked = new AbortController();
  const ask = () => asked.abort();
  signal.addEventListener('abort', ask, { once: true });

  async function loop(): Promise<void> {
    for (let failures = 0; !signal.aborted;) {
      await pause(failures > 0 ? backOff(failures) : Infinity, asked.signal);
      if (signal.aborted) return;
      asked = new AbortController();
      try {
        await work();
        failures = 0;
      } catch (error) {
        failures++;
        if (!signal.aborted) onError(error);
      }
    }
  }

  return Object.assign(ask, { ended: loop() });
}

/** A controller that also aborts when its parent does. Abort it when it is done with, so that the parent lets go of it. */
export function childOf(parent: AbortSignal): AbortController {
  const child = new AbortController();
  // Every watch and every pause listens to it.
  setMaxListeners(0, child.signal);
  const abort = () => child.abort();
  if (parent.aborted) abort();
  else parent.addEventListener('abort', abort);
  child.signal.addEventListener('abort', () => parent.removeEventListener('abort', abort));
  return child;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
