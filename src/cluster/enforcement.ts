import { healthRules } from '../core/health-rules';
import { displayName, identityOf } from '../core/manifest';
import { refused } from './client/transport';
import { inParallel } from './collections';
import { conditionOf } from './objects';
import { healthOf } from './rollout/health';
import type { Session } from './session';

/** The policies of the whole cluster, whoever applied them. */
export interface Enforcement {
  readonly total: number;
  /** Those that more specific ones replace on every route, which is no fault. */
  readonly overridden: number;
  readonly notEnforced: readonly { readonly object: string; readonly inStack: boolean; readonly reason: string }[];
  /** The kinds that the user may not list in all namespaces. */
  readonly unreadable: readonly string[];
}

/** A policy is any kind that a component judges by this condition. */
const ENFORCED = 'Enforced';

/** Undefined when no component of the stack has policies. */
export async function enforcement({ cluster, plan }: Session): Promise<Enforcement | undefined> {
  const rules = healthRules(plan).filter(({ conditions }) => conditions.some(({ type }) => type === ENFORCED));
  if (rules.length === 0) return undefined;
  const lists = await inParallel(rules, cluster.concurrency, ({ group, version, kind }) =>
    cluster.list({ apiVersion: `${group}/${version}`, kind }).catch((error: unknown) => {
      if (refused(error, 403)) return undefined;
      throw error;
    }),
  );
  const own = new Set(plan.objects.map(({ manifest }) => identityOf(manifest)));
  const policies = lists.flatMap((list) => list ?? []).map((live) => ({ live, ...healthOf(live, rules) }));
  return {
    total: policies.length,
    overridden: policies.filter(
      ({ live, state }) => state === 'healthy' && conditionOf(live, ENFORCED)?.status !== 'True',
    ).length,
    notEnforced: policies
      .filter(({ state }) => state !== 'healthy')
      .map(({ live, detail = '' }) => ({
        object: displayName(live),
        inStack: own.has(identityOf(live)),
        reason: detail,
      })),
    unreadable: rules.filter((_rule, index) => !lists[index]).map(({ kind }) => kind),
  };
}
