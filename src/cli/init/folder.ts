import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import { fileErrorText } from '../../readers/text';
import type { Io } from '../io';
import type { Project } from './settings';

/** The folder that `init` or `import` writes a project into. No file in it is ever overwritten. */
export class ProjectFolder {
  readonly root: string;

  /** @param dir as the user gave it */
  constructor(
    private readonly dir: string,
    private readonly io: Io,
  ) {
    this.root = resolve(io.cwd, dir);
  }

  /** A link counts, even if it leads nowhere. */
  readonly exists = (name: string): boolean =>
    this.#explained(() => lstatSync(join(this.root, name), { throwIfNoEntry: false }) !== undefined);

  refuseExisting(names: readonly string[], remedy: string): void {
    const taken = names.find(this.exists);
    if (taken) throw new UmbrellaError(`${join(this.dir, taken)} already exists\n  ${remedy}`);
  }

  /** Writes the files that do not exist, in order, and returns the names of those that do. */
  write(files: Project['files']): string[] {
    const kept = files.map(([name]) => name).filter(this.exists);
    this.#explained(() => {
      for (const [name, content] of files.filter(([name]) => !kept.includes(name))) {
        mkdirSync(dirname(join(this.root, name)), { recursive: true });
        writeFileSync(join(this.root, name), content, { flag: 'wx' });
      }
    });
    return kept;
  }

  showNext(commands: readonly string[]): void {
    const { dir, io } = this;
    const enter = this.root === io.cwd ? [] : [`cd ${/^[\w./-]+$/.test(dir) ? dir : JSON.stringify(dir)}`];
    io.stdout.write(`\nNext:\n${[...enter, ...commands].map((step) => `  ${step}\n`).join('')}`);
  }

  #explained<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
      throw new UmbrellaError(`${this.dir}: cannot be written: ${fileErrorText(error)}`);
    }
  }
}
