import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, posix, resolve } from 'node:path';
import { type Finding, OptionsError } from '../core/finding';
import { isRecord } from '../core/manifest';
import { mapPaths, readStackFile, type StackFile } from './index';

/** Maps merge key by key. Anything else, a list included, replaces what was there. */
function merge(base: unknown, own: unknown): unknown {
  if (!isRecord(base) || !isRecord(own)) return own ?? base;
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(own)) merged.set(key, merge(merged.get(key), value));
  return Object.fromEntries(merged);
}

/**
 * A stack file laid over those that it `extends`, with every path relative to the file itself.
 * @param file what errors call the file.
 */
export function readExtendedStackFile(path: string, file = path): StackFile {
  return extended(path, file, { finished: new Map(), unfinished: new Set() });
}

/** The files that one read has met. */
interface Visited {
  /** By path. A file that is reached by many ways is read once. */
  readonly finished: Map<string, StackFile>;
  /** The real paths of those whose bases are still being read. */
  readonly unfinished: Set<string>;
}

function extended(path: string, file: string, visited: Visited): StackFile {
  const own = readStackFile(path, file);
  if (own.bases.length === 0) return own;
  const piped = path.startsWith('/dev/');
  const real = piped ? path : realpathSync(path);
  visited.unfinished.add(real);

  const bases = own.bases.map((given): StackFile => {
    const target = resolve(piped ? '.' : dirname(path), given);
    const refuse = (message: string, remedy: string) =>
      new OptionsError([
        own.locate({ check: 'options', severity: 'error', location: {}, field: 'extends', message, remedy }),
      ]);
    if (!existsSync(target)) throw refuse(`there is no file ${given}`, 'Give a path relative to this file.');
    if (visited.unfinished.has(realpathSync(target)))
      throw refuse(`${given} leads back to this file`, 'Remove it here.');
    const name = piped || isAbsolute(given) ? given : join(dirname(file), given);
    const base = visited.finished.get(target) ?? extended(target, name, visited);
    visited.finished.set(target, base);
    const rebase = (inner: string) => (isAbsolute(inner) ? inner : posix.join(dirname(given), inner));
    return { ...base, options: mapPaths(base.options, rebase) };
  });
  visited.unfinished.delete(real);

  const layers = [...bases, own];
  const locate = (finding: Finding): Finding => {
    // The file that sets the most of the field's path is the one to edit, and of equals the one that wins.
    const depth = ({ options }: StackFile) => {
      let value: unknown = options;
      const keys = (finding.field ?? '').split(/[.[]/);
      return keys.filter((key) => (value = isRecord(value) ? value[key] : undefined) !== undefined).length;
    };
    return layers.reduce((best, layer) => (depth(layer) >= depth(best) ? layer : best)).locate(finding);
  };
  return {
    ...own,
    options: layers.map(({ options }): unknown => options).reduce(merge) as StackFile['options'],
    emptyFiles: [...new Set(bases.flatMap(({ emptyFiles }) => emptyFiles))],
    locate,
  };
}
