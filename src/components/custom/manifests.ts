/**
 * Gives a manifest that someone else wrote what the built-in components' objects have: labels, scheduling and the shared
 * image settings. Like a definition's `render`, it runs once with the options known, and for a chart with them left open.
 */
import type { StackOptions } from '../../../imports/options';
import { isClusterScoped, podSpecPath } from '../../core/kinds';
import { dig, isPlain, type Manifest } from '../../core/manifest';
import * as v from '../../values';
import type { Labels } from '../../values/labels';
import type { Settings } from '../../values/settings';
import { pullSecretsOf } from '../base/context';
import { mirrored } from '../base/images';
import { schedulingOf } from '../base/workload';

type Fields = Readonly<Record<string, unknown>>;
type Stack = Settings<StackOptions>;

/** What a component adds to each of its manifests. */
export interface Additions {
  /** The manifest's own labels win, since its selectors may depend on them. */
  readonly labels: Labels;
  /** References that get the stack's registry wherever they are a whole value. */
  readonly images: readonly string[];
}

const CONTAINER_LISTS = ['initContainers', 'containers'];

const isMap = (value: unknown): value is Fields => isPlain(value);
const mapsIn = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isMap) : []);
const isRelatedImage = ({ name, value }: Fields): boolean =>
  typeof name === 'string' && name.startsWith('RELATED_IMAGE_') && value !== undefined && value !== '';

/** The images that a workload runs, and then those that it is told to start. */
export function imagesIn(manifest: Manifest): string[] {
  const path = podSpecPath(manifest);
  const containers = path ? CONTAINER_LISTS.flatMap((key) => mapsIn(dig(manifest, ...path, key))) : [];
  const related = containers.flatMap(({ env }) => mapsIn(env).filter(isRelatedImage));
  const images = [...containers.map(({ image }) => image), ...related.map(({ value }) => value)];
  return images.filter((image) => typeof image === 'string');
}

/** @param manifest may hold deferred values, where the app has used exposed ones. */
export function withAdditions(manifest: Manifest, { labels, images }: Additions, stack: Stack): unknown {
  const labelled = (holder: Fields): Fields =>
    update(holder, ['metadata'], (metadata) => ({
      ...metadata,
      labels: v.merge(stack.value('commonLabels'), labels, metadata.labels as object),
    }));
  const annotated = update(manifest, ['metadata'], (metadata) => ({
    ...metadata,
    annotations: v.unlessEmpty(v.merge(stack.value('commonAnnotations'), metadata.annotations as object)),
  }));

  // cdk8s stamps its chart's namespace on every object.
  const scoped = isClusterScoped(manifest)
    ? update(annotated, ['metadata'], ({ namespace: _, ...rest }) => rest)
    : annotated;
  // A schema may well have an image as a default, or a field named `containers`.
  if (manifest.kind === 'CustomResourceDefinition') return labelled(scoped);
  const result = labelled(withRegistry(scoped, images, stack) as Fields);
  const path = podSpecPath(manifest);
  if (!path || !isMap(dig(result, ...path))) return result;
  return update(
    update(result, path, (spec) => ({ ...withPullSettings(spec, stack), ...schedulingOf(stack, (key) => spec[key]) })),
    path.slice(0, -1),
    labelled,
  );
}

/** A copy with the map at a path changed. */
function update(root: Fields, [key, ...rest]: readonly string[], change: (map: Fields) => Fields): Fields {
  if (key === undefined) return change(root);
  const inner = root[key] ?? {};
  return isMap(inner) ? { ...root, [key]: update(inner, rest, change) } : root;
}

/** Containers are found by shape, as `umbrella images` finds them, so that a custom resource's count too. */
function withRegistry(value: unknown, images: readonly string[], stack: Stack, list?: string): unknown {
  if (typeof value === 'string') return images.includes(value) ? mirrored(stack, value) : value;
  if (Array.isArray(value)) return value.map((item) => withRegistry(item, images, stack, list));
  if (!isMap(value)) return value;
  const imageKey = CONTAINER_LISTS.includes(list ?? '') ? 'image' : list === 'env' && isRelatedImage(value) && 'value';
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      key,
      key === imageKey ? mirrored(stack, field as v.Val<string>) : withRegistry(field, images, stack, key),
    ]),
  );
}

function withPullSettings(spec: Fields, stack: Stack): Fields {
  // The stack's policy wins, since cdk8s-plus writes one into every container.
  const withPolicy = (container: unknown): unknown =>
    isMap(container)
      ? { ...container, imagePullPolicy: v.orElse(stack.value('imagePullPolicy'), container.imagePullPolicy) }
      : container;
  const lists = CONTAINER_LISTS.flatMap((key) => (Array.isArray(spec[key]) ? [[key, spec[key].map(withPolicy)]] : []));
  const secrets = v.override(spec.imagePullSecrets as object[] | undefined, pullSecretsOf(stack));
  return { ...spec, ...Object.fromEntries(lists), imagePullSecrets: v.unlessEmpty(secrets) };
}
