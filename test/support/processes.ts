import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface RunResult {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunOptions {
  readonly input?: string;
  readonly cwd?: string;
  readonly env?: Record<string, string>;
  /** Return the result of a failed run instead of throwing. */
  readonly allowFailure?: boolean;
}

/** Runs a program without blocking the event loop, on which the fake kubelet lives. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: options.cwd, env: { ...process.env, ...options.env } });
    let [stdout, stderr] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
    child.stdin.on('error', () => undefined).end(options.input);
    child.on('error', reject).on('close', (code) => {
      if (code === 0 || options.allowFailure) resolve({ status: code ?? -1, stdout, stderr });
      else reject(new Error(`${program} ${args.join(' ')} exited with ${code}:\n${stderr}${stdout.slice(-2000)}`));
    });
  });
}

/** Repeats a probe until it returns something truthy. A probe that throws is tried again. */
export async function eventually<T>(what: string, probe: () => T | Promise<T>, timeout = 180_000) {
  const deadline = Date.now() + timeout;
  let cause: unknown;
  for (let pause = 25; Date.now() < deadline; pause = Math.min(pause * 1.5, 500)) {
    try {
      const result = await probe();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    await sleep(pause);
  }
  throw new Error(`Timed out waiting for ${what}.${cause ? ` Last error: ${String(cause)}` : ''}`);
}

/** An unused loopback port below the ephemeral range, so that no outgoing connection takes it first. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = 20_000 + Math.floor(Math.random() * 12_000);
    const free = await new Promise((resolve) => {
      const server = createServer().on('error', () => resolve(false));
      server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
    });
    if (free) return port;
  }
}

/** Long-running programs that end, with their folder, when the test process does, even if it is killed. */
export class Daemons {
  private readonly children = new Map<string, ChildProcess>();
  private readonly watchdog: ChildProcess;

  constructor(private readonly dir: string) {
    // Each line on its input lists the living ids. The input closes when this process ends, however it ends.
    const script = 'while read -r line; do ids=$line; done; [ -z "$ids" ] || kill -9 $ids; sleep 1; rm -rf "$0"';
    this.watchdog = spawn('sh', ['-c', script, dir], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    this.watchdog.stdin?.on('error', () => undefined);
    this.watchdog.unref();
  }

  start(program: string, args: readonly string[], env?: Record<string, string>): void {
    const log = openSync(this.logFile(program), 'a');
    const child = spawn(program, args, { stdio: ['ignore', log, log], env: { ...process.env, ...env } });
    closeSync(log);
    const forget = () => {
      this.children.delete(program);
      this.report();
    };
    this.children.set(program, child.on('exit', forget).on('error', forget));
    this.report();
  }

  running(program: string): boolean {
    return this.children.has(program);
  }

  log(program: string): string {
    return readFileSync(this.logFile(program), 'utf8');
  }

  async kill(program: string): Promise<void> {
    this.children.get(program)?.kill('SIGKILL');
    while (this.running(program)) await sleep(20);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.children.keys()].map((program) => this.kill(program)));
    this.watchdog.stdin?.end();
  }

  private logFile(program: string): string {
    return join(this.dir, `${program.split('/').at(-1)}.log`);
  }

  private report(): void {
    this.watchdog.stdin?.write(`${[...this.children.values()].map((child) => child.pid ?? '').join(' ')}\n`);
  }
}
