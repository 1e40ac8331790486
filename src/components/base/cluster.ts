import { Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import type { Phase } from '../../core/phase';

/** What a stack does for the components below it. */
export interface Host {
  readonly options: StackOptions;
  /** Where a component's objects of one phase go. */
  readonly groupFor: (component: Construct, phase: Phase) => Construct;
  /** The options below `custom` that the app has exposed so far. */
  readonly exposed: (readonly string[])[];
}

/** What the components that go to one cluster know of each other. */
export class Cluster {
  host?: Host;
  /** The namespace of the Kuadrant resource, once there is a kuadrant-operator. */
  kuadrantNamespace?: string;
  readonly followers: (() => void)[] = [];
  readonly #claims = new Map<string, IConstruct>();

  /** True for the first to ask, and for that one ever after. */
  claim(key: string, claimant: IConstruct): boolean {
    if (!this.#claims.has(key)) this.#claims.set(key, claimant);
    return this.#claims.get(key) === claimant;
  }
}

const clusters = new WeakMap<IConstruct, Cluster>();

/** Makes a stack the cluster of everything below it. The first stack is also that of what stands beside it. */
export function addCluster(stack: IConstruct, host: Host): void {
  const cluster = Object.assign(new Cluster(), { host });
  clusters.set(stack, cluster);
  if (!clusters.has(stack.node.root)) clusters.set(stack.node.root, cluster);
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
