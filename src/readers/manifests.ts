import { fieldName, type Finding, OptionsError } from '../core/finding';
import { readSimpleJson } from './json-simple';
import { isRecord, type Manifest } from '../core/manifest';
import { readYaml, RepeatedKeyError, type YamlDocument } from './yaml-document';
import { documentParts, type Part, splitList } from './yaml-parts';
import { readSimpleYaml } from './yaml-simple';
import { Lines } from './yaml-simple-cursor';
import { UnclosedError } from './yaml-unclosed';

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
  /** Takes the fault of each document that cannot be parsed, and reading goes on. @default that is an error */
  readonly onUnreadable?: (finding: Finding) => void;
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
      if (options.onUnreadable) for (const finding of error.findings) options.onUnreadable(finding);
      else findings.push(...error.findings);
    }
    if (findings.length >= MAX_FINDINGS) break;
  }
  if (findings.length > 0) throw new OptionsError(findings.slice(0, MAX_FINDINGS));
  return manifests;
}

const MAX_FINDINGS = 20;
const DEEP_INDENT = ' '.repeat(80);
const MOST_REPARSED = 2_000_000;
const LONG_DOCUMENT = 100_000;
/** A line that is not blank, a comment or the start of a document. */
const CONTENT = /^(?! *#|--- +#|(---)? *$)/m;

type Entry = LocatedManifest | { readonly value: unknown; readonly finding: Finding };

/** Whether an object was read with only `generateName`. */
export function isUnnamed({ metadata }: Manifest): boolean {
  return metadata.name === metadata.generateName;
}

function unnamed({ location }: LocatedManifest): Finding {
  const [message, remedy] = ['has only generateName, so each apply would add a copy', 'Give it metadata.name.'];
  return { check: 'options', severity: 'error', location, field: 'metadata', message, remedy };
}

/**
 * kubectl lets brackets and quotes go on at any indentation, which YAML forbids. Spaces at the start of such a line mean
 * nothing, so they are added where the parser asks for them. If that does not help, the first fault is the real one.
 */
function parse(file: string, part: Part): YamlDocument[] {
  let { text } = part;
  let first: OptionsError | undefined;
  for (let last = 0, work = 0; ; work += text.length) {
    try {
      return [...readYaml(text, { file, firstLine: part.line, asKubectl: true })];
    } catch (error) {
      if (!(error instanceof OptionsError)) throw error;
      // The text was parsed, so the indentation was no fault.
      if (error instanceof RepeatedKeyError) throw error;
      first ??= error;
      if (!(error instanceof UnclosedError)) throw first;
      // An open quote is reported on its own last line, and an open bracket on the line after.
      const line = (error.findings[0]?.location?.line ?? 0) + (error.open === 'quote' ? 1 : 0);
      const lines = text.split('\n');
      let at = Math.max(line - part.line, last + 1);
      while (lines[at]?.trim() === '') at++;
      if (at >= lines.length || work > MOST_REPARSED) throw first;
      last = at;
      text = lines.with(at, DEEP_INDENT + lines[at]).join('\n');
    }
  }
}

/** As `parse`, but with no syntax tree where the text is simple. */
function quickly(file: string, part: Part): Pick<YamlDocument, 'value' | 'lineOf'>[] {
  const simple = readSimpleJson(part.text) ?? readSimpleYaml(part.text, true);
  if (!simple) return CONTENT.test(part.text) ? parse(file, part) : [];
  const { value, line } = simple;
  // An item that was cut from a List starts on the line of its dash.
  const isTop = (path: Path): boolean =>
    path.length === 0 || (path.length === 1 && path[0] === 0 && Array.isArray(value));
  const below = lineFinder(file, part, 0, []);
  return [{ value, lineOf: (path = []) => (isTop(path) ? part.line + line : below(path)) }];
}

/** @param outer the List whose items the part holds, if it was cut from one. */
function entries(file: string, part: Part, outer?: Manifest): Entry[] {
  return quickly(file, part).flatMap((document, index) => {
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

/** Lines are not kept: a document is read again when a finding needs one. */
let reread: { part: Part; documents: Pick<YamlDocument, 'lineOf'>[] } | undefined;

function withLines(file: string, part: Part): Pick<YamlDocument, 'lineOf'>[] {
  const lines = new Lines();
  const simple = readSimpleYaml(part.text, true, lines);
  if (!simple) return parse(file, part);
  return [{ lineOf: (path = []) => part.line + (lines.find(simple.value, path) ?? simple.line) }];
}

function lineFinder(file: string, part: Part, index: number, prefix: Path): (path: Path) => number {
  return (path) => {
    if (reread?.part !== part) reread = { part, documents: withLines(file, part) };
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
    const found = Array.isArray(value) ? 'a list' : typeof value === 'string' ? 'text' : String(value);
    return { path: [], message: `expected a Kubernetes object, but found ${found}` };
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
