/** Has objects that someone else wrote take the shared settings each time that they are serialized. */
import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import { isCrd, type Manifest } from '../../core/manifest';
import type { ComponentTraits } from '../../core/plan';
import { imagesInManifest } from '../../images/manifests';
import { serialize } from '../../serializer';
import { OptionUsage, Settings } from '../../values/settings';
import { Token } from '../../values/token';
import { clusterOf, stackOptionsIn } from '../base/cluster';
import { mirrored, mirroredImages } from '../base/images';
import { imagesIn } from './manifests';

/** The shared settings as they are, and with those that come from the stack left open for a chart. */
export type InheritedSettings = Readonly<Record<'known' | 'open', Settings<StackOptions>>>;

/** @param given the component's own props, which win over its stack's. */
export function inheritedSettings(scope: IConstruct, given: object): InheritedSettings {
  const inherited = stackOptionsIn(scope);
  const own = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const options: StackOptions = {
    ...inherited,
    ...own,
    // A stack's lock also covers what stands beside the stack, which may have been constructed before it.
    get imageDigests() {
      return clusterOf(scope).host?.options.imageDigests;
    },
  };
  const isInherited = ([key = '']: readonly (string | number)[]): boolean => !Object.hasOwn(own, key);
  return {
    known: new Settings(options, new OptionUsage(false)),
    open: new Settings(options, new OptionUsage(inherited !== undefined, isInherited)),
  };
}

const written = new WeakMap<ApiObject, () => Manifest>();

/** cdk8s has no way to change what another library's object serializes to, but for replacing its `toJson`. */
export function applyOnSerializing(
  object: ApiObject,
  { known, open }: InheritedSettings,
  change: (manifest: Manifest, stack: Settings<StackOptions>) => unknown,
): void {
  const asWritten = object.toJson.bind(object) as () => Manifest;
  written.set(object, asWritten);
  object.toJson = (): unknown => {
    const input = asWritten();
    const compute = (manifest: Manifest): unknown => change(manifest, open);
    // As a token, the whole manifest is computed again for a chart.
    return new Token({ input, compute }, serialize(change(input, known))).resolve();
  };
}

/** @param started the images that the objects start by themselves, as the objects name them. */
export function imageTraits(
  objects: readonly ApiObject[],
  { known }: InheritedSettings,
  started: readonly string[],
): Pick<ComponentTraits, 'images' | 'mirroredImages'> {
  const others = objects.filter((object) => !isCrd(object));
  const manifests = others.map((object) => object.toJson() as Manifest);
  const moved = started.map((image) => mirrored(known, image) as string);
  const images = [...new Set([...manifests.flatMap(imagesIn), ...moved])];
  if (known.atSynthesis('containerRegistry') === undefined) return { images };
  const sources = others.flatMap((object) => written.get(object)?.() ?? []).flatMap(imagesInManifest);
  const targets = [...manifests.flatMap(imagesInManifest), ...moved];
  return { images, mirroredImages: mirroredImages(known, [...sources, ...started], targets) };
}
