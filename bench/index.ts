// `npm run bench`: whole processes of the built command beside their peers. docs/internals/performance.md has the method.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Argument, InvalidArgumentError, program } from 'commander';
import { format } from 'prettier';
import { outputOf } from './measure';
import { type Report, ROOT } from './part';
import { PARTS } from './parts';
import { costTable, savingTable, targetTable } from './report';

const PAGE = join(ROOT, 'docs/internals/performance.md');
const FIGURES = /(?<=<!-- bench:start -->\n)[^]*(?=<!-- bench:end -->)/;

interface Options {
  readonly runs?: number;
  readonly helm: string | false;
  readonly stock: boolean;
  readonly upstream: string;
  readonly kubeconform: string;
  readonly write?: boolean;
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above zero.');
  return Number(text);
}

async function bench(names: readonly string[], options: Options): Promise<void> {
  if (options.write && names.length > 0) throw new Error('--write replaces all figures, so name no part.');
  const skip = (what: string): void => console.error(`Skipping ${what}`);
  const helmVersion = options.helm && outputOf(options.helm, 'version', '--template', '{{.Version}}');
  if (helmVersion === undefined) skip(`Helm, since \`${options.helm} version\` fails. Name the program with --helm.`);
  const helm = (helmVersion && options.helm) || undefined;

  const earlier = new Map<string, Report>();
  const loads = [loadavg()[0] ?? 0];
  for (const [name, part] of Object.entries(PARTS)) {
    if (names.length > 0 && !names.includes(name)) continue;
    console.error(`Measuring ${name}`);
    const folder = mkdtempSync(join(tmpdir(), 'umbrella-bench-'));
    try {
      earlier.set(name, await part({ ...options, upstream: resolve(options.upstream), folder, helm, skip, earlier }));
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
    loads.push(loadavg()[0] ?? 0);
  }

  const machine = [
    `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${process.platform}`,
    `load average ${Math.min(...loads).toFixed(1)} to ${Math.max(...loads).toFixed(1)} (1 of it is the benchmark)`,
    `Node ${process.version}${helm ? `, Helm ${helmVersion}` : ''}`,
  ];
  const reports = [...earlier.values()];
  const tables = [targetTable, costTable, savingTable].map((table) => table(reports)).filter(Boolean);
  const text = `\n${tables.join('\n\n')}\n\nMeasured on ${machine.join('; ')}.\n\n`;
  console.log(await format(text, { parser: 'markdown' }));
  if (options.write) writeFileSync(PAGE, readFileSync(PAGE, 'utf8').replace(FIGURES, text));
}

program
  .name('npm run bench --')
  .addArgument(new Argument('[PART...]', 'what to measure; by default, all').choices(Object.keys(PARTS)))
  .option('--runs <N>', 'rounds for each part, in place of its own number', count)
  .option('--helm <PROGRAM>', 'the Helm to measure', 'helm')
  .option('--no-helm', 'leave Helm out')
  .option('--kubeconform <PROGRAM>', 'the kubeconform to measure', 'kubeconform')
  .option('--no-stock', 'leave stock cdk8s out')
  .option('--upstream <PATH>', "upstream's chart, as a folder or .tgz", join(ROOT, '../shared/upstream'))
  .option('--write', 'put the figures in docs/internals/performance.md')
  .action(bench)
  .parseAsync()
  .catch((error: Error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  });
