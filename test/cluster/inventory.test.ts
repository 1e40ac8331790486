import { createHash } from 'node:crypto';
import type { Session } from '../../src/cluster/session';
import { encode, type Inventory, readInventories, saveInventory } from '../../src/cluster/state/inventory';
import { Phase } from '../../src/core/phase';
import RELEASED from './support/released-inventories.json';

/** A state namespace in memory, whose writes fail after `writes` of them. */
function stateOf(configMaps: readonly any[] = []) {
  const stored = new Map(configMaps.map((each) => [each.metadata.name, each]));
  const state = { stored, writes: Infinity };
  const write = (change: () => unknown) => {
    if (state.writes-- <= 0) throw new Error('killed');
    change();
  };
  const matches = ({ metadata }: any, term: string) => {
    const [key, value] = term.split('=') as [string, string?];
    return key in metadata.labels && (!value || metadata.labels[key] === value);
  };
  const cluster = {
    list: async (_type: unknown, { labelSelector }: { labelSelector: string }) =>
      [...stored.values()].filter((each) => labelSelector.split(',').every((term) => matches(each, term))),
    apply: async (each: any) => write(() => stored.set(each.metadata.name, each)),
    delete: async (each: any) => write(() => stored.delete(each.metadata.name)),
  };
  return Object.assign(state, { session: { cluster, stateNamespace: 'default' } as unknown as Session });
}

/** Its names do not compress, so that few entries fill several parts. */
function inventoryOf(seed: string, size: number): Inventory {
  const entries = Array.from({ length: size }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    name: createHash('shake256', { outputLength: 150 }).update(`${seed}${index}`).digest('base64url'),
    phase: Phase.CONFIG,
  }));
  return { name: 'stack', namespace: 'n', entries };
}
const digest = (inventory: Inventory) => createHash('sha256').update(encode(inventory)).digest('hex');

test('the inventories of the first release open whole, plain or compressed, and are written back in their format', async () => {
  const { session } = stateOf(RELEASED);
  const [plain, packed] = await readInventories(session);
  expect(encode(plain!)).toBe((RELEASED[0]!.data as any)['inventory.json']);
  expect(plain!.entries).toContainEqual(expect.objectContaining({ kind: 'Namespace', name: 'b', kept: true }));
  expect(new Set(packed!.entries.map(({ tenant }) => tenant)).size).toBe(120);

  expect(RELEASED[1]).toHaveProperty('binaryData');

  const again = stateOf();
  for (const inventory of [plain!, packed!]) await saveInventory(again.session, inventory);
  const shape = ({ metadata, data, binaryData }: any) => [
    metadata.name,
    metadata.labels,
    data,
    Object.keys(binaryData ?? {}),
  ];
  expect([...again.stored.values()].map(shape)).toEqual(RELEASED.map(shape));
});

test.each([
  ['grows into parts', 1, 7000],
  ['has its parts replaced', 7000, 7001],
  ['shrinks out of them', 7000, 1],
])('an inventory that %s is whole, wherever the run is killed', async (_name, from, to) => {
  const [old, next] = [inventoryOf('old', from), inventoryOf('next', to)];
  const start = stateOf();
  await saveInventory(start.session, old);
  const seen: string[] = [];
  for (let writes = 0, finished = false; !finished; writes++) {
    const state = Object.assign(stateOf([...start.stored.values()]), { writes });
    finished = await saveInventory(state.session, next).then(
      () => true,
      () => false,
    );
    seen.push(...(await readInventories(state.session)).map(digest));

    state.writes = Infinity;
    await saveInventory(state.session, inventoryOf('last', 1));
    expect([...state.stored.keys()]).toEqual(['umbrella-stack']);
  }
  expect(seen.length).toBeGreaterThan(2);
  expect([...new Set(seen)]).toEqual([digest(old), digest(next)]);
});

test('an inventory that lacks a part is damaged, and never read as a shorter one', async () => {
  const { session, stored } = stateOf();
  await saveInventory(session, inventoryOf('old', 7000));
  stored.delete(stored.get('umbrella-stack').data.parts.split('\n').at(-1));
  await expect(readInventories(session)).rejects.toThrow('umbrella-stack: the inventory is damaged');
});
