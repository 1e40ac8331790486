import { isRecord } from '../../core/manifest';
import { type FieldSet, type Live, type ManagedFields, MANAGER } from '../objects';

const isLeaf = (set: FieldSet): boolean => Object.keys(set).length === 0;
/** Inside a set, a member that has members of its own is marked by a `.` entry. */
const opened = (set: FieldSet): FieldSet => (isLeaf(set) ? { '.': {} } : set);

export function union(first: FieldSet, second: FieldSet): FieldSet {
  const result = { ...first };
  for (const [step, theirs] of Object.entries(second)) {
    const mine = first[step];
    result[step] = !mine || (isLeaf(mine) && isLeaf(theirs)) ? theirs : union(opened(mine), opened(theirs));
  }
  return result;
}

export function subtract(from: FieldSet, removed: FieldSet): FieldSet {
  const result: Record<string, FieldSet> = {};
  for (const [step, mine] of Object.entries(from)) {
    const theirs = removed[step];
    if (!theirs) result[step] = mine;
    else if (step !== '.') {
      const rest = subtract(opened(mine), opened(theirs));
      if (!isLeaf(rest)) result[step] = Object.keys(rest).join() === '.' ? {} : rest;
    }
  }
  return result;
}

/** The part of a set below some field names. */
export function below(set: FieldSet | undefined, ...names: readonly string[]): FieldSet | undefined {
  return names.reduce((current, name) => current?.[`f:${name}`], set);
}

/** The parts of some sets that are about one member. A set with no members owns all below it. */
export function descend(sets: readonly FieldSet[], pick: (set: FieldSet) => FieldSet | undefined): FieldSet[] {
  return sets.flatMap((set) => (isLeaf(set) ? set : (pick(set) ?? [])));
}

export function isOurs({ manager, operation }: ManagedFields): boolean {
  return manager === MANAGER && operation === 'Apply';
}

export function ourFields(live: Live): FieldSet {
  return live.metadata.managedFields?.find(isOurs)?.fieldsV1 ?? {};
}

/** The other writers of an object, apart from those of its status. */
export function otherWriters(live: Live): ManagedFields[] {
  return (live.metadata.managedFields ?? []).filter((entry) => !isOurs(entry) && entry.subresource !== 'status');
}

/** The part of a set that is about one element of a list. */
export function aboutItem(set: FieldSet | undefined, item: unknown): FieldSet | undefined {
  const found = Object.entries(set ?? {}).find(([step]) => {
    if (step.startsWith('v:')) return JSON.parse(step.slice(2)) === item;
    if (!step.startsWith('k:') || !isRecord(item)) return false;
    // A key that the manifest leaves out, such as a port's protocol, has its default in the set.
    return Object.entries(JSON.parse(step.slice(2)) as object).every(([key, value]) => (item[key] ?? value) === value);
  });
  return found?.[1];
}

const isBlank = (value: unknown): boolean =>
  value == null || (typeof value === 'object' && Object.keys(value).length === 0);

/**
 * Whether the set still holds every field of a value. Whoever changes or removes a field takes it out of the last
 * writer's set, so this shows that nothing has drifted, whatever defaults the API server has filled in.
 *
 * @param others the other writers' sets. A map that has lost its last field to one of them looks like one that is
 * owned whole, and only they can tell the two apart.
 */
export function covers(set: FieldSet | undefined, value: unknown, others: readonly FieldSet[] = []): boolean {
  if (isBlank(value)) return true;
  if (!set) return false;
  const theirs = (pick: (other: FieldSet) => FieldSet | undefined) => others.flatMap((other) => pick(other) ?? []);
  if (Array.isArray(value)) {
    return (
      isLeaf(set) ||
      value.every((item) =>
        covers(
          aboutItem(set, item),
          item,
          theirs((other) => aboutItem(other, item)),
        ),
      )
    );
  }
  if (!isRecord(value)) return true;
  return Object.entries(value).every(([key, item]) => {
    const taken = theirs((other) => below(other, key));
    return isLeaf(set) ? taken.length === 0 : covers(below(set, key), item, taken);
  });
}

/** Whether every value that `wanted` states is in `actual`. */
export function contains(actual: unknown, wanted: unknown): boolean {
  if (isBlank(wanted) || (actual === undefined && !wanted)) return true;
  if (Array.isArray(wanted)) {
    return Array.isArray(actual) && wanted.every((item, index) => contains(actual[index], item));
  }
  if (!isRecord(wanted)) return actual === wanted;
  return isRecord(actual) && Object.entries(wanted).every(([key, item]) => contains(actual[key], item));
}
