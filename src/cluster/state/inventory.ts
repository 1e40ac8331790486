import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { UmbrellaError } from '../../core/finding';
import { MANAGED_BY } from '../../values/labels';
import { displayName, identityOf, type Manifest } from '../../core/manifest';
import type { Phase } from '../../core/phase';
import { CONFIG_MAP, label, type Live, ref, textAt } from '../objects';
import type { Session } from '../session';

const FORMAT_VERSION = 1;
const NAME_LABEL = 'cdk8s-umbrella/inventory';
/** A ConfigMap holds 1 MiB. Below this size the record stays readable with kubectl. */
const COMPRESS_FROM = 200_000;

/** One object that was applied, or was about to be. */
export interface Entry {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
  readonly phase: Phase;
  /** The name of the component that made it. Absent on the user's own objects. */
  readonly component?: string;
  readonly tenant?: string;
  /** It has left the stack, and stays until it is purged. */
  readonly kept?: true;
}

/** Something of an old install that `migrate` deletes once it is no longer needed. */
export interface Leftover extends Omit<Entry, 'phase'> {
  readonly uid: string;
}

/** What one stack has put in the cluster. It is written before the objects are, so that a killed run loses none. */
export interface Inventory {
  readonly name: string;
  /** The stack's namespace. */
  readonly namespace: string;
  readonly entries: readonly Entry[];
  /** After an uninstall: objects by which the stack is known when it comes back for what was kept. */
  readonly uninstalled?: readonly string[];
  readonly leftovers?: readonly Leftover[];
}

export function refOf(entry: Omit<Entry, 'phase'>): Manifest {
  return ref(entry, entry.name, entry.namespace);
}

export function keyOf(entry: Omit<Entry, 'phase'>): string {
  return identityOf(refOf(entry));
}

function parse(configMap: Live): Inventory {
  const version = Number(textAt(configMap, 'data', 'formatVersion') ?? 1);
  if (version > FORMAT_VERSION) {
    throw new UmbrellaError(
      `${displayName(configMap)}: formatVersion ${version} is newer than this umbrella reads (${FORMAT_VERSION}).\n  Upgrade cdk8s-umbrella.`,
      1,
    );
  }
  try {
    const packed = textAt(configMap, 'binaryData', 'inventory.json.gz');
    const text = packed
      ? gunzipSync(Buffer.from(packed, 'base64')).toString()
      : textAt(configMap, 'data', 'inventory.json');
    const inventory = JSON.parse(text ?? '') as Inventory;
    if (!inventory.entries.every((entry) => entry.apiVersion && entry.kind && entry.name)) throw new Error();
    return { ...inventory, name: label(configMap, NAME_LABEL) ?? '' };
  } catch {
    throw new UmbrellaError(
      `${displayName(configMap)}: the inventory is damaged.\n  Delete it. The next apply writes a new one, and prunes nothing that only the old one listed.`,
      1,
    );
  }
}

/** The inventories of all stacks in the cluster. */
export async function readInventories({ cluster, stateNamespace }: Session): Promise<Inventory[]> {
  return (await cluster.list(CONFIG_MAP, { namespace: stateNamespace, labelSelector: NAME_LABEL })).map(parse);
}

const configMapOf = (session: Session, name: string): Manifest =>
  ref(CONFIG_MAP, `umbrella-${name}`, session.stateNamespace);

export function encode({ namespace, entries, uninstalled, leftovers }: Inventory): string {
  return JSON.stringify({ namespace, entries, uninstalled, leftovers: leftovers?.length ? leftovers : undefined });
}

export async function saveInventory(session: Session, inventory: Inventory): Promise<void> {
  const text = encode(inventory);
  const large = text.length > COMPRESS_FROM;
  const target = configMapOf(session, inventory.name);
  await session.cluster.apply({
    ...target,
    metadata: {
      ...target.metadata,
      labels: { [NAME_LABEL]: inventory.name, 'app.kubernetes.io/managed-by': MANAGED_BY },
    },
    data: { formatVersion: String(FORMAT_VERSION), ...(!large && { 'inventory.json': text }) },
    ...(large && { binaryData: { 'inventory.json.gz': gzipSync(text, { level: 9 }).toString('base64') } }),
  });
}

export async function deleteInventory(session: Session, name: string): Promise<void> {
  const live = await session.cluster.get(configMapOf(session, name));
  if (live) await session.cluster.delete(live);
}

/** Tells which stack a Plan is from what it shares with the cluster. File and construct names play no part. */
export function identify(
  namespace: string,
  /** The identities of the Plan's objects that no two stacks share, each with the inventory that it names now. */
  own: ReadonlyMap<string, string | undefined>,
  inventories: readonly Inventory[],
): string {
  const here = inventories.filter((inventory) => inventory.namespace === namespace);
  const elsewhere = new Set(inventories.filter((inventory) => !here.includes(inventory)).map(({ name }) => name));
  const evidence = [
    [...new Set(own.values())].filter((name) => name !== undefined && !elsewhere.has(name)) as string[],
    here.filter(({ entries }) => entries.some((entry) => own.has(keyOf(entry)))).map(({ name }) => name),
    here.filter(({ uninstalled }) => uninstalled?.some((key) => own.has(key))).map(({ name }) => name),
  ];
  const [first, second] = evidence.find((names) => names.length > 0) ?? [];
  if (second) {
    throw new UmbrellaError(
      `This stack has objects from more than one inventory: ${first}, ${second}.\n  Say which it is with --inventory NAME. It then takes the other's objects over.`,
      1,
    );
  }
  if (first) return first;

  // The same for two first runs at once, and never that of a stack which once began with these objects.
  let seed = [...own.keys()].sort().join();
  for (;;) {
    seed = createHash('sha256').update(seed).digest('hex');
    const name = `${namespace.slice(0, 50)}-${seed.slice(0, 6)}`;
    if (!inventories.some((inventory) => inventory.name === name)) return name;
  }
}
