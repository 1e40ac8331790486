import { Phase, phaseSlug } from '../../core/phase';
import type { Plan, PlanObject } from '../../core/plan';

/** The objects of one file. */
export interface ManifestFile {
  /** Such as `20-operators.yaml`. */
  readonly name: string;
  readonly phase: Phase;
  /** Set on a tenant's own file. */
  readonly tenant?: string;
  /** In the Plan's order, and never empty. */
  readonly objects: readonly PlanObject[];
}

/**
 * Divides a Plan into files, sorted by name, which is apply order. A phase is one file, except the first, where a
 * component's CRDs have their own so that a change can be reviewed, and the last, where each tenant has its own.
 */
export function layout(plan: Plan): ManifestFile[] {
  const componentNames = new Map(plan.components.map(({ id, name }) => [id, name]));
  const stemOf = ({ phase, manifest, component, tenant }: PlanObject): string => {
    if (phase === Phase.POLICIES && tenant) return `${phase}1-tenant-${tenant}`;
    if (phase !== Phase.CRDS) return phaseSlug(phase);
    if (manifest.kind === 'Namespace') return '00-namespaces';
    const owner = component && componentNames.get(component);
    return owner ? `01-crds-${owner}` : '02-crds';
  };

  const files = new Map<string, ManifestFile & { objects: PlanObject[] }>();
  for (const object of plan.objects) {
    const stem = stemOf(object);
    const { phase, tenant } = object;
    const file = files.get(stem);
    if (file) file.objects.push(object);
    else
      files.set(stem, { name: `${stem}.yaml`, phase, ...(phase === Phase.POLICIES && { tenant }), objects: [object] });
  }
  return [...files.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
