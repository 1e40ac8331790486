import type { ControlPlaneTraits } from '../../core/control-plane';
import type { Manifest } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import type { Live } from '../objects';

/** The stack's operator that deploys others, if it has one. */
export function controlPlaneOf({
  components,
}: Plan): (ControlPlaneTraits & { readonly namespace: string }) | undefined {
  const found = components.find(({ controlPlane }) => controlPlane);
  return found?.controlPlane && { ...found.controlPlane, namespace: found.namespace };
}

/** Whether that operator applies this object too. */
export function isControlPlanes(plan: Plan, { kind, metadata }: Manifest): boolean {
  const plane = controlPlaneOf(plan);
  return (
    plane !== undefined &&
    plane.kinds.includes(kind) &&
    (metadata.namespace ?? plane.namespace) === plane.namespace &&
    plane.namePrefixes.some((prefix) => metadata.name.startsWith(prefix))
  );
}

/** Whether it has done so, and the object would stay whole without our fields. */
export function hasTakenOver(plan: Plan, live: Live): boolean {
  const writers = isControlPlanes(plan, live) ? (live.metadata.managedFields ?? []) : [];
  return writers.some(({ manager, operation }) => manager === controlPlaneOf(plan)?.manager && operation === 'Apply');
}
