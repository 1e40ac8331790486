/** A vendored copy is a folder with two files: what the chart rendered to, and a record of how. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UmbrellaError } from '../core/finding';
import { isRecord } from '../core/manifest';
import { sha256 } from '../core/sha256';
import { chartError, type ChartRequest, folderOf, inputsOf, isLocalChart } from './request';

export const MANIFESTS_FILE = 'manifests.yaml';
export const RECORD_FILE = 'record.json';
export const FORMAT_VERSION = 1;

export interface VendorRecord {
  readonly formatVersion: number;
  readonly inputs: Readonly<Record<string, string | undefined>>;
  /** From the chart's Chart.yaml, with the checksum of its archive or folder. */
  readonly chart: {
    readonly name: string;
    readonly version: string;
    readonly appVersion?: string;
    readonly sha256: string;
  };
  readonly manifestsSha256: string;
  /** The stack files and apps that it was vendored for, relative to the folder of all copies. */
  readonly usedBy: readonly string[];
}

/** Git may change line endings on checkout, and that alters nothing. */
export function textChecksum(text: string): string {
  return sha256(text.replaceAll('\r\n', '\n'));
}

/** Of an archive, or of the files below a folder. Hidden ones, such as an editor's, do not count. */
export function chartChecksum(path: string): string {
  if (!statSync(path).isDirectory()) {
    return path.endsWith('gz') ? sha256(readFileSync(path)) : textChecksum(readFileSync(path, 'latin1'));
  }
  const names = readdirSync(path).filter((name) => name === '.helmignore' || !name.startsWith('.'));
  const present = names.filter((name) => existsSync(join(path, name))).sort();
  return sha256(JSON.stringify(present.map((name) => [name, chartChecksum(join(path, name))])));
}

/** The record in a folder, or undefined if there is none that can be read. A newer format is refused. */
export function recordIn(folder: string): VendorRecord | undefined {
  const file = join(folder, RECORD_FILE);
  let record: unknown;
  try {
    record = JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
  if (!isRecord(record)) return undefined;
  if (Number(record.formatVersion) > FORMAT_VERSION) {
    throw new UmbrellaError(
      `${file}: formatVersion ${String(record.formatVersion)} is newer than this umbrella reads, which is ${FORMAT_VERSION}\n  Upgrade cdk8s-umbrella.`,
    );
  }
  const isWhole = isRecord(record.inputs) && isRecord(record.chart) && Array.isArray(record.usedBy);
  return isWhole ? (record as unknown as VendorRecord) : undefined;
}

/** Why a request's copy cannot be used, if it cannot. A local chart that is gone makes no copy stale. */
export function faultOf(request: ChartRequest): string | undefined {
  const folder = folderOf(request);
  const file = join(folder, MANIFESTS_FILE);
  if (!existsSync(folder)) {
    return `is not vendored, or its copy is stale: there is no ${folder} for this chart, version, namespace and values`;
  }
  const record = recordIn(folder);
  if (!record) return `its vendored copy was altered: ${join(folder, RECORD_FILE)} is missing or damaged`;
  // A folder can be renamed, by hand or by a merge, so its name proves nothing.
  const [other] = Object.entries(inputsOf(request)).find(([key, value]) => record.inputs[key] !== value) ?? [];
  if (other) return `its vendored copy is stale: ${folder} was made for another ${other}, as its record shows`;
  if (!existsSync(file) || textChecksum(readFileSync(file, 'utf8')) !== record.manifestsSha256) {
    return `its vendored copy was altered: ${file} does not have the checksum in its record`;
  }
  const hasChanged =
    isLocalChart(request) && existsSync(request.chart) && chartChecksum(request.chart) !== record.chart.sha256;
  return hasChanged ? `its vendored copy is stale: ${request.chart} has changed since ${folder} was made` : undefined;
}

/** The record of a copy that is whole and current. Anything else is an `OptionsError`. */
export function verifiedRecord(request: ChartRequest): VendorRecord {
  const fault = faultOf(request);
  if (fault) throw chartError(request, fault, 'Run `umbrella vendor`, and commit what it writes.');
  return recordIn(folderOf(request)) as VendorRecord;
}
