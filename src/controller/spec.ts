import type { Live } from '../cluster/objects';
import type { Finding } from '../core/finding';
import { dig, isRecord } from '../core/manifest';
import type { Plan } from '../core/plan';
import { planOfSpec } from '../synth/controller/spec';
import { verify } from '../synth/render';

/** What one generation of a resource asks for. */
export interface Desired {
  readonly generation: number;
  readonly plan: Plan;
  readonly settings: NonNullable<Plan['options']['controller']>;
  readonly warnings: readonly Finding[];
}

/**
 * Each resource's latest synthesis, by uid. It outlasts a term as leader: a synthesis can keep the process busy for longer
 * than its Lease lasts, and would otherwise be repeated in every term.
 */
export class Syntheses {
  private readonly latest = new Map<string, Desired>();

  /** It throws if the spec cannot be used. */
  of(resource: Live): Desired {
    const { uid, generation } = resource.metadata;
    const known = this.latest.get(uid);
    const desired = known && known.generation === generation ? known : desiredBy(resource);
    this.latest.set(uid, desired);
    return desired;
  }

  forget(uid: string): void {
    this.latest.delete(uid);
  }
}

/** It is read before the rest of the spec, so that a stack with an invalid one can still be handed back. */
export function isPaused(resource: Live): boolean {
  return dig(resource, 'spec', 'controller', 'paused') === true;
}

/** Synthesizes and checks, as `apply` does with a stack file. */
function desiredBy({ metadata, spec }: Live): Desired {
  const options = isRecord(spec) ? spec : {};
  const plan = planOfSpec(options, metadata.name);
  const warnings: Finding[] = [];
  verify([plan], (finding) => warnings.push(finding));
  const empty = Object.keys(options).every((key) => key === 'controller');
  return {
    generation: metadata.generation ?? 0,
    plan: empty ? { ...plan, emptyInputs: ['the spec'] } : plan,
    settings: plan.options.controller ?? {},
    warnings,
  };
}
