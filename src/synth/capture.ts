import type { App } from 'cdk8s';
import { UmbrellaError } from '../core/finding';
import { slot } from '../core/protocol';

const capture = slot<((app: App) => void) & { readonly checksVersions?: true }>('capture');

// A command refuses a copy of this package that is too new for it. The first release did not, and would pass over
// what this copy's constructs ask of it, so here the copy refuses the command.
if (capture.value && !capture.value.checksVersions) {
  throw new UmbrellaError(
    "This umbrella command is older than the app's copy of cdk8s-umbrella, and cannot synthesize it.\n  Run the app's own command: `npx umbrella` in its folder.",
  );
}

/** From now on, an app that asks to be synthesized is handed to the command, which is running it as its SOURCE. */
export function captureApps(take: (app: App) => void): void {
  capture.value = Object.assign((app: App) => take(app), { checksVersions: true as const });
}

/** Hands an app to the command, and says whether there was one to take it. */
export function handOver(app: App): boolean {
  capture.value?.(app);
  return capture.value !== undefined;
}
