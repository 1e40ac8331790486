/** Image references, such as `quay.io/kuadrant/authorino:v0.26.2@sha256:…`. */

/** Gateways fetch a wasm module by a reference with this in front. */
export const OCI_SCHEME = 'oci://';

/** A whole value that is an image with a registry, and a tag or a digest. */
export const IMAGE =
  /^(oci:\/\/)?([a-z0-9-]+(\.[a-z0-9-]+)+(:\d+)?|[a-z0-9-]+:\d+)\/[\w./-]+(:\w[\w.-]*|(:\w[\w.-]*)?@sha256:[0-9a-f]{64})$/;

export const withoutScheme = (image: string): string => image.replace(OCI_SCHEME, '');
export const withoutDigest = (image: string): string => image.replace(/@.*/, '');

/** A reference, with what a container runtime assumes for a short one filled in. */
export interface Reference {
  readonly registry: string;
  /** The registry and the path, with no tag or digest. */
  readonly repository: string;
  /** Absent only beside a digest. */
  readonly tag?: string;
  readonly digest?: string;
}

export function parseReference(image: string): Reference {
  const [named = '', digest] = image.split('@');
  const [, name = named, tag = digest ? undefined : 'latest'] = /^(.*):([^/:]+)$/.exec(named) ?? [];
  const [, registry = 'docker.io', path = name] = /^([^/]*[.:][^/]*|localhost)\/(.*)$/.exec(name) ?? [];
  const isOfficial = registry === 'docker.io' && !path.includes('/');
  return { registry, repository: `${registry}/${isOfficial ? 'library/' : ''}${path}`, tag, digest };
}

/** The reference in full, by its digest if it has one. Most copying tools refuse a tag and a digest together. */
export function fullReference(image: string): string {
  const { repository, tag, digest } = parseReference(image);
  return digest ? `${repository}@${digest}` : `${repository}:${tag}`;
}

/** Where an image is in a flat mirror, which keeps only the last segment of its name. */
export const inMirror = (mirror: string, image: string): string =>
  `${mirror}/${image.slice(image.lastIndexOf('/') + 1)}`;

/** False for what holds an image's place until something else fills it in, as Istio does for `auto`. */
export const isPullable = (image: string): boolean => /^[A-Za-z0-9][\w.:/@-]*$/.test(image) && image !== 'auto';

/** The release that an image's tag names, such as `0.21.0` for `built-in-as-v0.21.0`. */
export const versionOfImage = (image: string): string | undefined =>
  /\d+\.\d+\.\d+/.exec(parseReference(image).tag ?? '')?.[0];
