/** The work of `umbrella synth`, apart from its command line, so that it can be bundled: see `bundle.ts`. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { LINE_CHANGE } from '../checks/upgrade/crossing';
import { type Finding, UmbrellaError } from '../core/finding';
import type { Plan } from '../core/plan';
import type { OutputFile } from '../synth/writer';
import type { Review } from '../synth/output/folder';
import { writeFolder, type WriteOptions } from '../synth/output/write';
import { type Caution, reviewRemovals } from '../synth/removals';
import { UnconfirmedRemovalError } from '../synth/removals/error';
import { formatNamed, render, type Source, verify } from '../synth/render';
import { verifyStandIns } from '../synth/stand-ins';
import { manifestStream } from '../synth/yaml';
import { layout } from '../synth/yaml/layout';
import { counted, type Io, printAll, printFindings } from './io';
import { Progress } from './progress';
import { chooseStack, loadFleet, loadSource } from './source';

/** The flags of `umbrella synth`. */
export interface Options {
  readonly format: string;
  readonly out: string;
  readonly check?: boolean;
  readonly fleet?: boolean;
  readonly stack?: string;
  readonly yes?: boolean;
}

export async function runSynth(sources: readonly string[], options: Options, io: Io): Promise<0 | 1> {
  const progress = new Progress(io);
  progress.watch();
  // After a question the files are rendered a second time.
  const warned = new Set<string>();
  const warn = (finding: Finding): void => {
    const key = JSON.stringify(finding);
    if (warned.has(key)) return;
    warned.add(key);
    progress.clear();
    printFindings(io, [finding]);
  };
  try {
    const all = await (options.fleet || sources.length > 1 ? loadFleet(sources, io) : loadSource(sources[0], io));
    const source = options.stack === undefined ? all : alone(all, options, io);
    const { plans } = source;
    const objects = counted(
      plans.reduce((sum, plan) => sum + plan.objects.length, 0),
      'object',
    );
    verify(plans, warn);
    progress.clear();
    if (options.out === '-') return await print(plans, io);

    const format = formatNamed(options.format);
    const files = () => progress.count(render(source, format, warn), (n) => `Rendering file ${n}`);
    const update = (caution: Caution): Outcome => {
      const reviews = [format.reviewer?.()(options.out, warn), reviewRemovals(source, options.out, caution, warn)];
      try {
        return write(files(), options, io, reviews);
      } finally {
        progress.clear();
      }
    };
    const lineChanges = (finding: Finding): void => void (finding.check === LINE_CHANGE && warn(finding));
    const { status, summary } = options.check
      ? await check(files(), options, io, reviewRemovals(source, options.out, 'none', lineChanges))
      : await confirmed(update, options, io);
    progress.clear();
    io.stderr.write(status === 0 ? `${options.out}: ${objects}, ${summary}\n` : `error: ${summary}\n`);
    return status;
  } finally {
    progress.stop();
  }
}

/** The stack that `--stack` names. Written over the whole fleet's folder, it would remove the other stacks. */
function alone(source: Source, { stack, out }: Options, io: Io): Source {
  const plan = chooseStack(source.plans, stack);
  const other = source.plans.find(
    (each) => each !== plan && out !== '-' && existsSync(resolve(io.cwd, out, each.name)),
  );
  if (!other) return { ...source, plans: [plan], fleet: false };
  throw new UmbrellaError(
    `${out} also holds the stack ${other.name}, which --stack would remove\n  Give another --out, or leave out --stack.`,
  );
}

async function print(plans: readonly Plan[], io: Io): Promise<0> {
  if (plans.length > 1) {
    const names = plans.map(({ name }) => name).join(', ');
    throw new UmbrellaError(
      `--out - prints the objects of one cluster, and this is a fleet: ${names}\n  Give --out DIR, or choose one with --stack.`,
    );
  }
  for (const plan of plans) verifyStandIns(plan);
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

/** On a terminal every doubtful removal is a question. The folder is not locked while it waits for the answer. */
async function confirmed(update: (caution: Caution) => Outcome, { yes }: Options, io: Io): Promise<Outcome> {
  if (yes) return update('none');
  if (!io.stderr.isTTY || !io.stdin.isTTY) return update('accidents');
  try {
    return update('all');
  } catch (error) {
    if (!(error instanceof UnconfirmedRemovalError)) throw error;
    const { questioner } = require('./questions') as typeof import('./questions');
    const questions = questioner(io, 0);
    await questions.ask(error.doubts).finally(questions.close);
    return update('none');
  }
}

function write(output: Iterable<OutputFile>, { out }: Options, io: Io, reviews: WriteOptions['reviews']): Outcome {
  const { files, written, removed } = writeFolder(resolve(io.cwd, out), output, {
    name: out,
    reviews,
    onWait: () => io.stderr.write(`note: another run is writing to ${out}, so this one waits for it\n`),
  });
  const changes = [`${written.length} written`, ...(removed.length > 0 ? [`${removed.length} removed`] : [])];
  return { status: 0, summary: `${counted(files.length, 'file')} (${changes.join(', ')})` };
}

async function check(output: Iterable<OutputFile>, { out }: Options, io: Io, review: Review): Promise<Outcome> {
  const { compareFolder } = require('../synth/output/compare') as typeof import('../synth/output/compare');
  const { stale, diff } = compareFolder(resolve(io.cwd, out), output, out, review);
  if (stale.length === 0) return { status: 0, summary: 'up to date' };
  await printAll(io, [diff]);
  const remedy = 'Run the same command without --check, and commit the result.';
  return { status: 1, summary: `${out} is out of date in ${counted(stale.length, 'file')}\n  ${remedy}` };
}
