/**
 * Loading some 400 modules takes longer than synthesizing a stack. So the build also puts `bundle-entry.ts` and all
 * that it needs into one file, and saves what V8 compiled from that.
 */
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

type Bundle = typeof import('./bundle-entry');

/** In the bundle, the name of the function that gives the installed cdk8s and constructs in place of its own copies. */
export const INSTALLED = '__installed';

/** Where the bundle is, given the compiled `cli` folder. */
export const bundleFile = (folder: string): string => join(folder, 'synthesis.bundle.js');

/** Compiled code serves only the Node that made it. Any other compiles the bundle afresh. */
export const cacheFile = (folder: string): string =>
  join(folder, `synthesis.${process.version}-${process.platform}-${process.arch}.cache`);

/** Runs the bundle in a folder. The script is what the build takes the cache from. */
export function runBundle(
  folder: string,
  installed?: (name: string) => unknown,
): { readonly exports: Bundle; readonly script: Script } {
  const [filename, cache] = [bundleFile(folder), cacheFile(folder)];
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  // The build leaves only ASCII in it, which needs no decoding.
  const source = `(function (module, require, __filename, __dirname, ${INSTALLED}) {${readFileSync(filename, 'latin1')}\n})`;
  const script = new Script(source, { filename, cachedData });
  const module = { exports: {} as Bundle };
  script.runInThisContext()(module, createRequire(filename), filename, folder, installed);
  return { exports: module.exports, script };
}

/** @param debug the stack trace of an app's error should name the library's own files. */
export function loadSynthesis(forApp: boolean, debug: boolean): Pick<Bundle, 'runSynth'> {
  if ((forApp && debug) || !existsSync(bundleFile(__dirname))) return require('./synthesis');
  if (forApp) return sharedWithApp();
  const bundle = runBundle(__dirname).exports;
  compileForShortRun();
  return bundle;
}

/** Inlining costs more than it saves in a run of a few seconds. Call it late: V8 refuses a cache under other flags. */
export function compileForShortRun(): void {
  setFlagsFromString('--no-turbo-inlining');
}

/**
 * An app and the command must have one copy of each class. So the bundle takes cdk8s and constructs from node_modules,
 * as the app and cdk8s-plus-28 do, and an app that imports this copy of the package gets the bundle's.
 */
function sharedWithApp(): Bundle {
  const { deferringYaml, supply } = require('./app/loader') as typeof import('./app/loader');
  const bundle = deferringYaml(() => runBundle(__dirname, require).exports);
  for (const [path, load] of Object.entries(bundle.LIBRARY)) supply(require.resolve(path), load);
  return bundle;
}
