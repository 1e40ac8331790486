/** Options of kuadrant-operator that a release would not read. Setting one must not pass in silence. */
import type { KuadrantOperatorOptions } from '../../../imports/options';
import { dig } from '../../core/manifest';
import { atLeast } from '../../core/releases';
import type { Settings } from '../../values/settings';
import type { Context } from '../base/context';
import { hasValue } from '../base/server';
import { RELATED } from '../kuadrant-operator/env';
import { type UpstreamRelease, type ReleasedOperator, variableOf } from './model';

/** These came with 1.4, the oldest built-in line, so their schemas do not say it. */
const SINCE_1_4 = [
  ['otel'],
  ['dnsDefaultTtl'],
  ['dnsDefaultLoadBalancedTtl'],
  ['services', 'tracing', 'timeout'],
] as const;

export function refuseUnread(release: UpstreamRelease, context: Context<never>): void {
  const options = context.options as Settings<KuadrantOperatorOptions>;
  const { deployment } = release.operators[0] as ReleasedOperator;
  for (const [key, suffix] of RELATED) {
    if (variableOf(deployment, `RELATED_IMAGE_${suffix}`) !== undefined) continue;
    options.refuse(
      hasValue(options.section('relatedImages').fixed(key)),
      `relatedImages.${key}`,
      `Kuadrant ${release.version} has no variable RELATED_IMAGE_${suffix}, so this would have no effect`,
      'Remove it. containerRegistry moves every image of the release.',
    );
  }
  for (const [key, ...rest] of atLeast(release.version, '1.4') ? [] : SINCE_1_4) {
    options.refuse(
      hasValue(dig(options.fixed(key), ...rest)),
      [key, ...rest].join('.'),
      `was added in Kuadrant 1.4.0, and the release is ${release.version}`,
      'Remove it, or use a later release.',
    );
  }
}
