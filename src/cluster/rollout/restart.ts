import { displayName, type Manifest } from '../../core/manifest';
import type { Cluster } from '../client/cluster';
import { some } from '../collections';
import { podsOf, startOf } from './health';
import { conditionOf, CRD, DEPLOYMENT, is, MANAGER, ref, textAt } from '../objects';
import type { Session } from '../session';
import type { Item } from './survey';

/** A controller that looks for CRDs only at start, and has missed some. */
export interface Stale {
  readonly deployment: Manifest;
  readonly reason: string;
}

/** Far longer than an API server takes to begin serving a new CRD. */
const ESTABLISHED_WITHIN = 60_000;

/** Those of the CRDs that were first served after a given time. Only the doubtful ones are read whole. */
async function servedAfter(cluster: Cluster, names: readonly string[], time: number): Promise<string[]> {
  const later: string[] = [];
  for (const [name, created] of await cluster.creationTimes(names.map((each) => ref(CRD, each)))) {
    const crd = created <= time && time - created < ESTABLISHED_WITHIN ? await cluster.get(ref(CRD, name)) : undefined;
    const established = crd && textAt(conditionOf(crd, 'Established'), 'lastTransitionTime');
    if ((established ? Date.parse(established) : created) > time) later.push(name);
  }
  return later;
}

/** Which of these items' controllers started before a CRD that they would use. */
export async function staleControllers({ cluster }: Session, items: readonly Item[]): Promise<Stale[]> {
  const stale: Stale[] = [];
  for (const { manifest, component } of items) {
    if (!component?.detectsAtStart?.length || !is(manifest, DEPLOYMENT)) continue;
    const live = await cluster.get(manifest);
    const pods = live ? await podsOf(cluster, live, { newest: true }) : [];
    if (pods.length === 0) continue;
    const missed = await servedAfter(cluster, component.detectsAtStart, Math.min(...pods.map(startOf)));
    if (missed.length > 0) stale.push({ deployment: manifest, reason: `started before the CRD ${some(missed, 3)}` });
  }
  return stale;
}

/** As `kubectl rollout restart`. A manager of its own keeps the next apply from taking the annotation away again. */
export async function restart({ cluster, progress }: Session, { deployment, reason }: Stale): Promise<void> {
  const annotations = { 'kubectl.kubernetes.io/restartedAt': new Date(cluster.transport.now()).toISOString() };
  await cluster.edit(deployment, () => ({ spec: { template: { metadata: { annotations } } } }), `${MANAGER}-restart`);
  progress.done(`restarted ${displayName(deployment)}, which ${reason}`);
}
