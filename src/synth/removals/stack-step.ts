import {
  removalWarnings,
  type StackChange,
  type StackObject,
  stackObjectsOf,
  TRAFFIC_KINDS,
} from '../../checks/removal';
import { asRelease, crossingTo, crossingWarnings, leadOf, targetOf } from '../../checks/upgrade/crossing';
import type { Finding } from '../../core/finding';
import { identityOf, isKind, type Manifest } from '../../core/manifest';
import type { Plan, PlanComponent } from '../../core/plan';
import type { Change } from '../output/folder';
import { type FileObject, objectsOfFile, releaseOfChart, type Surroundings, tenantOfFile } from './file-objects';

const idOf = ({ manifest }: StackObject): string => identityOf(manifest);
const carriesTraffic = ({ manifest }: StackObject): boolean => TRAFFIC_KINDS.some((kind) => isKind(manifest, kind));

/**
 * The step from one stack's earlier output to its new one. Only the files that change are read: whatever else the
 * Plan holds was there before.
 */
export class StackStep {
  /** Whether a file that was there is replaced or removed. */
  overwrites = false;
  /** The release of Kuadrant that the earlier output installs, once a file that changes has shown it. */
  private release?: string;
  private readonly lead?: PlanComponent;
  private readonly left = new Map<string, FileObject>();
  private readonly arrived = new Set<string>();
  /** The earlier manifests of routes and policies, which may have changed in place. */
  private readonly traffic = new Map<string, Manifest>();
  private readonly tenants = { earlier: new Set<string>(), added: new Set<string>() };

  /** @param plans what takes the earlier output's place, which is a whole fleet where a lone stack becomes one. */
  constructor(
    private readonly plans: readonly Plan[],
    private readonly surroundings: Surroundings,
  ) {
    this.lead = leadOf(surroundings.plan);
  }

  /** @param change with its path below the stack's folder. */
  see({ path, before, after }: Change): void {
    this.overwrites ||= before !== undefined;
    const tenant = tenantOfFile(path);
    if (tenant) this.tenants[before === undefined ? 'added' : 'earlier'].add(tenant);
    if (tenant && before === undefined) return;
    const read = (text?: string) => new Map(objectsOfFile(path, text, this.surroundings).map((it) => [idOf(it), it]));
    const [old, next] = [read(before), read(after)];
    const { plan } = this.surroundings;
    const { lead } = this;
    if (lead) this.release ??= releaseOfChart({ path, before, after }, plan);
    for (const [id, object] of old) {
      if (lead && object.component === lead.name) this.release ??= asRelease(object.version);
      if (!next.has(id)) this.left.set(id, object);
      if (carriesTraffic(object)) this.traffic.set(id, object.read());
    }
    for (const id of next.keys()) if (!old.has(id)) this.arrived.add(id);
  }

  /** What to know before the new output is deployed, if it is of another line of Kuadrant. */
  lineChange(): Omit<Finding, 'location'>[] {
    const { plan } = this.surroundings;
    const crossing = crossingTo(plan, this.release);
    return crossing ? crossingWarnings(plan, crossing) : [];
  }

  conclude(): { change: StackChange; warnings: Finding[] } {
    const emptyInputs = this.plans.flatMap((plan) => plan.emptyInputs ?? (plan.objects.length > 0 ? [] : 'the stack'));
    if (this.left.size + this.traffic.size === 0) {
      return { change: { before: [], after: [], removed: [], emptyInputs }, warnings: [] };
    }
    const after = this.plans.flatMap(stackObjectsOf);
    const gone = this.gone(after);
    const isNew = (object: StackObject): boolean =>
      object.tenant && this.tenants.added.has(object.tenant)
        ? !this.tenants.earlier.has(object.tenant)
        : this.arrived.has(idOf(object)) && !this.left.has(idOf(object));
    const before = [...after.filter((object) => !isNew(object)), ...gone];
    const removed = gone.filter(({ kept }) => !kept);
    const warnings = removalWarnings(
      before.filter(carriesTraffic).map((object) => this.traffic.get(idOf(object)) ?? object.manifest),
      [...after, ...gone.filter(({ kept }) => kept)].filter(carriesTraffic).map(({ manifest }) => manifest),
      targetOf(this.surroundings.plan),
      this.release,
    );
    return { change: { before, after, removed, emptyInputs }, warnings };
  }

  /** What has left a file, and is neither in another nor in the Plan. */
  private gone(after: readonly StackObject[]): FileObject[] {
    const { namespace } = this.surroundings.plan;
    const planned = new Set(after.map(idOf));
    const tenants = new Set(after.map(({ tenant }) => tenant));
    // A label names the program, as in authorino-operator, and the Plan the component that it is part of.
    const components = new Map(
      after.map((it) => [it.manifest.metadata.labels?.['app.kubernetes.io/name'], it.component]),
    );
    const stays = (id: string, { manifest, tenant }: FileObject): boolean =>
      planned.has(id) ||
      this.arrived.has(id) ||
      // An OLM bundle leaves the namespace out, and a Helm release stands for a whole tenant.
      planned.has(
        identityOf({
          ...manifest,
          metadata: { ...manifest.metadata, namespace: manifest.metadata.namespace ?? namespace },
        }),
      ) ||
      (manifest.kind === 'Release' && tenant !== undefined && tenants.has(tenant));
    return [...this.left]
      .filter(([id, object]) => !stays(id, object))
      .map(([, object]) => {
        if (object.ofAddon) return object;
        if (object.component) return { ...object, component: components.get(object.component) ?? object.component };
        const home = object.manifest.metadata.namespace ?? '';
        const tenant = object.tenant ?? (tenants.has(home) || this.tenants.earlier.has(home) ? home : undefined);
        return { ...object, manifest: object.read(), tenant };
      });
  }
}
