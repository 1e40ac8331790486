/**
 * Keeps our labels from changing what a release's selectors select. The selectors stay as they are, since they may also
 * be meant for pods that an operator makes. Where one would notice our label, the object has upstream's instead.
 */
import { dig, displayName, isRecord, type Manifest, type StringMap } from '../../core/manifest';
import { formatSelector, labelSelector, mapSelector, matches, type Selector } from '../../core/selector';
import * as v from '../../values';
import { MANAGED_BY, standardLabels } from '../../values/labels';
import { operatorIdentity } from '../base/operator';
import { ownLabels } from './localize';
import { labelsAt, mapsAt, podLabelsOf, type UpstreamRelease, type ReleasedOperator, releaseError } from './model';
import { identityLabelsOf, narrowedSelectorOf, selectorOf } from './selectors';

const [MANAGER, VERSION] = ['app.kubernetes.io/managed-by', 'app.kubernetes.io/version'];

interface Selection {
  readonly holder: Manifest;
  readonly selector: Selector;
  /** `Pod`, or the kind of the objects that it selects. */
  readonly kind: string;
}

/** A network policy's own selector and its peers', and those of affinity and topology spread, in any kind. */
function podSelectorsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(podSelectorsIn);
  if (!isRecord(value)) return [];
  return [value.podSelector, value.topologyKey && value.labelSelector, ...podSelectorsIn(Object.values(value))];
}

/** An object's selectors, less one that `selectors.ts` replaces. */
function selectionsOf(holder: Manifest, operator: ReleasedOperator, release: UpstreamRelease): Selection[] {
  const of = (kind: string, selectors: readonly (Selector | undefined)[]): Selection[] =>
    selectors.flatMap((selector) => (selector ? [{ holder, selector, kind }] : []));
  const written = dig(holder, 'spec', 'selector');
  const isMap = ['Service', 'ReplicationController'].includes(holder.kind);
  const own = isMap ? mapSelector(written) : labelSelector(written);
  const matchLabels = dig(written, 'matchLabels');
  const stays = podLabelsOf(holder)
    ? !matchLabels || selectorOf(holder, release) === matchLabels
    : ['Service', 'PodDisruptionBudget', 'PodMonitor'].includes(holder.kind) &&
      !narrowedSelectorOf(holder, operator.deployment, release);
  return [
    ...of('Pod', [stays ? own : undefined, ...podSelectorsIn(holder.spec).map(labelSelector)]),
    ...of('Service', holder.kind === 'ServiceMonitor' ? [own] : []),
    ...of('ClusterRole', mapsAt(holder, 'aggregationRule', 'clusterRoleSelectors').map(labelSelector)),
  ];
}

const ownPodLabelsOf = (workload: Manifest, release: UpstreamRelease): StringMap => ({
  ...ownLabels(podLabelsOf(workload)),
  ...identityLabelsOf(workload, release),
  ...(dig(workload, 'spec', 'selector', 'matchLabels') ? selectorOf(workload, release) : undefined),
});

/** The labels of a workload's pods, given those that the stack gives the operator's. */
export function podLabelsWith(
  ours: v.Val<object>,
  workload: Manifest,
  operator: ReleasedOperator,
  release: UpstreamRelease,
): v.Val<object> {
  const labels = v.merge(ours, ownPodLabelsOf(workload, release));
  return withKept(labels, podLabelsOf(workload) ?? {}, keptKeysOf(workload, operator, release));
}

/** The keys of the labels that an object, or a workload's pods, must have or lack as in the release. */
export function keptKeysOf(found: Manifest, operator: ReleasedOperator, release: UpstreamRelease): string[] {
  const pods = podLabelsOf(found);
  const selections = release.operators
    .flatMap((each) => [each.deployment, ...each.objects].flatMap((holder) => selectionsOf(holder, each, release)))
    .filter(({ kind }) => kind === (pods ? 'Pod' : found.kind));
  const before = pods ?? labelsAt(found, 'metadata', 'labels');
  // Our own selectors need these two on every pod, and Helm writes `managed-by` on every object.
  const fixed: StringMap = pods ? identityLabelsOf(found, release) : { [MANAGER]: MANAGED_BY };
  const { app: _, ...besidesApp } = ownLabels(before);
  const ours = {
    ...(standardLabels(operatorIdentity(operator.program.name, '')) as StringMap),
    ...(found.kind === 'ClusterRole' ? besidesApp : ownLabels(before)),
    ...(pods && ownPodLabelsOf(found, release)),
  };
  const keysOf = ({ selector }: Selection): string[] => selector.map(({ key }) => key);
  // Our version is not known here, so it yields to any selector that reads it.
  const kept = new Set(selections.flatMap(keysOf).filter((key) => key === VERSION));
  for (;;) {
    const after = { ...(withKept(ours, before, [...kept]) as StringMap), ...fixed };
    const changed = selections.find(({ selector }) => matches(selector, before) !== matches(selector, after));
    if (!changed) return [...kept];
    const more = keysOf(changed).filter((key) => !kept.has(key) && !(key in fixed) && after[key] !== before[key]);
    if (more.length === 0) {
      const labels = formatSelector(mapSelector(fixed));
      throw releaseError(
        `holds ${displayName(changed.holder)}, whose selector ${formatSelector(changed.selector)} would ${matches(changed.selector, before) ? 'lose' : 'gain'} ${displayName(found)}, because the stack must label ${pods ? 'its pods' : 'it'} ${labels}`,
        "Copy the release's manifests (a chart's are in its folder below vendor/), make that selector use other labels in the copy, and name the copy as release.manifests in place of the chart.",
      );
    }
    for (const key of more) kept.add(key);
  }
}

/** Our labels, with those of some keys as upstream has or lacks them. */
export function withKept(ours: v.Val<object>, upstreams: StringMap, keys: readonly string[]): v.Val<object> {
  if (keys.length === 0) return ours;
  const others = v.each(v.entries(ours as StringMap), (entry) =>
    v.when(v.not(v.includes(keys, v.get(entry, 'key'))), entry),
  );
  return v.merge(v.fromEntries(others), Object.fromEntries(keys.map((key) => [key, upstreams[key]])));
}
