import fs, { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import type { OutputFile } from '../../../src/synth/writer';
import { compareFolder } from '../../../src/synth/output/compare';
import { RECORD } from '../../../src/synth/output/record';
import { writeFolder } from '../../../src/synth/output/write';
import { readTree, scratch, writeTree } from '../../support/cli';

const write = (root: string, files: Record<string, string>) =>
  writeFolder(root, Object.entries(files), { name: 'dist' });
const compare = (root: string, files: Record<string, string>) => compareFolder(root, Object.entries(files), 'dist');
const everything = (root: string) => ({
  entries: readdirSync(root, { recursive: true }).sort(),
  files: readTree(root),
});

function contents(root: string) {
  const { [RECORD]: _record, ...files } = readTree(root);
  return files;
}

afterEach(() => jest.restoreAllMocks());

describe('writeFolder', () => {
  test("rewrites only what changed, removes its stale files and empty folders, and leaves others' alone", () => {
    const root = scratch({ 'mine.yaml': 'mine', 'kept/mine.yaml': 'mine' });
    write(root, { 'a.yaml': 'a', 'b.yaml': 'b', 'kept/c.yaml': 'c', 'gone/deep/d.yaml': 'd' });
    const { ino } = statSync(join(root, 'a.yaml'));

    expect(write(root, { 'a.yaml': 'a', 'b.yaml': 'B' })).toEqual({
      files: ['a.yaml', 'b.yaml'],
      written: ['b.yaml'],
      removed: ['gone/deep/d.yaml', 'kept/c.yaml'],
    });
    expect(statSync(join(root, 'a.yaml')).ino).toBe(ino);
    expect(everything(root).entries).toEqual([RECORD, 'a.yaml', 'b.yaml', 'kept', 'kept/mine.yaml', 'mine.yaml']);
  });

  test('leaves the record untouched when the same files are written', () => {
    const root = scratch();
    write(root, { 'a.yaml': 'a' });
    const { ino } = statSync(join(root, RECORD));
    write(root, { 'a.yaml': 'b' });
    expect(statSync(join(root, RECORD)).ino).toBe(ino);
  });

  test("refuses to overwrite others' files, and names them all", () => {
    const root = scratch({ 'b.yaml': 'mine', 'c.yaml/x': 'mine', d: 'mine' });
    const before = everything(root);
    expect(() => write(root, { 'a.yaml': 'a', 'b.yaml': 'b', 'c.yaml': 'c', 'd/e.yaml': 'e' })).toThrow(
      /did not write:\n {2}dist\/b.yaml\n {2}dist\/c.yaml\n {2}dist\/d\/e.yaml\n/,
    );
    expect(everything(root)).toEqual(before);
  });

  test('takes back identical files when the record was lost', () => {
    const root = scratch({ 'a.yaml': 'a\r\n' });
    expect(write(root, { 'a.yaml': 'a\n' }).written).toEqual([]);
    expect(write(root, { 'a.yaml': 'b\n' }).written).toEqual(['a.yaml']);
  });

  test('leaves the old output, or no folder, when a writer fails', () => {
    function* failing(): Generator<OutputFile> {
      yield ['a.yaml', 'new'];
      throw new Error('no more');
    }
    const root = scratch();
    expect(() => writeFolder(join(root, 'new/dist'), failing())).toThrow('no more');
    expect(readdirSync(root)).toEqual([]);

    write(root, { 'a.yaml': 'a', 'b.yaml': 'b' });
    const before = everything(root);
    expect(() => writeFolder(root, failing())).toThrow('no more');
    expect(everything(root)).toEqual(before);
  });

  test.each([1, 2, 3, 4, 5, 6])('leaves the old output when move %i fails', (failAt) => {
    const root = scratch();
    write(root, { 'a.yaml': 'a', 'old/b.yaml': 'b' });
    const before = everything(root);
    const { renameSync } = fs;
    let moves = 0;
    jest.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
      if (++moves === failAt) throw Object.assign(new Error(), { code: 'ENOSPC', syscall: 'rename' });
      renameSync(from, to);
    });
    expect(() => write(root, { 'a.yaml': 'A', 'new/deep/c.yaml': 'c' })).toThrow(
      'dist: cannot be written: the disk is full',
    );
    expect(everything(root)).toEqual(before);
  });

  test.each(['../outside', '/outside', 'a/../../outside', '..\\outside', 'C:outside', '.git/config', '', 7])(
    'refuses %j in the record, and as an output',
    (path) => {
      const parent = scratch({ outside: 'safe', [`dist/${RECORD}`]: JSON.stringify({ files: [path] }) });
      expect(() => write(join(parent, 'dist'), {})).toThrow('is not a file that umbrella can have written');
      expect(() => writeFolder(join(parent, 'other'), [[path as string, '']])).toThrow('cannot be the name');
      expect(readTree(parent).outside).toBe('safe');
    },
  );

  test('never goes through a link inside the folder', () => {
    const parent = scratch({ 'outside/a.yaml': 'safe' });
    const root = join(parent, 'dist');
    write(root, { 'sub/a.yaml': 'a', 'b.yaml': 'b' });
    rmSync(join(root, 'sub'), { recursive: true });
    rmSync(join(root, 'b.yaml'));
    symlinkSync('../outside', join(root, 'sub'));
    symlinkSync('../outside/a.yaml', join(root, 'b.yaml'));

    expect(() => write(root, { 'sub/a.yaml': 'A' })).toThrow('refusing to overwrite');
    expect(() => write(root, { 'b.yaml': 'B' })).toThrow('refusing to overwrite');
    expect(write(root, {}).removed).toEqual([]);
    expect(readTree(join(parent, 'outside'))).toEqual({ 'a.yaml': 'safe' });
  });

  test('writes to a folder that is itself a link', () => {
    const parent = scratch();
    mkdirSync(join(parent, 'real'));
    symlinkSync('real', join(parent, 'dist'));
    write(join(parent, 'dist'), { 'a.yaml': 'a' });
    expect(contents(join(parent, 'real'))).toEqual({ 'a.yaml': 'a' });
  });

  test.each([
    ['{"formatVersion": 2, "paths": {}}', 'upgrade cdk8s-umbrella'],
    ['<<<<<<< HEAD', 'not valid JSON'],
    ['[]', 'no "files" list'],
  ])('refuses the record %s', (record, message) => {
    expect(() => write(scratch({ [RECORD]: record }), {})).toThrow(message);
  });

  test('refuses two names that differ only in case, and a file as the folder', () => {
    expect(() => write(scratch(), { 'Prod/a': '', 'prod/a': '' })).toThrow('would be one file: Prod/a and prod/a');
    expect(() => write(join(scratch({ dist: '' }), 'dist'), {})).toThrow('dist: is a file');
  });

  test('clears what a killed run left', () => {
    const root = scratch({ '.umbrella-staging-abc/0': 'half' });
    write(root, { 'a.yaml': 'a' });
    expect(everything(root).entries).toEqual([RECORD, 'a.yaml']);
  });

  test('gives the same folder whatever was written before', () => {
    const files = fc.dictionary(fc.constantFrom('a', 'b', 'c/d', 'c/e/f', 'g/h'), fc.constantFrom('', '1', '2\n'));
    fc.assert(
      fc.property(fc.array(files, { maxLength: 3 }), files, (earlier, last) => {
        const [used, fresh] = [scratch(), scratch()];
        for (const each of [...earlier, last]) write(used, each);
        write(fresh, last);
        expect(everything(used)).toEqual(everything(fresh));
        expect(contents(used)).toEqual({ ...last });
        expect(compare(used, last).stale).toEqual([]);
      }),
      { seed: 7, numRuns: 60 },
    );
  });
});

