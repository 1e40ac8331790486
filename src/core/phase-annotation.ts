import { type Location, OptionsError } from './finding';
import { displayName, type Manifest } from './manifest';
import { type Phase, phaseName, PHASES } from './phase';

/** Puts an object in the phase that its value names, such as `policies`. It is `setPhase` for plain manifests. */
export const PHASE_ANNOTATION = 'cdk8s-umbrella/phase';

/** Has an object of the user's applied ahead of the add-on that its value names. */
export const NEEDED_BY_ANNOTATION = 'cdk8s-umbrella/needed-by';

/** The phase that a manifest names, if it does. Throws an `OptionsError` for a name that is none. */
export function annotatedPhase(manifest: Manifest, locate: () => Location): Phase | undefined {
  const given: unknown = manifest.metadata.annotations?.[PHASE_ANNOTATION];
  if (given == null) return undefined;
  const wanted = String(given).trim().toLowerCase().replaceAll('_', '-');
  const phase = PHASES.find((phase) => phaseName(phase) === wanted);
  if (phase !== undefined) return phase;
  throw new OptionsError([
    {
      check: 'options',
      severity: 'error',
      location: locate(),
      object: displayName(manifest),
      field: `metadata.annotations.${PHASE_ANNOTATION}`,
      message: `${JSON.stringify(given)} is not a phase`,
      remedy: `Use one of: ${PHASES.map(phaseName).join(', ')}.`,
    },
  ]);
}
