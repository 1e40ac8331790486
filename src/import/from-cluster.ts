/** Reads an install and its policies. It sends nothing but GET requests, and never asks for a Secret. */
import { CRDS } from '../../imports/crds';
import { GATEWAY_SPECS } from '../apis/gateway-api';
import type { Cluster } from '../cluster/client/cluster';
import { groupBy, inParallel } from '../cluster/collections';
import {
  DEPLOYMENT,
  is,
  isCustom,
  label,
  type Live,
  NAMESPACE,
  ownedBy,
  ref,
  SERVICE,
  type Type,
} from '../cluster/objects';
import { identityOf, type Manifest } from '../core/manifest';
import { isMainObject, sampleTenants } from './direct/tenants';
import { instanceOf, programOf } from './direct/whole-objects';
import type { Found, Input } from './input';
import { directObjects, type Outline, outlines } from './install';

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

const NAME = 'app.kubernetes.io/name';

/** With these, a server in direct mode has an object of every kind that it can have. */
const EVERY_KIND: readonly [own: object, shared: object] = [
  {
    autoscaling: { maxReplicas: 2 },
    podDisruptionBudget: { enabled: true },
    serviceMonitor: { enabled: true },
    clusterWide: false,
    listener: { tls: { certificate: { issuerRef: { name: 'any' } } } },
    storage: { disk: {} },
  },
  { networkPolicies: true },
];

/**
 * The objects that a stack wrote for the instances of one program. The other kinds are listed only once a workload is
 * found, so a cluster without one needs no permission for them.
 * @param samples objects of each kind that an instance can have
 */
async function instanceObjects(cluster: Cluster, samples: readonly Manifest[]): Promise<Live[]> {
  const workload = samples.find(isMainObject);
  if (!workload) return [];
  const labelSelector = `${NAME}=${label(workload, NAME)}`;
  const list = async (kinds: readonly Manifest[]): Promise<Live[]> => {
    const types = [...groupBy(kinds, ({ kind }) => kind).values()].map(([first]) => first as Manifest);
    return (await inParallel(types, cluster.concurrency, (type) => cluster.list(type, { labelSelector }))).flat();
  };
  const workloads = (await list(samples.filter(isMainObject))).filter(
    (live) => programOf(live) === programOf(workload),
  );
  if (workloads.length === 0) return [];
  const instances = new Set(
    workloads.flatMap((live) => [live.metadata.namespace, undefined].map((at) => `${at} ${instanceOf(live)}`)),
  );
  const others = await list(samples.filter((each) => !isMainObject(each)));
  return [
    ...workloads,
    ...others.filter((live) => programOf(live) && instances.has(`${live.metadata.namespace} ${instanceOf(live)}`)),
  ];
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
  for (const samples of [...components.map((each) => directObjects(each, ...EVERY_KIND)), sampleTenants()]) {
    listed.push(...(await instanceObjects(cluster, samples)));
  }
  const objects: Found[] = [
    ...[...new Map(listed.map((live) => [identityOf(live), live])).values()].map((manifest) => ({ manifest })),
    ...background.map((manifest) => ({ manifest, background: true })),
  ];
  return { objects, notes: [] };
}
