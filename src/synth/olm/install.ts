import { isKept, KEEP_ANNOTATIONS } from '../../core/keep';
import type { Manifest } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { ownLabels } from '../gitops/marks';
import { type Contents, isCrd } from './contents';
import type { OlmSettings } from './settings';

// OLM puts a global OperatorGroup in these, and a second one would fail every operator there.
const GLOBAL_NAMESPACES = ['openshift-operators', 'operators'];

const canPoll = ({ catalogImage }: OlmSettings): boolean => !catalogImage.includes('@');

/** What installs the bundle on OLM v1. */
export function extensionObjects(plan: Plan, settings: OlmSettings, { bundled }: Contents): Manifest[] {
  const { packageName: name, serviceAccountName } = settings;
  const apiVersion = 'olm.operatorframework.io/v1';
  const labels = ownLabels(name);
  // Deleting the ClusterExtension deletes the CRDs, so it is kept when they are.
  const kept = bundled.some(({ manifest }) => isCrd(manifest) && isKept(manifest));
  const image = { ref: settings.catalogImage, pollIntervalMinutes: canPoll(settings) ? 10 : undefined };
  return [
    { apiVersion, kind: 'ClusterCatalog', metadata: { name, labels }, spec: { source: { type: 'Image', image } } },
    {
      apiVersion,
      kind: 'ClusterExtension',
      metadata: { name, labels, annotations: kept ? KEEP_ANNOTATIONS : undefined },
      spec: {
        namespace: plan.namespace,
        serviceAccount: serviceAccountName ? { name: serviceAccountName } : undefined,
        source: {
          sourceType: 'Catalog',
          catalog: {
            packageName: name,
            channels: [settings.channel],
            version: settings.version,
            selector: { matchLabels: { 'olm.operatorframework.io/metadata.name': name } },
          },
        },
      },
    },
  ];
}

/** What installs the bundle on OLM v0. */
export function subscriptionObjects({ namespace, options }: Plan, settings: OlmSettings): Manifest[] {
  const { packageName: name, channel } = settings;
  const metadata = { name, namespace, labels: ownLabels(name) };
  const group = { apiVersion: 'operators.coreos.com/v1', kind: 'OperatorGroup', metadata, spec: {} };
  return [
    {
      apiVersion: 'operators.coreos.com/v1alpha1',
      kind: 'CatalogSource',
      metadata,
      spec: {
        sourceType: 'grpc',
        image: settings.catalogImage,
        displayName: name,
        secrets: options.imagePullSecrets,
        grpcPodConfig: { securityContextConfig: 'restricted' },
        updateStrategy: canPoll(settings) ? { registryPoll: { interval: '10m' } } : undefined,
      },
    },
    ...(GLOBAL_NAMESPACES.includes(namespace) ? [] : [group]),
    {
      apiVersion: 'operators.coreos.com/v1alpha1',
      kind: 'Subscription',
      metadata,
      spec: { name, channel, source: name, sourceNamespace: namespace, installPlanApproval: 'Automatic' },
    },
  ];
}
