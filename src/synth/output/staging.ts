import { existsSync, mkdirSync, mkdtempSync, readdirSync, readlinkSync, rmSync, statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import { sha256 } from '../../core/sha256';

const PREFIX = '.umbrella-staging-';
const OWNER = /^\.umbrella-staging-([0-9a-f]{8})-(\d+)-/;
/** A run that has shown no sign of life for this long, in milliseconds, is taken for dead. */
const ABANDONED_AFTER = 60_000;
const HEARTBEAT = 1000;
const POLL = 25;

/**
 * A run's staging folder inside the output folder, which is also its lock on it. A run makes its own and then looks
 * for others, so of two runs at least one sees the other. A lock file that names no process would make the run after
 * a kill wait, and one that is renewed by a timer would expire, since synthesis never yields to the event loop.
 */
export class StagingFolder {
  private renewed = Date.now();

  private constructor(readonly path: string) {}

  /** Waits until no other run is writing to `root`, and clears what killed runs left there. */
  static acquire(root: string, onWait: () => void): StagingFolder {
    let own: StagingFolder | undefined;
    for (let attempt = 0; ; attempt++) {
      own ??= StagingFolder.create(root);
      const name = basename(own.path);
      const rivals = readdirSync(root).filter((it) => it.startsWith(PREFIX) && it !== name && !clearIfDead(root, it));
      if (rivals.length === 0) return own;
      if (attempt === 0) onWait();
      // Two runs that see each other must not both wait with their folders in place.
      if (rivals.some((rival) => rival < name)) own = void own.release();
      else own.renew();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL);
    }
  }

  private static create(root: string): StagingFolder {
    // A run that fails removes the output folder again if it made it.
    mkdirSync(root, { recursive: true });
    return new StagingFolder(mkdtempSync(join(root, `${PREFIX}${machine()}-${process.pid}-`)));
  }

  /** Shows runs that cannot see this process that it is still at work. */
  renew(): void {
    if (Date.now() - this.renewed < HEARTBEAT) return;
    if (!existsSync(this.path)) {
      throw new UmbrellaError(
        'This run stood still for so long that another took over its output folder.\n  Run it again.',
      );
    }
    this.renewed = Date.now();
    utimesSync(this.path, new Date(), new Date());
  }

  release(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}

/** Names the space in which a process id means something. Containers may share a host name and a volume. */
function machine(): string {
  const pids = '/proc/self/ns/pid';
  const space = `${hostname()} ${existsSync(pids) ? readlinkSync(pids) : ''}`;
  return sha256(space).slice(0, 8);
}

function clearIfDead(root: string, name: string): boolean {
  const [, owner, pid] = OWNER.exec(name) ?? [];
  const touched = statSync(join(root, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isDead =
    owner === undefined ||
    Math.abs(Date.now() - touched) > ABANDONED_AFTER ||
    (owner === machine() && !isRunning(Number(pid)));
  if (isDead) rmSync(join(root, name), { recursive: true, force: true });
  return isDead;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
