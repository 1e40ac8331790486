import { count, some } from '../../core/count';
import { phaseOfKind } from '../../core/kinds';
import { displayName, identityOf, isKind } from '../../core/manifest';
import { Phase } from '../../core/phase';
import { sha256 } from '../../core/sha256';
import { CRD, NAMESPACE } from '../lib/kinds';
import type { StackChange, StackObject } from './change';
import { renamedObjects, renamedTenants } from './renames';

/** A reason to doubt that a removal is meant. Somebody has to agree to it before anything is deleted. */
export interface RemovalQuestion {
  /** The same for the same reason to delete the same objects, and for no other change. An answer can name it. */
  readonly id: string;
  readonly reason:
    'empty-input' | 'shared-components' | 'addon' | 'many-tenants' | 'many-objects' | 'other-stack' | 'rename';
  /** The doubt, in whole sentences. */
  readonly message: string;
  /** What to do if it is a mistake. */
  readonly remedy: string;
}

/** A removal is small up to `always`, and up to `most` as long as half of what there was stays. */
const SMALL = { tenants: { always: 1, most: 5 }, objects: { always: 3, most: 10 } };

type Doubt = Omit<RemovalQuestion, 'id'>;

const SECOND_STACK = 'If it is meant to be a second stack, give it an inventory of its own with --inventory NAME.';
const CHECK_INPUT = 'Check that the input is complete, and that it is the one you meant.';

/** The questions that a change raises. There are none when all that it deletes is plainly meant. */
export function reviewRemoval(change: StackChange): RemovalQuestion[] {
  if (change.removed.length === 0) return [];
  const doomed = change.removed.map(({ manifest }) => identityOf(manifest)).sort();
  const digest = sha256(doomed.join('\n')).slice(0, 16);
  return [emptyInput, sharedComponents, addons, manyTenants, manyObjects, otherStack, renames]
    .flatMap((doubt) => doubt(change) ?? [])
    .map((doubt) => ({ id: `${doubt.reason}-${digest}`, ...doubt }));
}

const isLarge = (gone: number, all: number, small: { always: number; most: number }): boolean =>
  gone > small.most || (gone > small.always && gone * 2 > all);

const isContainer = ({ manifest }: StackObject): boolean => isKind(manifest, CRD) || isKind(manifest, NAMESPACE);

const tenantsOf = (objects: readonly StackObject[]): Set<string> =>
  new Set(objects.flatMap(({ component, tenant }) => (component && tenant) || []));

const sharedOf = (objects: readonly StackObject[]): Set<string> =>
  new Set(objects.flatMap(({ component, tenant }) => (!tenant && component) || []));

const addonsOf = (objects: readonly StackObject[]): Set<string> => sharedOf(objects.filter(({ ofAddon }) => ofAddon));

const without = (all: ReadonlySet<string>, others: ReadonlySet<string>): string[] =>
  [...all].filter((each) => !others.has(each));

/** The tenants that lose their instance. */
export function departedTenants({ removed, after }: StackChange): string[] {
  return without(tenantsOf(removed), tenantsOf(after));
}

/** The components outside any tenant that go altogether. */
export function departedComponents({ removed, after }: StackChange): string[] {
  return without(sharedOf(removed), sharedOf(after));
}

function emptyInput({ emptyInputs = [] }: StackChange): Doubt | undefined {
  if (emptyInputs.length === 0) return undefined;
  return {
    reason: 'empty-input',
    message: `There is nothing in ${some(emptyInputs)}, and an empty input is no reason to delete.`,
    remedy: 'Restore the file, check out the submodule, or mend the command that feeds standard input.',
  };
}