describe('compareFolder', () => {
  test('shows changed, missing and stale files as a diff, and writes nothing', () => {
    const root = scratch();
    write(root, { 'a.yaml': 'x: 1\ny: 2\n', 'old.yaml': 'old\n' });
    writeTree(root, { 'mine.yaml': 'mine' });
    const before = everything(root);
    const { stale, diff } = compare(root, { 'a.yaml': 'x: 1\ny: 3\n', 'new.yaml': 'new\n' });
    expect(stale).toEqual(['a.yaml', 'new.yaml', 'old.yaml', RECORD]);
    expect(diff).toContain('--- dist/a.yaml\n+++ dist/a.yaml\n@@ -1,2 +1,2 @@\n x: 1\n-y: 2\n+y: 3\n');
    expect(diff).toContain('--- /dev/null\n+++ dist/new.yaml\n@@ -0,0 +1,1 @@\n+new\n');
    expect(diff).toContain('--- dist/old.yaml\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-old\n');
    expect(everything(root)).toEqual(before);
  });

  test('cuts a long diff short, and makes no folder', () => {
    const root = join(scratch(), 'dist');
    expect(compare(root, { a: 'line\n'.repeat(1000) }).diff).toContain('... and 801 more lines');
    expect(existsSync(root)).toBe(false);
  });

  test('sees an edit by hand', () => {
    const root = scratch();
    write(root, { a: 'a\n' });
    writeFileSync(join(root, 'a'), 'edited\n');
    expect(compare(root, { a: 'a\n' }).stale).toEqual(['a']);
  });
});
