/** Gives each workload of a release labels that only its pods have, and points its Services at those. */
import { dig, type Manifest, type StringMap } from '../../core/manifest';
import { hasLabels } from '../base/attributes';
import { labelsAt, podLabelsOf, type UpstreamRelease } from './model';

const [NAME, INSTANCE] = ['app.kubernetes.io/name', 'app.kubernetes.io/instance'];
/** kubebuilder's default. The pods that the operators make have it too. */
const SHARED = { 'control-plane': 'controller-manager' };

const workloadsOf = ({ operators }: UpstreamRelease): Manifest[] =>
  operators.flatMap(({ deployment, objects }) => [deployment, ...objects.filter(podLabelsOf)]);

const selectedBy = (selector: StringMap, release: UpstreamRelease): Manifest[] =>
  workloadsOf(release).filter((each) => hasLabels(podLabelsOf(each) ?? {}, selector));

/** A workload keeps those of the two labels that upstream gave its pods, since anything may select on them. */
export function identityLabelsOf(workload: Manifest, release: UpstreamRelease): StringMap {
  const name =
    release.operators.find(({ deployment }) => deployment === workload)?.program.name ?? workload.metadata.name;
  const own = podLabelsOf(workload) ?? {};
  return { [NAME]: own[NAME] ?? name, [INSTANCE]: own[INSTANCE] ?? name };
}

/** A chart may give all its pods the same name and instance, and tell them apart by another label. */
export function hasOwnIdentity(workload: Manifest, release: UpstreamRelease): boolean {
  const identity = identityLabelsOf(workload, release);
  return !workloadsOf(release).some(
    (each) => each !== workload && hasLabels(identityLabelsOf(each, release), identity),
  );
}

/** Upstream's selector where it is unique, so that an install is adopted in place. */
export function selectorOf(workload: Manifest, release: UpstreamRelease): StringMap {
  const selector = labelsAt(workload, 'spec', 'selector', 'matchLabels');
  const isShared = hasLabels(SHARED, selector) || selectedBy(selector, release).length > 1;
  return isShared && !dig(workload, 'spec', 'selector', 'matchExpressions') && hasOwnIdentity(workload, release)
    ? identityLabelsOf(workload, release)
    : selector;
}

/**
 * The new `spec.selector` of a Service or a disruption budget. Undefined where it stays as it is, as one does that is
 * meant for several workloads.
 * @param operator the Deployment of the operator that the object came with.
 */
export function narrowedSelectorOf(found: Manifest, operator: Manifest, release: UpstreamRelease): object | undefined {
  const isBudget = found.kind === 'PodDisruptionBudget' && !dig(found, 'spec', 'selector', 'matchExpressions');
  if (!isBudget && found.kind !== 'Service') return undefined;
  const selector = labelsAt(found, 'spec', 'selector', ...(isBudget ? ['matchLabels'] : []));
  if (Object.keys(selector).length === 0) return undefined;
  const all = selectedBy(selector, release);
  const [only, second] = hasLabels(SHARED, selector) && all.includes(operator) ? [operator] : all;
  if (!only || second || !hasOwnIdentity(only, release)) return undefined;
  const matchLabels = identityLabelsOf(only, release);
  return isBudget ? { matchLabels } : matchLabels;
}
