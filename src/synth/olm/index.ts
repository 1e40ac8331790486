import type { Manifest } from '../../core/manifest';
import type { Plan, PlanObject } from '../../core/plan';
import type { OutputFile, WriterContext } from '../writer';
import { documentsText } from '../gitops/files';
import { optionProblem } from '../gitops/settings';
import { GENERATED_HEADER, manifestsText } from '../yaml';
import { toYaml } from '../yaml/emit';
import { layout } from '../yaml/layout';
import { catalog, CATALOG_DOCKERFILE } from './catalog';
import { divide } from './contents';
import { clusterServiceVersion } from './csv';
import { extensionObjects, subscriptionObjects } from './install';
import { inOneNamespace } from './namespace';
import { foldPermissions } from './permissions';
import { EXAMPLE_REGISTRY, olmSettings, type OlmSettings } from './settings';

/** They go in `metadata/annotations.yaml`, and again on the image as labels. */
function bundleAnnotations({ packageName, channel }: OlmSettings): Record<string, string> {
  const values = {
    mediatype: 'registry+v1',
    manifests: 'manifests/',
    metadata: 'metadata/',
    package: packageName,
    channels: channel,
    'channel.default': channel,
  };
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [`operators.operatorframework.io.bundle.${key}.v1`, value]),
  );
}

function* bundleFiles(settings: OlmSettings, manifests: readonly Manifest[]): Generator<OutputFile> {
  const annotations = bundleAnnotations(settings);
  const labels = Object.entries(annotations).map(([key, value]) => `LABEL ${key}=${value}\n`);
  const copies = 'COPY manifests /manifests/\nCOPY metadata /metadata/\n';
  yield ['bundle/Dockerfile', `${GENERATED_HEADER}FROM scratch\n${labels.join('')}${copies}`];
  yield ['bundle/metadata/annotations.yaml', GENERATED_HEADER + toYaml({ annotations })];
  for (const manifest of manifests) {
    // OLM sets the namespace. The file of the CSV names no version, so that a new one is a small diff.
    const { namespace: _namespace, ...metadata } = manifest.metadata;
    const name = manifest.kind === 'ClusterServiceVersion' ? settings.packageName : metadata.name;
    const file = `${name.replace(/[^-.\w]/g, '_')}.${manifest.kind.toLowerCase()}.yaml`;
    yield [`bundle/manifests/${file}`, GENERATED_HEADER + toYaml({ ...manifest, metadata })];
  }
}

/** OLM makes a ServiceAccount from its name alone, so anything more, such as a cloud identity, is applied later. */
function hasSettings({ manifest: { apiVersion: _apiVersion, kind, metadata, ...more } }: PlanObject): boolean {
  return kind === 'ServiceAccount' && Object.keys({ ...more, ...metadata.annotations }).length > 0;
}

/** One `registry+v1` bundle of all the operators, its catalog, what installs it, and what to apply around it. */
export function* writeOlm(given: Plan, { warn }: Pick<WriterContext, 'warn'>): Generator<OutputFile> {
  const plan = inOneNamespace(given, warn);
  const settings = olmSettings(plan);
  const contents = divide(plan);
  const manifestsOf = (objects: readonly PlanObject[]) => objects.map(({ manifest }) => manifest);
  const bundled = manifestsOf(contents.bundled);
  const granted = foldPermissions(
    bundled,
    manifestsOf([...contents.addons, ...contents.before, ...contents.after]),
    plan.namespace,
  );
  const csv = clusterServiceVersion(plan, settings, contents, granted);
  for (const key of ['bundleImage', 'catalogImage'] as const) {
    if (!settings[key].startsWith(`${EXAMPLE_REGISTRY}/`)) continue;
    const message = `is not set, so the output names ${settings[key]}`;
    const remedy = 'Set it, or containerRegistry, to a registry that you can push to.';
    warn({ ...optionProblem(plan, `olm.${key}`, message, remedy), severity: 'warning' });
  }

  if (!settings.serviceAccountName && !settings.noServiceAccount) {
    const message =
      'is not set, so OLM v1 refuses the ClusterExtension unless its operator-controller is 1.11.0 or later';
    const remedy =
      'Name an account that may install the bundle. On a later OLM v1, or on OLM v0, set olm.noServiceAccount: true.';
    warn({ ...optionProblem(plan, 'olm.serviceAccountName', message, remedy), severity: 'warning' });
  }

  if (contents.addons.length > 0) {
    const message = 'are no part of the bundle, so OLM neither installs nor upgrades them';
    const remedy =
      'Apply the files of addons/ first, in the order of their names, and let each become ready before the next.';
    warn({ ...optionProblem(plan, 'addons', message, remedy), severity: 'warning' });
  }

  const plain = bundled.filter((manifest) => manifest.kind !== 'Deployment' && !granted.absorbed.has(manifest));
  yield* bundleFiles(settings, [csv, ...plain]);
  yield ['catalog/Dockerfile', GENERATED_HEADER + CATALOG_DOCKERFILE];
  // No `---` after the header: opm takes a comment before it for an empty entry, and refuses the catalog.
  const entries = catalog(settings, contents, csv).map((entry) => toYaml(entry));
  yield [`catalog/configs/${settings.packageName}/catalog.yaml`, GENERATED_HEADER + entries.join('---\n')];
  yield ['install/olm-v1.yaml', documentsText(extensionObjects(plan, settings, contents))];
  yield ['install/olm-v0.yaml', documentsText(subscriptionObjects(plan, settings))];

  const accounts = contents.bundled.filter((object) => granted.absorbed.has(object.manifest) && hasSettings(object));
  for (const [folder, objects] of Object.entries({
    addons: contents.addons,
    before: contents.before,
    after: [...accounts, ...contents.after],
  })) {
    for (const file of layout({ ...plan, objects })) yield [`${folder}/${file.name}`, manifestsText(file.objects)];
  }
}
