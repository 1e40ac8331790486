import { apply, cleared, pending, summarize } from '../../cluster/apply';
import { changes } from '../../cluster/rollout/survey';
import type { Finding } from '../../core/finding';
import { displayName } from '../../core/manifest';
import { clusterFlags, type ClusterOptions, onCluster, say } from '../cluster';
import type { CommandDefinition } from '../command';
import { printFindings } from '../io';

export const command: CommandDefinition<ClusterOptions> = {
  configure(command) {
    clusterFlags(command, {
      noWait: 'do not wait for custom resources to be Ready; rollouts are still awaited',
      dryRun: 'run preflight and list what would change',
      yes: 'agree to a prune that removes Kuadrant or most of the stack',
    }).description(
      'Run preflight, apply the stack phase by phase, wait until each phase is healthy, and prune what has left the ' +
        'stack. It can be killed and run again.',
    );
  },

  examples: [
    ['umbrella apply', 'Install or upgrade umbrella.yaml or main.ts'],
    ['umbrella apply prod.yaml --context prod --timeout 10m', 'Allow slow image pulls'],
  ],

  run: ([source], options, io) =>
    onCluster(source, options, io, { writes: true, checked: true }, async (session) => {
      const report = (findings: readonly Finding[]) => printFindings(io, findings);
      if (!options.dryRun) {
        const work = await apply(session, report);
        say(session, io, `Applied ${work.survey.inventory.name}: ${summarize(work)}.`);
        return 0;
      }
      const work = await pending(session, await cleared(session, 'apply', report));
      const lines = [
        ...work.survey.items.filter(changes).map(({ action, manifest }) => `${action} ${displayName(manifest)}`),
        ...work.restarts.map(({ deployment }) => `restart ${displayName(deployment)}`),
        ...work.pruned.map(({ live }) => `prune ${displayName(live)}`),
      ];
      say(session, io, [...lines, `Dry run. An apply would leave ${summarize(work)}.`].join('\n'));
      return 0;
    }),
};
