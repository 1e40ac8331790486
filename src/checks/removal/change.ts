import type { Manifest } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { Inventory } from '../inventory';

/** An object of a stack. Its manifest may hold no more than its identity, but a whole one gives better answers. */
export interface StackObject {
  readonly manifest: Manifest;
  /** The name of the component that made it. Absent on the user's own objects. */
  readonly component?: string;
  readonly tenant?: string;
  /** Whether that component is an add-on. */
  readonly ofAddon?: boolean;
}

/** One step from a stack to its next version, in a cluster or in an output folder. */
export interface StackChange {
  readonly before: readonly StackObject[];
  readonly after: readonly StackObject[];
  /** Those of `before` that get deleted. An object that leaves the stack and is kept is not among them. */
  readonly removed: readonly StackObject[];
  /** The new Plan's `emptyInputs`. */
  readonly emptyInputs?: readonly string[];
}

export function stackObjectsOf({ objects, components }: Plan): StackObject[] {
  const byId = new Map(components.map((component) => [component.id, component]));
  return objects.map(({ manifest, component, tenant }) => ({
    manifest,
    component: byId.get(component ?? '')?.name,
    tenant,
    ofAddon: byId.get(component ?? '')?.addon !== undefined,
  }));
}

/** Manifests in the form that the checks' helpers read. */
export function indexed(manifests: readonly Manifest[], version?: string): Inventory {
  return new Inventory(
    manifests.map((manifest) => ({ manifest, location: {} })),
    { version },
  );
}
