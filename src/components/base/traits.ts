import { CRDS } from '../../../imports/crds';
import type { ComponentTraits, HealthCondition, HealthRule, Requirement } from '../../core/plan';
import { atLeast } from '../../core/releases';

/** The names of our CRDs for these kinds. */
export function crdsOf(...kinds: string[]): string[] {
  return CRDS.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name);
}

/** Those of our CRDs, by name, that a release of Kuadrant has. */
export function crdsIn(release: string, names: readonly string[]): string[] {
  return CRDS.filter(({ name, addedIn = release }) => names.includes(name) && atLeast(release, addedIn)).map(
    ({ name }) => name,
  );
}

/** Health rules for some of our kinds. */
export function healthOf(
  kinds: readonly string[],
  conditions: readonly HealthCondition[] = [{ type: 'Ready' }],
): HealthRule[] {
  return CRDS.filter(({ kind }) => kinds.includes(kind)).map(({ group, kind, versions }) => ({
    group,
    kind,
    version: versions[0] as string,
    conditions,
  }));
}

/** What rules out each operator of Kuadrant's. */
export const SELF_MANAGED_KUADRANT: ComponentTraits['conflicts'] = [
  {
    crd: 'kuadrantcontrolplanes.kuadrant.io',
    reason:
      'belongs to a newer Kuadrant, whose KuadrantControlPlane deploys the other operators itself and would fight over them',
    remedy:
      'Keep managing that Kuadrant with its own installer. If it is gone and only this CRD is left, delete the CRD.',
  },
];

/** The remedy for a missing API that any of these presets brings. */
export function addPreset(...names: string[]): string {
  return `Add ${names.map((name) => `{ name: ${name} }`).join(' or ')} to addons, and run \`umbrella vendor\`.`;
}

export function gatewayApi(...plurals: string[]): Requirement {
  return {
    name: 'Gateway API',
    anyOf: [
      ['gatewayclasses', 'gateways', 'httproutes', ...plurals].map((name) => `${name}.gateway.networking.k8s.io`),
    ],
    remedy: `${addPreset('gateway-api')} Or install the standard channel of Gateway API, 1.1 or later.`,
  };
}
