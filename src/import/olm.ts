/** What files for OLM say of an operator. In a cluster, its Deployment says the same. */
import { CSV, SUBSCRIPTION } from '../cluster/migrate/olm';
import { DEPLOYMENT, is, listAt, mapAt, textAt } from '../cluster/objects';
import { containersOf } from '../cluster/ownership/environment';
import type { Manifest } from '../core/manifest';
import { withValue } from './values';

/** Red Hat's build of Kuadrant. It has its own images, releases and support, so an import does not replace it unasked. */
export const VENDOR_PACKAGE = 'rhcl-operator';

export const subscribesTo = (manifest: Manifest, name: string | undefined): boolean =>
  is(manifest, SUBSCRIPTION) && textAt(manifest, 'spec', 'name') === name;

/** The Deployment of that name in a ClusterServiceVersion. */
export function deploymentIn(csv: Manifest, name: string): Manifest | undefined {
  if (!is(csv, CSV) || csv.metadata.labels?.['olm.copiedFrom']) return undefined;
  const spec = listAt(csv, 'spec', 'install', 'spec', 'deployments').find((each) => each.name === name)?.spec;
  // Bundles are published with this word in place of a namespace.
  const namespace = csv.metadata.namespace === 'placeholder' ? undefined : csv.metadata.namespace;
  const metadata = { name, namespace, labels: { 'olm.owner': csv.metadata.name } };
  return spec === undefined ? undefined : { ...DEPLOYMENT, metadata, spec };
}

/** A Deployment that states as little as it can, for an operator of which only the Subscription is known. */
export function sketchOf(ours: Manifest, subscription: Manifest): Manifest {
  const containers = containersOf(ours).map(({ name, resources }) => ({ name, resources }));
  const labels = { 'olm.owner': textAt(subscription, 'spec', 'startingCSV') ?? '' };
  const metadata = { name: ours.metadata.name, namespace: subscription.metadata.namespace, labels };
  return { ...DEPLOYMENT, metadata, spec: { template: { spec: { containers } } } };
}

/** A Deployment with what OLM would make of a Subscription's `spec.config`. */
export function configured(deployment: Manifest, subscription: Manifest): Manifest {
  const pod = ['spec', 'template', 'spec'];
  const container = [...pod, 'containers', { name: String(containersOf(deployment)[0]?.name) }];
  let result = deployment;
  for (const [key, value] of Object.entries(mapAt(subscription, 'spec', 'config'))) {
    const steps = [...(['env', 'envFrom', 'resources', 'volumeMounts'].includes(key) ? container : pod), key];
    if (['env', 'volumes', 'volumeMounts'].includes(key)) {
      for (const item of listAt(value)) result = withValue(result, [...steps, { name: String(item.name) }], item);
    } else if (key === 'annotations') {
      for (const [name, text] of Object.entries(mapAt(value)))
        result = withValue(result, ['spec', 'template', 'metadata', key, name], text);
    } else if (key !== 'selector') result = withValue(result, steps, value);
  }
  return result;
}
