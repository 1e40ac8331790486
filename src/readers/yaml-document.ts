import type { Alias, Document, Pair, ParsedNode, Scalar, YAMLError, YAMLMap } from 'yaml';
import { Composer, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, Parser } from 'yaml';
import { type Finding, OptionsError } from '../core/finding';
import { setOwn } from '../core/manifest';
import { plainScalar } from './yaml-scalars';
import { unclosedAt, UnclosedError } from './yaml-unclosed';

/** How deep maps and lists may nest. The deepest CRDs in common use reach about 40. */
export const MAX_NESTING = 100;
/** How many values the aliases of one file may add to it. */
export const MAX_ALIAS_VALUES = 2_000_000;

type Path = readonly (string | number)[];
type Node = ParsedNode | null;
type Entry = Pair<ParsedNode, Node>;

/** How to read a file. */
export interface YamlOptions {
  /** Names the input in errors. */
  readonly file: string;
  /** The line of the file on which the text starts. @default 1 */
  readonly firstLine?: number;
  /**
   * As kubectl does, reads the key `on` as `true`, refuses `.inf`, and lets a key repeat (here only with one value).
   * @default false, which keeps keys as written and refuses any repeat
   */
  readonly asKubectl?: boolean;
}

/** A document that parses, and gives one key twice. */
export class RepeatedKeyError extends OptionsError {}

/** The documents of a YAML or JSON text, one at a time. Throws an `OptionsError` at the first unreadable one. */
export function* readYaml(text: string, options: YamlOptions): Generator<YamlDocument> {
  const input = new Input(text, options);
  const parser = new Parser(input.lines.addNewLine);
  // Scalars are resolved here, and the library's search for repeated keys is quadratic.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, resolveKnownTags: false });
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      for (const document of composer.next(token)) yield new YamlDocument(document, input);
    }
    // The composer recurses, so depth has to be refused before it gets there.
    if (parser.stack.length > MAX_NESTING + 2) throw input.tooDeep(parser.offset);
  }
  for (const token of parser.end()) {
    for (const document of composer.next(token)) yield new YamlDocument(document, input);
  }
  for (const document of composer.end()) yield new YamlDocument(document, input);
}

class Input {
  readonly lines = new LineCounter();
  aliasValues = 0;

  constructor(
    readonly text: string,
    readonly options: YamlOptions,
  ) {
    this.lines.addNewLine(0);
  }

  line(offset: number): number {
    return this.lines.linePos(offset).line + (this.options.firstLine ?? 1) - 1;
  }

  finding(offset: number, message: string, remedy?: string): Finding {
    const location = { file: this.options.file, line: this.line(offset) };
    return { check: 'options', severity: 'error', location, message, remedy };
  }

  error(offset: number, message: string, remedy?: string): OptionsError {
    return new OptionsError([this.finding(offset, message, remedy)]);
  }

  /** Causes that the parser's message hides. */
  pasteRemedy(offset: number): string | undefined {
    const [line = ''] = this.text.slice(this.text.lastIndexOf('\n', offset) + 1).split('\n', 1);
    if (line.startsWith('```')) return 'Remove the Markdown fence around the text.';
    if (/^(<{7}|={7}|>{7})/.test(line)) return 'Resolve the merge conflict.';
    return line.includes('\xa0') ? NO_BREAK_REMEDY : undefined;
  }

  tooDeep(offset: number): OptionsError {
    return this.error(offset, `nested deeper than the limit of ${MAX_NESTING} levels`, 'Flatten the data.');
  }
}

const NO_BREAK_REMEDY =
  'This line has a no-break space (U+00A0), as text copied from a web page may. Use plain spaces.';
const UNKNOWN_TAG = 'a value starts with "!", and is not a known tag';
const TAG_REMEDY = 'Put text that starts with "!" in quotes.';
const ANY_SYNTAX_REMEDY = 'Check the quotes, brackets and indentation here.';
const SYNTAX_REMEDIES: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation here, and quote any value that holds ": ".',
  MULTILINE_IMPLICIT_KEY: 'Check the indentation here, and that each key ends in a colon and a space.',
  BAD_INDENT: 'Check the indentation here, and that every bracket before it is closed.',
  BAD_SCALAR_START: 'Put the value in quotes.',
  TAG_RESOLVE_FAILED: TAG_REMEDY,
  BAD_DQ_ESCAPE: 'Write each backslash twice, or use single quotes.',
};

