import { App } from 'cdk8s';
import { type Finding, KuadrantStack, type KuadrantStackProps, OptionsError, type Plan } from '../../src';
import { buildPlans } from '../../src/synth/plan';

/** The Plan of a stack. `extend` can add to it first. */
export function planOf(options: KuadrantStackProps = {}, extend?: (stack: KuadrantStack, app: App) => void): Plan {
  const app = new App();
  const stack = new KuadrantStack(app, 'kuadrant', options);
  extend?.(stack, app);
  return buildPlans(app)[0]!;
}

export function manifestsOf(...args: Parameters<typeof planOf>): any[] {
  return planOf(...args).objects.map(({ manifest }) => manifest);
}

/** The one manifest of a kind, and of a name if one is given. */
export function find(manifests: readonly any[], kind: string, name?: string): any {
  const found = manifests.filter((m) => m.kind === kind && (name === undefined || m.metadata.name === name));
  if (found.length !== 1) throw new Error(`Expected one ${kind} ${name ?? ''}, found ${found.length}.`);
  return found[0];
}

/** Why options are refused. Empty when they are not. */
export function errorsOf(options: unknown): readonly Finding[] {
  try {
    planOf(options as KuadrantStackProps);
    return [];
  } catch (error) {
    if (error instanceof OptionsError) return error.findings;
    throw error;
  }
}
