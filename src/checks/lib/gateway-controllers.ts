import { GATEWAY_PROVIDERS, OPENSHIFT_GATEWAY_CONTROLLER } from '../../apis/gateway-controllers';
import type { Subject } from '../../core/check';
import { isKind } from '../../core/manifest';
import type { PlanComponent } from '../../core/plan';
import type { Inventory } from '../inventory';
import { append, records, specOf, text } from './fields';
import { AUTH_POLICY, extensions, GATEWAY, GATEWAY_CLASS, LIMIT_POLICIES, ROUTES } from './kinds';
import { parentsOf, resolve, targets } from './references';

/** The id of the finding, in checks and in preflight alike, so that one exemption serves both. */
export const SKIPPED_GATEWAY = 'skipped-gateway';

/** The policies that a gateway enforces. DNS and TLS policies work with any controller. */
export const TRAFFIC_POLICIES = [AUTH_POLICY, extensions('OIDCPolicy'), ...LIMIT_POLICIES];

export const PROVIDERS = Object.values(GATEWAY_PROVIDERS);

/** The class that OpenShift's manual has every user create, often outside the repository. */
const OPENSHIFT_CLASS = 'openshift-default';

/** A Gateway that has policies, on itself or on its routes. */
export interface GuardedGateway {
  readonly gateway: Subject;
  readonly policies: readonly Subject[];
  readonly controller: string;
  /** Whether the controller is only inferred from the name of a class that is not in the input. */
  readonly inferred: boolean;
}

/** The names in a list with commas, as the operator reads it. */
export function namesIn(list: string | undefined): string[] {
  return (list ?? '').split(',').flatMap((name) => name.trim() || []);
}

/** The controllers whose gateways an operator with these variables configures. */
export function knownControllers(valueOf: (variable: string) => string | undefined): Set<string> {
  return new Set(PROVIDERS.flatMap(({ controller, variable }) => [controller, ...namesIn(valueOf(variable))]));
}

/** The Gateways with policies whose controller the input shows. */
export function guardedGateways(input: Inventory): GuardedGateway[] {
  if (input.ofKind(GATEWAY).length === 0) return [];
  const attached = new Map<Subject, Subject[]>();
  for (const policy of input.ofKinds(TRAFFIC_POLICIES)) {
    const reference = targets(input).get(policy);
    const target = reference && resolve(input, reference);
    if (!target) continue;
    const isRoute = ROUTES.some((kind) => isKind(target.manifest, kind));
    for (const parent of new Set(isRoute ? parentsOf(target).map((each) => resolve(input, each)) : [target])) {
      if (parent && isKind(parent.manifest, GATEWAY)) append(attached, parent, policy);
    }
  }
  return [...attached].flatMap(([gateway, policies]) => {
    const className = text(specOf(gateway).gatewayClassName) ?? '';
    const found = input.find(GATEWAY_CLASS, undefined, className);
    const byName = className === OPENSHIFT_CLASS ? OPENSHIFT_GATEWAY_CONTROLLER : undefined;
    const controller = found ? text(specOf(found).controllerName) : byName;
    return controller ? { gateway, policies, controller, inferred: !found } : [];
  });
}

/** @param operator the component that makes the operator, if the stack has one. */
export function remedyForSkipped(controller: string, operator: PlanComponent | undefined): string {
  const { istio, envoyGateway } = GATEWAY_PROVIDERS;
  // A variable in the `env` option replaces the one that the other options make.
  const byOption = ({ variable }: { variable: string }) =>
    operator !== undefined && !records(operator.options.env).some(({ name }) => name === variable);
  const place = (provider: (typeof PROVIDERS)[number]) =>
    byOption(provider) ? provider.option.join('.') : `the operator's variable ${provider.variable}`;
  const olm = operator ? '' : " Under OLM, variables are set in the Subscription's spec.config.env.";
  if (controller === OPENSHIFT_GATEWAY_CONTROLLER) {
    return byOption(istio) ? 'Set openshift: true in the stack.' : `Add ${controller} to ${place(istio)}.${olm}`;
  }
  return (
    `If that controller is ${istio.name} under another name, add the name to ${place(istio)}; if it is ` +
    `${envoyGateway.name}, to ${place(envoyGateway)}.${olm} No other kind of gateway can enforce these policies.`
  );
}
