import { resolve } from 'node:path';
import { migrate } from '../../cluster/migrate';
import { backupFile } from '../../cluster/migrate/backup';
import { ACCEPT_LOSS_HELP, clusterFlags, type ClusterOptions, onCluster, say } from '../cluster';
import type { CommandDefinition } from '../command';
import { printFindings } from '../io';

interface Options extends ClusterOptions {
  readonly backup?: string;
  readonly toHelm?: boolean;
}

export const command: CommandDefinition<Options> = {
  configure(command) {
    clusterFlags(command, {
      acceptLoss: ACCEPT_LOSS_HELP,
      noWait: 'do not wait for custom resources to be Ready; rollouts are still awaited',
      dryRun: 'print the steps and the settings that would change, and stop',
      yes: 'do not ask first',
    })
      .description(
        "Take over an OLM v0 install, upstream's Helm release or a standalone operator. It never deletes a CRD, a " +
          'namespace or one of their resources, and can be killed and run again.',
      )
      .option('--backup <FILE>', 'where to save the custom resources (default: umbrella-backup-TIME.yaml)')
      .option('--to-helm', "leave the result for this stack's Helm charts to adopt");
  },

  examples: [
    ['umbrella migrate --dry-run', 'See the steps, and which of your settings the stack would change'],
    ['umbrella migrate', 'Take over, after a question'],
    ['umbrella migrate --to-helm', "Move from upstream's chart to the charts of umbrella synth --format helm"],
  ],

  run: ([source], options, io) =>
    onCluster(source, options, io, { writes: true, checked: true }, async (session) => {
      const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
      await migrate(session, {
        dryRun: options.dryRun ?? false,
        toHelm: options.toHelm ?? false,
        backup: backupFile(resolve(io.cwd, options.backup || `umbrella-backup-${time}.yaml`)),
        report: (findings) => printFindings(io, findings),
        show: (text) => say(session, io, text),
      });
      return 0;
    }),
};
