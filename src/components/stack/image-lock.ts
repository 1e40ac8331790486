/** A stack's image lock. Components put its digests into what they render, and this does it for all other objects. */
import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import { formatFinding, OptionsError } from '../../core/finding';
import type { Manifest, StringMap } from '../../core/manifest';
import type { Plan, PlanComponent } from '../../core/plan';
import { imageFindings, isLocked } from '../../images';
import { defaultLockFile, pinnedImage, readLock } from '../../images/lock';
import { withImages } from '../../images/manifests';
import { beforeSerializing, marksOf } from '../../tree/marks';
import { Resource } from '../../tree/resource';

type Lock = NonNullable<Plan['imageLock']>;

/** Reads the lock that the options name, or else the stack's own, if it has one. */
export function imageLockOf(id: string, { imageLock, imageDigests }: StackOptions): Lock {
  if (imageDigests === undefined) {
    const file = imageLock ?? defaultLockFile(id);
    return { file, digests: readLock(file), named: imageLock !== undefined };
  }
  if (imageLock === undefined) {
    return Object.keys(imageDigests).length > 0 ? { digests: imageDigests, named: true } : { named: false };
  }
  const [message, remedy] = ['is set beside imageLock, and a stack has one set of digests', 'Remove one of the two.'];
  throw new OptionsError([
    { check: 'options', severity: 'error', location: {}, field: 'imageDigests', message, remedy },
  ]);
}

/** What is below the stack, or below none. */
function contentsOf(stack: IConstruct): { components: PlanComponent[]; objects: ApiObject[] } {
  const below = (construct: IConstruct): IConstruct[] =>
    construct !== stack && marksOf(construct)?.stack ? [] : [construct, ...construct.node.children.flatMap(below)];
  const all = below(stack.node.root);
  return {
    components: all.flatMap((each) => marksOf(each)?.component ?? []),
    objects: all.filter((each): each is ApiObject => ApiObject.isApiObject(each)),
  };
}

/** It changes the constructs, not the Plan's copies, so that a stock App and a Helm template get the digests too. */
function pinObjects(stack: IConstruct, digests: StringMap): void {
  const { components, objects } = contentsOf(stack);
  const sources = new Map(
    components.flatMap(({ mirroredImages = [] }) => mirroredImages.map(({ source, target }) => [target, source])),
  );
  const pin = (manifest: Manifest): Manifest =>
    withImages(manifest, (image) => pinnedImage(digests, image, sources.get(image)));
  for (const object of objects) {
    const manifest = Resource.manifestOf(object);
    if (pin(manifest) === manifest) continue;
    const asWritten = object.toJson.bind(object) as () => Manifest;
    object.toJson = (): Manifest => pin(asWritten());
  }
}

/** @param stockOnly a construct whose validations only a stock App runs. Elsewhere the checks judge the images. */
export function applyImageLock(stack: IConstruct, imageLock: Lock, stockOnly: IConstruct): void {
  const { digests } = imageLock;
  const pin = (): void => digests && pinObjects(stack, digests);
  if (digests) beforeSerializing(stack, pin);

  const judge = (): string[] => {
    pin();
    const { components, objects } = contentsOf(stack);
    const manifests = isLocked(imageLock) ? objects.map((each) => ({ manifest: Resource.manifestOf(each) })) : [];
    return imageFindings({ components, objects: manifests, imageLock }).map(formatFinding);
  };
  // A stock App validates the whole tree again for each chart.
  let errors: string[] | undefined;
  stockOnly.node.addValidation({ validate: () => (errors ??= judge()) });
}
