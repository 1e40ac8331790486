import type { App } from 'cdk8s';
import { slot } from '../core/protocol';

const capture = slot<(app: App) => void>('capture');

/** From now on, an app that asks to be synthesized is handed to the command, which is running it as its SOURCE. */
export function captureApps(take: (app: App) => void): void {
  capture.value = take;
}

/** Hands an app to the command, and says whether there was one to take it. */
export function handOver(app: App): boolean {
  capture.value?.(app);
  return capture.value !== undefined;
}
