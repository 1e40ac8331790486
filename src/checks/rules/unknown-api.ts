import { CRDS } from '../../../imports/crds';
import type { Problem, Subject } from '../../core/check';
import type { GroupKind } from '../../core/manifest';
import { builtInKinds } from '../kubernetes';
import { hasDefinition } from '../lib/definitions';
import { isBuiltIn } from '../lib/kinds';
import { nearest } from '../lib/nearest';
import { loadLibrary } from '../lib/library';
import type { BuiltInCheck } from '../built-in-check';
import { isRemoved } from './removed-api';

/** The groups whose versions are settled, each with those versions and its kinds. */
const SETTLED = new Map(
  Object.entries({
    '': 'v1: Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount',
    apps: 'v1: ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet',
    autoscaling: 'v2 v1: HorizontalPodAutoscaler',
    batch: 'v1: CronJob Job',
    policy: 'v1: Eviction PodDisruptionBudget',
    'apiextensions.k8s.io': 'v1: CustomResourceDefinition',
    'apiregistration.k8s.io': 'v1: APIService',
    'rbac.authorization.k8s.io': 'v1: ClusterRole ClusterRoleBinding Role RoleBinding',
    // These still gain kinds, in alpha and beta versions.
    'admissionregistration.k8s.io': 'v1: MutatingWebhookConfiguration ValidatingWebhookConfiguration',
    'networking.k8s.io': 'v1: Ingress IngressClass NetworkPolicy',
    'scheduling.k8s.io': 'v1: PriorityClass',
    'storage.k8s.io': 'v1: CSIDriver CSINode StorageClass VolumeAttachment',
  }).map(([group, entry]) => {
    const [versions = [], kinds = []] = entry.split(': ').map((words) => words.split(' '));
    return [group, { apiVersions: versions.map((version) => (group ? `${group}/${version}` : version)), kinds }];
  }),
);
const GROWING = /^(?!apiextensions|apiregistration|rbac).*\.k8s\.io$/;

function problemOf({ group, kind }: GroupKind, apiVersion: string): Problem | undefined {
  const own = SETTLED.get(group);
  const home = own?.kinds.includes(kind) ? own : [...SETTLED.values()].find(({ kinds }) => kinds.includes(kind));
  if (home?.apiVersions.includes(apiVersion) || (kind === 'Event' && group === 'events.k8s.io')) return undefined;
  const message = `${apiVersion} has no kind ${kind}`;
  const crd = CRDS.find((entry) => entry.kind === kind);
  const right = home?.apiVersions[0] ?? (crd && `a version of ${crd.group}, written as ${crd.group}/VERSION`);
  if (right) return { field: ['apiVersion'], message, remedy: `Use ${right}.` };
  const meant = nearest(kind, own?.kinds ?? []);
  const { distance } = loadLibrary<typeof import('fastest-levenshtein')>('fastest-levenshtein', () =>
    require('fastest-levenshtein'),
  );
  if (GROWING.test(group) && !(meant && distance(meant, kind) <= 2)) return undefined;
  return { field: ['kind'], message, remedy: meant && `Did you mean ${meant}?` };
}

const UNSERVED = 'Use a version that `kubectl api-resources` lists for the kind, or upgrade the cluster.';

function notValidated({ manifest: { apiVersion, kind } }: Subject, source: string): Problem {
  return {
    severity: 'warning',
    field: ['apiVersion'],
    message: `${source} has no ${kind} in ${apiVersion}, so it was not validated`,
    remedy: "If your cluster serves it, pass the cluster's schemas to `umbrella check --openapi`.",
  };
}

export const unknownApi: BuiltInCheck = {
  id: 'unknown-api',
  severity: 'error',
  severityNote: 'A warning for a kind or version that the schemas lack, and that another Kubernetes may have.',
  summary: "An object is in one of Kubernetes' own API groups, which has no such kind or version.",
  reason: 'The API server refuses it, and no other check would recognise it.',
  remedy: 'Correct the kind, or write apiVersion as GROUP/VERSION. `kubectl api-resources` lists both.',
  run(input, report) {
    const reported = new Set<Subject>();
    for (const [kind, subjects] of input.kinds()) {
      if (!isBuiltIn(kind.group) || hasDefinition(input, kind)) continue;
      const verdicts = new Map<string, Problem | undefined>();
      for (const subject of subjects) {
        const { manifest } = subject;
        if (!verdicts.has(manifest.apiVersion))
          verdicts.set(manifest.apiVersion, isRemoved(manifest) ? undefined : problemOf(kind, manifest.apiVersion));
        const problem = verdicts.get(manifest.apiVersion);
        if (!problem) continue;
        report(subject, problem);
        reported.add(subject);
      }
    }
    for (const { subjects, schema, source } of builtInKinds(input)) {
      if (schema && 'struct' in schema) continue;
      for (const subject of subjects) {
        if (reported.has(subject) || isRemoved(subject.manifest)) continue;
        report(
          subject,
          schema
            ? { field: ['apiVersion'], message: schema.unserved, remedy: UNSERVED }
            : notValidated(subject, source),
        );
      }
    }
  },
};
