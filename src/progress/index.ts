/** Long steps that never yield, and so have to say for themselves how far they are. */
export type Step = 'building' | 'reading' | 'checking';

/** Told of each tenant or other component that is built, each object that is read, and each check that starts. */
export type Observer = (step: Step) => void;

// An app with its own copy of this package does not see the command's observer, and so builds without a status line.
let current: Observer | undefined;

export function advance(step: Step): void {
  current?.(step);
}

/** Sets the one observer, or removes it. */
export function observe(observer: Observer | undefined): void {
  current = observer;
}
