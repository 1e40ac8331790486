import { setTimeout as sleep } from 'node:timers/promises';
import { isReady } from '../rollout/health';
import { LEASE, type Live, POD, textAt } from '../objects';
import { isOperator } from '../preflight/ownership';
import type { Session } from '../session';
import type { Survey } from '../rollout/survey';
import type { Moves } from './workloads';

const SAMPLE_EVERY = 500;
/** A new pod waits out its predecessor's lease, which is 15 seconds by default. */
const ELECTION = 60_000;

/** How long one controller did not reconcile. */
export interface Absence {
  readonly controller: string;
  readonly milliseconds: number;
  readonly stillAway: boolean;
}

/**
 * Samples the controllers that were running until the function that it returns is called. One is away while it has no
 * ready pod, or while its leader lease is held by none of its living pods.
 */
export function watchAbsence(
  session: Session,
  { items }: Survey,
  moves: Moves,
): (awaitElection: boolean) => Promise<Absence[]> {
  const { cluster, progress } = session;
  const watched = items
    .filter((item) => isOperator(item) && (item.live ?? moves.has(item.key)))
    .map(({ manifest, component, key }) => ({
      controller: component?.olmPackage ?? manifest.metadata.name,
      pod: new RegExp(`^${manifest.metadata.name.replaceAll('.', '\\.')}-[^-_]+-[^-_]+(_|$)`),
      namespaces: [manifest, ...(moves.get(key) ?? [])].map(({ metadata }) => metadata.namespace),
      elects: false,
      stillAway: false,
      milliseconds: 0,
    }));
  const namespaces = new Set(watched.flatMap((each) => each.namespaces));
  let last = Date.now();

  async function sample(): Promise<void> {
    const [pods, holders]: [Live[], string[]] = [[], []];
    for (const namespace of namespaces) {
      pods.push(...(await cluster.list(POD, { namespace })));
      holders.push(
        ...(await cluster.list(LEASE, { namespace })).map((lease) => textAt(lease, 'spec', 'holderIdentity') ?? ''),
      );
    }
    for (const each of watched) {
      const ready = pods.filter((pod) => each.pod.test(pod.metadata.name) && isReady(pod));
      each.elects ||= holders.some((holder) => each.pod.test(holder));
      const leading = ready.some(({ metadata }) => holders.some((holder) => holder.split('_')[0] === metadata.name));
      each.stillAway = ready.length === 0 || (each.elects && !leading);
      if (each.stillAway) each.milliseconds += Date.now() - last;
    }
    last = Date.now();
  }

  const ended = new AbortController();
  const sampling = (async () => {
    while (!ended.signal.aborted) {
      // A measurement must never fail the migration.
      await sample().catch(() => undefined);
      await sleep(SAMPLE_EVERY, undefined, { signal: ended.signal }).catch(() => undefined);
    }
  })();

  return async (awaitElection) => {
    const deadline = Date.now() + Math.min(ELECTION, session.timeout);
    if (awaitElection) await sample().catch(() => undefined);
    while (awaitElection && watched.some(({ stillAway }) => stillAway) && Date.now() < deadline) {
      progress.waiting('Waiting for the new pods to be elected');
      await sleep(SAMPLE_EVERY);
    }
    ended.abort();
    await sampling;
    return watched.map(({ controller, milliseconds, stillAway }) => ({ controller, milliseconds, stillAway }));
  };
}
