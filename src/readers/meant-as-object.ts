/** Tells a broken manifest from some other sort of document. */
import type { Finding } from '../core/finding';
import { dig, isRecord } from '../core/manifest';

const keysOf = (value: unknown): string[] => (isRecord(value) ? Object.keys(value) : []);
const fold = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');
const TOP_KEYS = ['apiVersion', 'kind', 'metadata', 'spec'];

/** Whether a document was meant as an object: it has two of an object's keys, however they are spelt. */
export function looksLikeObject(value: unknown): boolean {
  const given = new Map(keysOf(value).map((key) => [fold(key), dig(value, key)]));
  const has = (key: string): boolean => Boolean(given.get(fold(key)));
  // A chart's values may have a spec too, but not beside a name.
  const named = has('spec') && dig(given.get('metadata'), 'name') !== undefined;
  return named || ['apiVersion', 'kind', 'metadata'].filter(has).length > 1;
}

/** Says so, where a key is missing only because it is misspelt. */
export function withSpelling(finding: Finding, value: unknown): Finding {
  const slips = keysOf(value).flatMap((key) =>
    TOP_KEYS.filter((right) => right !== key && fold(right) === fold(key)).map((right) => `${key} as ${right}`),
  );
  return slips.length > 0 ? { ...finding, remedy: `Write ${slips.join(', and ')}.` } : finding;
}
