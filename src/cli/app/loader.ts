/** Node 20 has no public way to watch CommonJS modules load, or to supply one. */
import Module from 'node:module';

interface Loader {
  _load(request: string, parent: Module | null, isMain: boolean): unknown;
  readonly _extensions: { '.js': (module: Module, file: string) => void };
  readonly prototype: { _compile(code: string, ...rest: unknown[]): unknown };
}
export const loader = Module as unknown as Loader;

/** Has `require` and `import` take a file's exports from `load`, which is called when they are first asked for. */
export function supply(file: string, load: () => object): void {
  let exports: object | undefined;
  const module = Object.assign(new Module(file), { filename: file, loaded: true });
  require.cache[file] ??= Object.defineProperty(module, 'exports', { get: () => (exports ??= load()) });
}

/**
 * Runs `load`, in which cdk8s gets a stand-in for its YAML library that loads the real one at first use. That library
 * is three quarters of the time that cdk8s takes to load, and only `Include`, `Helm` and `Yaml` use it under the command.
 */
export function deferringYaml<T>(load: () => T): T {
  const { _load } = loader;
  loader._load = function (request, parent, isMain) {
    const real = () => _load.call(this, request, parent, isMain) as Record<PropertyKey, unknown>;
    if (request !== 'yaml' || !/cdk8s.lib.yaml\.js$/.test(parent?.filename ?? '')) return real();
    // Without `__esModule`, cdk8s would copy the exports at once.
    return new Proxy({}, { get: (_, key) => key === '__esModule' || real()[key] });
  };
  try {
    return load();
  } finally {
    loader._load = _load;
  }
}
