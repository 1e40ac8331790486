/** Asks a server's pods whether they accepted their file. */
import { isIPv6 } from 'node:net';
import type { StandInFile } from '../../core/stand-in';
import { listAt, type Live, numberAt, textAt } from '../objects';

/** A network policy or a mesh may drop the request, and the resource's status waits for the answer. */
const PATIENCE = 2000;

/** A pod is `silent` when it cannot be reached, or its answer does not say. */
export type Verdict = 'accepted' | 'refused' | 'silent';

export async function verdictOf(pod: Live, { port, path, refusals }: StandInFile['report']): Promise<Verdict> {
  const address = textAt(pod, 'status', 'podIP');
  if (!address || !listAt(pod, 'status', 'containerStatuses').some(({ started }) => started)) return 'silent';
  const url = `http://${isIPv6(address) ? `[${address}]` : address}:${port}${path}`;
  const count = await fetch(url, { redirect: 'error', signal: AbortSignal.timeout(PATIENCE) })
    .then(async (answer) => numberAt(await answer.json(), refusals))
    .catch(() => undefined);
  if (count === undefined) return 'silent';
  return count > 0 ? 'refused' : 'accepted';
}
