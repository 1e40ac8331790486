/**
 * Cuts a long input into pieces that can be parsed alone. A syntax tree is about a hundred times the size of its text,
 * so the dump of a large cluster could not be held as one.
 */

/** A piece of a file. */
export interface Part {
  readonly text: string;
  /** The line of the file on which it starts. */
  readonly line: number;
}

/** A document's `items`, each as a list of one, and the rest of it with its lines where they were. */
export interface SplitList {
  readonly rest: Part;
  readonly items: readonly Part[];
}

const JSON_OBJECT = /^(---)?\s*\{\s*"/;

function lineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** Cuts before each `---`, as kubectl does, and between JSON objects that follow one another, as `jq` prints them. */
export function* documentParts(text: string): Generator<Part> {
  const boundary = JSON_OBJECT.test(text) ? /^---(?=\s|$)|^(?=\{)(?<=\}[ \t]*\n+)/gm : /^---(?=\s|$)/gm;
  let start = 0;
  let line = 1;
  for (const { index } of text.matchAll(boundary)) {
    // To a pattern, U+2028 starts a line too.
    if (index > 0 && text[index - 1] !== '\n') continue;
    const part = text.slice(start, index);
    // A directive belongs to the document after it.
    if (/(^|\n)%(YAML|TAG) [^\n]*\n$/.test(part.slice(-200))) continue;
    yield { text: part, line };
    line += lineBreaks(part);
    start = index;
  }
  yield { text: text.slice(start), line };
}

/** Undefined when the document has no top-level `items` in a layout that tools print. */
export function splitList({ text, line }: Part): SplitList | undefined {
  const isJson = JSON_OBJECT.test(text);
  const cuts = isJson ? jsonCuts(text) : blockCuts(text);
  const [first = 0, last = 0] = [cuts[0], cuts.at(-1)];
  if (cuts.length < 2) return undefined;

  let itemLine = line + lineBreaks(text.slice(0, first));
  const items = cuts.slice(1).map((end, index): Part => {
    const item = text.slice(cuts[index], end);
    const part = { text: isJson ? `[${item}]` : item, line: itemLine };
    itemLine += lineBreaks(item);
    return part;
  });
  const gap = '\n'.repeat(lineBreaks(text.slice(first, last)));
  return { rest: { text: text.slice(0, first) + gap + text.slice(last), line }, items };
}

/** The offset of each item's dash line, and of the end of the last item. */
function blockCuts(text: string): number[] {
  const head = /(?:^|\n)items: *\n(?=( *)- )/.exec(text);
  if (!head) return [];
  const cuts: number[] = [];
  const next = new RegExp(`\\n(?=(${head[1]}-\\s)|[^\\s#])`, 'g');
  next.lastIndex = head.index + head[0].length - 1;
  for (let match; (match = next.exec(text));) {
    cuts.push(match.index + 1);
    if (!match[1]) return cuts;
  }
  return [...cuts, text.length];
}

/** The offset after the opening bracket of `items`, after each of its commas, and of its closing bracket. */
function jsonCuts(text: string): number[] {
  const cuts: number[] = [];
  let depth = 0;
  let previous = '';
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{},]/g)) {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (cuts.length > 0 && depth === 1) return [...cuts, index];
    if (depth === 2 && (cuts.length > 0 ? token === ',' : token === '[' && previous === '"items"'))
      cuts.push(index + 1);
    previous = token;
  }
  return [];
}
