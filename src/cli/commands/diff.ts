import { pending, summarize } from '../../cluster/apply';
import { diff } from '../../cluster/diff';
import { showReview } from '../../cluster/removal/review';
import { survey } from '../../cluster/rollout/survey';
import { clusterFlags, type ClusterOptions, onCluster } from '../cluster';
import type { CommandDefinition } from '../command';
import { printAll } from '../io';

export const command: CommandDefinition<ClusterOptions> = {
  configure(command) {
    clusterFlags(command).description(
      'Show what apply would change, by server-side dry run, with Secrets masked, and what others have added to ' +
        'policies, routes and roles. Exits 1 if there is a difference.',
    );
  },

  examples: [
    ['umbrella diff', 'Compare umbrella.yaml or main.ts with the current cluster'],
    ['umbrella diff prod.yaml --context prod > /dev/null', 'In CI: fail if prod has drifted'],
  ],

  run: ([source], options, io) =>
    onCluster(source, options, io, { writes: false, checked: true }, async (session) => {
      const work = await pending(session, await survey(session));
      const differences = await diff(session, work);
      await printAll(io, differences);
      showReview(session, work.review);
      io.stderr.write(differences.length > 0 ? `An apply would leave ${summarize(work)}.\n` : 'No differences.\n');
      if (work.additions.length > 0)
        io.stderr.write('To remove what others have added, run umbrella apply --remove-additions.\n');
      return differences.length > 0 ? 1 : 0;
    }),
};
