import { UmbrellaError } from '../../core/finding';
import { isClusterScoped } from '../../core/kinds';
import { dig, groupOf, type Manifest } from '../../core/manifest';
import { isOperatorPhase, Phase } from '../../core/phase';
import type { Plan, PlanComponent, PlanObject } from '../../core/plan';

/** A Plan's objects, by who applies them. */
export interface Contents {
  readonly operators: readonly PlanComponent[];
  readonly bundled: readonly PlanObject[];
  /** A bundle cannot hold them: they have namespaces, hooks and an order of their own. */
  readonly addons: readonly PlanObject[];
  /** Namespaces and configuration, which the operators may need to start. */
  readonly before: readonly PlanObject[];
  readonly after: readonly PlanObject[];
}

// Of what a bundle may hold, the kinds that every OLM release installs on any cluster. A NetworkPolicy needs a recent
// release, and a monitor would fail the whole install where its CRD is absent.
const BUNDLED_KINDS = new Set([
  ...['CustomResourceDefinition', 'Deployment', 'ServiceAccount', 'Service', 'ConfigMap', 'PodDisruptionBudget'],
  ...['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'],
]);

export const isOperator = ({ manifest, phase, component }: PlanObject): boolean =>
  component !== undefined && manifest.kind === 'Deployment' && isOperatorPhase(phase);

export const isCrd = ({ kind }: Manifest): boolean => kind === 'CustomResourceDefinition';

export function divide(plan: Plan): Contents {
  const deployments = plan.objects.filter((it) => isOperator(it) && it.manifest.metadata.namespace === plan.namespace);
  if (deployments.length === 0) {
    throw new UmbrellaError(
      `${plan.name}: the stack has no operator, so there is nothing to put in an OLM bundle.\n` +
        '  Enable an operator, or use --format yaml.',
    );
  }

  const ids = new Set(deployments.map(({ component }) => component));
  const fits = ({ manifest, phase, component }: PlanObject) =>
    ids.has(component) &&
    BUNDLED_KINDS.has(manifest.kind) &&
    (phase <= Phase.CONFIG || isOperatorPhase(phase)) &&
    (isClusterScoped(manifest) || manifest.metadata.namespace === plan.namespace);
  const bundled = plan.objects.filter(fits);

  const crds = bundled.map(({ manifest }) => manifest).filter(isCrd);
  const owned = new Set(crds.map(({ spec }) => `${dig(spec, 'group')}/${dig(spec, 'names', 'kind')}`));
  const isEarly = ({ manifest, phase, tenant }: PlanObject) =>
    phase <= Phase.CONFIG && !tenant && !owned.has(`${groupOf(manifest.apiVersion)}/${manifest.kind}`);
  const rest = plan.objects.filter((object) => !fits(object) && !object.addon);
  return {
    operators: plan.components.filter(({ id }) => ids.has(id)),
    bundled,
    addons: plan.objects.filter(({ addon }) => addon),
    before: rest.filter(isEarly),
    after: rest.filter((object) => !isEarly(object)),
  };
}
