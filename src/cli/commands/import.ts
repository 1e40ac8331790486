import { join, relative, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Option } from 'commander';
import { textsAt } from '../../components/base/files';
import { UmbrellaError } from '../../core/finding';
import { DEFAULT_VERSION, VERSIONS } from '../../core/releases';
import { type Imported, importStack, notesText } from '../../import';
import { readCluster } from '../../import/from-cluster';
import { readFiles } from '../../import/from-files';
import type { Input } from '../../import/input';
import { asStackFile, MANIFESTS } from '../../import/stack-file';
import { decodeText } from '../../readers/text';
import { dnsLabel, duration, notEmpty, openCluster } from '../cluster';
import { APP_FILE, type CommandDefinition, STACK_FILES } from '../command';
import { appProject, TEST_FILE } from '../init/app';
import { ProjectFolder } from '../init/folder';
import type { Project } from '../init/settings';
import { counted, type Io } from '../io';

interface Options {
  readonly out: string;
  readonly fromCluster?: boolean;
  readonly typescript?: boolean;
  readonly dependency?: string;
  readonly namespace?: string;
  readonly kuadrant?: string;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly timeout: number;
}

const STDIN = '<stdin>';
const NOTES_FILE = 'IMPORT-NOTES.md';
/** Of each sort of note, the terminal shows this many. */
const MOST_SHOWN = 10;

const TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findings } from 'cdk8s-umbrella/testing';
import { app } from '../main.js';

test('the checks find no error', () => {
  const errors = findings(app).filter(({ severity }) => severity === 'error');
  assert.deepEqual(errors, []);
});
`;

export const command: CommandDefinition<Options> = {
  configure(command) {
    command
      .description(
        'Write the stack that gives an existing install, with its policies, gateways and routes. It only reads, ' +
          'never overwrites a file, and never writes the value of a Secret.',
      )
      .argument('[PATH...]', 'files, folders or Kustomize folders, or - for standard input')
      .requiredOption('-o, --out <DIR>', 'where to write the stack', notEmpty)
      .option('--from-cluster', 'read a cluster, in place of files')
      .option('--typescript', 'write a cdk8s app with its package.json, in place of a stack file')
      .option('--dependency <SPEC>', "the app's cdk8s-umbrella, as for init")
      .addOption(
        new Option('-n, --namespace <NAME>', "where objects that state no namespace go (default: the stack's)")
          .argParser(dnsLabel)
          .conflicts('fromCluster'),
      )
      .addOption(
        new Option(
          '--kuadrant <VERSION>',
          `the release, where the input does not tell (default: ${DEFAULT_VERSION})`,
        ).choices(VERSIONS),
      )
      .option('--kubeconfig <FILE>', 'the kubeconfig (default: $KUBECONFIG, or ~/.kube/config)', notEmpty)
      .option('--context <NAME>', 'its context (default: the current one)', notEmpty)
      .addOption(
        new Option('--timeout <DURATION>', 'how long to wait for the cluster')
          .argParser(duration)
          .default(300_000, '5m'),
      );
  },

  examples: [
    ['umbrella import --from-cluster --out platform', "Write the current cluster's stack to platform/"],
    ['umbrella import overlays/prod --out prod', 'Write the stack of a Kustomize overlay'],
    ['umbrella import policies/ --typescript --out app', 'Write a TypeScript app'],
  ],

  async run(paths, options, io) {
    refuseContradictions(paths, options);
    const folder = new ProjectFolder(options.out, io);
    const app = options.typescript
      ? (require('../../import/typescript') as typeof import('../../import/typescript'))
      : undefined;
    // A file of the user's in the place of one of these would become a part of the stack, or be taken for one.
    folder.refuseExisting([...STACK_FILES, APP_FILE, NOTES_FILE, app?.NAMESPACES ?? MANIFESTS], 'Name another folder.');

    const input = await (options.fromCluster ? fromCluster(options, io) : fromFiles(paths, options, io));
    const imported = importStack(input, options.kuadrant);
    const { files, next } = app ? await appFiles(app, imported, folder, options) : stackFiles(imported);
    const notes: Project['files'] =
      imported.notes.length > 0 ? [[NOTES_FILE, `# Notes from the import\n\n${notesText(imported.notes)}`]] : [];
    const kept = folder.write([...notes, ...files]);

    if (notes.length > 0) {
      io.stderr.write(
        `${notesText(imported.notes, MOST_SHOWN)}\nThese notes are in ${join(options.out, NOTES_FILE)}.\n`,
      );
    }
    for (const name of kept) io.stdout.write(`Kept your ${join(options.out, name)}\n`);
    const source = join(options.out, app ? APP_FILE : STACK_FILES[0]);
    io.stdout.write(`Wrote ${source}, with ${counted(imported.objects.length, 'object')} of your own\n`);
    folder.showNext([...next, ...(options.fromCluster ? [`${app ? 'npx ' : ''}umbrella migrate --dry-run`] : [])]);
    return 0;
  },
};

function refuseContradictions(paths: readonly string[], options: Options): void {
  const { fromCluster = false, kubeconfig, context, typescript, dependency, out } = options;
  if (fromCluster === paths.length > 0 || paths.includes('')) {
    throw new UmbrellaError('import reads either files or a cluster\n  Give one or more paths, or --from-cluster.');
  }
  if (!fromCluster && (kubeconfig ?? context)) {
    throw new UmbrellaError('--kubeconfig and --context are for a cluster\n  Give --from-cluster, or leave them out.');
  }
  if (dependency !== undefined && !typescript) {
    throw new UmbrellaError('--dependency is for an app\n  Add --typescript, or leave it out.');
  }
  if (out === '-') throw new UmbrellaError('an import is a tree of files, not one stream\n  Give --out DIR.');
}

async function fromFiles(paths: readonly string[], { namespace }: Options, io: Io): Promise<Input> {
  const piped = paths.includes('-') ? [{ file: STDIN, text: decodeText(await buffer(io.stdin), STDIN) }] : [];
  const files = paths.filter((path) => path !== '-').map((path) => relative('.', resolve(io.cwd, path)) || '.');
  return readFiles([...piped, ...files.flatMap((path) => [...textsAt(path)])], namespace);
}

async function fromCluster(options: Options, io: Io): Promise<Input> {
  const { cluster, close } = openCluster({ ...options, concurrency: 8 }, io);
  return readCluster(cluster).finally(close);
}

/** The source comes last, so that a run which is cut short leaves no stack that lacks some of its objects. */
function stackFiles(imported: Imported): Project {
  const { source, files } = asStackFile(imported);
  return { files: [...files, [STACK_FILES[0], source]], next: ['umbrella synth'] };
}

async function appFiles(
  { asApp, STYLE }: typeof import('../../import/typescript'),
  imported: Imported,
  folder: ProjectFolder,
  { dependency }: Options,
): Promise<Project> {
  const { files: scaffold, next, ending } = appProject(folder.root, folder.exists, dependency);
  const { source, files } = await asApp(imported, ending);
  const settings = scaffold.filter(([name]) => name !== APP_FILE && name !== TEST_FILE);
  // An existing project has its own style, under one of many names.
  const style: Project['files'] = folder.exists('package.json')
    ? []
    : [['.prettierrc', `${JSON.stringify(STYLE, null, 2)}\n`]];
  return { files: [...settings, ...style, [TEST_FILE, TEST], ...files, [APP_FILE, source]], next };
}
