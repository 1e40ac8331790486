import { UmbrellaError } from '../../core/finding';
import { isRecord } from '../../core/manifest';

/** Lists the files that we wrote. With no extension, it is no manifest to kubectl, Kustomize, Argo CD or Flux. */
export const RECORD = '.umbrella-files';
const FORMAT_VERSION = 1;

/** Whether a path stays below its folder on every system, and clear of Git's files and our own. */
export function isSafePath(path: unknown): path is string {
  // eslint-disable-next-line no-control-regex
  if (typeof path !== 'string' || /[\\\x00-\x1f]|^[a-z]:/i.test(path)) return false;
  return !/(^|\/)([. ]*|\.git|\.umbrella-[^/]*)(\/|$)/i.test(path);
}

/** It holds no hashes, so that a change to one file leaves it as it is, and branches merge. */
export function recordText(paths: Iterable<string>): string {
  const note = 'The files that umbrella synth wrote here, and may replace or remove. Commit this with them.';
  return `${JSON.stringify({ formatVersion: FORMAT_VERSION, note, files: [...paths].sort() }, null, 2)}\n`;
}

/** @param name what errors call the record. */
export function parseRecord(text: string, name: string): Set<string> {
  const refuse = (cause: string): never => {
    const remedy = 'Restore it from version control, or delete it together with the generated files.';
    throw new UmbrellaError(`${name}: ${cause}\n  ${remedy}`);
  };
  let record: unknown;
  try {
    record = JSON.parse(text.replace(/^\ufeff/, ''));
  } catch {
    return refuse('the record of generated files is not valid JSON');
  }
  const { formatVersion = 1, files } = isRecord(record) ? record : { formatVersion: 1, files: undefined };
  if (formatVersion !== FORMAT_VERSION) {
    const cause = `has formatVersion ${JSON.stringify(formatVersion)}, and this umbrella reads only ${FORMAT_VERSION}`;
    throw new UmbrellaError(`${name}: ${cause}\n  A newer version wrote this folder: upgrade cdk8s-umbrella.`);
  }
  if (!Array.isArray(files)) return refuse('the record of generated files has no "files" list');
  for (const path of files) {
    if (!isSafePath(path))
      refuse(`${JSON.stringify(path)} is not a file that umbrella can have written in this folder`);
  }
  return new Set(files as string[]);
}
