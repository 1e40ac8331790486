/** What `umbrella images` lists, and which of that no lock can pin. */
import type { Finding } from '../../core/finding';
import type { Plan } from '../../core/plan';
import { asPulled, imagesOf, isLockable, type StackImage } from '../../images';

/** An image that the stack runs, and for one that the cluster pulls by its tag in spite of a lock, the reason. */
export interface Listed extends StackImage {
  readonly unpinned?: Finding;
}

/** The reference that the cluster asks for. */
export const pulledAs = (image: Listed): string => (image.unpinned ? image.target : asPulled(image));

const warning = (message: string, remedy: string): Finding => ({
  check: 'options',
  severity: 'warning',
  location: {},
  message,
  remedy,
});

/** It is built from what synthesis writes, so a lock that needed its digest could never be made. */
function controllerImage({ options, imageLock }: Plan): Listed[] {
  const source = options.controller?.image;
  if (!source) return [];
  const image = { source, target: source };
  if (!imageLock?.digests || !isLockable(image)) return [image];
  const remedy = 'Once you have pushed it, add its digest to controller.image.';
  return [{ ...image, unpinned: warning(`the lock does not pin the controller's image ${source}`, remedy) }];
}

export function listedImages(plan: Plan): Listed[] {
  const texts = plan.imageLock?.digests ? plan.objects.map(({ manifest }) => JSON.stringify(manifest)) : [];
  const images = imagesOf(plan).map((image): Listed => {
    if (!image.digest || texts.some((text) => text.includes(asPulled(image)))) return image;
    const message = `${image.source} is locked but not pinned: no manifest names it, so a program pulls it by a name of its own`;
    const remedy =
      "Give that program the image in its values or its configuration, where the lock's digest can follow it.";
    return { ...image, unpinned: warning(message, remedy) };
  });
  return [...images, ...controllerImage(plan)];
}
