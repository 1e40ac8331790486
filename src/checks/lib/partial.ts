import type { Subject } from '../../core/check';
import { annotationsOf, text } from './fields';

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
