/** The lists and files from which other tools fill a mirror, and by which OpenShift finds one. */
import { CheckError, type Finding, UmbrellaError } from '../../core/finding';
import { asPulled, collisionsIn, type StackImage } from '../../images';
import { fullReference, inMirror, isPullable, parseReference } from '../../images/reference';
import { toYaml } from '../../synth/yaml/emit';
import { type Listed, pulledAs } from './listed';

/** One way to print the images that are to be copied. */
interface MirrorOutput {
  /** Whether it says where each goes. */
  readonly hasTargets: boolean;
  readonly write: (images: readonly StackImage[]) => string;
}

const sorted = (texts: readonly string[]): string[] => [...new Set(texts)].sort();
const lines = (texts: readonly string[]): string => sorted(texts).reduce((text, line) => `${text}${line}\n`, '');

/** By its digest if it has one, so that the copy is what was locked, wherever the tag has gone since. */
const copiedFrom = ({ source, digest }: StackImage): string =>
  fullReference(asPulled({ source, target: source, digest }));

/** `skopeo sync` puts each image in its destination under the last segment of its name, as `containerRegistry` expects. */
function skopeoFile(images: readonly StackImage[]): string {
  const registries: Record<string, { images: Record<string, string[]> }> = {};
  // The tag goes too, since registries collect what has none, and `--lock` asks a mirror by tag.
  for (const name of sorted(images.flatMap((image) => [fullReference(image.source), copiedFrom(image)]))) {
    const { registry, repository, tag, digest = tag } = parseReference(name);
    ((registries[registry] ??= { images: {} }).images[repository.slice(registry.length + 1)] ??= []).push(
      digest as string,
    );
  }
  const mirrors = sorted(
    images.filter(({ source, target }) => source !== target).map(({ target }) => target.replace(/\/[^/]*$/, '')),
  );
  if (mirrors.length > 1) {
    throw new UmbrellaError(
      `skopeo sync fills one mirror, and the images go to ${mirrors.join(' and ')}\n  Copy them one by one, from --output pairs.`,
    );
  }
  const command = `skopeo sync --all --preserve-digests --src yaml --dest docker FILE ${mirrors[0] ?? 'REGISTRY/PATH'}`;
  return `# ${command}\n${toYaml(registries)}`;
}

/** A node asks the first kind about an image that has a digest, and the second about one that has only a tag. */
function mirrorSets(images: readonly Listed[]): string {
  const sets = [
    ['ImageDigestMirrorSet', 'imageDigestMirrors', true],
    ['ImageTagMirrorSet', 'imageTagMirrors', false],
  ] as const;
  const repositoryOf = (image: string): string => parseReference(image).repository;
  const documents = sets.flatMap(([kind, field, byDigest]) => {
    const own = images.filter((image) => pulledAs(image).includes('@') === byDigest);
    const entries = sorted(own.map(({ source }) => repositoryOf(source))).map((source) => ({
      source,
      mirrors: sorted(
        own.filter((each) => repositoryOf(each.source) === source).map(({ target }) => repositoryOf(target)),
      ),
    }));
    const set = {
      apiVersion: 'config.openshift.io/v1',
      kind,
      metadata: { name: 'kuadrant' },
      spec: { [field]: entries },
    };
    return entries.length > 0 ? [toYaml(set)] : [];
  });
  return documents.join('---\n');
}

export const MIRROR_OUTPUTS = {
  pairs: {
    hasTargets: true,
    write: (images) => lines(images.map((image) => `${copiedFrom(image)} ${fullReference(image.target)}`)),
  },
  skopeo: { hasTargets: false, write: skopeoFile },
  'oc-image-mirror': {
    hasTargets: true,
    // It takes no digest in a target.
    write: (images) =>
      lines(images.map((image) => `${copiedFrom(image)}=${fullReference(image.target).replace(/@.*/, '')}`)),
  },
  'oc-mirror': {
    hasTargets: false,
    write: (images) =>
      toYaml({
        apiVersion: 'mirror.openshift.io/v2alpha1',
        kind: 'ImageSetConfiguration',
        mirror: { additionalImages: sorted(images.map(copiedFrom)).map((name) => ({ name })) },
      }),
  },
  openshift: { hasTargets: true, write: mirrorSets },
} satisfies Record<string, MirrorOutput>;

export type MirrorOutputName = keyof typeof MIRROR_OUTPUTS;

interface MirrorRequest {
  readonly output: MirrorOutputName;
  /** From `--mirror`, which takes every image. */
  readonly mirror?: string;
  /** The stacks' `containerRegistry`. */
  readonly registries: readonly string[];
  readonly warn: (finding: Finding) => void;
}

/** The images to copy, each with its place in the mirror if there is one. */
function copiesOf(all: readonly StackImage[], { output, mirror, registries, warn }: MirrorRequest): StackImage[] {
  const images = all.filter(({ source }) => isPullable(source));
  const isThere = (source: string, places: readonly string[]): boolean =>
    places.some((place) => source.startsWith(`${place}/`));
  if (mirror) {
    return images
      .filter(({ source }) => !isThere(source, [mirror]))
      .map((image) => ({ ...image, target: inMirror(mirror, image.source) }));
  }
  const redirected = images.filter(({ source, target }) => source !== target);
  if (redirected.length === 0) {
    if (!MIRROR_OUTPUTS[output].hasTargets) return images;
    throw new UmbrellaError(
      `--output ${output} needs a mirror\n  Set containerRegistry in the stack, or give --mirror.`,
    );
  }
  const outside = images.filter(({ source, target }) => source === target && !isThere(source, registries));
  if (outside.length > 0) {
    warn({
      check: 'options',
      severity: 'warning',
      location: {},
      field: 'containerRegistry',
      message: `does not apply to ${sorted(outside.map(({ source }) => source)).join(', ')}, which the cluster pulls as written and this list leaves out`,
      remedy: 'Give --mirror to list them too. Then name the copies in the stack, or have the nodes use the mirror.',
    });
  }
  return redirected;
}

export function mirrorText(images: readonly StackImage[], request: MirrorRequest): string {
  const copies = copiesOf(images, request);
  // With no mirror named, `skopeo sync` is still about to fill a flat one. oc-mirror keeps each image's whole path.
  const isFlat = request.output === 'skopeo';
  const placed = copies.map((copy) =>
    isFlat && copy.source === copy.target ? { ...copy, target: inMirror('mirror.example', copy.source) } : copy,
  );
  const collisions = collisionsIn(placed);
  if (collisions.length > 0) throw new CheckError(collisions);
  return MIRROR_OUTPUTS[request.output].write(copies);
}
