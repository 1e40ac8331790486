/** What a stand-in does in place of an operator: it keeps the server's file and the resource's status current. */
import { isDeepStrictEqual } from 'node:util';
import { dig, displayName } from '../../core/manifest';
import { FILE_NOT_WRITTEN, FILE_REFUSED, STAND_IN_MANAGER, type StandIn } from '../../core/stand-in';
import type { Cluster } from '../client/cluster';
import { refused } from '../client/transport';
import { some } from '../collections';
import { conditionOf, DEPLOYMENT, listAt, type Live, numberAt, POD, SERVICE, textAt } from '../objects';
import { isReady } from '../rollout/health';
import { refOf } from '../state/inventory';
import { flawOf, refreshPods, writeFile } from './file';
import { beside, operatorsOf, selectedBy } from './objects';
import { type Verdict, verdictOf } from './verdict';

/** The kubelet shows a pod a changed file within this many milliseconds, and no event says when. */
const REFRESH = 150_000;
/** The bounds of the pause before pods are asked about their file again. */
const [SOONEST, LATEST] = [1000, 30_000];

/** What was found in the cluster. */
interface Measured {
  readonly deployment?: Live;
  readonly service?: Live;
  /** The pods that are ready. */
  readonly serving: readonly Live[];
  /** Why the file is not up to date. */
  readonly fault?: string;
  /** What each of those pods says of the file, if the server has one. */
  readonly verdicts?: readonly Verdict[];
}

function readiness(standIn: StandIn, measured: Measured, before: Record<string, unknown> | undefined) {
  const { deployment, service, serving, fault, verdicts = [] } = measured;
  const server = displayName(beside(standIn, DEPLOYMENT, standIn.deployment));
  const not = (reason: string, message: string) => ({ status: 'False', reason, message });
  if (fault) return not(FILE_NOT_WRITTEN, fault);
  if (!deployment) return not('DeploymentNotReady', `${server} does not exist`);
  // One pod enforces every policy, so a rollout that keeps one ready changes nothing here.
  if (serving.length === 0) return not('DeploymentNotReady', `${server} has no ready pod`);
  if (standIn.service && !service) return not('ServiceMissing', `Service ${standIn.service.name} does not exist`);
  const saying = (verdict: Verdict) => serving.filter((_pod, index) => verdicts[index] === verdict).map(displayName);
  const [refusing, silent] = [saying('refused'), saying('silent')];
  if (refusing.length > 0) {
    const remedy = 'Read the cause in the log and mend it, since a new pod cannot start on this file';
    return not(FILE_REFUSED, `${some(refusing)} refused ConfigMap ${standIn.file?.configMap}. ${remedy}`);
  }
  // A refusal stands until the pods that it names answer or go. Another pod may never be within reach.
  const earlier = before?.reason === FILE_REFUSED ? String(before.message) : '';
  if (silent.some((pod) => earlier.includes(pod))) return not(FILE_REFUSED, earlier);
  const caveat = silent.length > 0 ? ', but not every pod could be asked whether it accepted its file' : '';
  return { status: 'True', reason: 'Ready', message: `${server} has a ready pod${caveat}` };
}

/** The fields of the resource's status that are the stand-in's, or undefined when it has them already. */
function statusChange(standIn: StandIn, resource: Live, measured: Measured, now: Date): object | undefined {
  const before = conditionOf(resource, 'Ready');
  const ready = readiness(standIn, measured, before);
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

/** What of the resource's list is not in the file. */
function omission({ file }: StandIn, resource: Live | undefined, text: string | undefined): string | undefined {
  if (!file) return undefined;
  if (text === undefined) return `ConfigMap ${file.configMap} does not exist`;
  const flaws = listAt(resource, 'spec', file.field).flatMap((item, index) => {
    const flaw = flawOf(file, item);
    return flaw ? `spec.${file.field}[${index}], where ${flaw.slice(0, 500)}` : [];
  });
  if (flaws.length === 0) return undefined;
  return `The server was given all but ${some(flaws)}. Mend or delete the policy that this comes from`;
}

/** The pause before the pods are asked again. There is none once they have had the time to accept the file. */
function nextLook(cluster: Cluster, configMap: Live | undefined, resource: Live | undefined): number | undefined {
  const written = configMap?.metadata.managedFields?.find(({ manager }) => manager === STAND_IN_MANAGER)?.time;
  const age = written ? cluster.transport.now() - Date.parse(written) : Infinity;
  const isRefused = resource && conditionOf(resource, 'Ready')?.reason === FILE_REFUSED;
  return age < REFRESH || isRefused ? Math.min(Math.max(age, SOONEST), LATEST) : undefined;
}

/**
 * Does the job once. It writes only what differs, and nothing while the operator itself runs.
 * Resolves to the milliseconds after which it has to run again even if nothing in the cluster changes.
 */
export async function serve(cluster: Cluster, standIn: StandIn): Promise<number | undefined> {
  const { file } = standIn;
  if ((await operatorsOf(cluster, standIn)).some((each) => numberAt(each, 'status', 'readyReplicas'))) return undefined;
  const [resource, deployment, service] = await Promise.all([
    cluster.get(refOf(standIn.resource)),
    cluster.get(beside(standIn, DEPLOYMENT, standIn.deployment)),
    standIn.service ? cluster.get(beside(standIn, SERVICE, standIn.service.name)) : undefined,
  ]);
  const pods = deployment ? await selectedBy(cluster, deployment, POD) : [];
  const serving = pods.filter(isReady);
  const report = (fault?: string, verdicts?: readonly Verdict[]) =>
    resource &&
    cluster.editStatus(resource, (live) =>
      // A later generation has a list that is not in the file yet, and brings a round of its own.
      live.metadata.generation === resource.metadata.generation
        ? statusChange(standIn, live, { deployment, service, serving, fault, verdicts }, new Date())
        : undefined,
    );

  const configMap = await writeFile(cluster, standIn, resource).catch(async (error: unknown) => {
    if (refused(error, 400, 403, 413, 422)) await report(error.message);
    throw error;
  });
  const text = file && textAt(configMap, 'data', file.key);
  if (text !== undefined) await refreshPods(cluster, pods, text);
  const verdicts = file && (await Promise.all(serving.map((pod) => verdictOf(pod, file.report))));
  return nextLook(cluster, configMap, await report(omission(standIn, resource, text), verdicts));
}
