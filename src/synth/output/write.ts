import { UmbrellaError } from '../../core/finding';
import { fileErrorText } from '../../readers/text';
import type { OutputFile } from '../writer';
import { Folder, folderExists, type Review } from './folder';
import { RECORD, recordText } from './record';
import { type Step, Transaction } from './transaction';

/** What became of the output folder. Paths are relative to it. */
export interface WrittenFiles {
  /** Every file of the output. */
  readonly files: readonly string[];
  /** Those that were new or had changed. No other was touched. */
  readonly written: readonly string[];
  /** Files of an earlier run that are no longer part of the output. */
  readonly removed: readonly string[];
}

/** How `writeFolder` goes about it. */
export interface WriteOptions {
  /** What messages call the folder. @default its path */
  readonly name?: string;
  /** They see only a folder that holds an earlier output. */
  readonly reviews?: readonly (Review | undefined)[];
  /** Called when another run is writing to the folder, and this one starts to wait for it. */
  readonly onWait?: () => void;
}

/** Makes a folder hold these files, or leaves it as it was. Everything is first written beside it, then moved in. */
export function writeFolder(root: string, files: Iterable<OutputFile>, options: WriteOptions = {}): WrittenFiles {
  const { name = root, onWait = () => undefined } = options;
  return explained(name, 'written', () => {
    folderExists(root, name);
    const transaction = new Transaction(root);
    try {
      transaction.begin(onWait);
      const folder = new Folder(root, name);
      const reviews = folder.owned.size > 0 ? (options.reviews ?? []).filter((it) => it !== undefined) : [];
      for (const review of reviews) review.start?.(folder.owned);
      const steps: Step[] = [];
      for (const { path, before, after } of folder.changes(transaction.renewing(files))) {
        for (const review of reviews) review.see({ path, before, after });
        steps.push({
          path,
          exists: before !== undefined,
          staged: after === undefined ? after : transaction.stage(after),
        });
      }
      for (const review of reviews) review.conclude(folder.wanted);
      const record = steps.at(-1)?.path === RECORD ? steps.pop() : undefined;
      const removed = steps.filter(({ staged }) => !staged);
      const written = steps.filter(({ staged }) => staged);
      // Should the process be killed half way, the next run still knows every file as its own.
      if (record) transaction.replace({ ...record, staged: transaction.stage(recordText(union(folder))) });
      for (const step of [...removed, ...written]) transaction.apply(step);
      for (const path of folder.abandoned()) transaction.removeEmptyParents(path);
      if (record) transaction.replace({ ...record, exists: true });

      transaction.finish();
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
    throw new UmbrellaError(`${name}: cannot be ${verb}: ${fileErrorText(error)}\n  Nothing in it was changed.`);
  }
}
