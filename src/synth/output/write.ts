import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import { fileProblem } from '../../readers/text';
import type { OutputFile } from '../formats';
import { Folder, type Review } from './folder';
import { RECORD, recordText } from './record';

/** What became of the output folder. Paths are relative to it. */
export interface WrittenFiles {
  /** Every file of the output. */
  readonly files: readonly string[];
  /** Those that were new or had changed. No other was touched. */
  readonly written: readonly string[];
  /** Files of an earlier run that are no longer part of the output. */
  readonly removed: readonly string[];
}

const STAGING = '.umbrella-staging-';

interface Step {
  readonly path: string;
  readonly exists: boolean;
  /** Where its new text waits. */
  readonly staged?: string;
}

/**
 * Makes a folder hold these files, or leaves it as it was. Everything is first written beside it, then moved in.
 * @param name what messages call the folder.
 */
export function writeFolder(root: string, files: Iterable<OutputFile>, name = root, review?: Review): WrittenFiles {
  return explained(name, 'written', () => {
    const folder = new Folder(root, name);
    const transaction = new Transaction(root);
    try {
      const steps: Step[] = [];
      for (const { path, before, after } of folder.changes(files)) {
        if (folder.owned.size > 0) review?.see({ path, before, after });
        steps.push({
          path,
          exists: before !== undefined,
          staged: after === undefined ? after : transaction.stage(after),
        });
      }
      review?.conclude(folder.wanted);
      const record = steps.at(-1)?.path === RECORD ? steps.pop() : undefined;
      const removed = steps.filter(({ staged }) => !staged);
      const written = steps.filter(({ staged }) => staged);
      // Should the process be killed half way, the next run still knows every file as its own.
      if (record) transaction.apply({ ...record, staged: transaction.stage(recordText(union(folder))) });
      for (const step of [...removed, ...written]) transaction.apply(step);
      if (record) transaction.apply({ ...record, exists: true });

      transaction.finish();
      for (const { path } of removed) removeEmptyParents(root, path);
      const pathsOf = (some: Step[]): string[] => some.map(({ path }) => path);
      return { files: [...folder.wanted], written: pathsOf(written), removed: pathsOf(removed) };
    } catch (error) {
      transaction.undo();
      throw error;
    }
  });
}

function union({ owned, wanted }: Folder): Set<string> {
  return new Set([...owned, ...wanted]);
}

/** Turns an error of the file system into one for the user. */
export function explained<T>(name: string, verb: 'read' | 'written', action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException | undefined)?.syscall) throw error;
    throw new UmbrellaError(`${name}: cannot be ${verb}: ${fileProblem(error)}\n  Nothing in it was changed.`);
  }
}

/** Moves of files that can be taken back. */
class Transaction {
  private staging?: string;
  private count = 0;
  private readonly folders = new Set<string>();
  private readonly undoSteps: (() => void)[] = [];

  constructor(private readonly root: string) {}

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

  finish(): void {
    this.undoSteps.length = 0;
    // This run's, and any that a killed run left.
    for (const entry of readdirSync(this.root)) {
      if (entry.startsWith(STAGING)) rmSync(join(this.root, entry), { recursive: true, force: true });
    }
  }

  undo(): void {
    for (const step of this.undoSteps.reverse()) step();
  }

  /** It has no extension, so that no tool takes a leftover for a manifest. */
  private scratchFile(): string {
    if (!this.staging) {
      this.makeFolder(this.root);
      const staging = (this.staging = mkdtempSync(join(this.root, STAGING)));
      this.undoSteps.push(() => rmSync(staging, { recursive: true, force: true }));
    }
    return join(this.staging, String(this.count++));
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

function removeEmptyParents(root: string, path: string): void {
  let parent = posix.dirname(path);
  while (parent !== '.' && removeIfEmpty(join(root, parent))) parent = posix.dirname(parent);
}

function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}
