/** Reads an add-on's objects, as its chart or its manifests have them. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AddonOptions } from '../../../imports/options';
import type { Manifest } from '../../core/manifest';
import type { AddonTraits } from '../../core/plan';
import type { LocatedManifest } from '../../readers/manifests';
import { readVendored } from '../../vendoring';
import { manifestsAt } from '../base/files';
import { withPresetObjects } from './preset-options';
import { presetNamed, PRESETS } from './presets';
import type { Problems } from './problems';
import { isExcluded } from './selection';

/** What an add-on's chart or manifests hold. */
export interface AddonSource {
  readonly manifests: readonly LocatedManifest[];
  /** Of the program that it installs, if anything says so. */
  readonly version?: string;
  readonly chart?: AddonTraits['chart'];
}

const ONLY_FOR_CHARTS = ['chart', 'repo', 'values', 'kubeVersion'] as const;

export function readSource(
  options: AddonOptions & { readonly namespace: string },
  vendorDir: string | undefined,
  problems: Problems,
): AddonSource {
  const { name, namespace, chart, repo, version, values, kubeVersion, manifests, exclude = [] } = options;
  if (manifests !== undefined) {
    const stray = ONLY_FOR_CHARTS.find((key) => options[key] !== undefined);
    if (stray) throw problems.error(stray, 'cannot be set together with manifests', 'Remove one of them.');
    const found = readFiles(manifests, problems);
    return { manifests: found, version: version ?? statedVersion(found.map(({ manifest }) => manifest)) };
  }
  const request = { name, namespace, version, values, kubeVersion, vendorDir, field: problems.field };
  const isLeftOut = (manifest: Manifest) => exclude.some((exclusion) => isExcluded(manifest, exclusion));
  const vendored = (chart === undefined ? (presetNamed(name)?.charts ?? []) : [chart]).map((each) =>
    readVendored({ ...request, ...addressOf(each, repo) }, isLeftOut),
  );
  const main = vendored.at(-1);
  if (!main) {
    const remedy = `Set its chart or manifests, or give it the name of a preset: ${Object.keys(PRESETS).join(', ')}.`;
    throw problems.error(undefined, 'names nothing to install', remedy);
  }
  const { sha256: _, ...about } = main.chart;
  const rendered = vendored.flatMap((each) => each.manifests);
  return {
    manifests: withPresetObjects(options, rendered),
    version: about.appVersion || about.version,
    chart: about,
  };
}

/** Helm takes a chart in a registry only as one reference. */
function addressOf(chart: string, repo: string | undefined): { chart: string; repo?: string } {
  return repo?.startsWith('oci://') ? { chart: `${repo.replace(/\/+$/, '')}/${chart}` } : { chart, repo };
}

function readFiles(path: string, problems: Problems): LocatedManifest[] {
  if (existsSync(join(path, 'Chart.yaml'))) {
    throw problems.error('manifests', `${path} is a Helm chart`, 'Name it as chart, and run `umbrella vendor`.');
  }
  // Going on without them would prune them from the cluster.
  return manifestsAt(path, (empty) => {
    const remedy = 'If it is a Git submodule, check it out. If it is meant to be empty, remove it.';
    throw problems.error('manifests', `${empty} holds no manifests`, remedy);
  });
}

/** The version that the manifests agree on, by the standard label or, as Gateway API has it, a bundle's annotation. */
function statedVersion(manifests: readonly Manifest[]): string | undefined {
  const stated = manifests.flatMap(({ metadata }) =>
    Object.entries({ ...metadata.labels, ...metadata.annotations })
      .filter(([key]) => key === 'app.kubernetes.io/version' || key.endsWith('/bundle-version'))
      .map(([, version]) => String(version)),
  );
  return new Set(stated).size === 1 ? stated[0] : undefined;
}
