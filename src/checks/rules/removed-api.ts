import type { Manifest } from '../../core/manifest';
import type { BuiltInCheck } from '../built-in-check';

const GRADUATED =
  'admissionregistration apiextensions apiregistration certificates coordination discovery events networking node rbac.authorization scheduling storage';

/** Versions that no Kubernetes from 1.28 on serves, each with its successor. */
const REMOVED = new Map<string, string>([
  ['extensions/v1beta1', 'apps/v1 or networking.k8s.io/v1'],
  ['apps/v1beta1', 'apps/v1'],
  ['apps/v1beta2', 'apps/v1'],
  ['autoscaling/v2beta1', 'autoscaling/v2'],
  ['autoscaling/v2beta2', 'autoscaling/v2'],
  ['batch/v1beta1', 'batch/v1'],
  ['policy/v1beta1', 'policy/v1'],
  ...GRADUATED.split(' ').map((group) => [`${group}.k8s.io/v1beta1`, `${group}.k8s.io/v1`] as const),
]);

/** Newer kinds, for which some of those versions came back. */
const NEWER =
  /AdmissionPolicy|^(ClusterTrustBundle|PodCertificateRequest|LeaseCandidate|IPAddress|ServiceCIDR|VolumeAttributesClass)$/;

export const isRemoved = ({ apiVersion, kind }: Manifest): boolean => REMOVED.has(apiVersion) && !NEWER.test(kind);

export const removedApi: BuiltInCheck = {
  id: 'removed-api',
  severity: 'error',
  summary: 'An object uses a version of a Kubernetes API that was removed before 1.28.',
  reason: 'The API server does not know the version, and refuses the object.',
  remedy: 'Move to the current version of the API.',
  run(input, report) {
    for (const subject of input.objects) {
      if (!isRemoved(subject.manifest)) continue;
      const { apiVersion, kind } = subject.manifest;
      const successor = REMOVED.get(apiVersion);
      const remedy = kind === 'PodSecurityPolicy' ? 'Use Pod Security labels on the namespace.' : `Use ${successor}.`;
      report(subject, { field: ['apiVersion'], message: `${apiVersion} is no longer served`, remedy });
    }
  },
};
