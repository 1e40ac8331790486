import type { HealthRule } from '../../core/plan';

/** An entry of a Kustomization's `healthCheckExprs`. */
export interface HealthExpression {
  readonly apiVersion: string;
  readonly kind: string;
  readonly current: string;
  readonly failed?: string;
}

const FRESH = '(!has(c.observedGeneration) || c.observedGeneration == metadata.generation)';
const quote = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

const falseFor = (reasons: readonly string[]): string =>
  `c.status == 'False' && has(c.reason) && c.reason in [${reasons.map(quote).join(', ')}]`;

// `exists`, since `filter(...).all(...)` is true of a condition that is not there yet.
const condition = (type: string, test: string): string =>
  `has(status.conditions) && status.conditions.exists(c, c.type == ${quote(type)} && ${FRESH} && ${test})`;

/** A health rule in CEL. Flux itself waits while there is no status, or `status.observedGeneration` is behind. */
export function healthExpression({ group, version, kind, conditions, readyField }: HealthRule): HealthExpression {
  const current = conditions.map(({ type, tolerated }) =>
    condition(type, tolerated?.length ? `(c.status == 'True' || ${falseFor(tolerated)})` : "c.status == 'True'"),
  );
  if (readyField) current.push(`has(status.${readyField}) && status.${readyField} == true`);
  const failed = conditions.flatMap(({ type, failed }) => (failed?.length ? [condition(type, falseFor(failed))] : []));
  return {
    apiVersion: group ? `${group}/${version}` : version,
    kind,
    current: current.join('\n&& ') || 'true',
    ...(failed.length ? { failed: failed.join('\n|| ') } : {}),
  };
}

/**
 * A claim may stay Pending until its first pod, which may be in a later phase or a CronJob. A pod that mounts it waits
 * for it anyway. Moving the claim to that pod's Kustomization instead would let Flux prune it on the way.
 */
export const CLAIM_HEALTH: HealthExpression = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  current: "status.phase in ['Bound', 'Pending']",
  failed: "status.phase == 'Lost'",
};
