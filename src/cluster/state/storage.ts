import { gunzipSync, gzipSync } from 'node:zlib';
import { UmbrellaError } from '../../core/finding';
import { displayName, type Manifest } from '../../core/manifest';
import { sha256 } from '../../core/sha256';
import { MANAGED_BY } from '../../values/labels';
import { CONFIG_MAP, label, type Live, ref, textAt } from '../objects';
import type { Session } from '../session';

// An inventory's text is in the ConfigMap `umbrella-NAME`: as it is, or compressed, which is format 1. One that does
// not fit even so is cut into parts, which that ConfigMap lists: format 2. Parts are named by their content and written
// before the list, so one write switches from the old inventory to the new, and a killed run leaves one of them whole.

const SINGLE = 1;
const IN_PARTS = 2;
export const INVENTORY_LABEL = 'cdk8s-umbrella/inventory';
const PART_LABEL = 'cdk8s-umbrella/inventory-part';
/** Below this size the record stays readable with kubectl. */
const COMPRESS_FROM = 200_000;
/** A ConfigMap holds 1 MiB. */
const PART_SIZE = 1_000_000;
const [PLAIN, PACKED, PART] = ['inventory.json', 'inventory.json.gz', 'inventory.json.gz.part'];

type Store = Pick<Session, 'cluster' | 'stateNamespace'>;

/** The ConfigMap that holds an inventory, or lists its parts. */
export const headOf = ({ stateNamespace }: Store, name: string): Manifest =>
  ref(CONFIG_MAP, `umbrella-${name}`, stateNamespace);

const bytesAt = (configMap: Live | undefined, key: string): Buffer =>
  Buffer.from(textAt(configMap, 'binaryData', key) ?? '', 'base64');

function textOf(head: Live, all: readonly Live[]): string {
  const parts = textAt(head, 'data', 'parts')?.split('\n');
  const named = (name: string) => all.find(({ metadata }) => metadata.name === name);
  const packed = parts ? Buffer.concat(parts.map((name) => bytesAt(named(name), PART))) : bytesAt(head, PACKED);
  return packed.length > 0 ? gunzipSync(packed).toString() : (textAt(head, 'data', PLAIN) ?? '');
}

/**
 * Every stored inventory. One list request reads them with their parts, so no other run's write comes between.
 *
 * @param parse throws if the text is no inventory.
 */
export async function readStored<T>(store: Store, parse: (name: string, text: string) => T): Promise<T[]> {
  const all = await store.cluster.list(CONFIG_MAP, { namespace: store.stateNamespace, labelSelector: INVENTORY_LABEL });
  return all
    .filter((configMap) => !label(configMap, PART_LABEL))
    .map((head) => {
      const version = Number(textAt(head, 'data', 'formatVersion') ?? SINGLE);
      if (version > IN_PARTS) {
        throw new UmbrellaError(
          `${displayName(head)}: formatVersion ${version} is newer than this umbrella reads (${IN_PARTS}).\n  Upgrade cdk8s-umbrella.`,
          1,
        );
      }
      try {
        return parse(label(head, INVENTORY_LABEL) ?? '', textOf(head, all));
      } catch {
        throw new UmbrellaError(
          `${displayName(head)}: the inventory is damaged.\n  Delete it. The next apply writes a new one, and prunes nothing that only the old one listed.`,
          1,
        );
      }
    });
}

export async function writeStored(store: Store, name: string, text: string): Promise<void> {
  const head = headOf(store, name);
  const write = (body: object, configMap = head.metadata.name, more = {}) => {
    const labels = { [INVENTORY_LABEL]: name, 'app.kubernetes.io/managed-by': MANAGED_BY, ...more };
    return store.cluster.apply({ ...head, metadata: { ...head.metadata, name: configMap, labels }, ...body });
  };
  const packed = text.length > COMPRESS_FROM ? gzipSync(text, { level: 9 }) : undefined;
  const parts: string[] = [];
  if (!packed) {
    await write({ data: { formatVersion: String(SINGLE), [PLAIN]: text } });
  } else if (packed.length <= PART_SIZE) {
    await write({ data: { formatVersion: String(SINGLE) }, binaryData: { [PACKED]: packed.toString('base64') } });
  } else {
    const data = { formatVersion: String(IN_PARTS) };
    for (let start = 0; start < packed.length; start += PART_SIZE) {
      const bytes = packed.subarray(start, start + PART_SIZE);
      // No inventory's name has a dot, so no part takes the place of another stack's ConfigMap.
      const part = `${head.metadata.name}.${sha256(bytes).slice(0, 16)}`;
      await write({ data, binaryData: { [PART]: bytes.toString('base64') } }, part, { [PART_LABEL]: 'true' });
      parts.push(part);
    }
    await write({ data: { ...data, parts: parts.join('\n') } });
  }
  await deleteParts(store, name, parts);
}

export async function deleteStored(store: Store, name: string): Promise<void> {
  const live = await store.cluster.get(headOf(store, name));
  if (live) await store.cluster.delete(live);
  await deleteParts(store, name, []);
}

/** Those of an earlier version, or of a run that was killed. */
async function deleteParts({ cluster, stateNamespace }: Store, name: string, inUse: readonly string[]): Promise<void> {
  const labelSelector = `${INVENTORY_LABEL}=${name},${PART_LABEL}`;
  for (const part of await cluster.list(CONFIG_MAP, { namespace: stateNamespace, labelSelector })) {
    if (!inUse.includes(part.metadata.name)) await cluster.delete(part);
  }
}
