/**
 * Loading some 400 modules takes longer than synthesizing a stack. So the build also puts `synthesis.ts` and all that
 * it needs into one file, and saves what V8 compiled from that.
 */
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

type Synthesis = typeof import('./synthesis');

/** Where the bundle is, given the compiled `cli` folder. */
export const bundleFile = (folder: string): string => join(folder, 'synthesis.bundle.js');

/** Compiled code serves only the Node that made it. Any other compiles the bundle afresh. */
export const cacheFile = (folder: string): string =>
  join(folder, `synthesis.${process.version}-${process.platform}-${process.arch}.cache`);

/** Runs the bundle in a folder. The script is what the build takes the cache from. */
export function runBundle(folder: string): { readonly exports: Synthesis; readonly script: Script } {
  const [filename, cache] = [bundleFile(folder), cacheFile(folder)];
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  // The build leaves only ASCII in it, which needs no decoding.
  const source = `(function (module, require, __filename, __dirname) {${readFileSync(filename, 'latin1')}\n})`;
  const script = new Script(source, { filename, cachedData });
  const module = { exports: {} as Synthesis };
  script.runInThisContext()(module, createRequire(filename), filename, folder);
  return { exports: module.exports, script };
}

/** @param forApp an app must share its modules with the command, and the bundle has copies of its own. */
export function loadSynthesis(forApp: boolean): Synthesis {
  if (forApp || !existsSync(bundleFile(__dirname))) return require('./synthesis');
  const synthesis = runBundle(__dirname).exports;
  // Inlining costs more than it saves in a run of a few seconds. Set only now: V8 refuses a cache under other flags.
  setFlagsFromString('--no-turbo-inlining');
  return synthesis;
}
