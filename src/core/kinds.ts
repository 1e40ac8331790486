import { type GroupKind, groupOf, type Manifest } from './manifest';
import { Phase } from './phase';

type Typed = Pick<Manifest, 'apiVersion' | 'kind'>;

const knownKeys = new Map<string, Map<string, string>>();

/** The same string for the same type, since a new one would have to be hashed for every look-up. */
function keyOf({ apiVersion, kind }: Typed): string {
  let kinds = knownKeys.get(apiVersion);
  if (!kinds) knownKeys.set(apiVersion, (kinds = new Map()));
  let key = kinds.get(kind);
  if (!key) kinds.set(kind, (key = `${groupOf(apiVersion)}/${kind}`));
  return key;
}

const inGroup = (group: string, kinds: string): string[] => kinds.split(' ').map((kind) => `${group}/${kind}`);
const RBAC = 'rbac.authorization.k8s.io';

const CLUSTER_SCOPED = new Set([
  ...inGroup('', 'Namespace Node PersistentVolume ComponentStatus'),
  ...inGroup(RBAC, 'ClusterRole ClusterRoleBinding'),
  ...inGroup('apiextensions.k8s.io', 'CustomResourceDefinition'),
  ...inGroup('apiregistration.k8s.io', 'APIService'),
  ...inGroup('admissionregistration.k8s.io', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration'),
  ...inGroup('admissionregistration.k8s.io', 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding'),
  ...inGroup('admissionregistration.k8s.io', 'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding'),
  ...inGroup('certificates.k8s.io', 'CertificateSigningRequest ClusterTrustBundle'),
  ...inGroup('flowcontrol.apiserver.k8s.io', 'FlowSchema PriorityLevelConfiguration'),
  ...inGroup('networking.k8s.io', 'IngressClass IPAddress ServiceCIDR'),
  ...inGroup('node.k8s.io', 'RuntimeClass'),
  ...inGroup('resource.k8s.io', 'DeviceClass ResourceSlice'),
  ...inGroup('scheduling.k8s.io', 'PriorityClass'),
  ...inGroup('storage.k8s.io', 'StorageClass CSIDriver CSINode VolumeAttachment VolumeAttributesClass'),
  ...inGroup('gateway.networking.k8s.io', 'GatewayClass'),
  ...inGroup('cert-manager.io', 'ClusterIssuer'),
  ...inGroup('external-secrets.io', 'ClusterSecretStore'),
  ...inGroup('olm.operatorframework.io', 'ClusterExtension ClusterCatalog'),
]);

/** Whether a well-known kind has no namespace. For other custom kinds, only their CRD can tell. */
export function isClusterScoped(object: Typed): boolean {
  return CLUSTER_SCOPED.has(keyOf(object));
}

export function isWebhookConfiguration(object: Typed): boolean {
  return /^admissionregistration\.k8s\.io\/\w+WebhookConfiguration$/.test(keyOf(object));
}

/** The API of the Prometheus operator's monitors and rules. */
export const PROMETHEUS_API = 'monitoring.coreos.com/v1';

/** Where most workloads have their pod template. */
export const POD_TEMPLATE = ['spec', 'template'];

/** The kinds that make pods, each with the path to its pod template. */
export const POD_MAKERS: readonly (readonly [GroupKind, readonly string[]])[] = [
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map(
    (kind) => [{ group: 'apps', kind }, POD_TEMPLATE] as const,
  ),
  [{ group: '', kind: 'ReplicationController' }, POD_TEMPLATE],
  [{ group: 'batch', kind: 'Job' }, POD_TEMPLATE],
  [{ group: 'batch', kind: 'CronJob' }, ['spec', 'jobTemplate', ...POD_TEMPLATE]],
  [{ group: 'argoproj.io', kind: 'Rollout' }, POD_TEMPLATE],
  [{ group: 'apps.openshift.io', kind: 'DeploymentConfig' }, POD_TEMPLATE],
  [{ group: '', kind: 'Pod' }, []],
];

/** Where an object's pod spec is, if it is of a kind that makes pods. */
export function podSpecPath(object: Typed): string[] | undefined {
  const found = POD_MAKERS.find(([{ group, kind }]) => `${group}/${kind}` === keyOf(object));
  return found && [...found[1], 'spec'];
}

/** Kinds in the order of applying them within a phase, each with the phase that a user's object of it gets. */
const ORDER: readonly (readonly [Phase, readonly string[]])[] = [
  [Phase.CRDS, ['/Namespace', 'apiextensions.k8s.io/CustomResourceDefinition']],
  [Phase.CONFIG, ['scheduling.k8s.io/PriorityClass', 'storage.k8s.io/StorageClass', 'node.k8s.io/RuntimeClass']],
  [Phase.CONFIG, [...inGroup('', 'ResourceQuota LimitRange'), 'networking.k8s.io/NetworkPolicy', '/ServiceAccount']],
  [Phase.CONFIG, inGroup(RBAC, 'ClusterRole ClusterRoleBinding Role RoleBinding')],
  [Phase.CONFIG, inGroup('', 'Secret ConfigMap PersistentVolume')],
  // These become Secrets, and a workload that waits for one would hold up every later phase.
  [Phase.CONFIG, inGroup('external-secrets.io', 'ClusterSecretStore SecretStore ExternalSecret')],
  [Phase.CONFIG, ['bitnami.com/SealedSecret']],
  [Phase.CONFIG, inGroup('cert-manager.io', 'ClusterIssuer Issuer Certificate')],
  // A claim may wait for its first pod, and Limitador may wait for the user's Redis: so they share a phase.
  [Phase.WORKLOADS, inGroup('', 'PersistentVolumeClaim Service Pod ReplicationController')],
  [Phase.WORKLOADS, [...inGroup('apps', 'DaemonSet ReplicaSet Deployment StatefulSet'), 'batch/Job', 'batch/CronJob']],
  [Phase.WORKLOADS, ['autoscaling/HorizontalPodAutoscaler', 'policy/PodDisruptionBudget']],
  [Phase.WORKLOADS, ['operator.authorino.kuadrant.io/Authorino', 'limitador.kuadrant.io/Limitador']],
  [Phase.KUADRANT, ['kuadrant.io/Kuadrant']],
  [Phase.POLICIES, inGroup('gateway.networking.k8s.io', 'GatewayClass ReferenceGrant Gateway HTTPRoute GRPCRoute')],
];

const PLACES = new Map(
  ORDER.flatMap(([phase, keys]) => keys.map((key) => ({ key, phase }))).map(({ key, phase }, rank) => [
    key,
    { phase, rank },
  ]),
);

/** By `group/kind`: the phases that `phaseOfKind` knows. */
export const PHASE_BY_KIND: ReadonlyMap<string, Phase> = new Map([...PLACES].map(([key, { phase }]) => [key, phase]));

/** The phase of a user's object that names none. */
export function phaseOfKind(object: Typed): Phase {
  return PLACES.get(keyOf(object))?.phase ?? Phase.POLICIES;
}

/** Orders objects within a phase. Kinds that nothing else is known to need come last. */
export function rankOfKind(object: Typed): number {
  return PLACES.get(keyOf(object))?.rank ?? PLACES.size;
}
