import { UmbrellaError } from '../../core/finding';

/** A run was stopped before it changed anything, since nobody had agreed to what it removes. */
export class UnconfirmedRemovalError extends UmbrellaError {
  /** @param doubts what would go, and why that may be a mistake. */
  constructor(readonly doubts: string) {
    super(`${doubts}\n  Nothing was written. If you mean it, add --yes, or give synthesize the option allowRemovals.`);
    this.name = 'UnconfirmedRemovalError';
  }
}