/** The parser's messages that quote the input in the middle. The others do so after a colon, or not at all. */
const OWN_MESSAGES: Readonly<Record<string, string>> = {
  TAG_RESOLVE_FAILED: UNKNOWN_TAG,
  BAD_DQ_ESCAPE: 'Invalid escape sequence',
  BAD_DIRECTIVE: 'Invalid directive',
};

/** What the parser could not read may be a password, and errors end up in the logs of CI. */
const withoutInput = ({ code, message }: YAMLError): string =>
  OWN_MESSAGES[code] ?? message.replace(/(?<=\w): .*/s, '');

/** One document as plain data, which can say where each of its values was written. */
export class YamlDocument {
  /** Null for an empty document. */
  readonly value: unknown;
  private readonly root: Node;
  private readonly anchors = new Map<string, ParsedNode>();
  private readonly targets = new Map<Alias, ParsedNode>();
  private readonly indexes = new Map<YAMLMap, Map<string, Entry>>();
  private readonly repeats: Finding[] = [];

  /** @internal */
  constructor(
    document: Document.Parsed,
    private readonly input: Input,
  ) {
    // Later errors mostly follow from the first.
    const [error] = document.errors;
    if (error) {
      const remedy = input.pasteRemedy(error.pos[0]) ?? SYNTAX_REMEDIES[error.code] ?? ANY_SYNTAX_REMEDY;
      const finding = input.finding(error.pos[0], `not valid YAML or JSON: ${withoutInput(error)}`, remedy);
      const unclosed = unclosedAt(error, document, input.text);
      throw unclosed ? new UnclosedError(finding, unclosed) : new OptionsError([finding]);
    }
    this.root = document.contents;
    this.value = this.convert(this.root, 0);
    if (this.repeats.length > 0) throw new RepeatedKeyError(this.repeats);
  }

  /** The line of the value at a path, or of as much of the path as exists. Keys match in any letter case. */
  lineOf(path: Path = []): number {
    return this.input.line(this.find(path).offset);
  }

  /** The scalar at a path as it was written, such as `1.10`. */
  spellingOf(path: Path): string | undefined {
    const { node } = this.find(path);
    return isScalar(node) ? node.source : undefined;
  }

  private find(path: Path): { node?: Node; offset: number } {
    let node = this.root;
    let offset = node?.range[0] ?? 0;
    for (const key of path) {
      const entry = isMap(node) ? this.entry(node, String(key)) : undefined;
      const child = isSeq(node) ? (node.items[Number(key)] as Node | undefined) : entry?.value;
      if (child === undefined) return { offset };
      offset = (entry?.key ?? child)?.range[0] ?? offset;
      node = this.target(child);
    }
    return { node, offset };
  }

