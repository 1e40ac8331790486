import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs, { cpSync, mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { writeFolder } from '../../../src/synth/output/write';
import { readTree, scratch } from '../../support/cli';
import { ROOT } from '../../support/needs';

type Files = Record<string, string>;

const OLD: Files = { 'a.yaml': 'a', 'same.yaml': 's', 'old/deep/b.yaml': 'b' };
const NEW: Files = { 'a.yaml': 'A', 'same.yaml': 's', 'new/deep/c.yaml': 'c' };
const OTHER: Files = { 'a.yaml': 'other', 'd.yaml': 'd' };

const write = (root: string, files: Files, onWait?: () => void) => writeFolder(root, Object.entries(files), { onWait });
const everything = (root: string) => [readdirSync(root, { recursive: true }).sort(), readTree(root)];

function holding(files: Files): string {
  const root = scratch();
  write(root, files);
  return root;
}

afterEach(() => jest.restoreAllMocks());

test.each([
  ['an earlier output', () => holding(OLD)],
  ['an empty folder', () => scratch()],
])('any run recovers from a kill at any step of a run into %s', (_, start) => {
  // A kill leaves the disk as it is between two calls, so a copy taken before each call stands for one.
  const [root, states] = [start(), [] as string[]];
  let copying = false;
  for (const call of [
    'mkdirSync',
    'mkdtempSync',
    'writeFileSync',
    'copyFileSync',
    'renameSync',
    'rmdirSync',
    'rmSync',
  ]) {
    const real = (fs as any)[call];
    jest.spyOn(fs as any, call).mockImplementation((...args) => {
      if (!copying) {
        copying = true;
        states.push(scratch());
        cpSync(root, states.at(-1)!, { recursive: true });
        copying = false;
      }
      return real(...args);
    });
  }
  write(root, NEW);
  // Node's own helpers may hold on to the spies.
  copying = true;
  jest.restoreAllMocks();
  expect(states.length).toBeGreaterThan(12);

  jest.spyOn(process, 'kill').mockImplementation(() => {
    throw Object.assign(new Error(), { code: 'ESRCH' });
  });
  for (const files of [NEW, OLD, OTHER]) {
    const wanted = everything(holding(files));
    for (const state of states) {
      const killed = scratch();
      cpSync(state, killed, { recursive: true });
      write(killed, files);
      expect(everything(killed)).toEqual(wanted);
    }
  }
});

/** Another process that writes NEW, and stops before its third move until it is resumed. */
async function pausedRun(root: string) {
  const script = `
    const fs = require('node:fs');
    const { writeFolder } = require('./src/synth/output/write');
    const { renameSync } = fs;
    let moves = 0;
    fs.renameSync = (...args) => {
      if (++moves === 3) {
        fs.writeSync(1, 'paused');
        while (!fs.existsSync(process.argv[2])) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      }
      renameSync(...args);
    };
    writeFolder(process.argv[1], ${JSON.stringify(Object.entries(NEW))});`;
  const signal = join(scratch(), 'go-on');
  const child = spawn(process.execPath, ['--require', 'tsx/cjs', '-e', script, root, signal], { cwd: ROOT });
  const exit = once(child, 'exit');
  await once(child.stdout, 'data');
  return { child, exit, resume: () => mkdirSync(signal) };
}

test('a second run waits for the first, and the folder is then the second one’s', async () => {
  const root = holding(OLD);
  const { exit, resume } = await pausedRun(root);
  const onWait = jest.fn(resume);
  write(root, OTHER, onWait);
  expect(onWait).toHaveBeenCalledTimes(1);
  expect(await exit).toEqual([0, null]);
  expect(everything(root)).toEqual(everything(holding(OTHER)));
}, 60_000);

test('a run does not wait for one that was killed', async () => {
  const root = holding(OLD);
  const { child, exit } = await pausedRun(root);
  child.kill('SIGKILL');
  await exit;
  const onWait = jest.fn();
  write(root, OTHER, onWait);
  expect(onWait).not.toHaveBeenCalled();
  expect(everything(root)).toEqual(everything(holding(OTHER)));
}, 60_000);

test('a run on another machine is awaited until it shows no more sign of life', () => {
  const root = holding(OLD);
  const theirs = join(root, '.umbrella-staging-00000000-1-abcdef');
  mkdirSync(theirs);
  const onWait = jest.fn(() => utimesSync(theirs, 0, 0));
  write(root, NEW, onWait);
  expect(onWait).toHaveBeenCalledTimes(1);
  expect(everything(root)).toEqual(everything(holding(NEW)));
});
