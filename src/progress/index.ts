/** Long steps that never yield, and so have to say for themselves how far they are. */
export type Step = 'building' | 'reading' | 'checking';

/** Told of each tenant or other component that is built, each object that is read, and each check that starts. */
export type Observer = (step: Step) => void;

// A registered symbol, since the command and the user's app may each have their own copy of this package.
const PROGRESS = Symbol.for('cdk8s-umbrella.progress');
const state = ((globalThis as { [PROGRESS]?: { observer?: Observer } })[PROGRESS] ??= {});

export function advance(step: Step): void {
  state.observer?.(step);
}

/** Sets the one observer, or removes it. */
export function observe(observer: Observer | undefined): void {
  state.observer = observer;
}
