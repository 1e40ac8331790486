import { Phase, phaseSlug } from '../../core/phase';
import type { AddonPlace, Plan, PlanObject } from '../../core/plan';
import { stagesOf } from '../../core/stages';

/** The objects of one file. */
export interface ManifestFile {
  /** Such as `20-operators.yaml`. */
  readonly name: string;
  readonly phase: Phase;
  /** Set on a tenant's own file. */
  readonly tenant?: string;
  /** Set on a step of an add-on. */
  readonly addon?: AddonPlace;
  /** In the Plan's order, and never empty. */
  readonly objects: readonly PlanObject[];
}

/**
 * Divides a Plan into files, sorted by name, which is apply order. A phase is one file, except the first, where a
 * component's CRDs have their own so that a change can be reviewed, and the last, where each tenant has its own.
 * Before them all comes a file for each step of each add-on.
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
    if (object.addon) continue;
    const stem = stemOf(object);
    const { phase, tenant } = object;
    const file = files.get(stem);
    if (file) file.objects.push(object);
    else
      files.set(stem, { name: `${stem}.yaml`, phase, ...(phase === Phase.POLICIES && { tenant }), objects: [object] });
  }
  const steps = stagesOf(plan.objects.filter(({ addon }) => addon));
  return [...steps.map(({ slug, ...step }) => ({ name: `${slug}.yaml`, ...step })), ...files.values()].sort((a, b) =>
    a.name < b.name ? -1 : 1,
  );
}
