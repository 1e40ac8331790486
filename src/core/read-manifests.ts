import { fieldName, type Finding, OptionsError } from './finding';
import { isRecord, type Manifest } from './manifest';
import { readYaml, type YamlDocument } from './yaml-document';

type Path = readonly (string | number)[];

/** A manifest and where it was read. */
export interface LocatedManifest {
  readonly manifest: Manifest;
  readonly location: { readonly file: string; readonly line: number };
  /** The line of a field, such as `['spec', 'selector']`, or of as much of its path as exists. */
  readonly lineOf: (path: Path) => number;
}

/** What else to do while reading. */
export interface ReadManifestsOptions {
  /** Takes each document that is not a Kubernetes object, with the reason. @default such a document is an error */
  readonly onOther?: (value: unknown, finding: Finding) => void;
}

/**
 * The objects in decoded text (see `readText`): a YAML stream, JSON, or List objects, with scalars read as kubectl
 * reads them. Empty documents are skipped. An object with only `generateName` has that as its name. Throws an
 * `OptionsError` that gives the file and line of every unreadable document.
 */
export function readManifests(text: string, file: string, options: ReadManifestsOptions = {}): LocatedManifest[] {
  const manifests: LocatedManifest[] = [];
  const findings: Finding[] = [];
  const { onOther = (_value, finding) => findings.push(finding) } = options;

  for (const part of parts(text)) {
    const read = (): YamlDocument[] => [...readYaml(part.text, { file, firstLine: part.line, kubectlKeys: true })];
    const collect = (document: YamlDocument, index: number, value: unknown, path: Path, list?: Manifest): void => {
      const location = { file, line: document.lineOf(path) };
      if (Array.isArray(value) && path.length === 0 && value.every(isRecord)) {
        return value.forEach((item, at) => collect(document, index, item, [at]));
      }
      if (isList(value)) {
        return (value.items ?? []).forEach((item, at) => collect(document, index, item, [...path, 'items', at], value));
      }
      const object = completed(value, list);
      const fault = faultOf(object);
      if (fault) {
        const at = { file, line: document.lineOf([...path, ...fault.path]) };
        const field = fault.path.length > 0 ? fieldName(fault.path) : undefined;
        const remedy = 'A Kubernetes object has apiVersion, kind and metadata.name, each as text.';
        return onOther(value, {
          check: 'options',
          severity: 'error',
          location: at,
          field,
          message: fault.message,
          remedy,
        });
      }
      manifests.push({ manifest: object as Manifest, location, lineOf: lineFinder(file, part, index, path) });
    };
    try {
      read().forEach((document, index) => document.value === null || collect(document, index, document.value, []));
    } catch (error) {
      if (!(error instanceof OptionsError)) throw error;
      findings.push(...error.findings);
    }
    if (findings.length >= MAX_FINDINGS) break;
  }
  if (findings.length > 0) throw new OptionsError(findings.slice(0, MAX_FINDINGS));
  return manifests;
}

const MAX_FINDINGS = 20;

interface Part {
  readonly text: string;
  readonly line: number;
}

/** Syntax trees are many times the size of their data, so one is built again only when a finding needs a line. */
let reread: { part: Part; documents: YamlDocument[] } | undefined;

function lineFinder(file: string, part: Part, index: number, prefix: Path): (path: Path) => number {
  return (path) => {
    if (reread?.part !== part) {
      reread = { part, documents: [...readYaml(part.text, { file, firstLine: part.line, kubectlKeys: true })] };
    }
    return reread.documents[index]?.lineOf([...prefix, ...path]) ?? part.line;
  };
}

/** Cuts before each `---`, as kubectl does, and between JSON objects that follow one another, as `jq` prints them. */
function* parts(text: string): Generator<Part> {
  const boundary = /^\s*\{\s*"/.test(text) ? /^---(?=\s|$)|(?<=\}[ \t]*\n+)^(?=\{)/gm : /^---(?=\s|$)/gm;
  let start = 0;
  let line = 1;
  for (const { index } of text.matchAll(boundary)) {
    const part = text.slice(start, index);
    if (index > 0 && text[index - 1] !== '\n') continue;
    // A directive belongs to the document after it.
    if (/(^|\n)%(YAML|TAG) [^\n]*\n$/.test(part.slice(-200))) continue;
    yield { text: part, line };
    for (let at = part.indexOf('\n'); at >= 0; at = part.indexOf('\n', at + 1)) line++;
    start = index;
  }
  yield { text: text.slice(start), line };
}

function isList(value: unknown): value is Manifest & { items?: unknown[] | null } {
  if (!isRecord(value) || typeof value.kind !== 'string' || !value.kind.endsWith('List')) return false;
  return Array.isArray(value.items) || (value.kind === 'List' && value.items == null);
}

/** Fills in what kubectl or the API server would: the type of a typed list's item, and a generated name. */
function completed(value: unknown, list: Manifest | undefined): unknown {
  if (!isRecord(value)) return value;
  const typed = list && list.kind !== 'List' && value.kind === undefined;
  const object = typed ? { apiVersion: list.apiVersion, kind: list.kind.slice(0, -'List'.length), ...value } : value;
  const { metadata } = value;
  if (!isRecord(metadata)) return object;
  // An empty `labels:` or `namespace:` means none, and everything downstream can then trust the type.
  for (const key of ['namespace', 'labels', 'annotations']) if (metadata[key] === null) delete metadata[key];
  if (metadata.name == null && typeof metadata.generateName === 'string') metadata.name = metadata.generateName;
  return object;
}

function faultOf(value: unknown): { path: Path; message: string } | undefined {
  if (!isRecord(value)) {
    return { path: [], message: `expected a Kubernetes object, but found ${Array.isArray(value) ? 'a list' : 'text'}` };
  }
  const metadata = isRecord(value.metadata) ? value.metadata : {};
  const fields: [Path, unknown][] = [
    [['apiVersion'], value.apiVersion],
    [['kind'], value.kind],
    [['metadata', 'name'], metadata.name],
  ];
  if (metadata.namespace !== undefined && metadata.namespace !== '') {
    fields.push([['metadata', 'namespace'], metadata.namespace]);
  }
  for (const [path, field] of fields) {
    if (field == null || field === '') return { path, message: 'is missing' };
    if (typeof field !== 'string') return { path, message: `must be text, but reads as ${JSON.stringify(field)}` };
  }
  return undefined;
}
