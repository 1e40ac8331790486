import { apply, cleared, pending, summarize } from '../../cluster/apply';
import type { Session } from '../../cluster/session';
import { showReview } from '../../cluster/removal/review';
import { changes } from '../../cluster/rollout/survey';
import { type Finding, UmbrellaError } from '../../core/finding';
import { count } from '../../core/count';
import { displayName } from '../../core/manifest';
import { ACCEPT_LOSS_HELP, clusterFlags, type ClusterOptions, onCluster, say } from '../cluster';
import type { CommandDefinition } from '../command';
import { type Io, printFindings } from '../io';

interface Options extends ClusterOptions {
  readonly removeAdditions?: boolean;
}

/** `--yes` does not agree to this: what was added may be someone's emergency rule, and a pipeline cannot tell. */
async function offerRemoval(session: Session, options: Options, io: Io): Promise<boolean> {
  if (options.removeAdditions) return true;
  if (options.yes || !io.stdin.isTTY) return false;
  try {
    await session.confirm('Remove what others have added, as listed above?');
    return true;
  } catch (error) {
    if (error instanceof UmbrellaError) return false;
    throw error;
  }
}

export const command: CommandDefinition<Options> = {
  configure(command) {
    clusterFlags(command, {
      acceptLoss: ACCEPT_LOSS_HELP,
      noWait: 'do not wait for custom resources to be Ready; rollouts are still awaited',
      dryRun: 'run preflight and list what would change',
      yes: 'agree to a risky upgrade, and to a prune that may be a mistake: a large one, a rename, or one from an empty input',
    })
      .description(
        'Run preflight, apply the stack phase by phase, wait until each phase is healthy, and prune what has left the ' +
          'stack. It can be killed and run again.',
      )
      .option('--remove-additions', "remove what others have added to the stack's policies, routes and roles");
  },

  examples: [
    ['umbrella apply', 'Install or upgrade umbrella.yaml or main.ts'],
    ['umbrella apply prod.yaml --context prod --timeout 10m', 'Allow slow image pulls'],
  ],

  run: ([source], options, io) =>
    onCluster(source, options, io, { writes: true, checked: true }, async (session) => {
      const report = (findings: readonly Finding[]) => printFindings(io, findings);
      if (!options.dryRun) {
        const work = await apply(session, report, async (all) =>
          (await offerRemoval(session, options, io)) ? all : [],
        );
        say(session, io, `Applied ${work.survey.inventory.name}: ${summarize(work)}.`);
        if (work.additions.length > 0)
          say(session, io, `What others have added to ${count(work.additions.length, 'object')} is still there.`);
        return 0;
      }
      const work = await pending(session, await cleared(session, 'apply', report));
      const lines = [
        ...work.survey.items.filter(changes).map(({ action, manifest }) => `${action} ${displayName(manifest)}`),
        ...(options.removeAdditions ? work.additions : []).map(
          ({ item }) => `remove additions from ${displayName(item.manifest)}`,
        ),
        ...work.restarts.map(({ deployment }) => `restart ${displayName(deployment)}`),
        ...work.pruned.map(({ live }) => `prune ${displayName(live)}`),
        ...work.kept.filter(({ entry }) => !entry.kept).map(({ live }) => `keep ${displayName(live)}`),
      ];
      showReview(session, work.review);
      say(session, io, [...lines, `Dry run. An apply would leave ${summarize(work)}.`].join('\n'));
      return 0;
    }),
};
