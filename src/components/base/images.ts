/** How a component comes by its images: from the release or an option, in the stack's registry, and with the lock's digest. */
import type { StackOptions } from '../../../imports/options';
import type { ComponentTraits } from '../../core/plan';
import { pinnedImage } from '../../images/lock';
import { inMirror, isPullable, versionOfImage } from '../../images/reference';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { releaseIn } from '../release';

type Stack = Settings<StackOptions>;
type ImageOption<Key extends string> = Settings<{ readonly [key in Key]?: string }>;

function digestsIn(stack: Stack): StackOptions['imageDigests'] {
  return v.unlessEmpty(stack.atSynthesis('imageDigests')) as StackOptions['imageDigests'];
}

export const hasLock = (stack: Stack): boolean => digestsIn(stack) !== undefined;

/**
 * An image with the lock's digest, if there is one for it. An unset image stays unset.
 * @param source what the lock calls it, where that is not what the cluster pulls.
 */
export function pinned<T extends v.Opt<string>>(stack: Stack, image: T, source: v.Opt<string> = image): T {
  const digests = digestsIn(stack);
  if (!digests || source === undefined) return image;
  if (typeof source === 'string') {
    return v.text`${image}${pinnedImage(digests, source).slice(source.length)}` as T;
  }
  // A chart's values choose the image, so the chart looks its digest up, in a table that it holds once.
  const suffixes = Object.fromEntries(Object.entries(digests).map(([name, digest]) => [name, `@${digest}`]));
  const table = new v.Expr<Record<string, string>>('named', ['imageDigests', suffixes]);
  return v.when(v.isSet(image), v.text`${image}${v.get(table, source as v.Val<string>)}`) as T;
}

/**
 * An image that someone else named, with the stack's registry in place of all but its last path segment.
 * @param scheme what stands before the registry.
 */
export function mirrored(stack: Stack, image: v.Val<string>, scheme = ''): v.Val<string> {
  if (typeof image === 'string' && !isPullable(image)) return image;
  const registry = stack.value('containerRegistry');
  return pinned(stack, v.when(v.isSet(registry), v.text`${scheme}${registry}/${v.lastSegment(image)}`, image), image);
}

/**
 * The trait `mirroredImages`.
 * @param sources the component's images as they would be with no `containerRegistry`.
 * @param images its trait `images`.
 */
export function mirroredImages(
  stack: Stack,
  sources: readonly string[],
  images: readonly string[],
): ComponentTraits['mirroredImages'] {
  const registry = stack.atSynthesis('containerRegistry');
  if (registry === undefined) return undefined;
  return [...new Set(sources.map((source) => pinnedImage(digestsIn(stack), source)))]
    .map((source) => ({ source, target: inMirror(registry, source) }))
    .filter(({ source, target }) => source !== target && images.includes(target));
}

/** The image that an option names, or else the usual one. */
export function chosenImage<Key extends string>(
  stack: Stack,
  options: ImageOption<Key>,
  key: Key,
  usual: v.Val<string>,
): v.Val<string> {
  const image = v.orElse(pinned(stack, options.value(key) as v.Opt<string>), usual);
  checkImage(stack, options, key, image, usual);
  return image;
}

/** Warns of an option that holds an image back while the release moves on, and keeps a locked chart to its lock. */
export function checkImage<Key extends string>(
  stack: Stack,
  options: ImageOption<Key>,
  key: Key,
  image: v.Val<string>,
  usual: v.Val<string>,
): void {
  // A release from files replaces the usual images after this.
  if (releaseIn(stack)) return;
  if (typeof image === 'string' && typeof usual === 'string') {
    if (image === usual || options.atSynthesis(key) === undefined) return;
    const [given, expected] = [versionOfImage(image), versionOfImage(usual)];
    options.warn(
      given !== undefined && expected !== undefined && given !== expected,
      key,
      `is an image of version ${given}, and the stack's configuration, CRDs and permissions are those of ${expected}`,
      `Remove it, or name an image of ${expected}. To pin digests that follow the stack's version, run \`umbrella images --lock\`.`,
    );
  } else if (hasLock(stack)) {
    options.refuse(
      v.not(v.contains(image, '@')),
      key,
      "these values select an image that the chart's lock has no digest for",
      'Give this key an image with a digest, or make the change in the stack, and run `umbrella images --lock` and `umbrella synth --format helm` again.',
    );
  }
}
