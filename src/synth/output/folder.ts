import { lstatSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Finding, UmbrellaError } from '../../core/finding';
import type { OutputFile } from '../writer';
import { isSafePath, parseRecord, RECORD, recordText } from './record';

/** A file that is not as it should be. */
export interface Change {
  readonly path: string;
  /** Absent when the file is new. */
  readonly before?: string;
  /** Absent when the file is stale. */
  readonly after?: string;
}

/** Judges the step from an earlier output to this one, which a writer cannot see. It never alters what is written. */
export interface Review {
  /** Called first, with every path of the earlier output. */
  start?(earlier: ReadonlySet<string>): void;
  see(change: Change): void;
  /** Called with every path of the new output, before the folder is touched. Throw an `UmbrellaError` to refuse. */
  conclude(files: ReadonlySet<string>): void;
}

/** @param name what messages call the folder. */
export type Reviewer = (name: string, warn: (finding: Finding) => void) => Review;

const MAX_LISTED = 10;

/** An output folder as it is now. It only reads: writing and `--check` both start from its `changes`. */
export class Folder {
  /** What the record lists. */
  readonly owned: ReadonlySet<string>;
  /** Every path that `changes` has been given. */
  readonly wanted = new Set<string>();
  private readonly record?: string;
  private readonly parents = new Map<string, 'folder' | 'absent' | 'blocked'>();

  /** @param name what messages call the folder. */
  constructor(
    readonly root: string,
    readonly name: string,
  ) {
    this.parents.set('.', folderExists(root, name) ? 'folder' : 'absent');
    const record = this.stat(RECORD);
    if (record === 'blocked') throw new UmbrellaError(`${join(name, RECORD)}: is not a regular file\n  Remove it.`);
    this.record = record && this.read(RECORD);
    this.owned = this.record === undefined ? new Set() : parseRecord(this.record, join(name, RECORD));
  }

  /** What it takes to make the folder hold these files, with the record last. Throws if others' files are in the way. */
  *changes(files: Iterable<OutputFile>, { overwriteAny = false } = {}): Generator<Change> {
    const folded = new Map<string, string>();
    const ownedFolded = new Map([...this.owned].map((path) => [path.toLowerCase(), path]));
    const foreign: string[] = [];

    for (const [path, after] of files) {
      if (!isSafePath(path)) throw new UmbrellaError(`${JSON.stringify(path)} cannot be the name of an output file.`);
      const lowerCase = path.toLowerCase();
      const twin = folded.get(lowerCase);
      if (twin) throw new UmbrellaError(`Two outputs would be one file: ${twin} and ${path}\n  Rename one of them.`);
      folded.set(lowerCase, path);
      this.wanted.add(path);

      const stats = this.stat(path);
      if (stats === 'blocked') foreign.push(path);
      else if (!stats || this.isRespelt(path, stats, ownedFolded.get(lowerCase))) yield { path, after };
      else {
        const before = this.read(path);
        if (isSame(before, after)) continue;
        if (overwriteAny || this.owned.has(path)) yield { path, before, after };
        else foreign.push(path);
      }
    }
    if (foreign.length > 0) throw this.refusal(foreign);

    for (const path of this.abandoned()) {
      // What has become a link or a folder is no longer the file that we wrote.
      if (typeof this.stat(path) === 'object') yield { path, before: this.read(path) };
    }
    const after = recordText(this.wanted);
    if (this.record === undefined || !isSame(this.record, after)) yield { path: RECORD, before: this.record, after };
  }

  /** The recorded paths that the new output lacks, whether or not a file is still there. None lies behind a link. */
  abandoned(): string[] {
    return [...this.owned].filter((path) => !this.wanted.has(path) && this.parent(posix.dirname(path)) !== 'blocked');
  }

  /** Where case is ignored, a file whose name changed only in case is found under both, and is stale under one. */
  private isRespelt(path: string, stats: Stats, recorded: string | undefined): boolean {
    if (recorded === undefined || recorded === path) return false;
    const old = this.stat(recorded);
    return typeof old === 'object' && old.ino === stats.ino;
  }

  private read(path: string): string {
    return readFileSync(join(this.root, path), 'utf8');
  }

  /** Never follows a link, so nothing outside the folder is read, replaced or removed. */
  private stat(path: string): Stats | 'blocked' | undefined {
    const parent = this.parent(posix.dirname(path));
    if (parent !== 'folder') return parent === 'blocked' ? parent : undefined;
    const stats = lstatSync(join(this.root, path), { throwIfNoEntry: false });
    return !stats || stats.isFile() ? stats : 'blocked';
  }

  private parent(path: string): 'folder' | 'absent' | 'blocked' {
    let state = this.parents.get(path);
    if (state) return state;
    state = this.parent(posix.dirname(path));
    if (state === 'folder') {
      const stats = lstatSync(join(this.root, path), { throwIfNoEntry: false });
      state = !stats ? 'absent' : stats.isDirectory() ? 'folder' : 'blocked';
    }
    this.parents.set(path, state);
    return state;
  }

  private refusal(paths: readonly string[]): UmbrellaError {
    const listed = paths.slice(0, MAX_LISTED).map((path) => `  ${join(this.name, path)}`);
    if (paths.length > MAX_LISTED) listed.push(`  and ${paths.length - MAX_LISTED} more`);
    const cause = `${this.name}: refusing to overwrite files, links or folders that umbrella did not write:`;
    return new UmbrellaError([cause, ...listed, '  Move them away, or choose another output folder.'].join('\n'));
  }
}

/** Throws if a file has the folder's name. */
export function folderExists(root: string, name: string): boolean {
  const stats = statSync(root, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) throw new UmbrellaError(`${name}: is a file\n  Name a folder as the output.`);
  return stats !== undefined;
}

/** Git may check files out with CRLF. */
function isSame(stored: string, wanted: string): boolean {
  return stored === wanted || stored.replaceAll('\r\n', '\n') === wanted;
}
