import { list, type Schema, string } from '../apis/schema';
import { fieldName, type Finding, OptionsError } from '../core/finding';
import { dig, isRecord } from '../core/manifest';
import { readText } from '../readers/text';
import { readYaml, type YamlDocument } from '../readers/yaml-document';
import { readSimpleYaml } from '../readers/yaml-simple';
import { DEFAULT_VERSION, VERSIONS } from '../core/releases';
import { type ChartRequest, isLocalChart } from '../vendoring/request';
import { normalize } from '../options/normalize';
import { stackSchema } from '../components/stack/schema';

/** A chart's values have the same schema. */
export { stackSchema };

export const MAX_STACK_FILE_BYTES = 16 * 1024 * 1024;
const FORMAT_VERSION = 1;
/** Top-level keys that are not options: the schema for an editor, and places to define anchors. */
export const IGNORED_KEYS = /^(\$schema$|x-)/;

/** What a stack file may hold: the stack's options, and the one key that only a file has. */
export const stackFileSchema: Schema = {
  ...stackSchema,
  properties: {
    extends: {
      description: 'A stack file, or a list of them, that this one is laid over, such as the defaults of a fleet.',
      anyOf: [string(undefined, { minLength: 1 }), list(undefined, string(undefined, { minLength: 1 }))],
    },
    ...stackSchema.properties,
  },
};

type Options = Readonly<Record<string, unknown>>;
type Key = string | number;
type Document = Pick<YamlDocument, 'value' | 'lineOf' | 'spellingOf'>;

/** A stack file that has passed the schema. */
export interface StackFile {
  /** Normalized, with paths as the file gives them. */
  readonly options: Options;
  /** The files that it names under `extends`. */
  readonly bases: readonly string[];
  /** Those of the file and its bases that hold no document at all. */
  readonly emptyFiles: readonly string[];
  /** Gives a finding about an option, such as one that a construct raises later, its file and line. */
  readonly locate: (finding: Finding) => Finding;
}

/** @param file what errors call the file. */
export function readStackFile(path: string, file = path): StackFile {
  return parseStackFile(readText(path, { name: file, maxBytes: MAX_STACK_FILE_BYTES }), file);
}

/** Reads decoded text. Throws an `OptionsError` with every problem. Warnings are left to the constructs. */
export function parseStackFile(text: string, file: string): StackFile {
  const read = (): Document | undefined => onlyDocument(withoutJsonComments(text), file);
  const { value, errors, empty } = validate(read(), file);
  if (errors.length > 0) throw new OptionsError(errors);
  const { extends: bases = [], ...options } = value;

  // The syntax tree of a large file is not worth keeping for the rare finding.
  let document: Document | undefined;
  const locate = (finding: Finding): Finding => {
    if (finding.check !== 'options' || finding.location.file) return finding;
    const path = finding.field && (document ??= read()) ? pathOf(finding.field, document?.value) : [];
    return { ...finding, location: { file, line: path.length > 0 ? document?.lineOf(path) : undefined } };
  };
  return { options, bases: [bases].flat() as string[], emptyFiles: empty ? [file] : [], locate };
}

function fault(file: string, line: number, message: string, remedy: string, field?: string): OptionsError {
  return new OptionsError([{ check: 'options', severity: 'error', location: { file, line }, field, message, remedy }]);
}

/** Simple text gets a syntax tree only when a line or a spelling is asked for. */
function documentsOf(text: string, file: string): Iterable<Document> {
  const simple = readSimpleYaml(text, false);
  if (!simple) return readYaml(text, { file });
  let parsed: YamlDocument | undefined;
  const full = (): YamlDocument => (parsed ??= readYaml(text, { file }).next().value as YamlDocument);
  return [
    { value: simple.value, lineOf: (path) => full().lineOf(path), spellingOf: (path) => full().spellingOf(path) },
  ];
}

function onlyDocument(text: string, file: string): Document | undefined {
  let found: Document | undefined;
  for (const document of documentsOf(text, file)) {
    const { value } = document;
    if (value === null) continue;
    if (isRecord(value) && 'apiVersion' in value && 'kind' in value) {
      const remedy = 'Run `umbrella check` on manifests, or list them under "include" in a stack file.';
      throw fault(file, document.lineOf(), 'this is a Kubernetes manifest, not a stack file', remedy);
    }
    if (found) {
      const remedy = 'Remove the "---" above this line, or give each stack its own file.';
      throw fault(file, document.lineOf(), 'a stack file holds one document, and a second starts here', remedy);
    }
    found = document;
  }
  return found;
}

