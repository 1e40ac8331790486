import { posix } from 'node:path';
import { guardHandovers } from '../gitops/handover';

const FOLDER = /(?:^|\/)(?:tenants\/[^/]+|manifests)$/;

/** Every Application follows Git by itself, so none comes before another. */
export const reviewArgoCd = guardHandovers({
  tool: 'Argo CD',
  marker: 'argocd.argoproj.io/sync-options: Prune=false',
  isMarked: /^ {4}argocd\.argoproj\.io\/sync-options: .*\bPrune=(false|confirm)/m,
  applyOrderOf: (file) => (FOLDER.test(posix.dirname(file)) ? 'at once' : undefined),
  clusterOf: (folder) => folder.replace(FOLDER, ''),
});
