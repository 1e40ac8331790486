/** What follows for the stack when kuadrant-operator deploys the other operators itself, as it does from 1.6. */
import { CRDS } from '../../../imports/crds';
import type { StackOptions } from '../../../imports/options';
import { Phase } from '../../core/phase';
import type { UpgradeNote } from '../../core/plan';
import type { ComponentDescription, Part } from '../../tree/definition';
import type { Settings } from '../../values/settings';
import type { UpstreamRelease } from './model';
import { DNS_OPERATOR, PORTAL, startsWithAny, UPSTREAM_KINDS } from './programs';

const CONTROL_PLANE = { group: 'kuadrant.io', version: 'v1alpha1', kind: 'KuadrantControlPlane' };

const HANDOVER: UpgradeNote = {
  into: '1.6',
  message:
    'kuadrant-operator takes the other operators over, and runs one pod of each. umbrella apply hands them over and deletes none of them. Helm, Argo CD and Flux delete what has left their manifests, and the operator then makes it again.',
  remedy: 'Under Helm, Argo CD or Flux, first follow the steps in docs/guides/kuadrant-1.6.md of cdk8s-umbrella.',
};

/** The servers' resources need CRDs and operators that are there only once the control plane is. */
export function afterControlPlane(part: Part): Part {
  return part.phase === Phase.WORKLOADS ? { ...part, phase: Phase.EXTENSIONS } : part;
}

export function refuseAbsentChildren({ version, controlPlane }: UpstreamRelease, stack: Settings<StackOptions>): void {
  // Switching off a server is refused under any Kuadrant.
  for (const { section, name } of (controlPlane?.children ?? []).filter(({ operatorKey }) => !operatorKey)) {
    stack.refuse(
      stack.section(section).fixed('enabled') === false,
      `${section}.enabled`,
      `Kuadrant ${version} always deploys ${name}`,
      'Remove it, or stay on a release without a control plane.',
    );
  }
}

export function controlPlaneTraits(
  traits: ComponentDescription,
  { controlPlane }: UpstreamRelease,
): ComponentDescription {
  const { children = [], deploysPortal } = controlPlane ?? {};
  const apis = CRDS.filter(
    ({ name, group }) =>
      children.some(({ crds }) => startsWithAny(name, crds)) || (deploysPortal && group === 'devportal.kuadrant.io'),
  ).map(({ name, group, kind }) => ({ group, kind, crd: name }));
  const isBrought = (name: string): boolean => apis.some(({ crd }) => crd === name);
  const { group, kind } = CONTROL_PLANE;
  const operands = children.map(({ deployment, podLabels }) => ({
    name: deployment,
    namespace: traits.namespace,
    podLabels,
    owner: { group, kind, name: 'default' },
    restricted: false,
  }));
  return {
    ...traits,
    operands: [...(traits.operands ?? []), ...operands],
    health: [...(traits.health ?? []), { ...CONTROL_PLANE, conditions: [{ type: 'Ready' }] }],
    requires: traits.requires?.filter(({ anyOf }) => !anyOf.flat().every(isBrought)),
    // It applies those CRDs first, and only then looks for them.
    detectsAtStart: traits.detectsAtStart?.filter((name) => !isBrought(name)),
    upgradeNotes: [...(traits.upgradeNotes ?? []), HANDOVER],
    controlPlane: {
      resource: { apiVersion: `${group}/${CONTROL_PLANE.version}`, kind, name: 'default' },
      manager: 'kuadrant-operator',
      apis,
      kinds: UPSTREAM_KINDS,
      namePrefixes: [...children.flatMap(({ prefixes }) => prefixes), ...(deploysPortal ? [PORTAL.prefix] : [])],
      deployments: children.map((child) => ({
        name: child.deployment,
        selector: child.selector,
        configMap: child === DNS_OPERATOR ? 'dns-operator-controller-env' : undefined,
      })),
    },
  };
}
