import type { IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import type { Finding } from '../../core/finding';
import { nearestRelease } from '../../core/releases';
import { validated } from '../base/resolved-options';
import { SECTIONS } from '../registry';
import { type UpstreamRelease, releaseNamedBy } from '../release';
import { releaseError } from '../release/model';
import { stackSchema } from './schema';

/** The stack's `release`, if it names one. Only now is it known which line's options the stack may use. */
export function checkedRelease(scope: IConstruct, id: string, options: StackOptions): UpstreamRelease | undefined {
  const release = releaseNamedBy(options);
  if (!release) return undefined;
  if (options.version !== undefined && options.version !== release.version) {
    const message = `is ${options.version}, but the release is ${release.version}`;
    throw releaseError(message, 'Remove it: a release gives the version itself.', 'version');
  }
  validated(scope, id, stackSchema, { ...options, version: nearestRelease(release.version) });
  return release;
}

export function warningsOf(release: UpstreamRelease | undefined, options: StackOptions, path: string): Finding[] {
  if (!release) return [];
  const { releaseWarnings } = require('../release/report') as typeof import('../release/report');
  return releaseWarnings(
    release,
    options,
    SECTIONS.map(({ definition }) => definition),
    path,
  );
}
