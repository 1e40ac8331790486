import type { App } from 'cdk8s';

// A registered symbol, since the command and the user's app may each have their own copy of this package.
const CAPTURE = Symbol.for('cdk8s-umbrella.capture');
const holder = globalThis as { [CAPTURE]?: (app: App) => void };

/** From now on, an app that asks to be synthesized is handed to the command, which is running it as its SOURCE. */
export function captureApps(take: (app: App) => void): void {
  holder[CAPTURE] = take;
}

/** Hands an app to the command, and says whether there was one to take it. */
export function handOver(app: App): boolean {
  holder[CAPTURE]?.(app);
  return holder[CAPTURE] !== undefined;
}
