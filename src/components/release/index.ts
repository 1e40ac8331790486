/**
 * A Kuadrant release that is read from upstream's own files. The built-in components still render, for the nearest
 * built-in release, and what they know of upstream is then replaced by what the files say. See docs/internals/architecture.md.
 */
import type { ReleaseOptions, StackOptions } from '../../../imports/options';
import type { Settings } from '../../values/settings';
import type { UpstreamRelease } from './model';

export type { UpstreamRelease } from './model';

/** Every component asks, several times. A stack has its own copy of the options, so a new stack reads afresh. */
const known = new WeakMap<ReleaseOptions, UpstreamRelease>();

/** The release that the options name, if they name one. Throws an `OptionsError` when it cannot be used. */
export function releaseNamedBy({ release, vendorDir }: StackOptions): UpstreamRelease | undefined {
  // An empty section sets nothing, here as everywhere.
  if (!release || Object.values(release).every((value) => value === undefined)) return undefined;
  const found = known.get(release) ?? (require('./read') as typeof import('./read')).readRelease(release, vendorDir);
  known.set(release, found);
  return found;
}

export function releaseIn(stack: Settings<StackOptions>): UpstreamRelease | undefined {
  const release = stack.atSynthesis('release');
  return release && releaseNamedBy({ release, vendorDir: stack.atSynthesis('vendorDir') });
}
