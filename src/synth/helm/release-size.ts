/** Helm stores a release, with its chart and all that the chart renders, compressed in one Secret. */
import { gzipSync } from 'node:zlib';
import type { Finding } from '../../core/finding';
import { dig, displayName, isRecord, type Manifest } from '../../core/manifest';
import type { Plan, PlanObject } from '../../core/plan';
import { isShared } from '../../serializer/shared';
import type { OutputFile } from '../writer';
import { manifestStream } from '../yaml';
import { Memo } from './memo';
import type { Chart } from './model';

const LIMIT = 1_048_576;
/** The estimate is a few percent off, and values that are given later add to it. */
const WARN_FROM = 0.9 * LIMIT;
const BASE64 = 4 / 3;
/** Far enough below that for a rough estimate, which takes the objects as JSON. */
const SMALL = 0.6 * LIMIT;
const COMPRESSED_FROM = 1000;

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

const sharedJson = new WeakMap<object, string>();

/** A CRD's spec is the same object in every stack, and is spelled once. */
function textsOf(manifest: Manifest): string[] {
  const { spec } = manifest;
  if (!isRecord(spec) || !isShared(spec)) return [JSON.stringify(manifest)];
  if (!sharedJson.has(spec)) sharedJson.set(spec, JSON.stringify(spec));
  return [sharedJson.get(spec) as string, JSON.stringify({ ...manifest, spec: undefined })];
}

/**
 * Whether a release is surely well below the limit. Compressing each whole takes longer than making it, so this adds
 * up its pieces, which compress no better apart. It compresses the largest, which other releases have too, and only
 * as many as it takes.
 */
function isSmall({ files, objects, values = '' }: ReleaseContents, memo: Memo): boolean {
  const piece = (text: string, encoding: 'base64' | 'utf8') => ({ text, encoding, bytes: Buffer.byteLength(text) });
  const plain = [...objects.flatMap(({ manifest }) => textsOf(manifest)), files.map(([name]) => name).join(), values];
  const pieces = [...files.map(([, text]) => piece(text, 'base64')), ...plain.map((text) => piece(text, 'utf8'))];
  let total = pieces.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const { text, encoding, bytes } of pieces.sort((a, b) => b.bytes - a.bytes)) {
    if (total * BASE64 < SMALL || bytes < COMPRESSED_FROM) break;
    const sizes = memo.once(`sizes ${encoding}`, () => new Memo());
    total += sizes.once(text, () => gzipSync(Buffer.from(text).toString(encoding), { level: 1 }).length) - bytes;
  }
  return total * BASE64 < SMALL;
}

/** A warning and no error, since the chart still serves whoever only renders it, or keeps releases in SQL. */
export function sizeWarning(plan: Plan, contents: ReleaseContents, remedy: string, memo: Memo): Finding | undefined {
  if (isSmall(contents, memo)) return undefined;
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
