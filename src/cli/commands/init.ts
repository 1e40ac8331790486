import { join } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import { APP_FILE, type CommandDefinition, STACK_FILES } from '../command';
import { appProject } from '../init/app';
import { ProjectFolder } from '../init/folder';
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
    const folder = new ProjectFolder(dir, io);
    // A second source in one folder would hide the first, or be hidden by it.
    folder.refuseExisting([...STACK_FILES, APP_FILE], 'Edit it, or name another folder.');
    const { files, next } = typescript
      ? appProject(folder.root, folder.exists, dependency)
      : stackFileProject(folder.root);
    const kept = folder.write(files);
    for (const [name] of files) io.stdout.write(`${kept.includes(name) ? 'Kept your' : 'Wrote'} ${join(dir, name)}\n`);
    folder.showNext(next);
    return 0;
  },
};
