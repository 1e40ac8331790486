import { UmbrellaError } from '../../core/finding';
import { identityOf, type Manifest } from '../../core/manifest';
import type { Phase } from '../../core/phase';
import type { AddonPlace } from '../../core/plan';
import type { StandIn } from '../../core/stand-in';
import { sha256 } from '../../core/sha256';
import { ref } from '../objects';
import type { Session } from '../session';
import { deleteStored, readStored, writeStored } from './storage';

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
  /** Set on what is applied with an add-on. */
  readonly addon?: AddonPlace;
  /** On an add-on's Job: the digest with which it last ran to its end. So it need not exist to count as done. */
  readonly ran?: string;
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
  /** What the controller does in place of operators, for as long as the stack's servers need that. */
  readonly standIns?: readonly StandIn[];
}

export function refOf(entry: Omit<Entry, 'phase'>): Manifest {
  return ref(entry, entry.name, entry.namespace);
}

export function keyOf(entry: Omit<Entry, 'phase'>): string {
  return identityOf(refOf(entry));
}

function parse(name: string, text: string): Inventory {
  const inventory = JSON.parse(text) as Inventory;
  if (!inventory.entries.every((entry) => entry.apiVersion && entry.kind && entry.name)) throw new Error();
  return { ...inventory, name };
}

/** The inventories of all stacks in the cluster. */
export function readInventories(session: Pick<Session, 'cluster' | 'stateNamespace'>): Promise<Inventory[]> {
  return readStored(session, parse);
}

export function encode({ namespace, entries, uninstalled, leftovers, standIns }: Inventory): string {
  return JSON.stringify({
    namespace,
    entries,
    uninstalled,
    leftovers: leftovers?.length ? leftovers : undefined,
    standIns: standIns?.length ? standIns : undefined,
  });
}

export function saveInventory(session: Session, inventory: Inventory): Promise<void> {
  return writeStored(session, inventory.name, encode(inventory));
}

export function deleteInventory(session: Session, name: string): Promise<void> {
  return deleteStored(session, name);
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
    seed = sha256(seed);
    const name = `${namespace.slice(0, 50)}-${seed.slice(0, 6)}`;
    if (!inventories.some((inventory) => inventory.name === name)) return name;
  }
}
