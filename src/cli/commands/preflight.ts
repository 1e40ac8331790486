import { preflight } from '../../cluster/preflight';
import { formatFinding } from '../../core/finding';
import { ACCEPT_LOSS_HELP, clusterFlags, type ClusterOptions, onCluster, say } from '../cluster';
import type { CommandDefinition } from '../command';
import { counted } from '../io';

export const command: CommandDefinition<ClusterOptions> = {
  configure(command) {
    clusterFlags(command, { acceptLoss: ACCEPT_LOSS_HELP }).description(
      'Report whatever in the cluster would stop or spoil an apply, each with a remedy. It only reads.',
    );
  },

  examples: [['umbrella preflight --context prod', 'Ask whether umbrella.yaml or main.ts can be applied to prod']],

  run: ([source], options, io) =>
    onCluster(source, options, io, { writes: false, checked: true }, async (session) => {
      const { findings } = await preflight(session, 'apply');
      const errors = findings.filter(({ severity }) => severity === 'error').length;
      const summary = `${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}`;
      say(
        session,
        io,
        [...findings.map(formatFinding), `Preflight ${errors > 0 ? 'failed' : 'passed'}: ${summary}.`].join('\n'),
      );
      return errors > 0 ? 1 : 0;
    }),
};
