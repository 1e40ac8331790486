import { posix } from 'node:path';
import { structuredPatch } from 'diff';
import type { OutputFile } from '../writer';
import { type Change, Folder, type Review } from './folder';
import { explained } from './write';

/** How a folder differs from what would be written to it. */
export interface Comparison {
  /** The files that a run would add, change or remove. */
  readonly stale: readonly string[];
  /** A unified diff for people to read: long ones are cut short. */
  readonly diff: string;
}

const MAX_FILES = 50;
const MAX_LINES = 200;
/** Past this many changed lines the search for the smallest diff, which is quadratic, is given up. */
const MAX_EDITS = 2000;

/**
 * @param name what messages call the folder.
 * @param review is shown the step, as in a run that writes.
 */
export function compareFolder(root: string, files: Iterable<OutputFile>, name = root, review?: Review): Comparison {
  return explained(name, 'read', () => {
    const stale: string[] = [];
    let diff = '';
    const folder = new Folder(root, name);
    review?.start?.(folder.owned);
    for (const change of folder.changes(files, { overwriteAny: true })) {
      review?.see(change);
      const path = posix.join(name, change.path);
      diff += stale.push(change.path) <= MAX_FILES ? diffOf(change, path) : `${path} differs too\n`;
    }
    review?.conclude(folder.wanted);
    return { stale, diff };
  });
}

function diffOf({ before, after }: Change, path: string): string {
  const [from, to] = [before?.replaceAll('\r\n', '\n') ?? '', after ?? ''];
  const patch =
    from && to ? structuredPatch('', '', from, to, '', '', { context: 3, maxEditLength: MAX_EDITS }) : undefined;
  const lines = (patch?.hunks ?? [replacement(from, to)]).flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  const rest = lines.splice(MAX_LINES);
  if (rest.length > 0) lines.push(`... and ${rest.length} more lines`);
  const side = (text: string | undefined): string => (text === undefined ? '/dev/null' : path);
  return `--- ${side(before)}\n+++ ${side(after)}\n${lines.join('\n')}\n`;
}

function replacement(from: string, to: string) {
  const marked = (text: string, mark: string): string[] =>
    (text.match(/^.*\n|^.+/gm) ?? []).map((line) => mark + line.trimEnd());
  const [old, added] = [marked(from, '-'), marked(to, '+')];
  const [oldLines, newLines] = [old.length, added.length];
  return {
    oldStart: Math.min(oldLines, 1),
    oldLines,
    newStart: Math.min(newLines, 1),
    newLines,
    lines: [...old, ...added],
  };
}
