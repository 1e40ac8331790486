/** When an object is applied. A phase starts once the one before it is healthy; removal runs backwards. */
export enum Phase {
  /** Namespaces and CRDs. */
  CRDS = 0,
  /** RBAC and configuration. */
  CONFIG = 1,
  /** The operators that kuadrant-operator depends on. */
  OPERATORS = 2,
  /** Authorino, Limitador and your own workloads. */
  WORKLOADS = 3,
  /** kuadrant-operator. */
  KUADRANT_OPERATOR = 4,
  /** mcp-gateway and trustee-operator. */
  EXTENSIONS = 5,
  /** The Kuadrant resource. */
  KUADRANT = 6,
  /** Gateways, routes, policies and tenants. */
  POLICIES = 7,
}

/** Every phase, in apply order. */
export const PHASES: readonly Phase[] = Object.values(Phase).filter((value) => typeof value === 'number');

/** Whether the workloads that a component has in a phase are operators. */
export function isOperatorPhase(phase: Phase): boolean {
  return [Phase.OPERATORS, Phase.KUADRANT_OPERATOR, Phase.EXTENSIONS].includes(phase);
}

/** A phase's name in file, chart and object names, such as `kuadrant-operator`. */
export function phaseName(phase: Phase): string {
  return Phase[phase].toLowerCase().replaceAll('_', '-');
}

/** A name that sorts in apply order, such as `40-kuadrant-operator`. */
export function phaseSlug(phase: Phase): string {
  return `${phase}0-${phaseName(phase)}`;
}
