import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { identityOf, type Manifest } from '../src/core/manifest';
import { serialize } from '../src/serializer';

/** The YAML documents in a folder's files, without the comments at their left margin. */
export function documentsIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.yaml'))
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').split(/^---\n/m))
    .map((document) => document.replace(/^#.*\n/gm, '').trimEnd())
    .filter((document) => document !== '');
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