function sharedComponents(change: StackChange): Doubt | undefined {
  // Operators take down everything that they made for the resource of this phase.
  const root = change.removed.find(({ manifest }) => phaseOfKind(manifest) === Phase.KUADRANT);
  const lost = without(new Set(departedComponents(change)), addonsOf(change.removed));
  if (!root && (lost.length === 0 || sharedOf(change.after).size > addonsOf(change.after).size)) return undefined;
  const message = root
    ? `Without ${displayName(root.manifest)}, no policy in the cluster works.`
    : `None of the stack's shared components would stay: ${some(lost, 8)}.`;
  return { reason: 'shared-components', message, remedy: SECOND_STACK };
}

/** What relies on an add-on need not be in the stack, so nothing here can show that its removal is harmless. */
function addons({ removed, after }: StackChange): Doubt | undefined {
  const lost = without(addonsOf(removed), sharedOf(after));
  if (lost.length === 0) return undefined;
  return {
    reason: 'addon',
    message: `Without the add-on ${some(lost, 8)}, all that relies on it in the whole cluster stops working, such as gateways or the renewal of certificates.`,
    remedy:
      'A list of addons replaces that of the file which it extends. A renamed add-on counts as a new one, so give it its old name back.',
  };
}

function manyTenants(change: StackChange): Doubt | undefined {
  const [gone, all] = [departedTenants(change).length, tenantsOf(change.before).size];
  if (!isLarge(gone, all, SMALL.tenants)) return undefined;
  return { reason: 'many-tenants', message: `${gone} of ${count(all, 'tenant')} would go.`, remedy: CHECK_INPUT };
}

function manyObjects(change: StackChange): Doubt | undefined {
  const departed = new Set(departedTenants(change));
  // What lives in a departing tenant's namespace is part of that one decision.
  const own = (objects: readonly StackObject[]): number =>
    objects.filter((each) => !each.component && !isContainer(each) && !departed.has(each.tenant ?? '')).length;
  const [gone, all] = [own(change.removed), own(change.before)];
  if (!isLarge(gone, all, SMALL.objects)) return undefined;
  return {
    reason: 'many-objects',
    message: `${gone} of your own ${count(all, 'object')} would go.`,
    remedy: CHECK_INPUT,
  };
}

/** Most of the stack gives way to something new. */
function otherStack({ before, after, removed }: StackChange): Doubt | undefined {
  // Two files of the user's own objects pass for one stack as soon as they share one, such as a Gateway.
  const bare = before.every(({ component }) => !component);
  const partOf = (object: StackObject) => {
    if (object.component) return object.tenant ? `tenant ${object.tenant}` : object.component;
    return bare && !isContainer(object) ? displayName(object.manifest) : [];
  };
  const partsOf = (objects: readonly StackObject[]) => new Set(objects.flatMap(partOf));
  const [old, next] = [partsOf(before), partsOf(after)];
  const [lost, added] = [without(partsOf(removed), next), without(next, old)];
  if (lost.length * 2 <= old.size || added.length === 0) return undefined;
  return {
    reason: 'other-stack',
    message: `Most of the stack would give way to ${some(added)}.`,
    remedy: SECOND_STACK,
  };
}

function renames(change: StackChange): Doubt | undefined {
  const departed = departedTenants(change);
  const tenants = renamedTenants(departed, without(tenantsOf(change.after), tenantsOf(change.before)));
  const objects = renamedObjects(change, new Set(departed));
  const pairs = [
    ...tenants.map(([from, to]) => `tenant ${from} to ${to}`),
    ...objects.map(([from, to]) => `${displayName(from)} to ${displayName(to).slice(to.kind.length + 1)}`),
  ];
  if (pairs.length === 0) return undefined;
  const remedies = [
    tenants.length > 0 && 'Check the spelling: under another name a tenant has a new URL, new keys and no secrets.',
    objects.length > 0 &&
      'To keep an object, give it its old name in metadata.name. A generated name changes with the id of its stack or chart.',
  ];
  return {
    reason: 'rename',
    message: `This looks like a rename, which deletes the old and creates the new: ${some(pairs)}.`,
    remedy: remedies.filter(Boolean).join(' '),
  };
}
