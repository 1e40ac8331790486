/** Applies a preset. It only gives defaults: whatever the add-on sets itself stands. */
import type { AddonOptions, StackOptions } from '../../../imports/options';
import { definedKind, isCrd, isKind, isRecord, type Manifest } from '../../core/manifest';
import { EXEMPT_PREFIX } from '../../core/check';
import { atLeast } from '../../core/releases';
import type { LocatedManifest } from '../../readers/manifests';
import { presetNamed, PRESETS_LINE } from './presets';
import type { Problems } from './problems';

type Values = NonNullable<AddonOptions['values']>;

/** As Helm merges values. A null stays, for Helm to unset the key. */
function merged(base: Values, over: Values = {}): Values {
  const entries = Object.entries(over).map(([key, value]) => {
    const under = base[key];
    return [key, isRecord(under) && isRecord(value) ? merged(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

function proxyImageOf({ name, version, values = {} }: AddonOptions): string | undefined {
  return version && presetNamed(name)?.proxy?.image(version, values);
}

/** The options, with what the add-on's name implies filled in. */
export function withPreset(options: AddonOptions): AddonOptions {
  const preset = presetNamed(options.name);
  if (!preset) return options;
  const namespace = options.namespace ?? preset.namespace;
  if (options.manifests !== undefined) return { ...options, namespace };
  const source = options.chart === undefined && {
    repo: options.repo ?? preset.repo,
    version: options.version ?? preset.version,
  };
  const image = proxyImageOf({ ...options, ...source });
  const values = merged(preset.values, image === undefined ? {} : preset.proxy?.values?.(image));
  const images = [...(options.images ?? []), ...(image ? [image] : [])];
  return { ...options, ...source, namespace, images, values: merged(values, options.values) };
}

function exemptFromSize({ manifest, ...rest }: LocatedManifest): LocatedManifest {
  const reason = 'It comes so from its project. Apply it server-side.';
  const annotations = { ...manifest.metadata.annotations, [`${EXEMPT_PREFIX}crd-too-big`]: reason };
  return { ...rest, manifest: { ...manifest, metadata: { ...manifest.metadata, annotations } } };
}

/** What a chart rendered to, as its preset would have it. An object is added only where the chart defines its kind. */
export function withPresetObjects(options: AddonOptions, rendered: readonly LocatedManifest[]): LocatedManifest[] {
  const { without = [], largeCrds = [], proxy } = presetNamed(options.name) ?? {};
  const kept = rendered
    .filter(({ manifest }) => !(isCrd(manifest) && without.includes(definedKind(manifest).group)))
    .map((it) => (largeCrds.includes(it.manifest.metadata.name) ? exemptFromSize(it) : it));
  const manifest = proxy?.object?.(proxyImageOf(options));
  const crd = manifest && kept.find((it) => isCrd(it.manifest) && isKind(manifest, definedKind(it.manifest)));
  return crd ? [...kept, { ...crd, manifest }] : kept;
}

/** Refuses an add-on that brings CRDs which an earlier preset has left out of its own chart, and needs to start. */
export function refuseLateCrds(manifests: readonly Manifest[], earlier: readonly string[], problems: Problems): void {
  const groups = manifests.filter(isCrd).map((crd) => definedKind(crd).group);
  const waiting = earlier.find((name) => presetNamed(name)?.without?.some((group) => groups.includes(group)));
  if (waiting === undefined) return;
  throw problems.error(undefined, `comes after ${waiting}, which needs its CRDs`, `Move it ahead of ${waiting}.`);
}

/** @param given the add-on's options, without the preset's. */
export function warnOfPreset(given: AddonOptions, stack: StackOptions, problems: Problems): void {
  const preset = presetNamed(given.name);
  if (!preset) return;
  const isPinned = (given.chart ?? given.manifests ?? given.version) === undefined;
  if (isPinned && preset.earlier && stack.version && !atLeast(stack.version, `${PRESETS_LINE}.0`)) {
    problems.warn(
      'version',
      `defaults to ${preset.version}, for Kuadrant ${PRESETS_LINE}. Upstream tests Kuadrant 1.4 with ${preset.earlier}`,
      'Set the version that you want.',
    );
  }
  if (preset.proxy && stack.containerRegistry && !withPreset(given).images?.length) {
    problems.warn(
      'images',
      "is not set, and the image of this add-on's gateways is not known, so they will not pull it from containerRegistry",
      `List that image here, and name it ${preset.proxy.namedIn}.`,
    );
  }
}
