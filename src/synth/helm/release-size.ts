/** Helm stores a release, with its chart and all that the chart renders, compressed in one Secret. */
import { gzipSync } from 'node:zlib';
import type { Finding } from '../../core/finding';
import { dig, displayName } from '../../core/manifest';
import type { Plan, PlanObject } from '../../core/plan';
import type { OutputFile } from '../writer';
import { manifestStream } from '../yaml';
import type { Chart } from './model';

const LIMIT = 1_048_576;
/** The estimate is a few percent off, and values that are given later add to it. */
const WARN_FROM = 0.9 * LIMIT;
const BASE64 = 4 / 3;

export const SIZE_REMEDIES = {
  stack:
    "List each chart or large set of manifests under `addons`, in place of `include` or cdk8s's Helm construct. " +
    'It then has releases of its own.',
  tenant: "Move the tenant's large texts and objects out of the stack, into objects that it refers to by name.",
  addon: 'Divide it into two add-ons with the same source, and give each an `exclude` for the objects of the other.',
};

/** What one release consists of. */
export interface ReleaseContents {
  readonly name: string;
  /** By their paths in the chart. */
  readonly files: readonly OutputFile[];
  readonly objects: readonly PlanObject[];
  /** The text of its own values file. */
  readonly values?: string;
}

/** Those of some objects that a chart renders to. A name that is left open to its values may be any. */
export function objectsOf(chart: Chart, objects: readonly PlanObject[]): PlanObject[] {
  const keys = new Set(
    chart.objects.map(({ kind, manifest }) => {
      const name = dig(manifest, 'metadata', 'name');
      return typeof name === 'string' ? `${kind}/${name}` : kind;
    }),
  );
  return objects.filter(({ manifest: { kind, metadata } }) => keys.has(kind) || keys.has(`${kind}/${metadata.name}`));
}

/** As Helm writes it before compression. It leaves out the files of subcharts. */
function recordOf({ files, objects, values }: ReleaseContents): string {
  const stored = files
    .filter(([name]) => !name.startsWith('charts/'))
    .map(([name, text]) => ({ name, data: Buffer.from(text).toString('base64') }));
  return JSON.stringify([stored, values, manifestStream(objects)]);
}

/** An estimate of the bytes in the release's Secret. */
export function releaseSize(contents: ReleaseContents): number {
  return Math.round(gzipSync(recordOf(contents)).length * BASE64);
}

/** A warning and no error, since the chart still serves whoever only renders it, or keeps releases in SQL. */
export function sizeWarning(plan: Plan, contents: ReleaseContents, remedy: string): Finding | undefined {
  const size = releaseSize(contents);
  if (size < WARN_FROM) return undefined;
  const largest = contents.objects
    .map(({ manifest }) => ({ manifest, length: JSON.stringify(manifest).length }))
    .sort((a, b) => b.length - a.length)
    .slice(0, 3)
    .map(({ manifest }) => displayName(manifest));
  return {
    check: 'options',
    severity: 'warning',
    location: { path: plan.name },
    message:
      `the Helm release ${contents.name} takes about ${Math.round(size / 1000)} kB, and Helm's size limit is 1 MiB (1049 kB), ` +
      `so Helm ${size > LIMIT ? 'will' : 'may'} refuse to install it. Its largest objects are ${largest.join(', ')}`,
    remedy,
  };
}
