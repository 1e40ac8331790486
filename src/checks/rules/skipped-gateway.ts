import { GATEWAY_OPERATOR } from '../../apis/gateway-controllers';
import type { Subject } from '../../core/check';
import { dig, displayName } from '../../core/manifest';
import type { Inventory } from '../inventory';
import { type Fields, records, text } from '../lib/fields';
import {
  guardedGateways,
  knownControllers,
  PROVIDERS,
  remedyForSkipped,
  SKIPPED_GATEWAY,
} from '../lib/gateway-controllers';
import { CSV } from '../lib/kinds';
import { distinctPods } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';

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

export const skippedGateway: BuiltInCheck = {
  id: SKIPPED_GATEWAY,
  severity: 'error',
  severityNote: "A warning where the GatewayClass or the operator's environment lies outside the input.",
  summary: 'A Gateway has policies, on itself or on its routes, and Kuadrant does not know its controller.',
  reason:
    'Kuadrant configures only the gateways of Istio and Envoy Gateway, and knows them by the `controllerName` of ' +
    'their class. Any other gateway serves its routes with no authentication and no limits.',
  remedy:
    'On OpenShift, set `openshift: true`. For a renamed controller, add its name to ' +
    '`kuadrantOperator.istioGatewayControllerNames` or `kuadrantOperator.envoyGatewayControllerNames`.',
  run(input, report) {
    const gateways = guardedGateways(input);
    if (gateways.length === 0) return;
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
    for (const { gateway, policies, controller, inferred } of gateways) {
      if (known.has(controller)) continue;
      const others = policies.length > 1 ? ` and ${policies.length - 1} more` : '';
      const lost = `${displayName((policies[0] as Subject).manifest)}${others}`;
      report(gateway, {
        field: ['spec', 'gatewayClassName'],
        severity: seenWhole && !inferred ? 'error' : 'warning',
        message:
          `its controller is ${inferred ? 'presumably ' : ''}${controller}, which Kuadrant skips` +
          `${seenWhole ? '' : ' unless it is told of it'}, so it would not enforce ${lost}`,
        remedy: remedyForSkipped(controller, component),
      });
    }
  },
};
