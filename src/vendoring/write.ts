import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { renderChart } from './helm';
import {
  faultOf,
  FORMAT_VERSION,
  MANIFESTS_FILE,
  RECORD_FILE,
  recordIn,
  textChecksum,
  type VendorRecord,
} from './record';
import { type ChartRequest, folderOf, inputsOf, portablePath, vendorDirOf } from './request';

const HEADER = '# Written by `umbrella vendor`. Do not edit: synthesis checks it against record.json.\n';

/** A run that is killed leaves the old file or the new one. A copy with one of each fails its checksum. */
function replaceFile(path: string, text: string): void {
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}

function saveRecord(folder: string, record: VendorRecord): void {
  replaceFile(join(folder, RECORD_FILE), `${JSON.stringify(record, undefined, 2)}\n`);
}

/**
 * Makes a request's copy current. Helm runs only when it is not.
 * @param source the stack file or app that asks for it.
 * @returns whether it had to be rendered.
 */
export function vendorChart(request: ChartRequest, source: string, env: NodeJS.ProcessEnv): boolean {
  const folder = folderOf(request);
  const before = recordIn(folder);
  const usedBy = [...new Set([...(before?.usedBy ?? []), portablePath(vendorDirOf(request), source)])].sort();
  if (before && !faultOf(request)) {
    if (usedBy.length > before.usedBy.length) saveRecord(folder, { ...before, usedBy });
    return false;
  }
  const { text, chart } = renderChart(request, env);
  mkdirSync(folder, { recursive: true });
  replaceFile(join(folder, MANIFESTS_FILE), HEADER + text);
  const manifestsSha256 = textChecksum(HEADER + text);
  saveRecord(folder, { formatVersion: FORMAT_VERSION, inputs: inputsOf(request), chart, manifestsSha256, usedBy });
  return true;
}

/**
 * Takes a source out of the records of the copies that it has stopped asking for, and removes those that no other
 * source uses. Only files that `vendorChart` wrote are touched.
 * @returns the folders of the removed copies.
 */
export function removeUnused(vendorDir: string, source: string, requests: readonly ChartRequest[]): string[] {
  if (!existsSync(vendorDir)) return [];
  const [wanted, user] = [
    new Set(requests.map((request) => resolve(folderOf(request)))),
    portablePath(vendorDir, source),
  ];
  return readdirSync(vendorDir).flatMap((name) => {
    const folder = join(vendorDir, name);
    const record = wanted.has(resolve(folder)) ? undefined : recordIn(folder);
    if (!record?.usedBy.includes(user)) return [];
    const usedBy = record.usedBy.filter((each) => each !== user);
    if (usedBy.length > 0) {
      saveRecord(folder, { ...record, usedBy });
      return [];
    }
    for (const file of [MANIFESTS_FILE, RECORD_FILE]) rmSync(join(folder, file), { force: true });
    if (readdirSync(folder).length === 0) rmdirSync(folder);
    return folder;
  });
}
