import type { Plan, PlanObject } from '../../core/plan';
import { GENERATED_HEADER } from '../yaml';
import { toYaml, toYamlStream } from '../yaml/emit';
import { layout, type ManifestFile } from '../yaml/layout';

export function documentsText(documents: Iterable<object>): string {
  return GENERATED_HEADER + toYamlStream(documents);
}

/** A `kustomization.yaml`. Without `fifo`, Kustomize would sort the objects by kind. */
export function kustomizationText(resources: readonly string[]): string {
  const apiVersion = 'kustomize.config.k8s.io/v1beta1';
  return GENERATED_HEADER + toYaml({ apiVersion, kind: 'Kustomization', sortOptions: { order: 'fifo' }, resources });
}

/** The YAML format's files less the tenants, and each tenant's objects, whatever their phase. */
export function splitTenants(plan: Plan): { files: ManifestFile[]; tenants: Map<string, PlanObject[]> } {
  const shared: PlanObject[] = [];
  const tenants = new Map<string, PlanObject[]>();
  for (const object of plan.objects) {
    if (object.tenant === undefined) shared.push(object);
    else if (tenants.has(object.tenant)) tenants.get(object.tenant)?.push(object);
    else tenants.set(object.tenant, [object]);
  }
  return { files: layout({ ...plan, objects: shared }), tenants };
}
