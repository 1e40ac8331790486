import type { Manifest } from '../../core/manifest';

/** One object in a file of an output. */
export interface ScannedObject {
  /** Only its API version, kind, name and namespace. */
  readonly identity: Manifest;
  /** The lines of its `metadata`. */
  readonly metadata: string;
  /** All of its lines. */
  readonly document: string;
}

/** Finds the objects in a file by patterns. The text is our own, and parsing thousands of files would take minutes. */
export function scanObjects(text = ''): ScannedObject[] {
  return text
    .replaceAll('\r\n', '\n')
    .split('\n---\n')
    .flatMap((document) => {
      const metadata = /^metadata:\n(?: .*\n?|\n)*/m.exec(document)?.[0] ?? '';
      const [apiVersion, kind] = [/^apiVersion: "?(.*?)"?$/m, /^kind: (.*)/m].map((it) => it.exec(document)?.[1]);
      const [namespace, name] = [/^ {2}namespace: "?(.*?)"?$/m, /^ {2}name: "?(.*?)"?$/m].map(
        (it) => it.exec(metadata)?.[1],
      );
      if (!apiVersion || !kind || !name) return [];
      return { identity: { apiVersion, kind, metadata: { name, namespace } }, metadata, document };
    });
}
