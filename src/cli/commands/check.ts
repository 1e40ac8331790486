import { resolve } from 'node:path';
import { Option } from 'commander';
import { runChecks } from '../../checks';
import { asCheck } from '../../checks/custom';
import { CRD } from '../../checks/lib/kinds';
import { count, REPORTS } from '../../checks/report';
import type { Check } from '../../core/check';
import { OptionsError, UmbrellaError } from '../../core/finding';
import { isKind, type Manifest } from '../../core/manifest';
import { DEFAULT_VERSION, VERSIONS } from '../../core/releases';
import { CheckFiles } from '../check-input';
import type { CommandDefinition } from '../command';
import { counted, type Io, printAll } from '../io';
import { packageInfo } from '../package-info';

interface Options {
  readonly output: keyof typeof REPORTS;
  readonly kuadrant?: string;
  readonly crds?: readonly string[];
  readonly checks?: readonly string[];
}

const repeated = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

async function loadCrds(paths: readonly string[], io: Io): Promise<Manifest[]> {
  const { objects, findings } = await new CheckFiles(io).read(paths);
  if (findings.length > 0) throw new OptionsError(findings);
  const crds = objects.map(({ manifest }) => manifest).filter((manifest) => isKind(manifest, CRD));
  if (paths.length > 0 && crds.length === 0) throw new UmbrellaError(`--crds: there is no CRD in ${paths.join(', ')}`);
  return crds;
}

function loadChecks(file: string, io: Io): Check[] {
  let exported: { default?: unknown };
  try {
    exported = (require('tsx/cjs/api') as typeof import('tsx/cjs/api')).require(resolve(io.cwd, file), __filename);
  } catch (error) {
    throw new UmbrellaError(
      `${file}: cannot be loaded: ${String((error as Error).message).split('\nRequire stack')[0]}`,
    );
  }
  return [exported.default ?? exported].flat().map((check) => asCheck(check, file));
}

export const command: CommandDefinition<Options> = {
  configure(check) {
    check
      .argument('<PATH...>', 'YAML or JSON files, folders of them, or - for standard input')
      .addOption(
        new Option('-o, --output <format>', 'how to print the findings').choices(Object.keys(REPORTS)).default('text'),
      )
      .addOption(
        new Option(
          '--kuadrant <version>',
          `the release to check for (default: the one in the input, or ${DEFAULT_VERSION})`,
        ).choices(VERSIONS),
      )
      .option('--crds <path>', 'more CRDs to validate against, not checked themselves (repeatable)', repeated)
      .option(
        '--checks <file>',
        'a module whose default export is a check of your own, or a list (repeatable)',
        repeated,
      );
  },
  examples: [
    ['umbrella check policies/', 'every manifest below a folder'],
    ['helm template kuadrant ./chart | umbrella check -', 'what a chart renders'],
    ['umbrella check dist --output sarif > umbrella.sarif', 'a report for code scanning'],
  ],

  async run(paths, options, io) {
    const checks = (options.checks ?? []).flatMap((file) => loadChecks(file, io));
    const crds = await loadCrds(options.crds ?? [], io);
    const { objects, bundleFiles, findings: unreadable, skipped, sawList } = await new CheckFiles(io).read(paths);
    if (skipped.size > 0) {
      const names = [...skipped].slice(0, 5).join(', ') + (skipped.size > 5 ? ` and ${skipped.size - 5} more` : '');
      io.stderr.write(`note: passed over what is not manifests: ${names}\n`);
    }
    // A program that failed earlier in the pipe must not come out as a pass.
    if (objects.length + bundleFiles.length + unreadable.length === 0 && !sawList) {
      const where = paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
      throw new UmbrellaError(
        `there is no Kubernetes object in ${where}\n  Render a Helm chart or a Kustomize tree first, and pass the result.`,
      );
    }

    const run = runChecks(objects, { checks, crds, bundleFiles, version: options.kuadrant });
    const findings = [...unreadable, ...run.findings];
    const { name, version } = packageInfo();
    await printAll(io, [
      REPORTS[options.output]({ ...run, findings, objects: objects.length, tool: { name, version } }),
    ]);
    const errors = count(findings, 'error');
    const totals = [counted(errors, 'error'), counted(count(findings, 'warning'), 'warning')];
    if (run.exempted.length > 0) totals.push(`${run.exempted.length} exempted`);
    io.stderr.write(`Checked ${counted(objects.length, 'object')}: ${totals.join(', ')}.\n`);
    return errors > 0 ? 1 : 0;
  },
};
