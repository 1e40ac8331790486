import { join, relative, sep } from 'node:path';
import { OptionsError } from '../core/finding';
import { isRecord } from '../core/manifest';
import { sha256 } from '../core/sha256';

export const DEFAULT_VENDOR_DIR = 'vendor';

/** One rendering of a Helm chart that a stack needs. */
export interface ChartRequest {
  /** The Helm release name that the chart is rendered with. It also names the vendored copy. */
  readonly name: string;
  /** A folder, an archive, an `oci://` reference, a URL, or a name in `repo`. */
  readonly chart: string;
  readonly repo?: string;
  readonly version?: string;
  readonly namespace: string;
  readonly values?: Readonly<Record<string, unknown>>;
  /** The Kubernetes version that the chart's templates see. */
  readonly kubeVersion?: string;
  /** The folder that holds the vendored copies. @default vendor */
  readonly vendorDir?: string;
  /** The option that asks for it, such as `release`, for errors. */
  readonly field: string;
}

export function isLocalChart({ chart, repo }: Pick<ChartRequest, 'chart' | 'repo'>): boolean {
  return repo === undefined && !/^[a-z]+:\/\//i.test(chart);
}

/** A path as a record holds it: the same on every machine, and wherever the repository is checked out. */
export function portablePath(from: string, path: string): string {
  return relative(from, path).split(sep).join('/');
}

export const vendorDirOf = (request: ChartRequest): string => request.vendorDir ?? DEFAULT_VENDOR_DIR;

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, withSortedKeys(value[key])]));
}

/** All that decides the rendering, but for the chart's content. Values and a URL's password are not written out. */
export function inputsOf(request: ChartRequest): Readonly<Record<string, string | undefined>> {
  const { name, chart, repo, version, namespace, kubeVersion, values = {} } = request;
  const withoutPassword = (url?: string): string | undefined => url?.replace(/(?<=:\/\/)[^/]*@/, '');
  return {
    name,
    chart: isLocalChart(request) ? portablePath(vendorDirOf(request), chart) : withoutPassword(chart),
    repo: withoutPassword(repo),
    version,
    namespace,
    kubeVersion,
    valuesSha256: sha256(JSON.stringify(withSortedKeys(values))),
  };
}

/** Named after the inputs, so that stacks in one folder share a copy exactly when they ask for the same. */
export function folderOf(request: ChartRequest): string {
  return join(vendorDirOf(request), `${request.name}-${sha256(JSON.stringify(inputsOf(request))).slice(0, 8)}`);
}

export function chartError({ field }: ChartRequest, message: string, remedy: string): OptionsError {
  return new OptionsError([
    { check: 'options', severity: 'error', location: {}, field: `${field}.chart`, message, remedy },
  ]);
}
