import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { asCheck } from '../../checks/custom';
import { openApiSchemas } from '../../checks/kubernetes/openapi';
import { packagedSchemas } from '../../checks/kubernetes/packaged';
import type { KubernetesSchemas } from '../../checks/kubernetes/types';
import { CRD } from '../../checks/lib/kinds';
import { count, REPORTS } from '../../checks/report';
import type { Check } from '../../core/check';
import { OptionsError, UmbrellaError } from '../../core/finding';
import { isKind, type Manifest } from '../../core/manifest';
import { DEFAULT_VERSION, VERSIONS } from '../../core/releases';
import { KUBERNETES_VERSION } from '../../options/schema/checks';
import { readText } from '../../readers/text';
import { CheckFiles } from '../check-input';
import { checkSets } from '../check-run';
import { readSets } from '../check-sets';
import { templateNote } from '../check-templates';
import { type CommandDefinition, repeated } from '../command';
import { counted, type Io, printAll } from '../io';
import { packageInfo } from '../../core/package-info';

interface Options {
  readonly output: keyof typeof REPORTS;
  readonly kuadrant?: string;
  readonly crds?: readonly string[];
  readonly checks?: readonly string[];
  readonly kubernetesVersion?: string;
  readonly openapi?: string;
  readonly all?: boolean;
}

async function loadCrds(paths: readonly string[], io: Io): Promise<Manifest[]> {
  const { objects, findings } = await new CheckFiles(io).read(paths);
  if (findings.length > 0) throw new OptionsError(findings);
  const crds = objects.map(({ manifest }) => manifest).filter((manifest) => isKind(manifest, CRD));
  if (paths.length > 0 && crds.length === 0) throw new UmbrellaError(`--crds: there is no CRD in ${paths.join(', ')}`);
  return crds;
}

function kubernetesVersion(text: string): string {
  if (new RegExp(KUBERNETES_VERSION).test(text)) return text;
  throw new InvalidArgumentError('Give a version from 1.28 on, such as 1.31.');
}

function loadSchemas({ openapi, kubernetesVersion }: Options, io: Io): KubernetesSchemas {
  if (openapi === undefined) return packagedSchemas(kubernetesVersion);
  const text = readText(resolve(io.cwd, openapi), { name: openapi });
  try {
    const schemas = openApiSchemas(JSON.parse(text));
    if (schemas) return schemas;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new UmbrellaError(
    `--openapi: ${openapi} is not a cluster's OpenAPI document\n  Save the output of \`kubectl get --raw /openapi/v2\`.`,
  );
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
      .option('--all', 'list every repeat of a finding in the text output')
      .addOption(
        new Option('--kubernetes-version <version>', "your cluster's version, such as 1.31 (default: any from 1.28 on)")
          .argParser(kubernetesVersion)
          .conflicts('openapi'),
      )
      .option('--openapi <file>', "your cluster's own schemas, from kubectl get --raw /openapi/v2")
      .option('--crds <path>', 'more CRDs to validate against, not checked themselves (repeatable)', repeated)
      .option(
        '--checks <file>',
        'a module whose default export is a check of your own, or a list (repeatable)',
        repeated,
      );
  },
  examples: [
    ['umbrella check policies/', 'every manifest below a folder'],
    [
      'umbrella check . --kubernetes-version 1.31',
      'a repository, with each Kustomize root built and checked by itself',
    ],
    ['helm template kuadrant ./chart | umbrella check -', 'what a chart renders'],
    ['umbrella check dist --output sarif > umbrella.sarif', 'a report for code scanning'],
  ],

  async run(paths, options, io) {
    const checks = (options.checks ?? []).flatMap((file) => loadChecks(file, io));
    const crds = await loadCrds(options.crds ?? [], io);
    const kubernetes = loadSchemas(options, io);
    const input = await readSets(paths, io);
    const { bundleFiles, skipped, templates, sawList } = input.files;
    const objects = input.sets.reduce((sum, set) => sum + set.objects.length, 0);
    const run = checkSets(input, { checks, crds, kubernetes, version: options.kuadrant });
    const findings = [...input.findings, ...run.findings];
    if (templates.size > 0) io.stderr.write(templateNote(templates));
    if (skipped.size > 0) {
      const names = [...skipped].slice(0, 5).join(', ') + (skipped.size > 5 ? ` and ${skipped.size - 5} more` : '');
      io.stderr.write(`note: passed over what is not manifests: ${names}\n`);
    }
    // A program that failed earlier in the pipe must not come out as a pass.
    if (objects + bundleFiles.length + input.findings.length === 0 && !sawList) {
      const where = paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
      throw new UmbrellaError(
        `there is no Kubernetes object in ${where}\n  Pass manifests, a Kustomize folder, or what a Helm chart renders.`,
      );
    }

    const { name, version } = packageInfo();
    await printAll(io, [
      REPORTS[options.output]({ ...run, findings, objects, all: options.all, tool: { name, version } }),
    ]);
    const errors = count(findings, 'error');
    const totals = [counted(errors, 'error'), counted(count(findings, 'warning'), 'warning')];
    if (run.exempted.length > 0) totals.push(`${run.exempted.length} exempted`);
    const apart = input.sets.length > 1 ? ` in ${input.sets.length} sets` : '';
    io.stderr.write(`Checked ${counted(objects, 'object')}${apart}: ${totals.join(', ')}.\n`);
    return errors > 0 ? 1 : 0;
  },
};
