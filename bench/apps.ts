/** Copies of the built package, and an app to run with them. */
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { bin, name } from '../package.json';
import { ROOT, saved } from './part';

export const APP = `import { App } from 'cdk8s';
import { KuadrantStack } from 'cdk8s-umbrella';

const app: App = new App();
new KuadrantStack(app, 'kuadrant');
app.synth();
`;

/** Installs a copy of the built package in a folder, with links to all other packages. Returns the copy's folder. */
export function installCopy(folder: string): string {
  const modules = join(folder, 'node_modules');
  mkdirSync(modules, { recursive: true });
  for (const entry of readdirSync(join(ROOT, 'node_modules'))) {
    if (entry !== name) symlinkSync(join(ROOT, 'node_modules', entry), join(modules, entry));
  }
  for (const entry of ['lib', 'package.json'])
    cpSync(join(ROOT, entry), join(modules, name, entry), { recursive: true });
  return join(modules, name);
}

/** The command line of a copy's command. */
export const commandOf = (copy: string): string[] => [process.execPath, join(copy, bin.umbrella)];

/** A project as `umbrella init --typescript` and `npm install` leave it, and its own command. */
export function appProject(cwd: string): { readonly cwd: string; readonly command: readonly string[] } {
  const command = commandOf(installCopy(cwd));
  saved(cwd, 'main.ts', APP);
  saved(cwd, 'package.json', '{ "private": true }\n');
  saved(cwd, 'cdk8s.yaml', 'language: typescript\napp: npx tsx main.ts\n');
  return { cwd, command };
}
