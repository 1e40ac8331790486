import { isKept, withOptions } from '../../core/keep';
import { isKind, type Manifest } from '../../core/manifest';
import { Phase } from '../../core/phase';
import type { Plan, PlanObject } from '../../core/plan';
import { isJob } from '../../core/stages';
import { annotate } from '../gitops/marks';

const WAVE = 'argocd.argoproj.io/sync-wave';
const HOOK = 'argocd.argoproj.io/hook';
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

/**
 * An object of an add-on, in a wave below those of the phases. Marks that its chart has for Argo CD would take it out
 * of its step. A hook's Job cannot be changed in place, so it is a hook of that wave, which each sync makes anew.
 */
export function markAddonForArgoCd({ manifest, hook }: PlanObject, wave: number): Manifest {
  const others = Object.entries(manifest.metadata.annotations ?? {}).filter(([key]) => !key.startsWith(HOOK));
  const runs = (hook || HOOK in (manifest.metadata.annotations ?? {})) && isJob(manifest);
  const annotations = {
    ...Object.fromEntries(others),
    [WAVE]: String(wave),
    ...(runs && { [HOOK]: 'Sync', [`${HOOK}-delete-policy`]: 'BeforeHookCreation' }),
  };
  return markForArgoCd({ ...manifest, metadata: { ...manifest.metadata, annotations } }, Phase.CRDS);
}

/** Argo CD tries every object before the first wave, which fails for a kind whose CRD an operator is still to apply. */
export function withoutDryRun(manifest: Manifest, { components }: Plan): Manifest {
  if (!components.some(({ controlPlane }) => controlPlane?.apis.some((api) => isKind(manifest, api)))) return manifest;
  const options = withOptions(manifest.metadata.annotations?.[SYNC_OPTIONS], ['SkipDryRunOnMissingResource=true']);
  return annotate(manifest, { [SYNC_OPTIONS]: options });
}
