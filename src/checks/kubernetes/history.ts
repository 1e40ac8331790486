/** How the stable APIs of Kubernetes changed from 1.28 to the version of the packaged schemas. `status` is left out. */

/** The minor version that `@kubernetes/client-node` describes. */
export const PACKAGED_MINOR = 34;

/** By minor version, the kinds and the fields that it added. */
const ADDED: Readonly<Record<number, string>> = {
  29: `FlowSchema PriorityLevelConfiguration LifecycleHandler.sleep PersistentVolumeClaimSpec.volumeAttributesClassName
    PersistentVolumeSpec.volumeAttributesClassName PodAffinityTerm.matchLabelKeys PodAffinityTerm.mismatchLabelKeys
    ValidationRule.optionalOldSelf VolumeProjection.clusterTrustBundle`,
  30: `ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding CustomResourceDefinitionVersion.selectableFields
    JobSpec.managedBy JobSpec.successPolicy PodSecurityContext.appArmorProfile SecurityContext.appArmorProfile
    ServiceSpec.trafficDistribution VolumeMount.recursiveReadOnly`,
  31: `LeaseSpec.preferredHolder LeaseSpec.strategy PodResourceClaim.resourceClaimName
    PodResourceClaim.resourceClaimTemplateName PodSecurityContext.supplementalGroupsPolicy
    ResourceAttributes.fieldSelector ResourceAttributes.labelSelector ResourceClaim.request Volume.image`,
  32: 'PodSecurityContext.seLinuxChangePolicy PodSpec.resources',
  33: `IPAddress ServiceCIDR CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds EndpointHints.forNodes
    HPAScalingRules.tolerance Lifecycle.stopSignal`,
  34: `DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice VolumeAttributesClass Container.restartPolicyRules
    EnvVarSource.fileKeyRef EphemeralContainer.restartPolicyRules PodSpec.hostnameOverride
    VolumeProjection.podCertificate`,
};

const FIRST = new Map(
  Object.entries(ADDED).flatMap(([minor, names]) => names.split(/\s+/).map((name) => [name, Number(minor)] as const)),
);

/** The minor version that added a kind, or a `Struct.field`. It is 0 for what 1.28 has. */
export const addedIn = (name: string): number => FIRST.get(name) ?? 0;

/** Fields that the packaged schemas lack, each with the last minor version that has it. */
export const DROPPED: readonly { readonly struct: string; readonly field: string; readonly last: number }[] = [
  { struct: 'VolumeResourceRequirements', field: 'claims', last: 28 },
  { struct: 'PodResourceClaim', field: 'source', last: 30 },
];
