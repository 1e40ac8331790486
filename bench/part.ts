/** What a part of the benchmark is, and what most parts need. Each is a file in `parts/`. */
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { bin } from '../package.json';
import type { Result, Side } from './measure';
import type { Target } from './targets';

export const ROOT = resolve(__dirname, '..');
export const [UMBRELLA, HELM] = ['umbrella', 'helm template'];

/** What a part is run with. */
export interface Setup {
  /** Its own empty folder. */
  readonly folder: string;
  /** Overrides the part's number of rounds. */
  readonly runs?: number;
  /** Undefined when Helm is not installed. */
  readonly helm?: string;
  readonly stock: boolean;
  readonly upstream: string;
  /** The name or path of the program, which may not be installed. */
  readonly kubeconform: string;
  readonly skip: (what: string) => void;
  /** What the parts before this one found, by their names. */
  readonly earlier: ReadonlyMap<string, Report>;
}

/** One piece of work, and what it cost each side. */
export interface Outcome {
  readonly work: string;
  readonly results: readonly Result[];
}

/** What one piece of work costs with a fast path, and without it. */
export interface Saving {
  readonly name: string;
  readonly work: string;
  readonly fast: Result;
  readonly plain: Result;
}

/** What a part found. */
export interface Report {
  readonly outcomes: readonly Outcome[];
  /** Undefined stands for a target that this run cannot judge, as when a peer is missing. */
  readonly targets: readonly (Target | undefined)[];
  readonly savings?: readonly Saving[];
}

/** Measures something, and throws if the output is wrong. */
export type Part = (setup: Setup) => Report | Promise<Report>;

/** The command line of the built command. */
export const umbrella = (...args: string[]): string[] => [process.execPath, join(ROOT, bin.umbrella), ...args];

export const synth = (file: string, ...flags: string[]): Side => ({
  name: UMBRELLA,
  command: (out) => umbrella('synth', file, ...flags, '--out', out),
});

/** Writes a file, and returns its path. */
export function saved(folder: string, name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}
