/** Carries a list from a stand-in's resource into the file that the running server rereads. */
import { syntaxError } from '../../checks/cel/parse';
import { dig } from '../../core/manifest';
import { STAND_IN_MANAGER, type StandIn, type StandInFile } from '../../core/stand-in';
import { sha256 } from '../../core/sha256';
import type { Cluster } from '../client/cluster';
import { annotation, CONFIG_MAP, listAt, type Live, textAt } from '../objects';
import { beside, editPod } from './objects';

/** On the ConfigMap: the uid of the resource whose list it holds. */
const SOURCE_ANNOTATION = `${STAND_IN_MANAGER}/source`;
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

/** Why the server would refuse a file that has this item, if it would. */
export function flawOf({ expressions, counts }: StandInFile, item: Record<string, unknown>): string | undefined {
  const negative = counts.find((field) => Number(item[field]) < 0);
  if (negative) return `its ${negative} is negative`;
  for (const source of expressions.flatMap((field) => item[field] ?? []).map(String)) {
    const error = syntaxError(source);
    if (error) return `${source} is not CEL (${error})`;
  }
  return undefined;
}

/**
 * Brings the file up to date with the resource, and returns its ConfigMap. It leaves out the items for which the server
 * would refuse the whole file, since no pod can start on such a file.
 *
 * A resource that is made again has no list until its writer has caught up, and that looks the same as a list that was
 * emptied. So only the resource that filled the file can empty it.
 */
export async function writeFile(
  cluster: Cluster,
  standIn: StandIn,
  resource: Live | undefined,
): Promise<Live | undefined> {
  const { file } = standIn;
  if (!file) return undefined;
  const text = listFile(listAt(resource, 'spec', file.field).filter((item) => !flawOf(file, item)));
  const [uid, stated] = [resource?.metadata.uid, dig(resource, 'spec', file.field) !== undefined];
  return cluster.edit(
    beside(standIn, CONFIG_MAP, file.configMap),
    (live) => {
      const current = textAt(live, 'data', file.key);
      const isSource = uid !== undefined && annotation(live, SOURCE_ANNOTATION) === uid;
      const stays = current === text ? isSource || !uid : current !== undefined && !stated && !isSource;
      if (stays) return undefined;
      return { metadata: { annotations: { [SOURCE_ANNOTATION]: uid } }, data: { [file.key]: text } };
    },
    STAND_IN_MANAGER,
  );
}

/** Without this, the kubelet takes a minute or two to show the pods a new file. */
export async function refreshPods(cluster: Cluster, pods: readonly Live[], text: string): Promise<void> {
  const digest = sha256(text).slice(0, 20);
  const patch = { metadata: { annotations: { [FILE_ANNOTATION]: digest } } };
  for (const pod of pods) if (annotation(pod, FILE_ANNOTATION) !== digest) await editPod(cluster, pod, () => patch);
}
