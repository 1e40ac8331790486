/** The objects that the `release` option names, as they are in upstream's files. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ReleaseOptions } from '../../../imports/options';
import { hookEventsOf, isHelmTest } from '../../core/helm-hooks';
import { displayName, identityOf, type Manifest } from '../../core/manifest';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import { readVendored } from '../../vendoring';
import { manifestsAt } from '../base/files';
import { releaseError } from './model';

/** What a bundle says of itself, in files that hold no objects. */
const BUNDLE_METADATA = /^(annotations|dependencies|properties)\.ya?ml$/;

/** Of an OLM bundle only `manifests/` is installed. A folder may hold several bundles. */
function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  if (existsSync(join(path, 'Chart.yaml'))) {
    throw releaseError(
      `${path} is a Helm chart`,
      'Name it as release.chart, and run `umbrella vendor`.',
      'release.manifests',
    );
  }
  if (['manifests', 'metadata'].every((name) => existsSync(join(path, name)))) return [join(path, 'manifests')];
  const isRead = (name: string): boolean =>
    /\.(ya?ml|json)$/i.test(name) || (statSync(join(path, name), { throwIfNoEntry: false })?.isDirectory() ?? true);
  return readdirSync(path)
    .filter((name) => !name.startsWith('.') && !BUNDLE_METADATA.test(name) && isRead(name))
    .sort()
    .flatMap((name) => filesAt(join(path, name)));
}

function withoutRepeats(all: readonly Manifest[]): Manifest[] {
  const seen = new Map<string, Manifest>();
  for (const manifest of all) {
    const twin = seen.get(identityOf(manifest));
    if (twin && !isDeepStrictEqual(twin, manifest)) {
      throw releaseError(`holds two different ${displayName(manifest)}`, 'Keep the files of one release only.');
    }
    seen.set(identityOf(manifest), manifest);
  }
  return [...seen.values()];
}

/** Helm's tests are no part of an install. Any other hook would run at the wrong time as a plain object. */
function withoutHooks(all: readonly Manifest[]): Manifest[] {
  const installed = all.filter((manifest) => !isHelmTest(manifest));
  const hooks = installed.filter((manifest) => hookEventsOf(manifest).length > 0);
  if (hooks.length === 0) return installed;
  throw releaseError(
    `holds Helm hooks, which only Helm runs at the right moment: ${hooks.map(displayName).join(', ')}`,
    'Switch them off in release.values. Or render the chart yourself, remove the hooks or their annotation, and name the result as release.manifests.',
  );
}

export function objectsNamedBy(
  { manifests, ...options }: ReleaseOptions,
  vendorDir?: string,
): { objects: Manifest[]; chartVersion?: string } {
  const { chart } = options;
  const [stray] = Object.entries(options).find(([, value]) => value !== undefined) ?? [];
  if (manifests !== undefined && stray) {
    throw releaseError('cannot be set together with manifests', 'Remove one of them.', `release.${stray}`);
  }
  const vendored =
    chart === undefined
      ? undefined
      : // The objects are moved to the stack's namespace later, so one copy serves every namespace.
        readVendored({
          ...options,
          chart,
          name: 'kuadrant-operator',
          namespace: DEFAULT_NAMESPACE,
          vendorDir,
          field: 'release',
        });
  if (!vendored && manifests === undefined)
    throw releaseError('names no release', 'Set release.chart or release.manifests.');
  const found = vendored?.manifests ?? filesAt(manifests as string).flatMap((file) => manifestsAt(file));
  return {
    objects: withoutRepeats(withoutHooks(found.map(({ manifest }) => manifest))),
    chartVersion: vendored?.chart.version,
  };
}
