import { UmbrellaError } from '../../core/finding';
import { FORMATS } from '../../synth/formats';
import { loadSynthesis } from '../bundle';
import { type CommandDefinition, SOURCE_HELP } from '../command';
import { namesApp } from '../source-files';
import type { Options } from '../synthesis';

export const command: CommandDefinition<Options> = {
  configure(synth) {
    const formats = Object.entries(FORMATS).map(([name, { summary }]) => `  ${name.padEnd(11)}${summary}`);
    // Importing commander's Option would load a second copy of it: see scripts/bundle.ts.
    synth
      .description(
        'Check the stack and write its manifests. In the output folder, only files that an earlier run wrote are ' +
          'replaced or removed, and nothing changes if the run fails.',
      )
      .argument('[SOURCE...]', `${SOURCE_HELP}; several stack files are a fleet`)
      .addOption(synth.createOption('--format <FORMAT>', 'what to write').choices(Object.keys(FORMATS)).default('yaml'))
      .option('-o, --out <DIR>', 'the output folder, or - for one YAML stream on standard output', 'dist')
      .option('--check', 'write nothing, and exit 1 with a diff if the folder is out of date')
      .option('--fleet', 'give each stack a folder, even when there is only one')
      .addOption(
        synth.createOption('--stack <ID>', 'write only this stack of a fleet, as if it were alone').conflicts('fleet'),
      )
      .option('-y, --yes', 'agree to whatever the run removes from the folder, even when the input is empty')
      .addHelpText('after', `\nFormats:\n${formats.join('\n')}`);
  },

  examples: [
    ['umbrella synth', 'Write umbrella.yaml or main.ts to dist/'],
    ['umbrella synth prod.yaml --format helm --out charts', 'Write Helm charts'],
    ['umbrella synth clusters/*.yaml --fleet', 'Write a folder for each cluster'],
    ['umbrella synth --out - | less', 'Read the manifests in apply order'],
    ['umbrella synth --check', 'In CI: fail if the committed dist/ is stale'],
  ],

  async run(sources, options, io) {
    refuseContradictions(options);
    return loadSynthesis(namesApp(sources, io), Boolean(io.env.UMBRELLA_DEBUG)).runSynth(sources, options, io);
  },
};

function refuseContradictions({ format, out, check }: Options): void {
  if (out === '') throw new UmbrellaError('--out is empty\n  Name a folder, or - for standard output.');
  if (out !== '-') return;
  if (check) throw new UmbrellaError('--check compares with a folder, and --out - names none\n  Give --out DIR.');
  if (format !== 'yaml')
    throw new UmbrellaError(`--format ${format} is a tree of files, not one stream\n  Give --out DIR.`);
}
