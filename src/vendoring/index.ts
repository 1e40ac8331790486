/**
 * Synthesis never runs Helm or reaches a network. A construct that needs a chart calls `readVendored`, which reads the
 * copy in the user's repository. `umbrella vendor` builds the same constructs, and writes each copy as it is asked for.
 */
import { join } from 'node:path';
import { some } from '../core/count';
import { displayName, type Manifest } from '../core/manifest';
import { slot } from '../core/protocol';
import { isUnnamed, type LocatedManifest, readManifests } from '../readers/manifests';
import { readText } from '../readers/text';
import { MANIFESTS_FILE, type VendorRecord, verifiedRecord } from './record';
import { chartError, type ChartRequest, folderOf } from './request';

export type { ChartRequest } from './request';

const listener = slot<(request: ChartRequest) => void>('vendor');

/** What a chart rendered to. Its CRDs and hooks are among the manifests, and its tests are not. */
export interface VendoredChart {
  readonly manifests: readonly LocatedManifest[];
  readonly chart: VendorRecord['chart'];
}

type IsExcluded = (manifest: Manifest) => boolean;

/** The user cannot name an object in someone else's chart, and can only do without it. */
function refuseUnnamed(request: ChartRequest, all: readonly LocatedManifest[], isExcluded?: IsExcluded): void {
  const unnamed = all.map(({ manifest }) => manifest).filter((each) => isUnnamed(each) && !isExcluded?.(each));
  if (unnamed.length === 0) return;
  const entries = new Set(unnamed.map(({ kind, metadata }) => `{ kind: ${kind}, name: ${metadata.name} }`));
  const exclusion = ` Or do its work yourself, and add to ${request.field}.exclude: [${[...entries].join(', ')}]`;
  throw chartError(
    request,
    `has ${some(unnamed.map(displayName))} with only generateName, so each apply would add a copy`,
    `Switch that off in ${request.field}.values.${isExcluded ? exclusion : ''}`,
  );
}

/**
 * Throws an `OptionsError` for a copy that is missing, stale or altered.
 * @param isExcluded tells what the option `exclude` leaves out, where there is such an option.
 */
export function readVendored(request: ChartRequest, isExcluded?: IsExcluded): VendoredChart {
  listener.value?.(request);
  const { chart } = verifiedRecord(request);
  const file = join(folderOf(request), MANIFESTS_FILE);
  const manifests = readManifests(readText(file), file);
  refuseUnnamed(request, manifests, isExcluded);
  return { chart, manifests };
}

/** Calls `onRequest` before each read of a copy that `load` makes, also in an app's own copy of this package. */
export async function watchRequests<T>(onRequest: (request: ChartRequest) => void, load: () => Promise<T>): Promise<T> {
  listener.value = onRequest;
  try {
    return await load();
  } finally {
    listener.value = undefined;
  }
}
