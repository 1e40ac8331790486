import { groupOf, type Manifest, type StringMap } from './manifest';

/** Argo CD's annotation that holds a list of options, with commas. */
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

/** Annotations that stop Helm, Argo CD and Flux from deleting an object. None of them reads another's. */
export const KEEP_ANNOTATIONS: StringMap = Object.freeze({
  'helm.sh/resource-policy': 'keep',
  [SYNC_OPTIONS]: 'Prune=false,Delete=false',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
});

/** Whether any tool has been told to keep this object. One marker is enough to show the intent. */
export function isKept({ metadata: { annotations = {} } }: Manifest): boolean {
  return (
    annotations['helm.sh/resource-policy'] === 'keep' ||
    annotations['kustomize.toolkit.fluxcd.io/prune'] === 'disabled' ||
    /(^|,)\s*(Prune|Delete)=false\s*(,|$)/.test(annotations[SYNC_OPTIONS] ?? '')
  );
}

/** `true` gives any object of the user's the markers. `false` spares a Namespace, CRD or volume claim them. */
export const KEEP_ANNOTATION = 'cdk8s-umbrella/keep';

/** The kinds, as `group/kind`, that `holdsData` is true of. */
export const DATA_KINDS = ['apiextensions.k8s.io/CustomResourceDefinition', '/Namespace', '/PersistentVolumeClaim'];

/** Whether deleting an object of this kind also deletes what no manifest can bring back. */
export function holdsData({ apiVersion, kind }: Pick<Manifest, 'apiVersion' | 'kind'>): boolean {
  if (kind === 'CustomResourceDefinition') return groupOf(apiVersion) === 'apiextensions.k8s.io';
  return (kind === 'Namespace' || kind === 'PersistentVolumeClaim') && apiVersion === 'v1';
}

/** Whether the user has said that this object may be deleted. */
export function isDisposable({ metadata }: Manifest): boolean {
  return String(metadata.annotations?.[KEEP_ANNOTATION]) === 'false';
}

/** The annotations to set so that every tool keeps an object. What the user has told one of the tools stands. */
export function missingKeepMarkers({ metadata: { annotations = {} } }: Manifest): StringMap {
  const missing: Record<string, string> = {};
  for (const [key, marker] of Object.entries(KEEP_ANNOTATIONS)) {
    const given = annotations[key];
    if (given == null) missing[key] = marker;
    else if (key === SYNC_OPTIONS) {
      const merged = withOptions(given, marker.split(','));
      if (merged !== withOptions(given, [])) missing[key] = merged;
    }
  }
  return missing;
}

/** Adds to one of Argo CD's comma-separated lists of options. An option that is already set keeps its value. */
export function withOptions(written: string | undefined, more: readonly string[]): string {
  const options = String(written ?? '')
    .split(',')
    .map((option) => option.trim())
    .filter(Boolean);
  const keyOf = (option: string) => option.split('=')[0];
  return [...options, ...more.filter((option) => !options.some((other) => keyOf(other) === keyOf(option)))].join(',');
}
