/** The images of a stack, and what can be wrong with them as a whole. */
import type { Finding } from '../core/finding';
import type { Plan, PlanObject } from '../core/plan';
import { pinnedImage } from './lock';
import { imagesInManifest } from './manifests';
import { fullReference, isPullable, withoutDigest } from './reference';

/** What of a Plan says which images it has. */
export type ImageHolder = Pick<Plan, 'components' | 'imageLock'> & {
  readonly objects: readonly Pick<PlanObject, 'manifest'>[];
};

/** One image of a stack. Neither name has the lock's digest, but both have one that the user or a chart wrote. */
export interface StackImage {
  /** Where it is published, and what the lock calls it. */
  readonly source: string;
  /** What the cluster pulls, which differs where `containerRegistry` applies. */
  readonly target: string;
  /** The lock's digest. */
  readonly digest?: string;
}

/** The reference as it stands in the output. */
export const asPulled = ({ target, digest }: StackImage): string => (digest ? `${target}@${digest}` : target);

/** Whether a lock must have it. */
export const isLockable = ({ source }: StackImage): boolean => isPullable(source) && !source.includes('@');

/** Every image that a stack can run, once for each pair of source and target. */
export function imagesOf({ objects, components, imageLock }: ImageHolder): StackImage[] {
  const found = new Map<string, StackImage>();
  const add = (source: string, target: string): void => {
    const name = withoutDigest(source);
    const pinned = pinnedImage(imageLock?.digests, name);
    const image =
      pinned !== name && (source === name || source === pinned)
        ? { source: name, target: withoutDigest(target), digest: pinned.slice(name.length + 1) }
        : { source, target };
    found.set(`${image.source} ${image.target}`, image);
  };
  for (const list of new Set(components.map(({ mirroredImages }) => mirroredImages))) {
    for (const { source, target } of list ?? []) add(source, target);
  }
  const mirrored = new Set([...found.values()].flatMap((image) => [image.target, asPulled(image)]));
  const others = new Set([
    ...components.flatMap(({ images = [] }) => images),
    ...objects.flatMap(({ manifest }) => imagesInManifest(manifest)),
  ]);
  for (const image of others) if (!mirrored.has(image)) add(image, image);
  return [...found.values()];
}

/** Two repositories may share a name in a mirror, as long as no tag of the one is a tag of the other. */
export function collisionsIn(images: readonly StackImage[]): Finding[] {
  const sources = new Map<string, Set<string>>();
  for (const { source, target } of images.filter((image) => isLockable(image) && image.source !== image.target)) {
    const place = fullReference(target);
    sources.set(place, (sources.get(place) ?? new Set<string>()).add(fullReference(source)));
  }
  return [...sources]
    .filter(([, { size }]) => size > 1)
    .map(([target, all]) => ({
      check: 'mirror-collision',
      severity: 'error',
      location: {},
      message: `${[...all].sort().join(' and ')} would both be ${target} in the mirror, so a pod would run the wrong one`,
      remedy: 'Write one of them with its digest where the stack names it, or give it another tag or name.',
    }));
}

function lockFindings({ file, digests, named }: NonNullable<Plan['imageLock']>, all: readonly StackImage[]): Finding[] {
  const stale = (message: string): Finding => ({
    check: 'stale-image-lock',
    severity: 'error',
    ...(file ? { location: { file } } : { location: {}, field: 'imageDigests' }),
    message,
    remedy: file ? 'Run `umbrella images --lock`, and commit what it writes.' : 'Add the digest of each.',
  });
  if (!digests) return [stale('does not exist, and the option imageLock names it')];
  const images = all.filter(isLockable);
  const missing = [...new Set(images.filter(({ digest }) => !digest).map(({ source }) => source))].sort();
  if (missing.length > 0) return [stale(`has no digest for ${missing.join(', ')}`)];
  // A lock that the options name may be shared, and then holds the images of other stacks too.
  const unused = named ? [] : Object.keys(digests).filter((name) => !images.some(({ source }) => source === name));
  return unused.length > 0 ? [stale(`lists ${unused.join(', ')}, which the stack does not run`)] : [];
}

/** Whether a stack has a lock, or must have one. */
export const isLocked = (lock: Plan['imageLock']): lock is NonNullable<Plan['imageLock']> =>
  lock !== undefined && (lock.named || lock.digests !== undefined);

/** The errors of a stack whose images collide in its mirror, or whose lock does not fit it. */
export function imageFindings(stack: ImageHolder): Finding[] {
  const { imageLock, components } = stack;
  // Only components' images go to a mirror, so without a lock no object has to be read.
  if (!isLocked(imageLock)) return collisionsIn(imagesOf({ components, objects: [] }));
  const images = imagesOf(stack);
  return [...collisionsIn(images), ...lockFindings(imageLock, images)];
}
