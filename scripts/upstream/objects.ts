/** Finds Kubernetes objects in rendered charts, example files and guides. */
import { parse } from 'yaml';
import { isRecord, type Manifest } from '../../src/core/manifest';

export interface Found {
  readonly text: string;
  readonly manifest: Manifest;
}

/** The objects of a YAML stream, each with its own text. */
export function objectsIn(stream: string, { skipUnreadable = false } = {}): Found[] {
  return stream.split(/^---[ \t]*\n/m).flatMap((text) => {
    try {
      const value: unknown = parse(text, { version: '1.1', uniqueKeys: false, logLevel: 'error' });
      return isRecord(value) && value.apiVersion && value.kind ? [{ text, manifest: value as Manifest }] : [];
    } catch (error) {
      if (skipUnreadable) return [];
      throw error;
    }
  });
}

const FENCED = /^([ \t]*)```.*\n([^]*?)^[ \t]*```/gm;
const HERE_DOCUMENT = /^.*<<-?\s*(['"]?)(\w+)\1.*\n([^]*?)^\s*\2\s*$/gm;

/** The examples in a YAML file, or in the code blocks of a Markdown file, with shell variables filled in. */
export function examplesIn(path: string, content: string): Manifest[] {
  const text = content.replaceAll('\r\n', '\n');
  const blocks = path.endsWith('.md')
    ? [...text.matchAll(FENCED)].flatMap(([, indent = '', block = '']) =>
        yamlIn(block.replace(new RegExp(`^${indent}`, 'gm'), '')),
      )
    : [text];
  return blocks
    .flatMap((block) => objectsIn(filledIn(block), { skipUnreadable: true }))
    .map(({ manifest }) => manifest);
}

function yamlIn(block: string): string[] {
  const piped = [...block.matchAll(HERE_DOCUMENT)].map(([, quote, , body = '']) =>
    quote ? body : body.replace(/\\([$`\\])/g, '$1'),
  );
  return piped.length > 0 ? piped : [block];
}

const VARIABLES: Readonly<Record<string, string>> = {
  KUADRANT_GATEWAY_NS: 'gateway-system',
  KUADRANT_GATEWAY_NAME: 'gateway',
  KUADRANT_CLUSTER_ISSUER_NAME: 'cluster-issuer',
};

function filledIn(text: string): string {
  return text.replace(
    /\$\{([A-Z_]+)\}|\$([A-Z_]{2,})/g,
    (_all, braced?: string, bare?: string) => VARIABLES[braced ?? bare ?? ''] ?? 'example',
  );
}
