import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { run } from '../../src/cli/run';
import { ROOT } from './needs';

export interface Outcome {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface CallOptions {
  /** @default a new, empty folder */
  readonly cwd?: string;
  readonly stdin?: string | Buffer;
  /** Added to this process's environment. */
  readonly env?: Record<string, string | undefined>;
}

/** Runs the command in this process. Jest has its own module loader, so an app as SOURCE needs `spawnUmbrella`. */
export async function umbrella(argv: readonly string[], options: CallOptions = {}): Promise<Outcome> {
  const printed = { stdout: '', stderr: '' };
  const sink = (name: keyof typeof printed) =>
    new Writable({
      decodeStrings: false,
      write(chunk, _encoding, done) {
        printed[name] += chunk;
        done();
      },
    });
  const status = await run(argv, {
    stdin: Readable.from([Buffer.from(options.stdin ?? '')]),
    stdout: sink('stdout'),
    stderr: sink('stderr'),
    cwd: options.cwd ?? scratch(),
    env: { ...process.env, ...options.env },
  });
  return { status, ...printed };
}

/** What follows `node` to run the command from source. */
export const UMBRELLA_ARGS = ['--require', require.resolve('tsx/cjs'), join(ROOT, 'src/cli/main.ts')];

/** Runs the command from source, in a process of its own. */
export function spawnUmbrella(argv: readonly string[], options: CallOptions = {}): Outcome {
  const { status, stdout, stderr } = spawnSync(process.execPath, [...UMBRELLA_ARGS, ...argv], {
    cwd: options.cwd ?? scratch(),
    input: options.stdin,
    env: { ...process.env, ...options.env },
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  return { status: status ?? -1, stdout, stderr };
}

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A new folder with these files, removed after the test file. */
export function scratch(files: Record<string, string | Buffer> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'umbrella-')));
  folders.push(folder);
  writeTree(folder, files);
  return folder;
}

export function writeTree(folder: string, files: Record<string, string | Buffer>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Every file below a folder, by relative path, in sorted order. */
export function readTree(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
}
