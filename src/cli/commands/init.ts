import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import { fileErrorText } from '../../readers/text';
import { APP_FILE, type CommandDefinition, STACK_FILES } from '../command';
import { appProject } from '../init/app';
import { stackFileProject } from '../init/stack-file';

interface Options {
  readonly typescript?: boolean;
  readonly dependency?: string;
}

export const command: CommandDefinition<Options> = {
  configure(init) {
    init
      .description('Start a stack: write umbrella.yaml, or a TypeScript app. No file is ever overwritten.')
      .argument('[DIR]', 'where to write it (default: here)')
      .option('--typescript', 'write a cdk8s app with its package.json, in place of a stack file')
      .option(
        '--dependency <SPEC>',
        "the app's cdk8s-umbrella, such as a Git URL (default: a copy of this one, in vendor/)",
      );
  },

  examples: [
    ['umbrella init', 'Write umbrella.yaml here'],
    ['umbrella init platform --typescript', 'Write a TypeScript app in platform/'],
  ],

  async run([dir = '.'], { typescript, dependency }, io) {
    if (dependency !== undefined && !typescript) {
      throw new UmbrellaError('--dependency is for an app\n  Add --typescript, or leave it out.');
    }
    const root = resolve(io.cwd, dir);
    try {
      const exists = (name: string): boolean => lstatSync(join(root, name), { throwIfNoEntry: false }) !== undefined;
      // A second source in one folder would hide the first, or be hidden by it.
      const taken = [...STACK_FILES, APP_FILE].find(exists);
      if (taken) throw new UmbrellaError(`${join(dir, taken)} already exists\n  Edit it, or name another folder.`);

      const { files, next } = typescript ? appProject(root, exists, dependency) : stackFileProject(root);
      for (const [name, content] of files) {
        const isKept = exists(name);
        if (!isKept) {
          mkdirSync(dirname(join(root, name)), { recursive: true });
          writeFileSync(join(root, name), content, { flag: 'wx' });
        }
        io.stdout.write(`${isKept ? 'Kept your' : 'Wrote'} ${join(dir, name)}\n`);
      }
      const steps = root === io.cwd ? next : [`cd ${/^[\w./-]+$/.test(dir) ? dir : JSON.stringify(dir)}`, ...next];
      io.stdout.write(`\nNext:\n${steps.map((step) => `  ${step}\n`).join('')}`);
      return 0;
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
      throw new UmbrellaError(`${dir}: cannot be written: ${fileErrorText(error)}`);
    }
  },
};
