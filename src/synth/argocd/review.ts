import { guardHandovers } from '../gitops/handover';

const FOLDER = /(?:^|\/)(?:tenants\/[^/]+|manifests)$/;

/** Every Application follows Git by itself, so none comes before another. */
export const reviewArgoCd = guardHandovers({
  tool: 'Argo CD',
  marker: 'argocd.argoproj.io/sync-options: Prune=false',
  isMarked: /^ {4}argocd\.argoproj\.io\/sync-options: .*\bPrune=(false|confirm)/m,
  applyOrderOf: (folder) => (FOLDER.test(folder) ? 0 : undefined),
  clusterOf: (folder) => folder.replace(FOLDER, ''),
});
