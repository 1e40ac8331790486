/** Has tsx compile the app's TypeScript, with the result of `node --import tsx` and less of its cost. */
import { promises, type WriteFileOptions, writeFileSync } from 'node:fs';
import Module from 'node:module';
import { pathToFileURL } from 'node:url';
import { loader } from './loader';

/** Large files that are known to be CommonJS. tsx would parse each one to find that out. */
const COMMON_JS = /node_modules[\\/](cdk8s|cdk8s-plus-\d+|cdk8s-umbrella|constructs)[\\/]lib[\\/]/;
const TSX_CACHE = /[\\/]tsx-cache-[^\\/]+[\\/][\da-f-]+$/;

export function enableTypeScript(isEsm: boolean): void {
  saveCacheAtOnce();
  const loadPlain = loader._extensions['.js'];
  require('tsx/cjs');
  const compile = loader._extensions['.js'];
  loader._extensions['.js'] = (module, file) => (COMMON_JS.test(file) ? loadPlain : compile)(module, file);

  const hookImports = (): void => {
    const hooks = require.resolve('tsx/esm');
    // A later Node can run hooks without a thread, and tsx knows which. Its CommonJS API cannot register them.
    if ('registerHooks' in Module) loadPlain(new Module(hooks), hooks);
    else Module.register(pathToFileURL(hooks), { data: {} });
  };
  // Starting that thread takes as long as a synthesis, and few CommonJS apps need it.
  if (isEsm) hookImports();
  else beforeFirstImport(hookImports);
  // The two hooks of this file must not push the app's own line out of a stack trace.
  Error.stackTraceLimit += 2;
}

/** Calls back before the first CommonJS module runs that may have an `import()`. */
function beforeFirstImport(prepare: () => void): void {
  const { _compile } = loader.prototype;
  let prepared = false;
  loader.prototype._compile = function (code, ...rest) {
    if (!prepared && /\bimport\s*[(/]/.test(code)) {
      prepared = true;
      prepare();
    }
    return _compile.call(this, code, ...rest);
  };
}

/**
 * tsx saves what it has compiled in the background, and the command may exit before that is done. The empty file that
 * this leaves is not replaced, so every run would compile again. The cache's key is the source and all settings.
 */
function saveCacheAtOnce(): void {
  const { writeFile } = promises;
  promises.writeFile = async (file, data, options) =>
    typeof file === 'string' && typeof data === 'string' && TSX_CACHE.test(file)
      ? writeFileSync(file, data, options as WriteFileOptions)
      : writeFile(file, data, options);
}
