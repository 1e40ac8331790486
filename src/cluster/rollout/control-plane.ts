/** The steps before and after the rollout of an operator that deploys other operators itself. */
import { isDeepStrictEqual } from 'node:util';
import { dig, displayName } from '../../core/manifest';
import { CONFIG_MAP, DEPLOYMENT, is, type Live, ref } from '../objects';
import { controlPlaneOf } from '../ownership/control-plane';
import { isOurs } from '../ownership/fields';
import { ownerOf } from '../ownership/owners';
import type { Session } from '../session';
import { podsOf, startOf } from './health';
import { restart } from './restart';
import { changes, type Item } from './survey';
import { until, untilGone, untilHealthy } from './wait';

/**
 * A selector cannot be changed, so the operator could never take over a Deployment of ours that has another than its
 * own. That Deployment is made again with the right one, which takes in the running pods.
 */
export async function restoreSelectors(session: Session, inventory: string): Promise<void> {
  const { cluster, plan, progress } = session;
  const plane = controlPlaneOf(plan);
  for (const { name, selector: matchLabels } of plane?.deployments ?? []) {
    const live = matchLabels && (await cluster.get(ref(DEPLOYMENT, name, plane?.namespace)));
    if (!live || ownerOf(live, inventory).type !== 'ours') continue;
    if (isDeepStrictEqual(dig(live, 'spec', 'selector'), { matchLabels })) continue;
    const { namespace, labels, annotations } = live.metadata;
    const { 'deployment.kubernetes.io/revision': _, ...ours } = annotations ?? {};
    const spec = { ...(live.spec as object), selector: { matchLabels } };
    const successor = { ...ref(DEPLOYMENT, name), metadata: { name, namespace, labels, annotations: ours }, spec };
    if (!live.metadata.deletionTimestamp) await cluster.delete(live, 'Orphan');
    await untilGone(session, [live]);
    await cluster.apply(successor);
    progress.done(`recreated ${displayName(live)} with upstream's selector, and left its pods running`);
  }
}

/** Restarts a deployed operator whose pods are older than the settings that we gave it. */
async function reloadSettings(
  session: Session,
  deployment: Live,
  configMap: string,
  items: readonly Item[],
): Promise<void> {
  const { cluster } = session;
  const settings = await cluster.get(ref(CONFIG_MAP, configMap, deployment.metadata.namespace));
  const written = Date.parse(settings?.metadata.managedFields?.find(isOurs)?.time ?? '');
  const pods = await podsOf(cluster, deployment, { newest: true });
  // Times are in whole seconds, so a tie counts when this run made the change.
  const isFresh = items.some(
    (item) => changes(item) && is(item.manifest, CONFIG_MAP) && item.manifest.metadata.name === configMap,
  );
  if (!pods.some((pod) => startOf(pod) < written + (isFresh ? 1 : 0))) return;
  await restart(session, { deployment, reason: `started before the ConfigMap ${configMap} changed` });
}

/** Waits until the kinds that it brings can be written, and unless the session does not wait, until it is ready. */
export async function untilControlPlane(session: Session, items: readonly Item[]): Promise<void> {
  const { cluster, plan } = session;
  const plane = controlPlaneOf(plan);
  if (!plane) return;
  const used = items.filter(({ manifest }) => plane.apis.some((api) => is(manifest, api)));
  await until(
    session,
    `Read the log of ${plane.manager}, which applies those CRDs, then run the command again.`,
    async () => {
      cluster.rediscover();
      const served = await Promise.all(used.map(({ manifest }) => cluster.resource(manifest)));
      return [
        ...new Set(used.flatMap(({ manifest }, index) => (served[index] ? [] : `${manifest.kind} to be served`))),
      ];
    },
  );
  if (session.wait) await untilHealthy(session, [ref(plane.resource, plane.resource.name)]);

  const running: Live[] = [];
  for (const { name, configMap } of plane.deployments) {
    const deployment = await cluster.get(ref(DEPLOYMENT, name, plane.namespace));
    if (deployment) running.push(deployment);
    if (deployment && configMap) await reloadSettings(session, deployment, configMap, items);
  }
  // The resource is ready as soon as any pod of each is, which may be one of the release before.
  if (session.wait) await untilHealthy(session, running);
}
