/**
 * Keeps each stand-in at its job. They are read from the inventories and not from a KuadrantStack, so policies go on
 * working while that is invalid, paused, waiting for an approval or deleted.
 */
import { watch } from '../cluster/client/watch';
import { CONFIG_MAP, DEPLOYMENT, SERVICE, type Type } from '../cluster/objects';
import { serve } from '../cluster/stand-in/serve';
import { readInventories, refOf } from '../cluster/state/inventory';
import { INVENTORY_LABEL } from '../cluster/state/storage';
import { displayName } from '../core/manifest';
import type { StandIn } from '../core/stand-in';
import type { LeaderContext } from './context';
import { childOf, messageOf, worker } from './worker';

/** Serves one stand-in whenever something that it reads or writes changes, until the signal aborts. */
function follow({ cluster, log }: LeaderContext, standIn: StandIn, signal: AbortSignal): Promise<void> {
  const { resource, operator, deployment, file, service } = standIn;
  const subject = displayName(refOf(resource));
  const onError = (error: unknown) => log(`${subject}: ${messageOf(error)}`);
  let timer: NodeJS.Timeout | undefined;
  const serveOnce = async (): Promise<void> => {
    clearTimeout(timer);
    const again = await serve(cluster, standIn);
    if (again !== undefined) timer = setTimeout(round, again).unref();
  };
  const round = worker(serveOnce, signal, onError);
  const on = (type: Type, name: string | undefined, namespace?: string): void => {
    const options = { namespace, fieldSelector: `metadata.name=${name}`, metadataOnly: true, onError };
    if (name) void watch(cluster, type, options, round, signal);
  };
  on(resource, resource.name, resource.namespace);
  on(DEPLOYMENT, deployment, resource.namespace);
  on(CONFIG_MAP, file?.configMap, resource.namespace);
  on(SERVICE, service?.name, resource.namespace);
  on(DEPLOYMENT, operator.deployment);
  log(`${subject}: standing in for ${operator.name}`);
  return round.ended;
}

export async function runStandIns(context: LeaderContext): Promise<void> {
  const { cluster, stateNamespace, signal, log } = context;
  /** By the stand-in as JSON, so that one which changes is started afresh. */
  const running = new Map<string, { readonly own: AbortController; readonly ended: Promise<void> }>();

  async function update(): Promise<void> {
    const all = (await readInventories(context)).flatMap(({ standIns = [] }) => standIns);
    const wanted = new Map(all.map((standIn) => [JSON.stringify(standIn), standIn]));
    for (const [key, { own, ended }] of running) {
      if (wanted.has(key)) continue;
      own.abort();
      await ended;
      running.delete(key);
    }
    for (const [key, standIn] of wanted) {
      if (running.has(key)) continue;
      const own = childOf(signal);
      running.set(key, { own, ended: follow(context, standIn, own.signal) });
    }
  }

  const onError = (error: unknown) => log(`the inventories: ${messageOf(error)}`);
  const changed = worker(update, signal, onError);
  const inventories = { namespace: stateNamespace, labelSelector: INVENTORY_LABEL, metadataOnly: true, onError };
  await watch(cluster, CONFIG_MAP, inventories, changed, signal);
  await changed.ended;
  await Promise.all([...running.values()].map(({ ended }) => ended));
}
