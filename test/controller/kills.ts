import { setTimeout as sleep } from 'node:timers/promises';
import { STACK_RESOURCE } from '../../src/apis/stack-resource';
import { ref } from '../../src/cluster/objects';
import type { Rig } from '../cluster/support/rig';
import { planOf } from '../support/stack';
import { conditionOf, type Installation, LEADER_LEASE } from './support';

/** Kills the controller after each of its writes, until one lives to see the resource Ready. Resolves to the writes. */
export function reconcileWithKills(rig: Rig, installation: Installation, name: string): Promise<string[]> {
  return rig.signedInWith(installation.kubeconfig).killAfterEachWrite(
    planOf({ kuadrantOperator: { enabled: false } }),
    async ({ cluster }) => {
      const replica = installation.start({ transport: cluster.transport });
      try {
        // This read throws once the kill has come.
        for (const deadline = Date.now() + 180_000; Date.now() < deadline; await sleep(50)) {
          const stack: any = await cluster.get(ref(STACK_RESOURCE, name));
          const ready = conditionOf(stack, 'Ready');
          if (ready?.status === 'True' && ready.observedGeneration === stack.metadata.generation) return;
        }
        throw new Error(`It is stuck:\n${replica.lines.join('\n')}`);
      } finally {
        await replica.stop();
      }
    },
    async () => void (await rig.cp.request('DELETE', LEADER_LEASE)),
  );
}
