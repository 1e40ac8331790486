import { displayName, type Manifest } from '../core/manifest';
import { some } from './collections';
import { podsOf, startOf } from './health';
import { CRD, DEPLOYMENT, is, MANAGER, ref } from './objects';
import type { Session } from './session';
import type { Item } from './survey';

/** A controller that looks for CRDs only at start, and has missed some. */
export interface Stale {
  readonly deployment: Manifest;
  readonly reason: string;
}

/** Which of these items' controllers started before a CRD that they would use. */
export async function staleControllers({ cluster }: Session, items: readonly Item[]): Promise<Stale[]> {
  const stale: Stale[] = [];
  for (const { manifest, component } of items) {
    if (!component?.detectsAtStart?.length || !is(manifest, DEPLOYMENT)) continue;
    const live = await cluster.get(manifest);
    const pods = live ? await podsOf(cluster, live, { newest: true }) : [];
    if (pods.length === 0) continue;
    const started = Math.min(...pods.map(startOf));
    const crds = await cluster.creationTimes(component.detectsAtStart.map((name) => ref(CRD, name)));
    const missed = [...crds].filter(([, created]) => created > started).map(([name]) => name);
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
