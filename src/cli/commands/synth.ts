import { resolve } from 'node:path';
import { Option } from 'commander';
import { type Finding, UmbrellaError } from '../../core/finding';
import type { Plan } from '../../core/plan';
import { FORMATS, type OutputFile } from '../../synth/formats';
import type { Review } from '../../synth/output/folder';
import { writeFolder } from '../../synth/output/write';
import { formatNamed, render, verify } from '../../synth/render';
import { manifestStream } from '../../synth/yaml';
import { layout } from '../../synth/yaml/layout';
import { type CommandDefinition, SOURCE_HELP } from '../command';
import { counted, type Io, printAll, printFindings } from '../io';
import { Progress } from '../progress';
import { loadFleet, loadSource } from '../source';

interface Options {
  readonly format: string;
  readonly out: string;
  readonly check?: boolean;
  readonly fleet?: boolean;
}

export const command: CommandDefinition<Options> = {
  configure(synth) {
    const formats = Object.entries(FORMATS).map(([name, { summary }]) => `  ${name.padEnd(11)}${summary}`);
    synth
      .description(
        'Check the stack and write its manifests. In the output folder, only files that an earlier run wrote are ' +
          'replaced or removed, and nothing changes if the run fails.',
      )
      .argument('[SOURCE...]', `${SOURCE_HELP}; several stack files are a fleet`)
      .addOption(new Option('--format <FORMAT>', 'what to write').choices(Object.keys(FORMATS)).default('yaml'))
      .option('-o, --out <DIR>', 'the output folder, or - for one YAML stream on standard output', 'dist')
      .option('--check', 'write nothing, and exit 1 with a diff if the folder is out of date')
      .option('--fleet', 'give each stack a folder, even when there is only one')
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
    const progress = new Progress(io);
    const warn = (finding: Finding): void => {
      progress.clear();
      printFindings(io, [finding]);
    };
    try {
      const source = await (options.fleet || sources.length > 1 ? loadFleet(sources, io) : loadSource(sources[0], io));
      const { plans } = source;
      const objects = counted(
        plans.reduce((sum, plan) => sum + plan.objects.length, 0),
        'object',
      );
      progress.show(`Checking ${objects}`);
      verify(plans, warn);
      progress.clear();
      if (options.out === '-') return await print(plans, io);

      const format = formatNamed(options.format);
      const files = progress.count(render(source, format, warn), (n) => `Rendering file ${n}`);
      const { status, summary } = options.check
        ? await check(files, options, io)
        : write(files, options, io, format.reviewer?.()(options.out, warn));
      progress.clear();
      io.stderr.write(status === 0 ? `${options.out}: ${objects}, ${summary}\n` : `error: ${summary}\n`);
      return status;
    } finally {
      progress.clear();
    }
  },
};

function refuseContradictions({ format, out, check }: Options): void {
  if (out === '') throw new UmbrellaError('--out is empty\n  Name a folder, or - for standard output.');
  if (out !== '-') return;
  if (check) throw new UmbrellaError('--check compares with a folder, and --out - names none\n  Give --out DIR.');
  if (format !== 'yaml')
    throw new UmbrellaError(`--format ${format} is a tree of files, not one stream\n  Give --out DIR.`);
}

async function print(plans: readonly Plan[], io: Io): Promise<0> {
  if (plans.length > 1) {
    const names = plans.map(({ name }) => name).join(', ');
    throw new UmbrellaError(
      `--out - prints the objects of one cluster, and this is a fleet: ${names}\n  Give --out DIR.`,
    );
  }
  function* chunks(): Generator<string> {
    for (const { objects } of plans.flatMap(layout)) yield manifestStream(objects);
  }
  await printAll(io, chunks());
  return 0;
}

interface Outcome {
  readonly status: 0 | 1;
  readonly summary: string;
}

function write(output: Iterable<OutputFile>, { out }: Options, io: Io, review?: Review): Outcome {
  const { files, written, removed } = writeFolder(resolve(io.cwd, out), output, out, review);
  const changes = [`${written.length} written`, ...(removed.length > 0 ? [`${removed.length} removed`] : [])];
  return { status: 0, summary: `${counted(files.length, 'file')} (${changes.join(', ')})` };
}

async function check(output: Iterable<OutputFile>, { out }: Options, io: Io): Promise<Outcome> {
  const { compareFolder } = require('../../synth/output/compare') as typeof import('../../synth/output/compare');
  const { stale, diff } = compareFolder(resolve(io.cwd, out), output, out);
  if (stale.length === 0) return { status: 0, summary: 'up to date' };
  await printAll(io, [diff]);
  const remedy = 'Run the same command without --check, and commit the result.';
  return { status: 1, summary: `${out} is out of date in ${counted(stale.length, 'file')}\n  ${remedy}` };
}
