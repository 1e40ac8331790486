import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheFile } from '../src/cli/bundle';

/**
 * Saves what V8 compiles from the bundle in a compiled `cli` folder. V8 compiles a function when it is first called, so
 * the cache is taken after a run, and in a Node with no flags.
 */
export function saveCodeCache(cli: string): void {
  // V8 would take an earlier bundle's cache if the two had the same length.
  rmSync(cacheFile(cli), { force: true });
  const cwd = mkdtempSync(join(tmpdir(), 'umbrella-build-'));
  const tenants = Array.from({ length: 20 }, (_, index) => `    - { name: t${index}, labels: { a: "b" } }\n`);
  writeFileSync(join(cwd, 'umbrella.yaml'), `# A sample.\ntrustee:\n  tenants:\n${tenants.join('')}`);
  const script = `const folder = process.argv[1];
    const { cacheFile, runBundle } = require(folder + '/bundle.js');
    const { exports, script } = runBundle(folder);
    const io = { stdin: process.stdin, stdout: process.stdout, stderr: process.stderr, cwd: process.cwd(), env: {} };
    const synth = () => exports.runSynth([], { format: 'yaml', out: 'out' }, io);
    synth().then(synth).then(() => fs.writeFileSync(cacheFile(folder), script.createCachedData()));`;
  const env = { ...process.env, NODE_OPTIONS: '' };
  const { status, stderr } = spawnSync(process.execPath, ['-e', script, cli], { cwd, env, encoding: 'utf8' });
  rmSync(cwd, { recursive: true, force: true });
  if (status !== 0) throw new Error(`The bundle does not run:\n${stderr}`);
}
