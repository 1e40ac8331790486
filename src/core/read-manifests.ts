import { fieldName, type Finding, OptionsError } from './finding';
import { isRecord, type Manifest } from './manifest';
import { readYaml, type YamlDocument } from './yaml-document';
import { documentParts, type Part, splitList } from './yaml-parts';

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
  /** Refuse an object that has only `generateName`, which cannot be applied twice. @default false */
  readonly requireNames?: boolean;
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

  for (const part of documentParts(text)) {
    try {
      for (const entry of longListEntries(file, part) ?? entries(file, part)) {
        if (!('manifest' in entry)) onOther(entry.value, entry.finding);
        else if (options.requireNames && isUnnamed(entry.manifest)) findings.push(unnamed(entry));
        else manifests.push(entry);
      }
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
const LONG_DOCUMENT = 100_000;

type Entry = LocatedManifest | { readonly value: unknown; readonly finding: Finding };

function isUnnamed({ metadata }: Manifest): boolean {
  return metadata.name === metadata.generateName;
}

function unnamed({ location }: LocatedManifest): Finding {
  const [message, remedy] = ['has only generateName, so each apply would add a copy', 'Give it metadata.name.'];
  return { check: 'options', severity: 'error', location, field: 'metadata', message, remedy };
}

function parse(file: string, { text, line }: Part): YamlDocument[] {
  return [...readYaml(text, { file, firstLine: line, asKubectl: true })];
}

/** @param outer the List whose items the part holds, if it was cut from one. */
function entries(file: string, part: Part, outer?: Manifest): Entry[] {
  return parse(file, part).flatMap((document, index) => {
    const visit = (value: unknown, path: Path, list?: Manifest): Entry[] => {
      if (Array.isArray(value) && path.length === 0 && (outer || value.every(isRecord))) {
        return value.flatMap((item, at) => visit(item, [at], outer));
      }
      if (isList(value)) return (value.items ?? []).flatMap((item, at) => visit(item, [...path, 'items', at], value));

      const object = completed(value, list);
      const fault = faultOf(object);
      const location = { file, line: document.lineOf([...path, ...(fault?.path ?? [])]) };
      if (!fault) return [{ manifest: object as Manifest, location, lineOf: lineFinder(file, part, index, path) }];
      const [field, { message }] = [fieldName(fault.path) || undefined, fault];
      const remedy = 'A Kubernetes object has apiVersion, kind and metadata.name, each as text.';
      return [{ value, finding: { check: 'options', severity: 'error', location, field, message, remedy } }];
    };
    return document.value === null ? [] : visit(document.value, []);
  });
}

/** Reads a long List an item at a time. Undefined when the document has to be read whole. */
function longListEntries(file: string, part: Part): Entry[] | undefined {
  const split = part.text.length > LONG_DOCUMENT ? splitList(part) : undefined;
  try {
    const [rest, ...more] = split ? parse(file, split.rest) : [];
    const list = isRecord(rest?.value) && more.length === 0 ? { ...rest.value, items: [] } : undefined;
    return isList(list) ? split?.items.flatMap((item) => entries(file, item, list)) : undefined;
  } catch (error) {
    // An item may use another's anchor. If the fault is real, the whole document has it too.
    if (error instanceof OptionsError) return undefined;
    throw error;
  }
}

/** Syntax trees are not kept: one is built again when a finding needs a line. */
let reread: { part: Part; documents: YamlDocument[] } | undefined;

function lineFinder(file: string, part: Part, index: number, prefix: Path): (path: Path) => number {
  return (path) => {
    if (reread?.part !== part) reread = { part, documents: parse(file, part) };
    return reread.documents[index]?.lineOf([...prefix, ...path]) ?? part.line;
  };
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
