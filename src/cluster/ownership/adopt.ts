import { isDeepStrictEqual } from 'node:util';
import type { Manifest, StringMap } from '../../core/manifest';
import type { Cluster } from '../client/cluster';
import { below, isOurs, otherWriters, ourFields, subtract, union } from './fields';
import { CONFIG_MAP, type FieldSet, is, isCustom, type Live, type ManagedFields, MANAGER, SECRET } from '../objects';
import { INSTALLER_MARK, isApplied, isOlmOwner, ownerOf } from './owners';

const INSTALLERS = /^(helm|olm|catalog|kubectl|kubectl-create|kubectl-client-side-apply|before-first-apply)$/;
const NOT_ADOPTED = ['f:ownerReferences', 'f:finalizers'];

/** Whether the object holds the user's settings or data, which a takeover keeps even where the stack is silent. */
export function holdsSettings(object: Manifest): boolean {
  return isCustom(object) || is(object, CONFIG_MAP, SECRET);
}

/** Whether this writer installed the object, as opposed to changing it later. */
export function isInstaller({ manager, subresource, fieldsV1 }: ManagedFields): boolean {
  return !subresource && (INSTALLERS.test(manager) || below(fieldsV1, 'spec', 'selector') !== undefined);
}

/** Whether something other than this stack installed the object, so that it is adopted before it is applied. */
export function needsAdoption(live: Live, inventory: string): boolean {
  return !isApplied(live) || ownerOf(live, inventory).type !== 'ours';
}

/** The other writers whose fields outlast our apply. An adoption takes over those of the installer. */
export function lastingWriters(live: Live, adopting: boolean): ManagedFields[] {
  return otherWriters(live).filter((entry) => !adopting || holdsSettings(live) || !isInstaller(entry));
}

/** What a later apply may remove. Owners and finalizers are never ours to drop. */
function adoptable(fields: FieldSet): FieldSet {
  const metadata = Object.entries(fields['f:metadata'] ?? {}).filter(([step]) => !NOT_ADOPTED.includes(step));
  const { 'f:metadata': _metadata, 'f:status': _status, ...rest } = fields;
  return { ...rest, ...(metadata.length > 0 && { 'f:metadata': Object.fromEntries(metadata) }) };
}

function cleared(map: StringMap | undefined, declared: StringMap | undefined): Record<string, null> {
  const keys = Object.keys(map ?? {}).filter((key) => INSTALLER_MARK.test(key) && declared?.[key] === undefined);
  return Object.fromEntries(keys.map((key) => [key, null]));
}

/**
 * Readies an object that something else installed for our first apply, and changes nothing but its metadata.
 *
 * Server-side apply alone would leave the old installer as a co-owner for ever: what it set and we don't would stay,
 * and so would whatever we later take out of the stack. So its fields become ours, and the apply that follows
 * removes the unwanted ones. Of an object that holds settings, only the fields that we state change hands.
 */
export async function adopt(cluster: Cluster, manifest: Manifest): Promise<void> {
  await cluster.edit(manifest, async (live: Live) => {
    const { managedFields = [], ownerReferences = [] } = live.metadata;
    const owners = ownerReferences.filter((owner) => !isOlmOwner(owner));
    const labels = cleared(live.metadata.labels, manifest.metadata.labels);
    const annotations = cleared(live.metadata.annotations, manifest.metadata.annotations);

    const stated = ourFields(await cluster.apply(manifest, { dryRun: true }));
    const others = otherWriters(live);
    const inherited = holdsSettings(live) ? [] : others.filter(isInstaller).map(({ fieldsV1 }) => adoptable(fieldsV1));
    const ours = inherited.reduce(union, union(ourFields(live), stated));
    const rest = managedFields.flatMap((entry) => {
      if (isOurs(entry)) return [];
      // A running operator that applies its own view of a field has a claim on it that we leave alone.
      if (!others.includes(entry) || (entry.operation === 'Apply' && !isInstaller(entry))) return entry;
      const fieldsV1 = subtract(entry.fieldsV1, isInstaller(entry) ? ours : stated);
      return Object.keys(fieldsV1).length > 0 ? { ...entry, fieldsV1 } : [];
    });

    const unmarked =
      Object.keys({ ...labels, ...annotations }).length === 0 && owners.length === ownerReferences.length;
    if (
      unmarked &&
      isDeepStrictEqual(
        rest,
        managedFields.filter((entry) => !isOurs(entry)),
      )
    )
      return undefined;
    const entry = {
      manager: MANAGER,
      operation: 'Apply',
      apiVersion: manifest.apiVersion,
      fieldsType: 'FieldsV1',
      fieldsV1: ours,
    };
    return {
      metadata: {
        ...(Object.keys(labels).length > 0 && { labels }),
        ...(Object.keys(annotations).length > 0 && { annotations }),
        ownerReferences: owners.length > 0 ? owners : null,
        managedFields: [entry, ...rest],
      },
    };
  });
}
