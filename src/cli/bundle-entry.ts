/** What the bundle holds: see `bundle.ts`. */
export { runSynth } from './synthesis';

/** What an app can import from this package, by its path from this folder. */
export const LIBRARY: Readonly<Record<string, () => object>> = {
  '../index': () => named(require('../index')),
  '../testing': () => named(require('../testing')),
};

/** Bundling renames a class that refers to itself, or whose name is taken. An app may make ids from those names. */
function named(exports: object): object {
  for (const [name, value] of Object.entries(exports)) {
    if (typeof value === 'function' && value.name.replace(/^_|\d+$/g, '') === name) {
      Object.defineProperty(value, 'name', { value: name });
    }
  }
  return exports;
}
