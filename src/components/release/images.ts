import type { StackOptions } from '../../../imports/options';
import { OCI_SCHEME } from '../../images/reference';
import type { Val } from '../../values';
import type { Settings } from '../../values/settings';
import { mirrored } from '../base/images';
import { releaseIn } from '.';
import { managerOf, type UpstreamRelease, tagOfImage, variableOf } from './model';

/** An image of the release, in the stack's registry if it names one. */
export function inRegistry(stack: Settings<StackOptions>, image: string): Val<string> {
  return mirrored(stack, image, image.startsWith(OCI_SCHEME) ? OCI_SCHEME : '');
}

/** `authorinoOperator` gives that Deployment's image, and `authorino` the one in `RELATED_IMAGE_AUTHORINO`. */
function imageOfProgram({ operators }: UpstreamRelease, key: string): string | undefined {
  const name = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const own = operators.find(({ program }) => program.name === name);
  if (own) return managerOf(own.deployment).image as string;
  const variable = `RELATED_IMAGE_${name.replaceAll('-', '_').toUpperCase()}`;
  return operators.map(({ deployment }) => variableOf(deployment, variable)).findLast(Boolean);
}

/** A program's image in the stack's `release`, if there is one and it names that image. */
export function releasedImage(stack: Settings<StackOptions>, key: string): Val<string> | undefined {
  const release = releaseIn(stack);
  const image = release && imageOfProgram(release, key);
  return image === undefined ? undefined : inRegistry(stack, image);
}

/**
 * What the version label says of such an image. One that is pinned by digest alone has the release's number. So has
 * Connectivity Link's operator, since upgrades are judged by that label and its tag would name the line before.
 */
export function releasedTag(stack: Settings<StackOptions>, key: string): string | undefined {
  const release = releaseIn(stack);
  const image = release && imageOfProgram(release, key);
  if (!release || !image) return undefined;
  const isRenumbered = key === 'kuadrantOperator' && release.version.includes('-rhcl.');
  const tag = (isRenumbered ? undefined : tagOfImage(image)) ?? release.version;
  return tag.slice(0, 63).replace(/[^a-z0-9]+$/i, '');
}
