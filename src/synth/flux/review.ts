import { posix } from 'node:path';
import { Phase } from '../../core/phase';
import { guardHandovers } from '../gitops/handover';

const FOLDER = /(?:^|\/)stack\/(?:(\d)0-[^/]+|tenants\/[^/]+|(addons)\/[^/]+\/[^/]+)$/;

/** A phase waits until those before it have applied the same commit. Shards run beside the policies. */
export const reviewFlux = guardHandovers({
  tool: 'Flux',
  marker: 'kustomize.toolkit.fluxcd.io/prune: disabled',
  isMarked: /^ {4}kustomize\.toolkit\.fluxcd\.io\/(prune: disabled|reconcile: disabled|ssa: ignore)$/im,
  applyOrderOf(file) {
    const [isOurs, phase = Phase.POLICIES, isAddon] = FOLDER.exec(posix.dirname(file)) ?? [];
    if (!isAddon) return isOurs && `phase ${phase}`;
    // The name of an add-on's file holds its position and its step.
    return posix.basename(file) === 'kustomization.yaml' ? undefined : `addon ${posix.basename(file)}`;
  },
  clusterOf: (folder) => folder.replace(FOLDER, ''),
});
