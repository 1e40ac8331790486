/** Carries a list from a stand-in's resource into the file that the running server rereads. */
import { createHash } from 'node:crypto';
import { STAND_IN_MANAGER, type StandIn } from '../../core/stand-in';
import type { Cluster } from '../client/cluster';
import { refused } from '../client/transport';
import { annotation, CONFIG_MAP, listAt, type Live, textAt } from '../objects';
import { podsOf } from '../rollout/health';
import { beside } from './objects';

/** On a pod: a hash of the file. The kubelet refreshes a pod's volumes at once when the pod changes. */
const FILE_ANNOTATION = 'cdk8s-umbrella/file';

/** YAML with an item on each line. JSON leaves some characters bare that YAML forbids, or reads as line breaks. */
export function listFile(items: readonly unknown[]): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const lines = items.map(
    (item) => `- ${JSON.stringify(item).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped)}\n`,
  );
  return lines.join('') || '[]\n';
}

/**
 * Brings the file up to date with the resource, and returns its text. A resource that is missing, or that was made
 * again and is still unseen by the list's writer, does not say that the list is empty. Then the file stays as it is.
 */
export async function writeFile(
  cluster: Cluster,
  standIn: StandIn,
  resource: Live | undefined,
): Promise<string | undefined> {
  if (!standIn.file) return undefined;
  const { field, writer, configMap, key } = standIn.file;
  const items = listAt(resource, 'spec', field);
  const known = items.length > 0 || resource?.metadata.managedFields?.some(({ manager }) => manager === writer);
  const text = listFile(items);
  const written = await cluster.edit(
    beside(standIn, CONFIG_MAP, configMap),
    (live) => {
      const current = textAt(live, 'data', key);
      return current === text || (current !== undefined && !known) ? undefined : { data: { [key]: text } };
    },
    STAND_IN_MANAGER,
  );
  return textAt(written, 'data', key);
}

/** Without this, the kubelet takes a minute or two to show the pods a new file. */
export async function refreshPods(cluster: Cluster, deployment: Live, text: string): Promise<void> {
  const digest = createHash('sha256').update(text).digest('hex').slice(0, 20);
  const patch = { metadata: { annotations: { [FILE_ANNOTATION]: digest } } };
  for (const pod of await podsOf(cluster, deployment)) {
    if (annotation(pod, FILE_ANNOTATION) === digest) continue;
    await cluster
      .edit(pod, () => patch, STAND_IN_MANAGER)
      .catch((error: unknown) => {
        if (!refused(error, 404)) throw error;
      });
  }
}
