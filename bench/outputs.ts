import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parse } from 'yaml';
import { identityOf, type Manifest } from '../src/core/manifest';
import { serialize } from '../src/serializer';

/** The documents of a YAML stream, without the comments at their left margin. */
export function documentsOf(stream: string): string[] {
  return stream
    .split(/^---\n/m)
    .map((document) => document.replace(/^#.*\n/gm, '').trimEnd())
    .filter((document) => document !== '');
}

/** The YAML documents in a folder's files. */
export function documentsIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.yaml'))
    .flatMap((name) => documentsOf(readFileSync(join(folder, name), 'utf8')));
}

export const parsed = (document: string): Manifest => parse(`${document}\n`, { version: '1.1' }) as Manifest;

/** Throws unless two outputs hold the same objects, in any order and spelling. Only what differs as text is parsed. */
export function confirmSame(ours: readonly string[], theirs: readonly string[], peer: string): void {
  if (ours.length === 0 || ours.length !== theirs.length) {
    throw new Error(`umbrella wrote ${ours.length} objects, and ${peer} wrote ${theirs.length}.`);
  }
  const only = (documents: readonly string[], others: ReadonlySet<string>): Manifest[] =>
    documents.filter((document) => !others.has(document)).map(parsed);
  const canonical = (manifest: Manifest): string => JSON.stringify(serialize(manifest));
  const expected = new Map(only(ours, new Set(theirs)).map((manifest) => [canonical(manifest), manifest]));
  for (const manifest of only(theirs, new Set(ours))) {
    if (!expected.delete(canonical(manifest))) throw new Error(`${peer} differs in ${identityOf(manifest)}.`);
  }
  for (const manifest of expected.values()) throw new Error(`${peer} lacks ${identityOf(manifest)}.`);
}

/** Throws unless the folders hold the same files, byte for byte. */
export function confirmSameFiles([first = '', ...others]: readonly string[]): void {
  const filesIn = (folder: string): string[] =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  const read = (file: string): string | undefined => (existsSync(file) ? readFileSync(file, 'latin1') : undefined);
  for (const other of others) {
    const names = new Set([...filesIn(first), ...filesIn(other)]);
    const odd = [...names].find((name) => read(join(first, name)) !== read(join(other, name)));
    if (odd !== undefined) throw new Error(`${join(other, odd)} differs from the same file in ${first}.`);
  }
}

/** Upstream's chart is another text for the same installation. Throws unless the bulk of the two has the same names. */
export function confirmSameInstallation(ours: readonly string[], theirs: readonly string[]): void {
  const [mine, upstream] = [ours, theirs].map((documents) =>
    documents
      .map(parsed)
      .filter(({ kind }) => kind === 'CustomResourceDefinition' || kind === 'Deployment')
      .map(({ metadata }) => metadata.name)
      .sort()
      .join(' '),
  );
  if (mine !== upstream) throw new Error(`The CRDs and Deployments differ.\numbrella: ${mine}\nupstream: ${upstream}`);
}
