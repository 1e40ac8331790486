import { copyFileSync, mkdirSync, renameSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, sep } from 'node:path';
import { StagingFolder } from './staging';

/** One file to add, replace or remove. */
export interface Step {
  readonly path: string;
  readonly exists: boolean;
  /** Where its new text waits. */
  readonly staged?: string;
}

const READ_ONLY = ['EACCES', 'EPERM', 'EROFS'];

/** Moves of files that can be taken back, in a folder that no other run writes to meanwhile. */
export class Transaction {
  private staging?: StagingFolder;
  /** Why the folder cannot be written to. That is no fault in a run that has nothing to change. */
  private denied?: unknown;
  private count = 0;
  private readonly folders = new Set<string>();
  private readonly undoSteps: (() => void)[] = [];

  constructor(private readonly root: string) {}

  begin(onWait: () => void): void {
    try {
      this.makeFolder(this.root);
      const staging = (this.staging = StagingFolder.acquire(this.root, onWait));
      this.undoSteps.push(() => staging.release());
    } catch (error) {
      if (!READ_ONLY.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      this.denied = error;
    }
  }

  /** Passes the items on, and keeps the lock alive however long they take to produce. */
  *renewing<T>(items: Iterable<T>): Generator<T> {
    for (const item of items) {
      this.staging?.renew();
      yield item;
    }
  }

  stage(text: string): string {
    const file = this.scratchFile();
    writeFileSync(file, text);
    return file;
  }

  apply({ path, exists, staged }: Step): void {
    const target = join(this.root, path);
    if (exists) this.move(target, this.scratchFile());
    if (!staged) return;
    this.makeFolder(dirname(target));
    this.move(staged, target);
  }

  /** As `apply`, for a file that must not be missing even for a moment. */
  replace(step: Step): void {
    if (!step.exists || !step.staged) return this.apply(step);
    const [target, backup] = [join(this.root, step.path), this.scratchFile()];
    copyFileSync(target, backup);
    renameSync(step.staged, target);
    this.undoSteps.push(() => renameSync(backup, target));
  }

  removeEmptyParents(path: string): void {
    for (let parent = posix.dirname(path); parent !== '.'; parent = posix.dirname(parent)) {
      const folder = join(this.root, parent);
      if (removeIfEmpty(folder)) this.undoSteps.push(() => mkdirSync(folder));
    }
  }

  finish(): void {
    this.undoSteps.length = 0;
    this.staging?.release();
  }

  undo(): void {
    for (const step of this.undoSteps.reverse()) step();
  }

  /** It has no extension, so that no tool takes a leftover for a manifest. */
  private scratchFile(): string {
    if (!this.staging) throw this.denied;
    this.staging.renew();
    return `${this.staging.path}${sep}${this.count++}`;
  }

  private makeFolder(path: string): void {
    if (this.folders.has(path)) return;
    this.folders.add(path);
    const first = mkdirSync(path, { recursive: true });
    if (!first) return;
    this.undoSteps.push(() => {
      for (let made = path; made.length >= first.length && removeIfEmpty(made);) made = dirname(made);
    });
  }

  private move(from: string, to: string): void {
    renameSync(from, to);
    this.undoSteps.push(() => renameSync(to, from));
  }
}

function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}
