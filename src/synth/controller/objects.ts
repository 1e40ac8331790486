/** What installs the controller. Nothing of the stack lives in its namespace, so deleting these takes nothing along. */
import { CONTROLLER } from '../../apis/stack-resource';
import { PROMETHEUS_API } from '../../core/kinds';
import type { Manifest, StringMap } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { monitorSettings } from '../../options/schema/shared';
import { ownLabels } from '../gitops/marks';
import { stackCrd } from './crd';
import { controllerRules } from './permissions';
import { RBAC_GROUP } from './rules';

const { name, namespace, probePort, metricsPort } = CONTROLLER;
const SELECTOR = { 'app.kubernetes.io/name': name, 'app.kubernetes.io/instance': name };

function deployment({ options }: Plan, labels: StringMap): Manifest {
  const { controller = {}, scheduling = {}, highAvailability, imagePullPolicy, imagePullSecrets } = options;
  const { image, replicas = highAvailability ? 2 : 1, resources, stateNamespace } = controller;
  const probe = (path: string) => ({ httpGet: { path, port: 'probes' }, timeoutSeconds: 5 });
  const container = {
    name: 'controller',
    image,
    imagePullPolicy,
    args: [
      'controller',
      `--probe-address=:${probePort}`,
      `--metrics-address=:${metricsPort}`,
      ...(stateNamespace ? [`--state-namespace=${stateNamespace}`] : []),
    ],
    env: [{ name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
    ports: [
      { name: 'metrics', containerPort: metricsPort },
      { name: 'probes', containerPort: probePort },
    ],
    // It cannot answer while it synthesizes, which for thousands of tenants takes a while.
    livenessProbe: { ...probe('/healthz'), periodSeconds: 20, failureThreshold: 6 },
    readinessProbe: probe('/readyz'),
    resources: resources ?? { requests: { cpu: '50m', memory: '256Mi' } },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] }, readOnlyRootFilesystem: true },
  };
  const spread = { maxSkew: 1, topologyKey: 'kubernetes.io/hostname', whenUnsatisfiable: 'ScheduleAnyway' };
  const pod = {
    serviceAccountName: name,
    imagePullSecrets: imagePullSecrets?.map((secret) => ({ name: secret })),
    // The image names its user by number, and OpenShift assigns another.
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    nodeSelector: scheduling.nodeSelector,
    tolerations: scheduling.tolerations,
    affinity: scheduling.affinity,
    priorityClassName: scheduling.priorityClassName,
    topologySpreadConstraints: replicas > 1 ? [{ ...spread, labelSelector: { matchLabels: SELECTOR } }] : undefined,
    containers: [container],
  };
  const template = { metadata: { labels: { ...labels, ...SELECTOR } }, spec: pod };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace, labels },
    spec: { replicas, selector: { matchLabels: SELECTOR }, template },
  };
}

function podMonitor({ options }: Plan, labels: StringMap): Manifest[] {
  const settings = monitorSettings(options);
  if (!settings) return [];
  const spec = {
    selector: { matchLabels: SELECTOR },
    podMetricsEndpoints: [{ port: 'metrics', interval: settings.interval }],
  };
  const metadata = { name, namespace, labels: { ...labels, ...settings.labels } };
  return [{ apiVersion: PROMETHEUS_API, kind: 'PodMonitor', metadata, spec }];
}

/** The controller for a stack, in apply order, without the stack's resource. */
export function controllerObjects(plan: Plan): Manifest[] {
  const labels = { ...plan.options.commonLabels, ...ownLabels(name) };
  const restricted = { ...labels, 'pod-security.kubernetes.io/enforce': 'restricted' };
  const apiVersion = `${RBAC_GROUP}/v1`;
  return [
    stackCrd(labels),
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels: restricted } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace, labels } },
    // Without the stack's own labels, of which one could aggregate it into another role.
    { apiVersion, kind: 'ClusterRole', metadata: { name, labels: ownLabels(name) }, rules: controllerRules(plan) },
    {
      apiVersion,
      kind: 'ClusterRoleBinding',
      metadata: { name, labels },
      roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    },
    deployment(plan, labels),
    ...podMonitor(plan, labels),
  ];
}
