import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

/** A repository, as `owner/name`, at one commit. */
export interface Pin {
  readonly repository: string;
  /** In full, since a server hands out a commit only by its whole id. */
  readonly commit: string;
}

/** Runs a program and returns what it prints. */
export function output(program: string, ...args: string[]): string {
  // A git hook sets the first three, which would turn git on the project's own repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...env } = process.env;
  try {
    return execFileSync(program, args, {
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 1 << 28,
      env: { ...env, GIT_TERMINAL_PROMPT: '0' },
    });
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw missing ? new Error(`${program} is not on PATH. CONTRIBUTING.md says how to install it.`) : error;
  }
}

/** Work trees of pinned commits, which hold only the files that were asked for. */
export class Checkouts {
  /** @param host what comes before `owner/name` in a repository's URL. */
  constructor(
    private readonly host: string,
    private readonly folder: string,
  ) {}

  /** Gets these files or folders, and returns the root of the work tree. */
  get({ repository, commit }: Pin, ...paths: string[]): string {
    const root = join(this.folder, commit);
    const git = (...args: string[]) => output('git', '-C', root, '-c', 'core.autocrlf=false', ...args);
    if (!existsSync(root)) {
      mkdirSync(root, { recursive: true });
      git('init', '--quiet');
      git('remote', 'add', 'origin', `${this.host}/${repository}`);
      git('fetch', '--quiet', '--depth=1', '--filter=blob:none', 'origin', commit);
      git('sparse-checkout', 'set', '--no-cone', '!/*');
    }
    git('sparse-checkout', 'add', ...paths.map((path) => `/${path}`));
    git('checkout', '--quiet', '--detach', commit);
    const missing = paths.filter((path) => !existsSync(join(root, path)));
    if (missing.length > 0) throw new Error(`${repository} has no ${missing.join(', ')} at ${commit}.`);
    return root;
  }
}
