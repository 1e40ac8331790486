import { join } from 'node:path';
import { scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { simulateOperators } from './support/operators';
import { KUADRANT_OPERATOR, NS, Rig } from './support/rig';
import { addUserResources, installWithHelm, precious } from './support/upstream';

describeWith([...CONTROL_PLANE, 'helm', 'helm3', 'upstream'], "from upstream's release to our charts", () => {
  test.each(['helm', 'helm3'])(
    'with %s, as docs/guides/migration.md says',
    async (program) => {
      const rig = await Rig.start();
      const stop = simulateOperators(rig);
      const helm = (...args: string[]) => rig.cp.run(program, [...args, '--namespace', NS]);
      try {
        await installWithHelm(rig, program);
        await addUserResources(rig);
        const before = await precious(rig);
        expect((await rig.umbrella('migrate', {}, '--to-helm', '--yes')).stderr).toContain(
          'resource.name to kuadrant-sample',
        );

        const options = { kuadrantOperator: { resource: { name: 'kuadrant-sample' }, podAnnotations: { team: 'a' } } };
        const cwd = scratch({ 'umbrella.json': JSON.stringify(options) });
        expect((await umbrella(['synth', '--format', 'helm', '--out', 'charts'], { cwd })).status).toBe(0);
        await rig.must('migrate', options, '--to-helm', '--yes');
        await helm('uninstall', 'kuadrant-operator');
        for (const chart of ['kuadrant', 'kuadrant-instance']) {
          await helm('install', chart, join(cwd, 'charts', chart), '--take-ownership', '--wait');
          expect(await rig.servicesWithoutPods()).toEqual([]);
        }
        expect(await precious(rig)).toEqual(before);
        expect(
          (await rig.list('ConfigMap', 'default')).filter(({ metadata }) => metadata.name.startsWith('umbrella')),
        ).toEqual([]);

        // Helm is now the only owner: it can change a field, and remove one.
        await helm(
          'upgrade',
          'kuadrant',
          join(cwd, 'charts/kuadrant'),
          '--set',
          'version=1.5.1',
          '--set',
          'kuadrantOperator.podAnnotations.team=null',
        );
        const { template } = (await rig.get('Deployment', KUADRANT_OPERATOR)).spec;
        expect([template.spec.containers[0].image, template.metadata.annotations?.team]).toEqual([
          expect.stringMatching(/v1.5.1$/),
          undefined,
        ]);
        await eventually('the upgrade', async () => (await rig.servicesWithoutPods()).length === 0);
        expect(await precious(rig)).toEqual(before);
      } finally {
        await stop();
        await rig.cp.stop();
      }
    },
    START_TIMEOUT,
  );
});
