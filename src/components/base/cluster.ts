import { Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import type { Phase } from '../../core/phase';

/** What a stack does for the components below it. */
export interface Host {
  readonly options: StackOptions;
  /** Where a component's objects of one phase go. */
  readonly groupFor: (component: Construct, phase: Phase) => Construct;
  /** The chart of one step of an add-on. Those come before the phases, in the order of their ids. */
  readonly addonChart: (id: string) => Construct;
}

/** Whether a construct is still in its app. `tryRemoveChild` leaves the child's own links as they were. */
export function isAttached(construct: IConstruct): boolean {
  const { scope, id } = construct.node;
  return !scope || (scope.node.tryFindChild(id) === construct && isAttached(scope));
}

/** What the components that go to one cluster know of each other. */
export class Cluster {
  host?: Host;
  /** The kuadrant-operator, once there is one, and the namespace of its Kuadrant resource. */
  kuadrant?: { readonly construct: IConstruct; readonly namespace: string };
  /** The options below `custom` that the app has exposed so far. */
  readonly exposed: (readonly string[])[] = [];
  /** Each component, and how to render it again. */
  readonly components = new Map<IConstruct, () => void>();
  readonly #claims = new Map<string, { readonly holder: IConstruct; readonly rank: number }>();
  readonly #displaced = new Set<IConstruct>();

  get kuadrantNamespace(): string | undefined {
    return this.kuadrant && isAttached(this.kuadrant.construct) ? this.kuadrant.namespace : undefined;
  }

  /** Whether the claimant is the one to bring something that may exist only once: the first of the highest rank. */
  claim(key: string, claimant: IConstruct, rank: number): boolean {
    const known = this.#claims.get(key);
    if (known?.holder === claimant) return true;
    if (known && isAttached(known.holder)) {
      if (known.rank >= rank) return false;
      this.#displaced.add(known.holder);
    }
    this.#claims.set(key, { holder: claimant, rank });
    return true;
  }

  holderOf(key: string): IConstruct | undefined {
    return this.#claims.get(key)?.holder;
  }

  /** Renders components again, since something that they follow has come. By default, those that have lost a claim. */
  refresh(components: Iterable<IConstruct> = this.#displaced): void {
    for (const component of [...components]) {
      this.#displaced.delete(component);
      if (isAttached(component)) this.components.get(component)?.();
    }
  }
}

const clusters = new WeakMap<IConstruct, Cluster>();

/** Makes a stack the cluster of everything below it. The first stack also takes all that stands beside it. */
export function addCluster(stack: IConstruct, host: Host): Cluster {
  const beside = clusterOf(stack.node.root);
  const cluster = Object.assign(beside.host ? new Cluster() : beside, { host });
  clusters.set(stack, cluster);
  return cluster;
}

/** The nearest stack's cluster, or else the app's. */
export function clusterOf(scope: IConstruct): Cluster {
  const known = clusters.get(scope);
  if (known) return known;
  if (scope.node.scope) return clusterOf(scope.node.scope);
  const cluster = new Cluster();
  clusters.set(scope, cluster);
  return cluster;
}

function hostAt(start: IConstruct, throughCharts: boolean): Host | undefined {
  for (let scope = start; scope.node.scope; scope = scope.node.scope) {
    const host = clusters.get(scope)?.host;
    if (host || (!throughCharts && Chart.isChart(scope))) return host;
  }
  return undefined;
}

/** The stack whose charts take a component's objects. A chart of the user's in between keeps them instead. */
export const hostOf = (component: IConstruct): Host | undefined => hostAt(component, false);

/** The options of the stack that a scope is, or is below. */
export const stackOptionsIn = (scope: IConstruct): StackOptions | undefined => hostAt(scope, true)?.options;
