import type { Plan } from '../core/plan';
import type { Cluster } from './client/cluster';

/** Where a command says what it is doing. */
export interface Progress {
  /** Something has happened. */
  done(line: string): void;
  /** What it now waits for. It replaces the previous such line. */
  waiting(line: string): void;
  /** Removes that line, before something else is printed. */
  clear(): void;
}

/** Long enough for the kubelet's first retry of a pull. */
const GRACE = 15_000;

/** A session's `grace`, for its `timeout`. */
export function graceFor(timeout: number): number {
  return Math.min(GRACE, timeout / 2);
}

/** A person who names an inventory takes objects over from other stacks. The controller names one only to keep it. */
export function takesFromOthers({ inventory, resident }: Session): boolean {
  return inventory !== undefined && !resident;
}

/** One command's run against one cluster. */
export interface Session {
  readonly plan: Plan;
  readonly cluster: Cluster;
  readonly progress: Progress;
  /** The longest that any one wait may take, in milliseconds. */
  readonly timeout: number;
  /** How long a pod's fault may last before it fails the rollout, in milliseconds. */
  readonly grace: number;
  /** Whether to wait for custom resources to be Ready. */
  readonly wait: boolean;
  /** Holds the inventories and the lock. */
  readonly stateNamespace: string;
  /** The stack's inventory, when the user names it. */
  readonly inventory?: string;
  /** Set in the controller: the name of the resource that the Plan is from. */
  readonly resource?: string;
  /** The CRDs, by name, that may be replaced although stored objects lose data by it. */
  readonly acceptedLosses?: readonly string[];
  /** Whether the controller runs it, and so stays to do what the Plan's stand-ins ask. @default false */
  readonly resident?: boolean;
  /** Shows what is about to happen, and throws unless the user agrees. */
  confirm(question: string): Promise<void>;
}