  private entry(map: YAMLMap, key: string): Entry | undefined {
    const index = this.index(map);
    return index.get(key) ?? [...index].find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1];
  }

  private index(map: YAMLMap): Map<string, Entry> {
    let index = this.indexes.get(map);
    if (index) return index;
    this.indexes.set(map, (index = new Map()));
    for (const entry of map.items as Entry[]) {
      if (!isMergeKey(entry.key)) index.set(this.key(entry.key), entry);
      else {
        const merged = this.target(entry.value);
        for (const source of isSeq(merged) ? (merged.items as Node[]) : [merged]) {
          for (const [key, each] of this.index(this.target(source) as YAMLMap)) {
            if (!index.has(key)) index.set(key, each);
          }
        }
      }
    }
    return index;
  }

  private target(node: Node): Node {
    return isAlias(node) ? (this.targets.get(node) ?? null) : node;
  }

  /** @param via the alias that is being expanded, if any. */
  private convert(node: Node, depth: number, via?: Alias.Parsed): unknown {
    if (via && ++this.input.aliasValues > MAX_ALIAS_VALUES) {
      const message = `aliases expand to more than the limit of ${MAX_ALIAS_VALUES} values`;
      throw this.input.error(via.range[0], message, 'Use fewer aliases within aliases.');
    }
    if (node === null) return null;
    if (isAlias(node)) return this.convert(this.resolve(node as Alias.Parsed), depth, via ?? (node as Alias.Parsed));
    if (node.anchor && !via) this.anchors.set(node.anchor, node);
    if (isScalar(node)) {
      // A long text costs memory each time it is written out, so it counts for more.
      if (via) this.input.aliasValues += node.source.length >> 6;
      const value = this.scalar(node);
      if (!this.input.options.asKubectl || typeof value !== 'number' || Number.isFinite(value)) return value;
      throw this.input.error(node.range[0], `${node.source} is not a number that JSON can hold`, 'Put it in quotes.');
    }
    if (depth >= MAX_NESTING) throw this.input.tooDeep((via ?? node).range[0]);
    if (isSeq(node)) return node.items.map((item) => this.convert(item as Node, depth + 1, via));
    return this.map(node, depth + 1, via);
  }

  private resolve(alias: Alias.Parsed): ParsedNode {
    const [start] = alias.range;
    const target = this.targets.get(alias) ?? this.anchors.get(alias.source);
    if (!target) {
      const remedy = 'Put it in quotes if it is text, or define the anchor above it.';
      throw this.input.error(start, 'a value starts with "*", and no anchor has that name', remedy);
    }
    if (start < target.range[1]) throw this.input.error(start, 'an alias is inside its own anchor');
    this.targets.set(alias, target);
    return target;
  }

  private map(node: YAMLMap.Parsed, depth: number, via?: Alias.Parsed): Record<string, unknown> {
    const result: Record<string, unknown> = {};
    const merged: unknown[] = [];
    for (const entry of node.items as Entry[]) {
      // Converting the key records its anchor, or resolves its alias.
      if (!isScalar(entry.key) || entry.key.anchor) this.convert(entry.key, depth, via);
      const value = this.convert(entry.value, depth, via);
      if (isMergeKey(entry.key)) {
        const sources = [value].flat();
        if (!sources.every((source) => typeof source === 'object' && source && !Array.isArray(source))) {
          throw this.input.error(entry.key.range[0], '"<<" merges only a map or a list of maps');
        }
        merged.push(...sources);
        continue;
      }
      const key = this.key(entry.key);
      if (Object.hasOwn(result, key) && !via) this.repeated(node, entry, result[key], value);
      setOwn(result, key, value);
    }
    for (const source of merged as Record<string, unknown>[]) {
      for (const key of Object.keys(source)) if (!Object.hasOwn(result, key)) setOwn(result, key, source[key]);
    }
    return result;
  }

  private repeated(map: YAMLMap.Parsed, entry: Entry, before: unknown, now: unknown): void {
    if (this.input.options.asKubectl && JSON.stringify(before) === JSON.stringify(now)) return;
    const key = this.key(entry.key);
    const first = (map.items as Entry[]).find((each) => this.key(each.key) === key) ?? entry;
    const message = `duplicate key "${key}", first given on line ${this.input.line(first.key.range[0])}`;
    const who = ' Kustomize refuses the file, and kubectl drops the first value in silence.';
    const remedy = `Merge the two, or remove one.${this.input.options.asKubectl ? who : ''}`;
    this.repeats.push(this.input.finding(entry.key.range[0], message, remedy));
    if (this.repeats.length >= 100) throw new RepeatedKeyError(this.repeats);
  }

  private key(written: ParsedNode): string {
    const node = this.target(written);
    if (isScalar(node) && node.type === 'PLAIN' && node.source.startsWith('\xa0')) {
      // It looks indented, and would land in the section above.
      throw this.input.error(node.range[0], `the key "${node.source.trim()}" is not really indented`, NO_BREAK_REMEDY);
    }
    if (isScalar(node)) return this.input.options.asKubectl ? String(this.scalar(node)) : node.source;
    const remedy = 'If this is a template such as {{ name }}, render it first, or quote it.';
    throw this.input.error(written.range[0], 'a key must be text, not a map or a list', remedy);
  }

  private scalar({ tag, type, source, range }: Scalar.Parsed): unknown {
    if (!tag) return type === 'PLAIN' ? plainScalar(source) : source;
    if (/^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag)) return plainScalar(source);
    if (tag === 'tag:yaml.org,2002:binary') return Buffer.from(source, 'base64').toString();
    if (tag.startsWith('tag:yaml.org,2002:') || tag === '!') return source;
    // Such as `when: !request.path...`, where a parser would silently drop the first word.
    throw this.input.error(range[0], UNKNOWN_TAG, TAG_REMEDY);
  }
}

function isMergeKey(key: Node): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.source === '<<';
}
