import type { Cluster } from '../cluster/client/cluster';

/** What a task of the controller works with, for as long as this process leads. */
export interface LeaderContext {
  /** Its reads and writes throw once the signal has aborted. */
  readonly cluster: Cluster;
  /** Aborts when the process stops leading, or is told to end. */
  readonly signal: AbortSignal;
  /** Holds the inventories, the lock and the leader's Lease. */
  readonly stateNamespace: string;
  log(line: string): void;
}

/** It is started after each election, and again after a pause if it rejects. */
export type Task = (context: LeaderContext) => Promise<void>;
