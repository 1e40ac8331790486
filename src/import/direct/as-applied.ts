/** An object of a cluster as it was sent, for comparing it with a rendering. */
import {
  defaultPullPolicy,
  isEmptyMap,
  isNamedList,
  SERVER_DEFAULTS,
  valueAt,
} from '../../cluster/migrate/setting-fields';
import { annotation, is, NAMESPACE, SERVICE_ACCOUNT } from '../../cluster/objects';
import { dig, isRecord, type Manifest } from '../../core/manifest';
import { isStored } from '../input';
import { declared, MANAGED_BY } from '../own-objects';
import { isEqual, withValue } from '../values';

/** By the name of the field. These add to those of a pod's template. */
const DEFAULTS = new Map<unknown, readonly unknown[]>(
  Object.entries({
    allocateLoadBalancerNodePorts: [true],
    apiVersion: ['v1'],
    externalTrafficPolicy: ['Cluster'],
    internalTrafficPolicy: ['Cluster'],
    protocol: ['TCP'],
    resources: [{}],
    revisionHistoryLimit: [10],
    securityContext: [{}],
    service: [''],
    sessionAffinity: ['None'],
    sessionAffinityConfig: [{ clientIP: { timeoutSeconds: 10_800 } }],
    type: ['ClusterIP', 'RollingUpdate'],
    volumeMode: ['Filesystem'],
  }),
);
/** The fields whose values the cluster chooses. A rendering lacks `replicas` only beside an autoscaler. */
const ASSIGNED = /^(clusterIPs?|ipFamilies|ipFamilyPolicy|nodePort|finalizers|replicas|secrets|serviceAccount)$/;
/** The labels and annotations that controllers write. */
const RECORDED =
  /^((deployment|pv|volume|volume\.beta|kubectl)\.kubernetes\.io|(.*\.)?openshift\.io|cdk8s-umbrella)\/(?!serving-cert-secret-name)|^kubernetes\.io\/metadata\.name$/;

function isFilledIn(key: string, holder: Record<string, unknown>): boolean {
  if (ASSIGNED.test(key) || RECORDED.test(key)) return true;
  const defaults =
    key === 'imagePullPolicy'
      ? [defaultPullPolicy(String(holder.image))]
      : (DEFAULTS.get(key) ?? [SERVER_DEFAULTS.get(key)]);
  return defaults.some((value) => isEqual(value, holder[key]));
}

/** Leaves out what the cluster has filled in, unless the rendering states that field too. */
function withoutDefaults(theirs: unknown, ours: unknown): unknown {
  if (Array.isArray(theirs)) {
    // One volume can have several mounts, so a name does not always tell which item is meant.
    const isKeyed = isNamedList(theirs) && new Set(theirs.map(({ name }) => name)).size === theirs.length;
    return theirs.map((item, index) => withoutDefaults(item, isKeyed ? valueAt(ours, [item]) : dig(ours, index)));
  }
  if (!isRecord(theirs)) return theirs;
  const entries = Object.entries(theirs).flatMap(([key, field]) => {
    const [stated, rest] = [dig(ours, key) !== undefined, withoutDefaults(field, dig(ours, key))];
    return stated || !(isFilledIn(key, theirs) || (isEmptyMap(rest) && !isEmptyMap(field))) ? [[key, rest]] : [];
  });
  return Object.fromEntries(entries);
}

export function asApplied(found: Manifest, ours: Manifest | undefined): Manifest {
  // Helm puts its own name there.
  let manifest = withValue(declared(found), ['metadata', 'labels', MANAGED_BY], ours?.metadata.labels?.[MANAGED_BY]);
  if (!isStored(found)) return manifest;
  if (is(found, NAMESPACE)) manifest = withValue(manifest, ['spec'], undefined);
  if (annotation(found, 'pv.kubernetes.io/bound-by-controller')) {
    manifest = withValue(manifest, ['spec', 'volumeName'], undefined);
  }
  if (is(found, SERVICE_ACCOUNT) && isNamedList(manifest.imagePullSecrets)) {
    // OpenShift gives every account a Secret for its own registry.
    const own = manifest.imagePullSecrets.filter(({ name }) => !name.includes('-dockercfg-'));
    manifest = withValue(manifest, ['imagePullSecrets'], own.length > 0 ? own : undefined);
  }
  return withoutDefaults(manifest, ours) as Manifest;
}
