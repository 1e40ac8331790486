import { InvalidArgumentError } from 'commander';
import { PURGEABLE, type Purgeable } from '../../cluster/removal/assess';
import { uninstall } from '../../cluster/uninstall';
import { clusterFlags, type ClusterOptions, onCluster, say } from '../cluster';
import type { CommandDefinition } from '../command';
import { counted } from '../io';

function purgeList(text: string, earlier: readonly Purgeable[] = []): Purgeable[] {
  const names = text.split(',').map((name) => name.trim().toLowerCase());
  if (names.every((name) => Object.hasOwn(PURGEABLE, name))) return [...earlier, ...(names as Purgeable[])];
  throw new InvalidArgumentError(`Choose from: ${Object.keys(PURGEABLE).join(', ')}.`);
}

export const command: CommandDefinition<ClusterOptions & { readonly purge?: readonly Purgeable[] }> = {
  configure(command) {
    const kept = Object.entries(PURGEABLE).map(([name, what]) => `  ${name.padEnd(13)}${what}`);
    clusterFlags(command, { dryRun: 'print what would be deleted and kept, and stop', yes: 'do not ask first' })
      .description(
        'Remove what apply or migrate put in the cluster, in reverse order. Finalizers finish before their controllers go.',
      )
      .option('--purge <WHAT>', 'also delete these, separated by commas', purgeList)
      .addHelpText('after', `\nKept unless --purge names them:\n${kept.join('\n')}`);
  },

  examples: [
    ['umbrella uninstall', 'Remove the operators, and keep all data'],
    ['umbrella uninstall --purge policies,crds --dry-run', 'See what removing the CRDs would take along'],
  ],

  run: ([source], options, io) =>
    onCluster(source, options, io, { writes: true, checked: false }, async (session) => {
      const dryRun = options.dryRun ?? false;
      const { doomed } = await uninstall(session, new Set(options.purge), dryRun, (text) => say(session, io, text));
      if (!dryRun && doomed.length > 0) say(session, io, `Deleted ${counted(doomed.length, 'object')}.`);
      return 0;
    }),
};
