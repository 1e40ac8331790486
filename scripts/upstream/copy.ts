import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Files } from './sources';

/** Marks a folder as this script's, and says what it was made from. */
const STAMP = '.stamp';

/**
 * Fills `out` with the files, unless it has them already. It is whole or as it was, whatever fails.
 * @param stamp changes whenever the files would.
 * @param make is given a folder to work in.
 * @returns whether anything was written.
 */
export function updateCopy(out: string, stamp: string, make: (work: string) => Files): boolean {
  const isOurs = existsSync(join(out, STAMP));
  if (isOurs && readFileSync(join(out, STAMP), 'utf8') === stamp) return false;
  if (!isOurs && existsSync(out) && readdirSync(out).length > 0) {
    throw new Error(`${out} holds files that this script did not write. Give --out another folder.`);
  }
  mkdirSync(dirname(out), { recursive: true });
  // Beside the copy, since a rename cannot cross file systems.
  const work = mkdtempSync(`${out}-partial-`);
  try {
    const next = join(work, 'copy');
    for (const [path, text] of Object.entries({ ...make(work), [STAMP]: stamp })) {
      mkdirSync(dirname(join(next, path)), { recursive: true });
      writeFileSync(join(next, path), text);
    }
    if (existsSync(out)) renameSync(out, join(work, 'old'));
    renameSync(next, out);
    return true;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
