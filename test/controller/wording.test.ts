import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addPreset } from '../../src/components/base/traits';
import { afterTakeOver, REMEDIES, reworded } from '../../src/controller/wording';
import { ROOT } from '../support/needs';

/** The code, without its comments, of what can speak through a resource's status. */
const LINES = ['cluster/preflight', 'cluster/rollout', 'cluster/state', 'checks/removal']
  .flatMap((folder) => readdirSync(join(ROOT, 'src', folder)).map((file) => `${folder}/${file}`))
  .concat('cluster/status.ts', 'cluster/client/transport.ts', 'cluster/removal/review.ts')
  .concat(['helm', 'index', 'olm', 'workloads'].map((name) => `cluster/migrate/${name}.ts`))
  .concat('checks/lib/references.ts', 'checks/rules/unknown-kind.ts', 'components/base/traits.ts', 'options/scalars.ts')
  .flatMap((file) => readFileSync(join(ROOT, 'src', file), 'utf8').split('\n'))
  .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line));

test('no remedy sends the user of a resource to a flag, a file, or a command or an option that would be refused', () => {
  const forCommands = [
    /umbrella (apply|migrate|vendor|check)|run (the command|this|it|migrate) again/i,
    /--(inventory|accept-loss|yes|context)/,
    /to addons|crds\.from|the stack file|submodule|standard input|the kubeconfig/,
  ];
  const left = LINES.map(reworded)
    // These two work before a resource holds the stack.
    .map((line) => line.replace(/Join them first with umbrella apply --inventory NAME|with --inventory addons/, ''))
    .filter((line) => forCommands.some((pattern) => pattern.test(line)));
  expect(left).toEqual([]);
});

test('every rewording still finds its remedy', () => {
  expect(REMEDIES.filter(([pattern]) => !LINES.some((line) => line.match(pattern)))).toEqual([]);
});

test('a missing API is not to be added to the addons of the spec, which can have none', () => {
  expect(reworded(addPreset('envoy-gateway', 'istio'))).toBe(
    'Install it yourself, or from a second stack file that has { name: envoy-gateway } or { name: istio } under addons.',
  );
});

test('after a takeover, the remedy says how to have another', () => {
  expect(afterTakeOver('It belongs to Helm.\n  Take it over with umbrella migrate.\nMore.')).toMatch(
    /takeOver to true\. An earlier takeover has ended, so first set the field to false.*\nMore\.$/,
  );
  expect(afterTakeOver('The rollout failed.')).toBe('The rollout failed.');
});
