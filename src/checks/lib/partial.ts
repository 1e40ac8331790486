import type { Subject } from '../../core/check';
import { groupOf, type Manifest } from '../../core/manifest';
import { annotationsOf, labelsOf, text } from './fields';
import { isBuiltIn } from './kinds';

/**
 * Whether a manifest of Kubernetes' own kinds holds labels or annotations and nothing else. A stack is applied
 * server-side, so that is how it marks an object that an operator makes.
 */
export function isOnlyMetadata({ manifest }: Subject): boolean {
  const { apiVersion, kind: _kind, metadata, ...body } = manifest;
  const marks = Object.keys({ ...metadata.labels, ...metadata.annotations });
  return isBuiltIn(groupOf(apiVersion)) && marks.length > 0 && Object.keys(body).length === 0;
}

/**
 * Whether a manifest holds only some fields of an object that someone else creates, for a server-side apply to merge.
 * Argo CD needs both of its options for that. One alone, or Flux's, is also written on whole objects.
 */
export function isPartial(subject: Subject): 'yes' | 'maybe' | 'no' {
  const annotations = annotationsOf(subject);
  const argo = text(annotations['argocd.argoproj.io/sync-options']) ?? '';
  if (argo.includes('ServerSideApply=true')) return argo.includes('Validate=false') ? 'yes' : 'maybe';
  return text(annotations['kustomize.toolkit.fluxcd.io/ssa'])?.toLowerCase() === 'merge' ? 'maybe' : 'no';
}

/** The controller that a manifest says applies it. Such a manifest is a template, whose images that controller may choose. */
export function controllerOf(manifest: Manifest): string | undefined {
  const manager = text(labelsOf(manifest)['app.kubernetes.io/managed-by']);
  return manager && /-(operator|controller)$/.test(manager) ? manager : undefined;
}
