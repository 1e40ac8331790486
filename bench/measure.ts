import { spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** One way to do a piece of work. */
export interface Side {
  readonly name: string;
  /** The command line, given an empty folder for its output. Its standard output goes to a file in that folder. */
  readonly command: (out: string) => readonly string[];
  /** @default this process's working folder */
  readonly cwd?: string;
  /** Added to this process's environment. */
  readonly env?: Readonly<Record<string, string>>;
  /** The exit status that it must end with. @default 0 */
  readonly status?: number;
}

/** What one process cost. Without GNU time, only `wall` is known. */
export interface Cost {
  /** Seconds from start to exit. */
  readonly wall: number;
  /** Seconds of user and system time, on all threads. */
  readonly cpu?: number;
  /** Peak resident memory in MiB. */
  readonly memory?: number;
}

export const STDOUT = 'stdout.yaml';

/** What a side printed, given its output folder. */
export const printedIn = (out: string): string => readFileSync(join(out, STDOUT), 'utf8');

// Each of these adds to every start of Node, and none to Helm's.
const UNSET = /^(NODE_EXTRA_CA_CERTS|NODE_OPTIONS|NODE_V8_COVERAGE|NODE_COMPILE_CACHE)$/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !UNSET.test(name)));

/** What a program prints, or undefined if it is not installed or fails. */
export function outputOf(program: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { env, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

const gnuTime = ['time', 'gtime'].find((program) => outputOf(program, '-f', '%M', 'true') !== undefined);

/** Runs a side as a whole process. @param keep whether to leave what `out` holds from an earlier run */
export function runOnce(side: Side, out: string, keep = false): Cost {
  if (!keep) rmSync(out, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  const usage = `${out}.usage`;
  const [program = '', ...args] = [
    ...(gnuTime ? [gnuTime, '-q', '-f', '%U %S %M', '-o', usage] : []),
    ...side.command(out),
  ];
  const stdout = openSync(join(out, STDOUT), 'w');
  const start = performance.now();
  const { status, stderr, error } = spawnSync(program, args, {
    cwd: side.cwd,
    env: { ...env, ...side.env },
    stdio: ['ignore', stdout, 'pipe'],
    maxBuffer: Infinity,
  });
  const wall = (performance.now() - start) / 1000;
  closeSync(stdout);
  if (status !== (side.status ?? 0)) throw new Error(`${side.name} failed: ${error?.message ?? String(stderr)}`);
  if (!gnuTime) return { wall };
  const [user = 0, system = 0, kib = 0] = readFileSync(usage, 'utf8').split(' ').map(Number);
  return { wall, cpu: user + system, memory: kib / 1024 };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** Several runs of a side: the median times, and the most memory that any took. */
export interface Result extends Cost {
  readonly side: string;
  readonly walls: readonly number[];
}

/** Where `interleave` has one of its sides write. */
export const outputFolder = (folder: string, side: number): string => join(folder, `out-${side}`);

/**
 * Runs the sides in turn, round after round, so that a change in the machine's load falls on all of them.
 * @param confirm is given each side's output folder after the first round, and throws if they disagree.
 */
export function interleave(
  sides: readonly Side[],
  rounds: number,
  folder: string,
  confirm?: (outputs: readonly string[]) => void,
): Result[] {
  const costs = sides.map((): Cost[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, side] of sides.entries()) costs[index]?.push(runOnce(side, outputFolder(folder, index)));
    if (round === 0) confirm?.(sides.map((_, index) => outputFolder(folder, index)));
  }
  return sides.map(({ name }, index) => {
    const all = (key: keyof Cost): number[] => (costs[index] ?? []).flatMap((cost) => cost[key] ?? []);
    const usage = gnuTime && { cpu: median(all('cpu')), memory: Math.max(...all('memory')) };
    return { side: name, wall: median(all('wall')), walls: all('wall'), ...usage };
  });
}
