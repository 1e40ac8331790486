/** The status of a KuadrantStack, as a function of what the controller knows. */
import type { ComponentStatus } from '../cluster/status';
import { count, some } from '../core/count';
import { reworded } from './wording';

export const CONDITIONS = ['Ready', 'Progressing', 'Degraded'] as const;

export interface Condition {
  readonly type: (typeof CONDITIONS)[number];
  readonly status: 'True' | 'False' | 'Unknown';
  readonly reason: string;
  readonly message: string;
  readonly observedGeneration: number;
  readonly lastTransitionTime: string;
}

/** A change that is made only once its id is in `spec.controller.approve`. */
export interface Question {
  readonly id: string;
  readonly message: string;
}

/** An approved change that is under way. What is left of it after an interruption needs no second approval. */
export interface Approved {
  readonly id: string;
  readonly generation: number;
  readonly version: string;
  /** Its parts, with spaces between. */
  readonly covers?: string;
}

interface Component {
  readonly name: string;
  readonly namespace?: string;
  readonly version?: string;
  readonly wantedVersion?: string;
  readonly phase: ComponentStatus['state'];
  readonly message?: string;
}

export interface Status {
  readonly observedGeneration?: number;
  readonly conditions?: readonly Condition[];
  /** The Kuadrant release that was last rolled out in full. */
  readonly version?: string;
  readonly readyComponents?: string;
  readonly components?: readonly Component[];
  readonly pending?: readonly Question[];
  readonly warnings?: readonly string[];
  /** The inventory that this resource holds. While it does, the commands leave that stack alone. */
  readonly inventory?: string;
  readonly approved?: Approved;
  readonly takeOver?: { readonly backup?: string; readonly completed: boolean };
}

export type Failure = 'InvalidSpec' | 'PreflightFailed' | 'AwaitingApproval' | 'RolloutFailed';

/** How the pass over one generation of the spec stands. */
export interface Outcome {
  readonly reason: 'Reconciling' | 'Reconciled' | 'Paused' | Failure;
  readonly message: string;
  readonly generation: number;
}

/** An object holds about a megabyte, and people have to read it. */
const [MOST_COMPONENTS, LONGEST_MESSAGE, LONGEST_NOTE] = [100, 4000, 1000];

/** A text for the status, an Event or the log. */
export function shown(text: string, longest = LONGEST_MESSAGE): string {
  const whole = reworded(text);
  // Half a surrogate pair would come back from the API server as another character.
  return whole.length > longest ? `${whole.slice(0, longest - 3).replace(/[\ud800-\udbff]$/, '')}...` : whole;
}

/** A stale component serves, although it wants attention. */
const serves = ({ state }: ComponentStatus): boolean => state === 'Healthy' || state === 'Stale';

/** All of a few components. Of many, those that are not healthy come first. */
export function componentsOf(all: readonly ComponentStatus[]): Pick<Status, 'components' | 'readyComponents'> {
  const rank = ({ state }: ComponentStatus) => (state === 'Failing' ? 0 : state === 'Healthy' ? 2 : 1);
  const listed = new Set(all.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_COMPONENTS));
  return {
    readyComponents: `${all.filter(serves).length}/${all.length}`,
    components: all
      .filter((each) => listed.has(each))
      .map(({ name, namespace, version, wanted, state, notes }) => ({
        name,
        namespace: namespace || undefined,
        version,
        wantedVersion: wanted === version ? undefined : wanted,
        phase: state,
        message: shown(notes.join('\n'), LONGEST_NOTE) || undefined,
      })),
  };
}

type Verdict = Pick<Condition, 'reason' | 'message'> & { readonly holds: readonly Condition['type'][] };

function verdictOn({ reason, message }: Outcome, components: readonly ComponentStatus[]): Verdict {
  if (reason === 'Paused') return { reason, message, holds: [] };
  if (reason === 'Reconciling') return { reason, message, holds: ['Progressing'] };
  if (reason !== 'Reconciled') return { reason, message, holds: ['Degraded'] };
  const ill = components.filter(({ state }) => state !== 'Healthy');
  if (ill.length === 0) return { reason, message, holds: ['Ready'] };
  const faulty = ill.filter(({ state }) => state !== 'Progressing');
  const named = faulty.length > 0 ? faulty : ill;
  const names = named.map(({ name, namespace, state }) => `${name}${namespace && ` in ${namespace}`} (${state})`);
  const about = `${count(named.length, 'component')}: ${some(names)}. ${named[0]?.notes[0] ?? ''}`.trim();
  return faulty.length > 0
    ? { reason: 'ComponentsUnhealthy', message: about, holds: ill.every(serves) ? ['Ready', 'Degraded'] : ['Degraded'] }
    : { reason: 'ComponentsProgressing', message: about, holds: ['Progressing'] };
}

/** The three conditions. They share one reason, and each keeps its time until its status changes. */
export function conditionsOf(
  outcome: Outcome,
  components: readonly ComponentStatus[],
  before: readonly Condition[] = [],
  now = Date.now(),
): Condition[] {
  const { reason, message, holds } = verdictOn(outcome, components);
  return CONDITIONS.map((type) => {
    const status = holds.includes(type) ? 'True' : reason === 'Paused' && type !== 'Progressing' ? 'Unknown' : 'False';
    const same = before.find((each) => each.type === type && each.status === status);
    return {
      type,
      status,
      reason,
      message: type === 'Ready' || status === 'True' ? shown(message) : '',
      observedGeneration: outcome.generation,
      lastTransitionTime: same?.lastTransitionTime ?? timestamp(now),
    };
  });
}

export function timestamp(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}
