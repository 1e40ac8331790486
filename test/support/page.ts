/** The code blocks of a page of the manual, for tests that do what the page says. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeTree } from './cli';
import { ROOT } from './needs';

export interface Block {
  readonly language: string;
  readonly text: string;
  /** The paragraph before it, on one line. */
  readonly lead: string;
}

export function blocksOf(page: string): Block[] {
  const parts = readFileSync(join(ROOT, page), 'utf8').matchAll(/([^]*?)^```(\w*)\n([^]*?)^```$/gm);
  return [...parts].map(([, prose, language, text]) => ({
    language: language!,
    text: text!,
    lead: prose!.trim().split('\n\n').at(-1)!.replaceAll('\n', ' '),
  }));
}

/** Expects `actual` to hold what a page shows of it. The page may break lines, and `...` stands for any text. */
export function expectShown(actual: string, shown: string): void {
  const flat = (text: string) => ` ${text.trim().replace(/\s+/g, ' ')} `;
  const whole = flat(actual);
  let position = 0;
  for (const piece of flat(shown).split('...')) {
    const found = whole.indexOf(piece, position);
    if (found < 0) throw new Error(`The page shows:\n${piece.trim()}\n\nThat is not in its place in:\n${actual}`);
    position = found + piece.trimEnd().length;
  }
}

/** The last file that a block's lead names. */
function fileOf({ lead }: Block): string {
  const file = [...lead.matchAll(/`([\w./-]+\.(?:ts|sh|yaml))`/g)].at(-1)?.[1];
  if (!file) throw new Error(`This paragraph names no file for the block after it: ${lead}`);
  return file;
}

/** Saves a block whose lead says to, makes the edit of a `diff` block, and expects any other to be a part of its file. */
export function followFileBlock(block: Block, cwd: string): void {
  const file = fileOf(block);
  if (/\bsave\b/i.test(block.lead)) return writeTree(cwd, { [file]: block.text });
  const text = readFileSync(join(cwd, file), 'utf8');
  if (block.language !== 'diff') return expectShown(text, block.text);
  const without = (sign: RegExp) => block.text.replace(sign, '').replace(/^./gm, '');
  const parts = text.split(without(/^\+.*\n/gm));
  if (parts.length !== 2) throw new Error(`This edit does not fit exactly one place:\n${block.text}\n${text}`);
  writeTree(cwd, { [file]: parts.join(without(/^-.*\n/gm)) });
}
