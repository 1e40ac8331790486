import { setTimeout as sleep } from 'node:timers/promises';
import { Rig, stubCrd } from '../cluster/support/rig';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { Installation } from './support';

describeWith(CONTROL_PLANE, 'the controller', () => {
  test(
    'slows down, and counts it, when another writer keeps changing a CRD back',
    async () => {
      const stub = stubCrd('Thing', 'example.com');
      const crd = { ...stub, metadata: { ...stub.metadata, labels: { owner: 'stack' } } };
      const stack = { kuadrantOperator: { enabled: false }, extraObjects: [crd] };
      const rig = await Rig.start({ controllers: false });
      const stacks = await Installation.on(rig.cp, stack);
      const replica = stacks.start();
      try {
        await stacks.set(stack);
        await stacks.reaches('Reconciled');
        const { name } = crd.metadata;
        const isBack = async () => (await rig.get('CustomResourceDefinition', name)).metadata.labels.owner === 'stack';
        let changes = 0;
        for (const end = Date.now() + 6000; Date.now() < end; await sleep(30)) {
          if (!(await isBack())) continue;
          await rig.patch('CustomResourceDefinition', name, { metadata: { labels: { owner: 'other' } } });
          changes++;
        }
        // The pauses double from 0.1 s. A busy machine makes fewer rounds, never more.
        expect(changes).toBeLessThan(10);
        await eventually('the last repair', isBack);
        expect(await (await replica.page('/metrics')).text()).toMatch(/^umbrella_drift_repairs_total\S* [1-9]/m);
      } finally {
        await replica.stop();
        await rig.cp.stop();
      }
    },
    START_TIMEOUT,
  );
});
