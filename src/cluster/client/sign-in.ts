/** What every way of signing in takes and gives. */
import type { Environment } from './kubeconfig';

export interface Credentials {
  /** The value of the Authorization header. */
  readonly authorization?: string;
  readonly cert?: string;
  readonly key?: string;
  /** When to get them again, in milliseconds since 1970. */
  readonly expires: number;
}

export interface SignInOptions {
  readonly env: Environment;
  /** Whether an exec plugin may use this process's terminal. */
  readonly terminal: boolean;
  /** Takes what an exec plugin says when it has no terminal. */
  readonly print: (text: string) => void;
  /** Ends an exec plugin that is still running. */
  readonly signal: AbortSignal;
}
