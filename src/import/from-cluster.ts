/** Reads an install and its policies. It sends nothing but GET requests, and never asks for a Secret. */
import { CRDS } from '../../imports/crds';
import { GATEWAY_SPECS } from '../apis/gateway-api';
import type { Cluster } from '../cluster/client/cluster';
import { inParallel } from '../cluster/collections';
import { DEPLOYMENT, is, isCustom, type Live, NAMESPACE, ownedBy, ref, SERVICE, type Type } from '../cluster/objects';
import type { Manifest } from '../core/manifest';
import type { Found, Input } from './input';
import { type Outline, outlines } from './install';

const gatewayApi = (kind: string): Type => ({
  apiVersion: `gateway.networking.k8s.io/${kind === 'ReferenceGrant' ? 'v1beta1' : 'v1'}`,
  kind,
});

/** The developer portal's controller copies each APIKey into one of these, with no owner. */
const GENERATED_KINDS = ['APIKeyRequest'];

/** An operator's Deployment, and those of its other objects that exist. */
async function operatorObjects(cluster: Cluster, { operator, objects }: Outline): Promise<Live[]> {
  if (!operator) return [];
  const deployments = await cluster.list(DEPLOYMENT, { fieldSelector: `metadata.name=${operator.metadata.name}` });
  const [first] = deployments;
  if (!first) return [];
  const others = [...objects.values()]
    .filter((each) => !isCustom(each) && !is(each, DEPLOYMENT, NAMESPACE))
    .map((each) => ref(each, each.metadata.name, each.metadata.namespace && first.metadata.namespace));
  const found = await inParallel(others, cluster.concurrency, (each) => cluster.get(each));
  return [...deployments, ...found.flatMap((each) => each ?? [])];
}

/** The Deployments and Services that operators made for these resources. */
async function operands(cluster: Cluster, resources: readonly Live[]): Promise<Live[]> {
  const found: Live[] = [];
  for (const namespace of new Set(resources.map(({ metadata }) => metadata.namespace))) {
    for (const type of [DEPLOYMENT, SERVICE]) found.push(...(await cluster.list(type, { namespace })));
  }
  return found.filter((live) => resources.some(({ metadata }) => ownedBy(live, metadata.uid)));
}

export async function readCluster(cluster: Cluster): Promise<Input> {
  const types = [
    ...CRDS.filter(({ kind }) => !GENERATED_KINDS.includes(kind)).map(({ group, kind, versions }) => ({
      apiVersion: `${group}/${versions[0]}`,
      kind,
    })),
    ...Object.keys(GATEWAY_SPECS).map(gatewayApi),
  ];
  const listed = (await inParallel(types, cluster.concurrency, (type) => cluster.list(type))).flat();
  const components = outlines();
  const resources = listed.filter((live) => components.some(({ resource }) => resource && is(live, resource)));
  // A GatewayClass belongs to its provider, but tells whether that is OpenShift.
  const background: Manifest[] = [
    ...(await cluster.list(gatewayApi('GatewayClass'))),
    ...(await operands(cluster, resources)),
  ];
  for (const outline of components) background.push(...(await operatorObjects(cluster, outline)));
  const objects: Found[] = [
    ...listed.map((manifest) => ({ manifest })),
    ...background.map((manifest) => ({ manifest, background: true })),
  ];
  return { objects, notes: [] };
}
