import type { Manifest } from './manifest';

/** Lists the events of a Helm hook. Its weight and its policies are in annotations that start the same. */
export const HOOK_ANNOTATION = 'helm.sh/hook';

/** Such as `pre-install`. There are none for an object that is no hook. */
export function hookEventsOf({ metadata }: Manifest): string[] {
  const written = String(metadata.annotations?.[HOOK_ANNOTATION] ?? '').toLowerCase();
  return written.split(',').flatMap((event) => event.trim() || []);
}

/** Whether only `helm test` would create it, so that it is no part of an install. */
export function isHelmTest(manifest: Manifest): boolean {
  const events = hookEventsOf(manifest);
  return events.length > 0 && events.every((event) => /^test(-success|-failure)?$/.test(event));
}
