import { Option } from 'commander';
import { drawGraph, type GraphFormat } from '../../synth/graph';
import { type CommandDefinition, SOURCE_HELP } from '../command';
import { printAll, printFindings } from '../io';
import { loadPlans } from '../source';

export const command: CommandDefinition<{ readonly format: GraphFormat; readonly all?: boolean }> = {
  configure(graph) {
    graph
      .description(
        'Draw the phases, the components in each, and what selects or targets what. It runs no checks, so it can ' +
          'show a stack that fails them.',
      )
      .argument('[SOURCE]', SOURCE_HELP)
      .addOption(
        new Option('--format <FORMAT>', 'the language to draw in').choices(['mermaid', 'dot']).default('mermaid'),
      )
      .option('--all', 'draw every tenant and every object, where a large picture would count them');
  },

  examples: [
    ['umbrella graph', 'Print Mermaid, which GitHub and GitLab render in Markdown'],
    ['umbrella graph prod.yaml --format dot | dot -Tsvg > prod.svg', 'Draw with Graphviz'],
  ],

  async run([source], { format, all }, io) {
    const plans = await loadPlans(source, io);
    for (const { warnings } of plans) printFindings(io, warnings);
    await printAll(io, [drawGraph(plans, format, all)]);
    return 0;
  },
};
