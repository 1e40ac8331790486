import type { Inventory } from '../../checks/inventory';
import { apps } from '../../checks/lib/kinds';
import { backends, parents, type Reference, reference, targets } from '../../checks/lib/references';

const AUTOSCALER = { group: 'autoscaling', kind: 'HorizontalPodAutoscaler' };

/** What each policy, route and autoscaler points at, under the verb that says how. */
export function referencesByVerb(input: Inventory): Record<string, readonly Reference[]> {
  return {
    targets: [...targets(input).values()],
    'attaches to': parents(input),
    'routes to': backends(input),
    scales: input.ofKind(AUTOSCALER).flatMap((from) => reference(from, ['spec', 'scaleTargetRef'], apps('Deployment'))),
  };
}
