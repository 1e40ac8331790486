/**
 * Synthesis never runs Helm or reaches a network. A construct that needs a chart calls `readVendored`, which reads the
 * copy in the user's repository. `umbrella vendor` builds the same constructs, and writes each copy as it is asked for.
 */
import { join } from 'node:path';
import { slot } from '../core/protocol';
import { type LocatedManifest, readManifests } from '../readers/manifests';
import { readText } from '../readers/text';
import { MANIFESTS_FILE, type VendorRecord, verifiedRecord } from './record';
import { type ChartRequest, folderOf } from './request';

export type { ChartRequest } from './request';

const listener = slot<(request: ChartRequest) => void>('vendor');

/** What a chart rendered to. Its CRDs and hooks are among the manifests, and its tests are not. */
export interface VendoredChart {
  readonly manifests: readonly LocatedManifest[];
  readonly chart: VendorRecord['chart'];
}

/** Throws an `OptionsError` for a copy that is missing, stale or altered. */
export function readVendored(request: ChartRequest): VendoredChart {
  listener.value?.(request);
  const { chart } = verifiedRecord(request);
  const file = join(folderOf(request), MANIFESTS_FILE);
  return { chart, manifests: readManifests(readText(file), file, { requireNames: true }) };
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
