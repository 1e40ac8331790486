import type { Manifest, StringMap } from './manifest';

/** Annotations that stop Helm, Argo CD and Flux from deleting an object. None of them reads another's. */
export const KEEP_ANNOTATIONS: StringMap = Object.freeze({
  'helm.sh/resource-policy': 'keep',
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
});

/** Whether any tool has been told to keep this object. One marker is enough to show the intent. */
export function isKept({ metadata: { annotations = {} } }: Manifest): boolean {
  return (
    annotations['helm.sh/resource-policy'] === 'keep' ||
    annotations['kustomize.toolkit.fluxcd.io/prune'] === 'disabled' ||
    /(^|,)\s*(Prune|Delete)=false\s*(,|$)/.test(annotations['argocd.argoproj.io/sync-options'] ?? '')
  );
}
