/** What a stand-in does in place of an operator: it keeps the server's file and the resource's status current. */
import { isDeepStrictEqual } from 'node:util';
import { dig, displayName } from '../../core/manifest';
import { FILE_NOT_WRITTEN, type StandIn } from '../../core/stand-in';
import type { Cluster } from '../client/cluster';
import { refused } from '../client/transport';
import { conditionOf, DEPLOYMENT, listAt, type Live, numberAt, SERVICE } from '../objects';
import { refOf } from '../state/inventory';
import { refreshPods, writeFile } from './file';
import { beside, operatorsOf } from './objects';

const hasReadyPod = (deployment: Live | undefined): boolean => Boolean(numberAt(deployment, 'status', 'readyReplicas'));

/** What was found in the cluster. */
interface Measured {
  readonly deployment?: Live;
  readonly service?: Live;
  /** Why the file is not up to date. */
  readonly fault?: string;
}

function readiness(standIn: StandIn, { deployment, service, fault }: Measured) {
  const server = displayName(beside(standIn, DEPLOYMENT, standIn.deployment));
  const not = (reason: string, message: string) => ({ status: 'False', reason, message });
  if (fault) return not(FILE_NOT_WRITTEN, fault);
  if (!deployment) return not('DeploymentNotReady', `${server} does not exist`);
  // One pod enforces every policy, so a rollout that keeps one ready changes nothing here.
  if (!hasReadyPod(deployment)) return not('DeploymentNotReady', `${server} has no ready pod`);
  if (standIn.service && !service) return not('ServiceMissing', `Service ${standIn.service.name} does not exist`);
  return { status: 'True', reason: 'Ready', message: `${server} has a ready pod` };
}

/** The fields of the resource's status that are the stand-in's, or undefined when it has them already. */
function statusChange(standIn: StandIn, resource: Live, measured: Measured, now: Date): object | undefined {
  const [before, ready] = [conditionOf(resource, 'Ready'), readiness(standIn, measured)];
  const lastTransitionTime =
    (before?.status === ready.status && before.lastTransitionTime) || now.toISOString().replace(/\.\d+/, '');
  const others = listAt(resource, 'status', 'conditions').filter((condition) => condition !== before);
  const { service } = measured;
  const ports = listAt(service, 'spec', 'ports').filter(({ name }) => standIn.service?.ports.includes(String(name)));
  const status = {
    conditions: [{ type: 'Ready', ...ready, lastTransitionTime }, ...others],
    ...(standIn.observesGeneration && { observedGeneration: resource.metadata.generation }),
    // While the Service is missing the last address stays, since gateways that have none let every request through.
    ...(service && {
      service: {
        host: `${service.metadata.name}.${service.metadata.namespace}.svc.cluster.local`,
        ports: Object.fromEntries(ports.map(({ name, port }) => [name, port])),
      },
    }),
  };
  const holds = Object.entries(status).every(([key, value]) => isDeepStrictEqual(dig(resource, 'status', key), value));
  return holds ? undefined : status;
}

/** Does the job once. It writes only what differs, and nothing while the operator itself runs. */
export async function serve(cluster: Cluster, standIn: StandIn): Promise<void> {
  if ((await operatorsOf(cluster, standIn)).some(hasReadyPod)) return;
  const [resource, deployment, service] = await Promise.all([
    cluster.get(refOf(standIn.resource)),
    cluster.get(beside(standIn, DEPLOYMENT, standIn.deployment)),
    standIn.service ? cluster.get(beside(standIn, SERVICE, standIn.service.name)) : undefined,
  ]);
  const report = (fault?: string) =>
    resource &&
    cluster.editStatus(resource, (live) =>
      // A later generation has a list that is not in the file yet, and brings a round of its own.
      live.metadata.generation === resource.metadata.generation
        ? statusChange(standIn, live, { deployment, service, fault }, new Date())
        : undefined,
    );

  const text = await writeFile(cluster, standIn, resource).catch(async (error: unknown) => {
    if (refused(error, 400, 403, 413, 422)) await report(error.message);
    throw error;
  });
  const missing = standIn.file && text === undefined;
  await report(missing ? `ConfigMap ${standIn.file.configMap} does not exist` : undefined);
  if (deployment && text !== undefined) await refreshPods(cluster, deployment, text);
}
