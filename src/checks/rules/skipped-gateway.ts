import type { Subject } from '../../core/check';
import { displayName } from '../../core/manifest';
import { remedyForSkipped, SKIPPED_GATEWAY } from '../lib/gateway-controllers';
import { skippedGateways } from '../lib/skipped-gateways';
import type { BuiltInCheck } from '../built-in-check';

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
    for (const { gateway, policies, controller, inferred, seenWhole, certain, component } of skippedGateways(
      input,
    ).values()) {
      const others = policies.length > 1 ? ` and ${policies.length - 1} more` : '';
      const lost = `${displayName((policies[0] as Subject).manifest)}${others}`;
      report(gateway, {
        field: ['spec', 'gatewayClassName'],
        severity: certain ? 'error' : 'warning',
        message:
          `its controller is ${inferred ? 'presumably ' : ''}${controller}, which Kuadrant skips` +
          `${seenWhole ? '' : ' unless it is told of it'}, so it would not enforce ${lost}`,
        remedy: remedyForSkipped(controller, component),
      });
    }
  },
};
