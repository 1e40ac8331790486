import { STACK_RESOURCE } from '../apis/stack-resource';
import { watch } from '../cluster/client/watch';
import { pause } from '../cluster/collections';
import { Reconciler, type StackContext } from './reconciler';
import { messageOf } from './worker';

/** Runs a loop for each KuadrantStack until the signal aborts. Deleting one ends its loop, and deletes nothing. */
export async function reconcileStacks(shared: Omit<StackContext, 'holderOf'>): Promise<void> {
  const { cluster, signal, log } = shared;
  const loops = new Map<string, Reconciler>();
  const ending = new Set<Promise<void>>();
  const holderOf = (inventory: string) => [...loops].find(([, loop]) => loop.inventory === inventory)?.[0];

  function end(name: string, loop: Reconciler): void {
    loops.delete(name);
    const ended = loop.stop().finally(() => ending.delete(ended));
    ending.add(ended);
  }

  await watch(
    cluster,
    STACK_RESOURCE,
    { onError: (error) => log(`error: ${messageOf(error)}`) },
    (resource, deleted) => {
      const { name, uid, deletionTimestamp } = resource.metadata;
      const [loop, present] = [loops.get(name), !deleted && !deletionTimestamp];
      if (loop?.uid === uid && present) return loop.update(resource);
      if (loop) {
        log(`${name}: the resource was deleted. Its stack stays as it is.`);
        shared.syntheses.forget(loop.uid);
        end(name, loop);
      }
      if (present) loops.set(name, new Reconciler({ ...shared, holderOf }, resource));
    },
    signal,
  );
  // Only the log depends on this answer.
  if (!(await cluster.served(STACK_RESOURCE).catch(() => true)))
    log(`Waiting for the ${STACK_RESOURCE.kind} CRD, which umbrella synth --format controller writes.`);
  await pause(Infinity, signal);
  for (const [name, loop] of loops) end(name, loop);
  await Promise.all(ending);
}
