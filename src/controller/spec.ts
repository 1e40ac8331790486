import type { Live } from '../cluster/objects';
import { type Finding, OptionsError } from '../core/finding';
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
 * Each resource's latest synthesis, or why that failed, by uid. It outlasts a term as leader: a synthesis can keep the
 * process busy for longer than its Lease lasts, and would otherwise be repeated in every term, with no end.
 */
export class Syntheses {
  private readonly latest = new Map<string, Desired | { readonly generation: number; readonly error: unknown }>();

  /** @param stateNamespace the one that this process was started with. */
  constructor(private readonly stateNamespace: string) {}

  /** It throws if the spec cannot be used. */
  of(resource: Live): Desired {
    const { uid, generation = 0 } = resource.metadata;
    let result = this.latest.get(uid);
    if (result?.generation !== generation) {
      try {
        result = desiredBy(resource, this.stateNamespace);
      } catch (error) {
        result = { generation, error };
      }
      this.latest.set(uid, result);
    }
    if ('error' in result) throw result.error;
    return result;
  }

  forget(uid: string): void {
    this.latest.delete(uid);
  }
}

/** It is read before the rest of the spec, so that a stack with an invalid one can still be handed back. */
export function isPaused(resource: Live): boolean {
  return dig(resource, 'spec', 'controller', 'paused') === true;
}

/** With the inventories of another namespace, the controller would not know what the stack holds, nor respect its lock. */
function requireStateNamespace({ options }: Plan, own: string): void {
  const { stateNamespace = own } = options.controller ?? {};
  if (stateNamespace === own) return;
  throw new OptionsError([
    {
      check: 'options',
      severity: 'error',
      location: {},
      field: 'spec.controller.stateNamespace',
      message: `is ${stateNamespace}, but this controller keeps its inventories in ${own}`,
      remedy: `If the stack's inventory is in ${stateNamespace}, start the controller with --state-namespace=${stateNamespace}, as the Deployment that umbrella synth writes for this spec does. Otherwise remove this key.`,
    },
  ]);
}

/** Synthesizes and checks, as `apply` does with a stack file. */
function desiredBy({ metadata, spec }: Live, stateNamespace: string): Desired {
  const options = isRecord(spec) ? spec : {};
  const plan = planOfSpec(options, metadata.name);
  requireStateNamespace(plan, stateNamespace);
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
