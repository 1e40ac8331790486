import { resolve } from 'node:path';
import type { App } from 'cdk8s';
import { type Finding, formatFinding } from '../core/finding';
import { handOver } from './capture';
import type { FormatName } from './formats';
import type { WrittenFiles } from './output/write';

/** What `synthesize` writes, and where. */
export interface SynthesizeOptions {
  /** @default 'yaml' */
  readonly format?: FormatName;
  /** @default the App's `outdir`, which is `dist` unless set */
  readonly outdir?: string;
  /**
   * Agrees to whatever the run removes from the folder, as `--yes` does. Without it, a removal that comes from an empty
   * input, is large or looks like a rename is refused, and any other doubtful one is warned of.
   * @default false
   */
  readonly allowRemovals?: boolean;
  /** @default print it to standard error */
  readonly onWarning?: (warning: Finding) => void;
}

/**
 * Does what `umbrella synth` does, in place of `app.synth()`: runs the checks, then updates the output folder. It
 * throws an `UmbrellaError` and leaves the folder as it was if anything fails. When the command is running the app as
 * its SOURCE, this writes nothing, and the command's own flags decide.
 */
export function synthesize(app: App, options: SynthesizeOptions = {}): WrittenFiles {
  if (handOver(app)) return { files: [], written: [], removed: [] };
  // An app that only uses the constructs should not pay for loading the checks.
  const { buildPlans } = require('./plan') as typeof import('./plan');
  const { formatNamed, render, verify } = require('./render') as typeof import('./render');
  const { reviewRemovals } = require('./removals') as typeof import('./removals');
  const { writeFolder } = require('./output/write') as typeof import('./output/write');

  const { outdir = app.outdir, onWarning = (warning) => console.warn(formatFinding(warning)) } = options;
  const format = formatNamed(options.format ?? 'yaml');
  const plans = buildPlans(app);
  verify(plans, onWarning);
  const source = { apps: [app], plans };
  const reviews = [
    format.reviewer?.()(outdir, onWarning),
    reviewRemovals(source, outdir, options.allowRemovals ? 'none' : 'accidents', onWarning),
  ];
  return writeFolder(resolve(outdir), render(source, format, onWarning), {
    name: outdir,
    reviews,
  });
}