function validate(document: Document | undefined, file: string): { value: Options; errors: Finding[]; empty?: true } {
  if (!document) return { value: {}, errors: [], empty: true };
  const entries = isRecord(document.value) ? Object.entries(document.value) : undefined;
  const given = (name: string): unknown => entries?.find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];

  // A newer format may have keys that we do not know, and those are not the user's mistake.
  const format = given('formatVersion');
  if (Number(format) > FORMAT_VERSION) {
    const message = `${String(format)} is newer than this umbrella reads, which is ${FORMAT_VERSION}`;
    throw fault(file, document.lineOf(['formatVersion']), message, 'Upgrade cdk8s-umbrella.', 'formatVersion');
  }

  const version = String(given('version')).trim().replace(/^v/i, '');
  const input = entries ? Object.fromEntries(entries.filter(([key]) => !IGNORED_KEYS.test(key))) : document.value;
  const { value, findings } = normalize(stackFileSchema, input, {
    release: VERSIONS.includes(version) ? version : DEFAULT_VERSION,
    isFromFiles: given('release') != null,
    locate: (path) => ({ file, line: document.lineOf(path) }),
    spelling: (path) => document.spellingOf(path),
  });
  return { value: value as Options, errors: findings.filter(({ severity }) => severity === 'error') };
}

/** Editors allow `//` comments in JSON settings files. They are blanked, so that lines keep their numbers. */
function withoutJsonComments(text: string): string {
  if (!/^\s*(\{|\/[/*])/.test(text) || !/(^|[\s,{[])\/[/*]/.test(text)) return text;
  const blanked = text.replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\/\/.*|\/\*[^]*?(?:\*\/|$)/g, (token) =>
    token.startsWith('"') ? token : token.replace(/./g, ' '),
  );
  try {
    JSON.parse(blanked.replace(/,(?=\s*[\]}])/g, ''));
    return blanked;
  } catch {
    // It is YAML in flow style, where `//` may be part of a bare URL.
    return text;
  }
}

/** The keys in the file that a field's name stands for. Keys may hold dots, so the data decides where one ends. */
function pathOf(field: string, root: unknown): Key[] {
  const path: Key[] = [];
  let rest = `.${field}`.toLowerCase();
  for (let value = root; rest; value = dig(root, ...path)) {
    const index = /^(?:\[(\d+)\]|\.(\d+))/.exec(rest);
    let key: Key | undefined;
    if (Array.isArray(value) && index) {
      // Constructs count without the empty items.
      key = value.flatMap((item, at) => (item === null ? [] : [at]))[Number(index[1] ?? index[2])];
      rest = rest.slice(index[0].length);
    } else if (isRecord(value)) {
      const starts = (name: string): boolean =>
        rest.startsWith(`.${name.toLowerCase()}`) && /^([.[]|$)/.test(rest.slice(name.length + 1));
      key = Object.keys(value).find(starts);
      rest = rest.slice((key?.length ?? 0) + 1);
    }
    if (key === undefined) break;
    path.push(key);
  }
  return path;
}

/** Only a `path` must exist. A `chart` may have been deleted once it was vendored, and an `output-path` is made. */
export const PATH_FORMATS: readonly unknown[] = ['path', 'chart', 'output-path'];

/** A copy of normalized options with each file name replaced. Parts without one are shared. */
export function mapPaths<T>(
  options: T,
  replace: (path: string, field: string, mustExist: boolean) => string,
  root = stackSchema,
): T {
  const visit = (schema: Schema | undefined, value: unknown, at: Key[]): unknown => {
    if (!schema || !hasPaths(schema)) return value;
    if (typeof value === 'string') {
      const isRemote = schema.format === 'chart' && !isLocalChart(dig(options, ...at.slice(0, -1)) as ChartRequest);
      return PATH_FORMATS.includes(schema.format) && !isRemote
        ? replace(value, fieldName(at), schema.format === 'path')
        : value;
    }
    if (Array.isArray(value)) return value.map((item, index) => visit(schema.items, item, [...at, index]));
    if (!isRecord(value)) return value;
    const field = (key: string): Schema | undefined =>
      (dig(schema.properties, key) as Schema) ?? schema.additionalProperties;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(field(key), item, [...at, key])]));
  };
  return visit(root, options, []) as T;
}

const withPaths = new WeakMap<Schema, boolean>();

function hasPaths(schema: Schema): boolean {
  let found = withPaths.get(schema);
  if (found === undefined) {
    const below = [schema.items, schema.additionalProperties, ...Object.values(schema.properties ?? {})];
    found = PATH_FORMATS.includes(schema.format) || below.some((each) => each !== undefined && hasPaths(each));
    withPaths.set(schema, found);
  }
  return found;
}
