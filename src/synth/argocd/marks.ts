import { isKept, withOptions } from '../../core/keep';
import { isKind, type Manifest } from '../../core/manifest';
import type { Phase } from '../../core/phase';
import type { Plan } from '../../core/plan';
import { annotate } from '../gitops/marks';

const WAVE = 'argocd.argoproj.io/sync-wave';
const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
const COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options';

/** An object with its sync wave, unless the user gave it one, and with Argo CD's keep markers if any tool has one. */
export function markForArgoCd(manifest: Manifest, phase: Phase, keep = isKept(manifest)): Manifest {
  const { annotations = {} } = manifest.metadata;
  return annotate(manifest, {
    [WAVE]: annotations[WAVE] ?? String(phase * 10),
    ...(keep && {
      [SYNC_OPTIONS]: withOptions(annotations[SYNC_OPTIONS], ['Prune=false', 'Delete=false']),
      // Or its Application would stay OutOfSync once the object has left Git.
      [COMPARE_OPTIONS]: withOptions(annotations[COMPARE_OPTIONS], ['IgnoreExtraneous']),
    }),
  });
}

/** Argo CD tries every object before the first wave, which fails for a kind whose CRD an operator is still to apply. */
export function withoutDryRun(manifest: Manifest, { components }: Plan): Manifest {
  if (!components.some(({ controlPlane }) => controlPlane?.apis.some((api) => isKind(manifest, api)))) return manifest;
  const options = withOptions(manifest.metadata.annotations?.[SYNC_OPTIONS], ['SkipDryRunOnMissingResource=true']);
  return annotate(manifest, { [SYNC_OPTIONS]: options });
}
