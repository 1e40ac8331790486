import { MANAGED_BY } from '../../values/labels';
import { groupOf } from '../../core/manifest';
import { isOurs } from './fields';
import { annotation, DIGEST_ANNOTATION, INVENTORY_ANNOTATION, label, type Live, type OwnerReference } from '../objects';

/** Who installed an object that is in the cluster. */
export type Owner =
  /** Applied by us, or from our manifests with kubectl. */
  | { readonly type: 'ours' }
  | { readonly type: 'stack' | 'helm' | 'olm' | 'reconciler' | 'unknown'; readonly name: string };

export const OLM_GROUP = 'operators.coreos.com';
/** The labels and annotations by which Helm, OLM and client-side apply know their objects. */
export const INSTALLER_MARK =
  /^(meta\.helm\.sh\/|helm\.sh\/chart$|olm\.|operators\.coreos\.com\/|operatorframework\.io\/|kubectl\.kubernetes\.io\/last-applied-configuration$)/;

export function isOlmOwner({ apiVersion }: OwnerReference): boolean {
  return groupOf(apiVersion) === OLM_GROUP;
}

/** Whether we have applied it. Copies of our annotations, such as a restored backup has, do not count. */
export function isApplied(live: Live): boolean {
  return annotation(live, DIGEST_ANNOTATION) !== undefined && (live.metadata.managedFields?.some(isOurs) ?? true);
}

function reconcilerOf(live: Live): string | undefined {
  const argo =
    annotation(live, 'argocd.argoproj.io/tracking-id')?.split(':')[0] ?? label(live, 'argocd.argoproj.io/instance');
  const flux = label(live, 'kustomize.toolkit.fluxcd.io/name') ?? label(live, 'helm.toolkit.fluxcd.io/name');
  const extension = label(live, 'olm.operatorframework.io/owner-name');
  if (argo) return `the Argo CD Application ${argo}`;
  if (flux) return `Flux (${flux})`;
  return extension && `the OLM v1 ClusterExtension ${extension}`;
}

export function ownerOf(live: Live, inventory: string): Owner {
  const reconciler = reconcilerOf(live);
  if (reconciler) return { type: 'reconciler', name: reconciler };
  const release = annotation(live, 'meta.helm.sh/release-name');
  if (release) {
    return { type: 'helm', name: `the Helm release ${annotation(live, 'meta.helm.sh/release-namespace')}/${release}` };
  }
  const olm =
    label(live, 'olm.owner') ??
    live.metadata.ownerReferences?.find(isOlmOwner)?.name ??
    Object.keys(live.metadata.labels ?? {})
      .find((key) => key.startsWith(`${OLM_GROUP}/`))
      ?.split('/')[1];
  if (olm) return { type: 'olm', name: `OLM (${olm})` };
  const stack = annotation(live, INVENTORY_ANNOTATION);
  if (stack && stack !== inventory) return { type: 'stack', name: stack };
  if (stack || isApplied(live) || label(live, 'app.kubernetes.io/managed-by') === MANAGED_BY) return { type: 'ours' };
  return { type: 'unknown', name: 'another install' };
}
