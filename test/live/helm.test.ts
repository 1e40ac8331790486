import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, eventually } from '../support/control-plane';
import { OPERATORS } from './support/kuadrant';
import { applyAll, forbidden } from './support/node';
import { describeLive } from './support/programs';
import { exampleObjects, POLICIES, PROGRAMS, STACK, useWorld } from './support/world';

for (const helm of ['helm', 'helm3']) {
  describeLive(
    PROGRAMS,
    [...CONTROL_PLANE, helm, 'upstream'],
    `the charts, with ${helm}, under their operators`,
    () => {
      const world = useWorld();
      const cwd = scratch({ 'umbrella.json': JSON.stringify(STACK) });
      const install = (chart: string, ...flags: string[]) =>
        world.cluster.run(helm, [
          ...['upgrade', '--install', chart, join(cwd, 'dist', chart)],
          ...['--namespace', 'kuadrant-system', '--create-namespace', '--wait', ...flags],
        ]);

      const startedEarly = () =>
        world.node
          .podsOf('kuadrant-operator')
          .some((pod) => /(authorino|limitador|dns) operator is not installed/.test(pod.log()));
      async function restartAsTheNotesSay(): Promise<void> {
        const notes = readFileSync(join(cwd, 'dist/kuadrant-instance/templates/NOTES.txt'), 'utf8');
        const command = /`kubectl\s([^`]+)`/.exec(notes)![1]!.split(/\s+/);
        await world.cluster.kubectl([...command, '--namespace', 'kuadrant-system']);
        await eventually('the old pod to go', () => !startedEarly());
        await world.leading('kuadrant-operator');
      }

      test('a first install succeeds with kuadrant-operator already leading', async () => {
        expect(await umbrella(['synth', '--format', 'helm'], { cwd })).toMatchObject({ status: 0 });
        await install('kuadrant');
        // The operator would now create an Authorino and a Limitador of its own, if it saw the Kuadrant resource first.
        await world.leading('kuadrant-operator');
        // A pod here has no image to pull, so on a busy machine it starts before the CRDs are served.
        const early = startedEarly();
        if (early) await restartAsTheNotesSay();
        await install('kuadrant-instance');
        const resources = await world.until('kuadrants,authorinos,limitadors', 'Ready', 3);
        const managers = resources.map(({ metadata }) => metadata.labels['app.kubernetes.io/managed-by']);
        expect(managers).toEqual(['Helm', 'Helm', 'Helm']);
        expect(OPERATORS.map(world.node.started)).toEqual([1, 1, 1, early ? 2 : 1]);
      });

      test('an upgrade with the same values meets no conflict and changes nothing', async () => {
        await applyAll(world.cluster, exampleObjects());
        await world.until(POLICIES, 'Enforced', 4);
        const before = await world.settled();
        await install('kuadrant');
        await install('kuadrant-instance');
        expect(await world.settled()).toEqual(before);
      });

      test('an upgrade with other values keeps the limits that the operator wrote', async () => {
        await install(
          'kuadrant-instance',
          '--set',
          'limitador.verbosity=2,authorino.replicas=2,authorino.logLevel=debug',
        );
        await world.settled();
        expect(await world.all('limitadors')).toMatchObject([{ spec: { verbosity: 2, limits: [{ max_value: 100 }] } }]);
        expect(forbidden(world.cluster)).toEqual([]);
      });

      test('pull secrets added later reach Authorino through the ServiceAccount that its operator made', async () => {
        await expect(install('kuadrant', '--set', 'imagePullSecrets={mirror}')).rejects.toThrow(/authorino-authorino/);
        await install('kuadrant', '--set', 'imagePullSecrets={mirror}', '--take-ownership');
        await install('kuadrant-instance', '--set', 'authorino.logLevel=error');
        const isNew = ({ spec }: any) => spec.containers[0].args?.includes('--log-level=error');
        const newest = await eventually('a new Authorino pod', async () => (await world.all('pods')).find(isNew));
        expect(newest).toMatchObject({ spec: { imagePullSecrets: [{ name: 'mirror' }] } });
        await install('kuadrant', '--set', 'imagePullSecrets={mirror}');
      });

      test('a kuadrant-operator that started before a CRD accepts its policies after the restart in the notes', async () => {
        await world.cluster.kubectl(['delete', 'dnspolicies', '--all', '--all-namespaces']);
        await world.cluster.kubectl(['delete', 'crd', 'dnsrecords.kuadrant.io']);
        await world.cluster.kubectl(['delete', 'pods', '--namespace', 'kuadrant-system', '--selector', 'app=kuadrant']);
        await eventually('a pod that misses the CRD', startedEarly);
        await install('kuadrant', '--set', 'imagePullSecrets={mirror}');
        await applyAll(world.cluster, exampleObjects());
        await eventually('the policy to be refused', async () =>
          JSON.stringify(await world.all('dnspolicies')).includes('MissingDependency'),
        );
        await restartAsTheNotesSay();
        await world.until('dnspolicies', 'Accepted');
      });
    },
  );
}
