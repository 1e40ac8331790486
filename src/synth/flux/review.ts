import { Phase } from '../../core/phase';
import { guardHandovers } from '../gitops/handover';

const FOLDER = /(?:^|\/)stack\/(?:(\d)0-[^/]+|tenants\/[^/]+)$/;

/** A phase waits until those before it have applied the same commit. Shards run beside the policies. */
export const reviewFlux = guardHandovers({
  tool: 'Flux',
  marker: 'kustomize.toolkit.fluxcd.io/prune: disabled',
  isMarked: /^ {4}kustomize\.toolkit\.fluxcd\.io\/(prune: disabled|reconcile: disabled|ssa: ignore)$/im,
  applyOrderOf(folder) {
    const match = FOLDER.exec(folder);
    return match ? Number(match[1] ?? Phase.POLICIES) : undefined;
  },
  clusterOf: (folder) => folder.replace(FOLDER, ''),
});
