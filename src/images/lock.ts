/** The lock file, which gives each image of a stack a digest. `umbrella images --lock` writes it. */
import { existsSync } from 'node:fs';
import { UmbrellaError } from '../core/finding';
import { dig, isRecord, type StringMap } from '../core/manifest';
import { readText } from '../readers/text';
import { withoutScheme } from './reference';

const FORMAT_VERSION = 1;
export const DIGEST = /^sha256:[0-9a-f]{64}$/;

/** A stack's own lock. It does not end in `.json`, so that globs of stack files and manifests pass it by. */
export const defaultLockFile = (stack: string): string => `${stack}.images.lock`;

/** The digests in a lock file, or undefined if there is no such file. */
export function readLock(file: string): StringMap | undefined {
  if (!existsSync(file)) return undefined;
  const damaged = (cause: string): UmbrellaError =>
    new UmbrellaError(`${file}: ${cause}\n  Restore it, or delete it and run \`umbrella images --lock\`.`);
  const text = readText(file);
  let lock: unknown;
  try {
    lock = JSON.parse(text);
  } catch {
    throw damaged(/^<{7} /m.test(text) ? 'holds a merge conflict' : 'is not JSON, so it is not an image lock');
  }
  const [version, images] = [dig(lock, 'formatVersion'), dig(lock, 'images')];
  if (Number(version) > FORMAT_VERSION) {
    throw new UmbrellaError(
      `${file}: formatVersion ${String(version)} is newer than this umbrella reads, which is ${FORMAT_VERSION}\n  Upgrade cdk8s-umbrella.`,
    );
  }
  if (!isRecord(images)) throw damaged('has no map "images", so it is not an image lock');
  for (const [image, digest] of Object.entries(images)) {
    if (typeof digest !== 'string' || !DIGEST.test(digest)) throw damaged(`${image} has no sha256 digest`);
  }
  return images as StringMap;
}

export function lockText(digests: StringMap): string {
  const images = Object.fromEntries(Object.entries(digests).sort(([a], [b]) => (a < b ? -1 : 1)));
  return `${JSON.stringify({ formatVersion: FORMAT_VERSION, images }, undefined, 2)}\n`;
}

/**
 * The image with its digest, if there is one for it and it has none yet.
 * @param source what the image is called in the lock, where that is not what the cluster pulls.
 */
export function pinnedImage(digests: StringMap | undefined, image: string, source = image): string {
  const digest = image.includes('@') ? undefined : dig(digests, withoutScheme(source));
  return digest ? `${image}@${String(digest)}` : image;
}
