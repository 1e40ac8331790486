import { ApiObject, JsonPatch } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { OptionsError } from '../core/finding';
import { holdsData, isDisposable, KEEP_ANNOTATION, missingKeepMarkers } from '../core/keep';
import { displayName, type Manifest } from '../core/manifest';
import { metadataState } from './cdk8s-internals';
import { marksOf } from './marks';

/**
 * Gives the keep markers to a Namespace, CRD or volume claim of the user's, and to any object of theirs that asks for
 * them. They go on the construct, not on the Plan's copy, so that a stock App and a Helm template get them too.
 */
export function keepByDefault(construct: IConstruct): void {
  if (!ApiObject.isApiObject(construct) || marksOf(construct)?.owner) return;
  const object = construct as ApiObject;
  if (!holdsData(object) && !hasKeepAnnotation(object)) return;
  const manifest = object.toJson() as Manifest;
  refuseOtherValues(object, manifest);
  if (isDisposable(manifest)) return;

  const missing = Object.entries(missingKeepMarkers(manifest));
  if (missing.length === 0) return;
  for (const [key, value] of missing) object.metadata.addAnnotation(key, value);
  // A JSON patch of the user's may replace the annotations as a whole.
  const { annotations } = (object.toJson() as Manifest).metadata;
  if (!annotations) object.addJsonPatch(JsonPatch.add('/metadata/annotations', {}));
  for (const [key, value] of missing.filter(([key, value]) => annotations?.[key] !== value)) {
    object.addJsonPatch(JsonPatch.add(`/metadata/annotations/${key.replace('/', '~1')}`, value));
  }
}

/** It serializes nothing where it can, since every object is asked. */
function hasKeepAnnotation(object: ApiObject): boolean {
  const { annotations = {} } = metadataState(object) ?? (object.toJson() as Manifest).metadata;
  return KEEP_ANNOTATION in annotations;
}

function refuseOtherValues(object: ApiObject, manifest: Manifest): void {
  const given: unknown = manifest.metadata.annotations?.[KEEP_ANNOTATION];
  if (given == null || ['true', 'false'].includes(String(given))) return;
  throw new OptionsError([
    {
      check: 'options',
      severity: 'error',
      location: marksOf(object)?.location ?? { path: object.node.path },
      object: displayName(manifest),
      field: `metadata.annotations.${KEEP_ANNOTATION}`,
      message: `${JSON.stringify(given)} is neither "true" nor "false"`,
      remedy: 'Write "true" to keep it, or "false" to let Helm, Argo CD and Flux delete it.',
    },
  ]);
}
