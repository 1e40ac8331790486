/** Turns an add-on's options into its objects and its traits. A stack with no add-on never loads this. */
import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import { identityOf, isCrd, type Manifest } from '../../core/manifest';
import { Phase } from '../../core/phase';
import type { PlanComponent } from '../../core/plan';
import { ADDON_STEPS, addonPrefix } from '../../core/stages';
import { MOST_ADDONS } from '../../options/schema/addons';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import { mark, markLazily } from '../../tree/marks';
import { Resource, type ResourceProps } from '../../tree/resource';
import { type Cluster, clusterOf, hostOf, isAttached, stackOptionsIn } from '../base/cluster';
import { namespaceManifest } from '../base/namespace';
import { withAdditions } from '../custom/manifests';
import { isBuiltInName } from '../custom/names';
import { applyOnSerializing, imageTraits, inheritedSettings } from '../custom/serializing';
import { startedImagesIn, withEmbeddedImages } from './images';
import { labelsOf, prepared } from './manifests';
import type { AddonProps } from './options';
import { refuseLateCrds, warnOfPreset, withPreset } from './preset-options';
import { Problems } from './problems';
import { type Brought, inNamespace, withoutExcluded, withoutShared } from './selection';
import { readSource } from './source';
import { inSteps, type Stepped } from './steps';

/** What an add-on came to. */
export interface Built {
  readonly namespace: string;
  readonly objects: readonly Resource[];
}

interface Earlier {
  readonly construct: Construct;
  readonly name: string;
  /** As its source has them. */
  readonly manifests: readonly Manifest[];
}

const addonsOf = new WeakMap<Cluster, Earlier[]>();

function refuseName(name: string, earlier: readonly Earlier[], problems: Problems): void {
  if (isBuiltInName(name))
    throw problems.error('name', `${name} is the name of a built-in component`, 'Choose another.');
  if (earlier.some((other) => other.name === name)) {
    throw problems.error('name', `there already is an add-on named ${name}`, 'Remove one, or give it another name.');
  }
  if (earlier.length >= MOST_ADDONS) {
    throw problems.error(undefined, `a cluster can have at most ${MOST_ADDONS} add-ons`, 'Join some of them.');
  }
}

/** In a stack each step is a chart, named so that a stock App's files sort in apply order. */
function scopeFor(addon: Construct, position: number, step: string): Construct {
  const host = hostOf(addon);
  if (host) return host.addonChart(`${addonPrefix(position)}-${parseInt(step)}`);
  if (addon.node.scopes.some(Chart.isChart)) return addon;
  return addon.node.tryFindChild(step) ?? new Chart(addon, step);
}

function create(addon: Construct, name: string, position: number, object: Stepped, index: number): Resource {
  const { manifest, location, step, hook } = object;
  const part = `${manifest.kind}-${manifest.metadata.name}`.toLowerCase();
  const resource = new Resource(scopeFor(addon, position, step), `${part}-${index}`, manifest as ResourceProps);
  mark(resource, {
    phase: Phase.CRDS,
    owner: { construct: addon, part },
    location: { ...location, path: resource.node.path },
    addon: { name, step },
    hook,
  });
  return resource;
}

/** @param field what findings call its options. */
export function build(addon: Construct, props: AddonProps, field: string): Built {
  const problems = new Problems(addon.node.path, field);
  const { containerRegistry, imagePullPolicy, imagePullSecrets, vendorDir, ...given } = props;
  const inherited: StackOptions = stackOptionsIn(addon) ?? {};
  const options = withPreset(given);
  warnOfPreset(given, { ...inherited, containerRegistry: containerRegistry ?? inherited.containerRegistry }, problems);
  const { name, exclude = [], health, createNamespace = inherited.createNamespace ?? true } = options;
  const namespace =
    options.namespace ??
    addon.node.scopes.findLast(Chart.isChart)?.namespace ??
    inherited.namespace ??
    DEFAULT_NAMESPACE;
  const earlier = (addonsOf.get(clusterOf(addon)) ?? []).filter(({ construct }) => isAttached(construct));
  refuseName(name, earlier, problems);
  const position = earlier.length;
  const brought = new Map<string, Brought>(
    earlier.flatMap((other) =>
      other.manifests.map((manifest) => [identityOf(manifest), { addon: other.name, manifest }]),
    ),
  );

  const source = readSource({ ...options, namespace }, vendorDir ?? inherited.vendorDir, problems);
  const wanted = inNamespace(withoutExcluded(source.manifests, exclude, problems), namespace, brought);
  const own = withoutShared(wanted, brought, problems);
  const steps = inSteps(own, problems);
  const manifests = steps.map(({ manifest }) => manifest);
  if (manifests.length === 0) {
    const message = 'has no object left, without tests, exclusions and what earlier add-ons have';
    throw problems.error(undefined, message, 'Remove the add-on, or check what it names.');
  }
  refuseLateCrds(
    manifests,
    earlier.map((other) => other.name),
    problems,
  );

  const labels = labelsOf(name, source.version, manifests);
  const images = [...new Set([...(options.images ?? []), ...manifests.flatMap(startedImagesIn)])];
  const settings = inheritedSettings(addon, { containerRegistry, imagePullPolicy, imagePullSecrets });
  const objects = prepared(steps, labels, inherited.crds?.keep ?? true).map((object, index) => {
    const resource = create(addon, name, position, object, index);
    applyOnSerializing(resource, settings, (manifest, stack) => {
      const moved = isCrd(manifest) ? manifest : withEmbeddedImages(manifest, images, stack);
      return withAdditions(moved, { labels: labels.unselected, images }, stack);
    });
    return resource;
  });

  const isUsed = manifests.some(({ metadata }) => metadata.namespace === namespace);
  const home = createNamespace && isUsed ? namespaceManifest(namespace, inherited) : undefined;
  const isMade = (key: string) => brought.has(key) || manifests.some((manifest) => identityOf(manifest) === key);
  const made = home && !isMade(identityOf(home)) ? [home] : [];
  for (const manifest of made) {
    const resource = create(addon, name, position, { manifest, location: {}, step: ADDON_STEPS.crds }, objects.length);
    mark(resource, { fallback: true });
    objects.unshift(resource);
  }
  const known = [...made, ...own.map(({ manifest }) => manifest)];
  addonsOf.set(clusterOf(addon), [...earlier, { construct: addon, name, manifests: known }]);

  // Patches come after this, and may change an image.
  let description: PlanComponent | undefined;
  const describe = (): PlanComponent => {
    return {
      id: addon.node.path,
      name,
      version: source.version ?? 'unknown',
      namespace,
      options: {},
      ...imageTraits(objects, settings, images),
      crds: manifests.filter(isCrd).map(({ metadata }) => metadata.name),
      health,
      addon: { position, ...(source.chart && { chart: source.chart }) },
    };
  };
  markLazily(addon, 'component', () => (description ??= describe()));
  mark(addon, { objects, warnings: problems.warnings });
  return { namespace, objects };
}
