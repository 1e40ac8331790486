import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { UmbrellaError } from '../../core/finding';
import type { Phase } from '../../core/phase';
import type { Part } from '../../tree/definition';
import { mark } from '../../tree/marks';
import { Resource, type ResourceProps } from '../../tree/resource';
import { hostOf } from './cluster';

/** The one of a component's objects that is of a kind, and of a name if one is given. */
export function onlyObject(component: Construct, objects: readonly Resource[], kind: string, name?: string): Resource {
  const found = objects.filter((object) => object.kind === kind && (name ?? object.name) === object.name);
  if (found[0] && found.length === 1) return found[0];
  const known = (found.length > 0 ? found : objects).map((object) => `${object.kind} ${object.name}`);
  const problem = found.length > 0 ? `several of kind ${kind}: name one of` : `no ${kind} ${name ?? 'object'}. It has`;
  throw new UmbrellaError(`${component.node.path} has ${problem} ${known.join(', ')}.`);
}

/** A component's objects in the tree: below it, or in a stack in the charts of their phases. */
export class Placement {
  #objects = new Map<string, Resource>();
  #scopes: Partial<Record<Phase, Construct>> = {};
  #handedOut?: Set<Resource>;

  constructor(private readonly component: Construct) {}

  /** In the order of their phases. */
  get objects(): Resource[] {
    return [...this.#objects.values()];
  }

  /** Notes that the app has asked for an object, and so may have patched it. */
  handOut(object: Resource): Resource {
    (this.#handedOut ??= new Set()).add(object);
    return object;
  }

  /** Makes the objects those of a rendering. One that stays keeps its metadata and its patches. */
  update(parts: readonly Part[]): void {
    const before = this.#objects;
    const after = new Map<string, Resource>();
    for (const { id, phase, manifest, when = true } of parts.toSorted((a, b) => a.phase - b.phase)) {
      if (when !== true) continue;
      const known = before.get(id);
      known?.replaceBody(manifest as ResourceProps);
      after.set(id, known ?? this.#create(id, phase, manifest as ResourceProps));
    }
    for (const [id, object] of before) if (!after.has(id)) this.#remove(object);
    this.#objects = after;
    mark(this.component, { objects: this.objects });
  }

  #create(id: string, phase: Phase, manifest: ResourceProps): Resource {
    const object = new Resource((this.#scopes[phase] ??= this.#scopeFor(phase)), id, manifest);
    mark(object, { phase, owner: { construct: this.component, part: id } });
    return object;
  }

  #scopeFor(phase: Phase): Construct {
    const { component } = this;
    const host = hostOf(component);
    if (host) return host.groupFor(component, phase);
    if (component.node.scopes.some((scope) => Chart.isChart(scope))) return component;
    return component.node.tryFindChild('Default') ?? new Chart(component, 'Default');
  }

  #remove(object: Resource): void {
    if (this.#handedOut?.has(object)) {
      throw new UmbrellaError(
        `${this.component.node.path}: the app uses its ${object.kind} ${object.name}, but a construct that was made later takes that object over.\n  Take the object from the component that brings it, such as the stack's own.`,
      );
    }
    object.node.scope?.node.tryRemoveChild(object.node.id);
  }
}
