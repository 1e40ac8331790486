import { GATEWAY_OPERATOR } from '../../apis/gateway-controllers';
import type { Subject } from '../../core/check';
import { dig } from '../../core/manifest';
import type { PlanComponent } from '../../core/plan';
import type { Inventory } from '../inventory';
import { type Fields, once, records, text } from './fields';
import { type GuardedGateway, guardedGateways, knownControllers, PROVIDERS } from './gateway-controllers';
import { CSV } from './kinds';
import { distinctPods } from './workloads';

const SUBSCRIPTION = { group: CSV.group, kind: 'Subscription' };

function operatorIn(input: Inventory): { subject: Subject; container: Fields } | undefined {
  for (const { subject, spec } of distinctPods(input)) {
    const container = records(spec.containers).find(({ env }) =>
      records(env).some(({ name }) => name === GATEWAY_OPERATOR.variable),
    );
    if (container) return { subject, container };
  }
  return undefined;
}

/** A Gateway with policies, whose controller the operator is not known to have been told of. */
export interface SkippedGateway extends GuardedGateway {
  /** Whether the input shows the operator's whole environment. */
  readonly seenWhole: boolean;
  /** Whether the input shows both that and the Gateway's class. */
  readonly certain: boolean;
  /** The component that makes the operator, if the stack has one. */
  readonly component?: PlanComponent;
}

export const skippedGateways = once((input: Inventory): ReadonlyMap<Subject, SkippedGateway> => {
  const gateways = guardedGateways(input);
  if (gateways.length === 0) return new Map();
  const operator = operatorIn(input);
  const env = [
    ...records(operator?.container.env),
    ...input.ofKind(SUBSCRIPTION).flatMap(({ manifest }) => records(dig(manifest, 'spec', 'config', 'env'))),
  ];
  const entry = (variable: string) => env.findLast(({ name }) => name === variable);
  const known = knownControllers((variable) => text(entry(variable)?.value));
  const seenWhole =
    operator !== undefined &&
    operator.subject.manifest.kind !== CSV.kind &&
    !operator.container.envFrom &&
    !PROVIDERS.some(({ variable }) => entry(variable)?.valueFrom);
  const component = input.plan?.components.find(({ id }) => id === operator?.subject.component);
  return new Map(
    gateways
      .filter(({ controller }) => !known.has(controller))
      .map((each) => [each.gateway, { ...each, seenWhole, certain: seenWhole && !each.inferred, component }]),
  );
});
