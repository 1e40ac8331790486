import { join } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import { APP_FILE, type CommandDefinition, STACK_FILES } from '../command';
import { API_FILE } from '../init/api-manifests';
import { appProject } from '../init/app';
import { ProjectFolder } from '../init/folder';
import { gatewayNamed, GATEWAYS } from '../init/gateway';
import { stackFileProject } from '../init/stack-file';

interface Options {
  readonly typescript?: boolean;
  readonly dependency?: string;
  readonly gateway?: string;
}

export const command: CommandDefinition<Options> = {
  configure(init) {
    init
      .description('Start a stack: write umbrella.yaml, or a TypeScript app. No file is ever overwritten.')
      .argument('[DIR]', 'where to write it (default: here)')
      .option('--typescript', 'write a cdk8s app with its package.json, in place of a stack file')
      .option('--gateway <NAME>', `add ${GATEWAYS.join(' or ')}, what Kuadrant needs beside it, and a protected route`)
      .option(
        '--dependency <SPEC>',
        "the app's cdk8s-umbrella, such as a Git URL (default: a copy of this one, in vendor/)",
      );
  },

  examples: [
    ['umbrella init', 'Write umbrella.yaml here'],
    ['umbrella init platform --typescript', 'Write a TypeScript app in platform/'],
    ['umbrella init --gateway envoy-gateway', 'Write a whole stack for an empty cluster'],
  ],

  async run([dir = '.'], { typescript, dependency, gateway: name }, io) {
    if (dependency !== undefined && !typescript) {
      throw new UmbrellaError('--dependency is for an app\n  Add --typescript, or leave it out.');
    }
    const gateway = name === undefined ? undefined : gatewayNamed(name);
    const folder = new ProjectFolder(dir, io);
    // A second source in one folder would hide the first, or be hidden by it.
    folder.refuseExisting([...STACK_FILES, APP_FILE], 'Edit it, or name another folder.');
    // The stack would include it, and have no gateway.
    if (gateway && !typescript) folder.refuseExisting([API_FILE], 'Rename it, or name another folder.');
    const { files, next } = typescript
      ? appProject(folder.root, folder.exists, dependency, gateway)
      : stackFileProject(folder.root, gateway);
    const kept = folder.write(files);
    for (const [name] of files) io.stdout.write(`${kept.includes(name) ? 'Kept your' : 'Wrote'} ${join(dir, name)}\n`);
    folder.showNext(next);
    return 0;
  },
};
