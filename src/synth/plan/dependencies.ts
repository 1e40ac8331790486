import type { IConstruct } from 'constructs';
import { UmbrellaError } from '../../core/finding';
import { marksOf } from '../../tree/marks';
import { Phase } from '../../core/phase';
import { type Entry, grouped, sorted } from './order';

/**
 * The entries in an order that honours `addDependency`. A user's object moves later to follow what it depends on. A
 * component's objects keep their phases, so what a component depends on moves earlier instead. Each construct is
 * visited once, where cdk8s expands a dependency to every pair of objects.
 */
export function honourDependencies<T extends Entry>(entries: readonly T[], dependents: readonly IConstruct[]): T[] {
  const entryOf = new Map(entries.map((entry) => [entry.construct, entry]));
  const contents = new Map<IConstruct, T[]>();
  const below = (construct: IConstruct): T[] => {
    const known = contents.get(construct);
    if (known) return known;
    const all = new Set(construct.node.findAll().flatMap((child) => [child, ...(marksOf(child)?.objects ?? [])]));
    const found = [...all].flatMap((child) => entryOf.get(child) ?? []);
    contents.set(construct, found);
    return found;
  };

  /** For each waiting entry, the groups of entries that must come before it. */
  const waits = new Map<T, (readonly T[])[]>();
  for (const source of dependents) {
    const whole = !entryOf.has(source);
    // A component's CRDs and permissions wait for nothing: what it depends on may well need them.
    const waiting = below(source).filter(({ ours, phase }) => !(whole && ours && phase < Phase.OPERATORS));
    for (const target of source.node.dependencies) {
      // A stack depends on its own charts only to order a stock App's files.
      if (marksOf(source)?.stack && marksOf(target.node.scope ?? target)?.stockOnly) continue;
      // An object in a stack that depends on the stack means its components, not its own siblings.
      const group = source.node.scopes.includes(target) ? below(target).filter(({ ours }) => ours) : below(target);
      const inside = target.node.scopes.includes(source) ? new Set(group) : undefined;
      for (const entry of waiting) {
        if (inside?.has(entry)) continue;
        if (!waits.get(entry)?.push(group)) waits.set(entry, [group]);
      }
    }
  }

  const pulled = new Map<readonly T[], Phase>();
  const pulling = [...waits.keys()].filter(({ ours }) => ours);
  for (const puller of pulling) {
    for (const group of waits.get(puller) ?? []) {
      if ((pulled.get(group) ?? Infinity) <= puller.phase) continue;
      pulled.set(group, puller.phase);
      for (const entry of group.filter(({ ours, tenant }) => !ours && !tenant)) {
        entry.phase = Math.min(entry.phase, puller.phase);
        pulling.push(entry);
      }
    }
  }

  const base = sorted(entries);
  const position = new Map(base.map((entry, index) => [entry, index]));
  const order = new Set<T>();
  const trail = new Set<T>();
  const latest = new Map<readonly T[], T | undefined>();
  /** Yields what must be placed first, where recursion would overflow on a long chain. */
  function* place(entry: T): Generator<T> {
    if (order.has(entry)) return;
    if (trail.has(entry)) {
      const cycle = [...[...trail].slice([...trail].indexOf(entry)), entry].map(({ construct }) => construct.node.path);
      throw new UmbrellaError(`These depend on each other: ${cycle.join(' → ')}.\n  Remove one addDependency.`);
    }
    trail.add(entry);
    for (const group of waits.get(entry) ?? []) {
      if (!latest.has(group)) {
        yield* group.toSorted((a, b) => (position.get(a) ?? 0) - (position.get(b) ?? 0));
        latest.set(group, grouped(group).at(-1));
      }
      const last = latest.get(group);
      entry.phase = Math.max(entry.phase, last?.phase ?? Phase.CRDS);
      // Tenants come last, so what waits for one goes with it.
      entry.tenant ??= last?.tenant;
    }
    trail.delete(entry);
    order.add(entry);
  }
  const pending: Iterator<T>[] = [base.values()];
  for (let top = pending.at(-1); top; top = pending.at(-1)) {
    const next = top.next();
    if (next.done) pending.pop();
    else pending.push(place(next.value));
  }
  return grouped([...order]);
}
