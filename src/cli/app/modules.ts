import Module, { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { App } from 'cdk8s';
import { handOver } from '../../synth/capture';
import { nearestPackage } from '../../core/package-info';
import { deferringYaml, loader } from './loader';
import { enableTypeScript } from './typescript';

/** The packages that an app may use without installing them, each with the file of our copy. */
function ownCopies(): Map<string, string> {
  const shared = ['cdk8s', 'constructs', 'cdk8s-plus-28'].map((name) => [name, require.resolve(name)] as const);
  return new Map([...shared, ['cdk8s-umbrella', require.resolve('../../index')]]);
}

/** Runs an app as the main module, with `App.synth` of every copy of cdk8s diverted, and resolves to its exports. */
export async function runModule(file: string): Promise<unknown> {
  const isEsm = /\.m[jt]s$/.test(file) || (!/\.c[jt]s$/.test(file) && nearestPackage(dirname(file))?.type === 'module');
  if (/\.[cm]?tsx?$/.test(file)) enableTypeScript(isEsm);

  const missing = new Map([...ownCopies()].filter(([name]) => !isInstalled(name, file)));
  const load = loader._load;
  loader._load = function (request, parent, isMain) {
    const exports = load.call(this, missing.get(request) ?? request, parent, isMain);
    if (request.includes('cdk8s')) divertSynth(exports);
    return exports;
  };
  // An `import` does not always pass through the hook above, but it shares the module with `require`.
  deferringYaml(() => createRequire(file)('cdk8s'));

  process.argv = [process.execPath, file];
  if (!isEsm) return loader._load(file, null, true);
  if (missing.size > 0) resolveImports(missing);
  return importFile(file);
}

/** The compiler would turn a literal `import()` into `require`, which cannot wait for top-level `await`. */
function importFile(file: string): Promise<unknown> {
  return (new Function('url', 'return import(url)') as (url: string) => Promise<unknown>)(pathToFileURL(file).href);
}

function divertSynth(exports: unknown): void {
  const prototype = (exports as { App?: typeof App } | undefined)?.App?.prototype;
  if (typeof prototype?.synthYaml !== 'function') return;
  prototype.synth = function (this: App): void {
    handOver(this);
  };
}

function isInstalled(name: string, from: string): boolean {
  try {
    createRequire(from).resolve(name);
    return true;
  } catch {
    return false;
  }
}

function resolveImports(files: ReadonlyMap<string, string>): void {
  const urls = JSON.stringify([...files].map(([name, file]) => [name, pathToFileURL(file).href]));
  const hook = `const urls = new Map(${urls});
    export const resolve = (name, context, next) => next(urls.get(name) ?? name, context);`;
  Module.register(`data:text/javascript,${encodeURIComponent(hook)}`);
}
