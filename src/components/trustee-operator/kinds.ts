import type { HealthRule } from '../../core/plan';
import { healthOf } from '../base/traits';

export const GROUP = 'confidentialcontainers.org';
export const KINDS = ['KbsConfig', 'TrusteeConfig'];
export const TRUSTEE_CONFIG = { group: GROUP, kind: 'TrusteeConfig' };

/** Neither kind has conditions. */
export function trusteeHealth(): HealthRule[] {
  return healthOf(KINDS, []).map((rule) => ({ ...rule, readyField: 'isReady' }));
}
