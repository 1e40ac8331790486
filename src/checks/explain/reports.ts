/** An explanation or a list of changes for people: as text, or as Markdown for a pull request. */
import { count } from '../../core/count';
import type { ProtectionChange } from './changes';
import type { ExplainedProtection, ExplainedRule, Explanation } from './explanation';
import { ACCESS_WORDS, labelOf, LISTED_GROUPS, oneLine, summaryOf, titleOfPath } from './wording';

/** A heading with its lines, which both formats print. */
export interface Block {
  readonly mark: string;
  /** Whether it should stand out. */
  readonly alarming: boolean;
  readonly title: string;
  readonly lines: readonly (readonly [label: string, text: string])[];
}

export interface Report {
  /** They can be read once. */
  readonly blocks: Iterable<Block>;
  readonly summary: string;
}

const APPLIES = { yes: '', no: ' (not for this request)', depends: ' (if its conditions hold)' };

const ruleText = (rule: ExplainedRule): string =>
  `${summaryOf(rule)}${APPLIES[rule.applies ?? 'yes']}, from ${rule.policy}`;
const titled = (source: string | undefined, title: string): string => (source ? `${source}: ${title}` : title);
const noteLines = (notes: readonly string[]): Block['lines'] => notes.map((note) => ['note', note]);

function protectionBlock(title: string, place: ExplainedProtection): Block {
  const { source, access, openPaths, rules, overridden, notes } = place;
  const lines: Block['lines'][number][] = openPaths ? [['open on', openPaths.join(', ')]] : [];
  for (const [group, label] of LISTED_GROUPS) {
    const own = rules.filter((rule) => rule.group === group);
    if (own.length === 0 && group !== 'when') lines.push([label, 'none']);
    for (const rule of own) lines.push([label, ruleText(rule)]);
  }
  for (const rule of overridden.filter(({ group }) => LISTED_GROUPS.has(group))) {
    lines.push(['overridden', `${rule.group} ${ruleText(rule)}, by ${rule.overriddenBy}`]);
  }
  return {
    mark: ACCESS_WORDS[access],
    alarming: access !== 'authenticated',
    title: titled(source, title),
    lines: [...lines, ...noteLines(notes)],
  };
}

/** One at a time, so that each can be dropped once it is text. */
function* explanationBlocks({ paths, targets, unattached }: Explanation): Generator<Block> {
  for (const path of paths) yield protectionBlock(titleOfPath(path), path);
  for (const each of targets) {
    const block = protectionBlock(`${each.target}, with no route on a listener in the input`, each);
    yield { ...block, mark: 'target', alarming: false };
  }
  for (const { source, routeKind, route, reasons } of unattached) {
    const title = titled(source, `${routeKind} ${route}`);
    yield { mark: 'not served', alarming: false, title, lines: noteLines(reasons) };
  }
}

export function reportExplanation(explanation: Explanation): Report {
  const { paths } = explanation;
  const amount = (access: string): number => paths.filter((path) => path.access === access).length;
  const unknown = amount('unknown') > 0 ? `, ${amount('unknown')} unknown` : '';
  return {
    blocks: explanationBlocks(explanation),
    summary: `${count(paths.length, 'route rule')} on listeners: ${amount('open')} open, ${amount('partly-open')} partly open${unknown}.`,
  };
}

export function reportRequest(paths: Explanation['paths']): Report {
  return {
    blocks: paths.map((path) => protectionBlock(titleOfPath(path), path)),
    summary:
      paths.length > 0
        ? ''
        : 'No route in the input serves this request. Its listener, hostname or path does not match.',
  };
}

/** The fields of a changed rule that its summary does not show. */
function changeText({ before, after }: ProtectionChange['changed'][number]): string {
  const shown =
    summaryOf(before) === summaryOf(after)
      ? (rule: ExplainedRule) => `${rule.name} ${JSON.stringify(rule.spec)}`
      : summaryOf;
  return `${labelOf(after)} ${shown(before)} becomes ${shown(after)}, from ${after.policy}`;
}

function changeBlock({
  source,
  subject,
  weakens,
  before,
  after,
  lost,
  gained,
  changed,
  notes,
}: ProtectionChange): Block {
  const access = [...new Set([before, after])].flatMap((each) => (each ? ACCESS_WORDS[each] : []));
  const newAndWeak = after === 'unknown' ? 'NEW AND MAYBE OPEN' : 'NEW AND OPEN';
  return {
    mark: !after ? 'removed' : !before ? (weakens ? newAndWeak : 'new') : weakens ? 'WEAKER' : 'changed',
    alarming: weakens,
    title: titled(source, subject),
    lines: [
      ...(after ? [['access', access.join(' becomes ')] as const] : []),
      ...lost.map((rule) => ['lost', `${labelOf(rule)} ${ruleText(rule)}`] as const),
      ...gained.map((rule) => ['gained', `${labelOf(rule)} ${ruleText(rule)}`] as const),
      ...changed.map((each) => ['changed', changeText(each)] as const),
      ...noteLines(notes),
    ],
  };
}

export function reportChanges(changes: readonly ProtectionChange[]): Report {
  const weaker = changes.filter(({ weakens }) => weakens).length;
  return {
    blocks: changes.map(changeBlock),
    summary:
      changes.length > 0
        ? `${count(changes.length, 'change')} in protection, ${weaker} for the worse.`
        : 'No change in protection.',
  };
}

export function asText({ blocks, summary }: Report): string {
  const paragraphs = Array.from(blocks, ({ mark, title, lines }) =>
    [`[${mark}] ${title}`, ...lines.map(([label, text]) => `  ${label.padEnd(15)} ${text}`)].map(oneLine).join('\n'),
  );
  return `${[...paragraphs, summary].filter(Boolean).join('\n\n')}\n`;
}

/** In a code span nothing is markup, a link or a mention, provided that its fence is longer than any run in it. */
function code(text: string): string {
  const line = oneLine(text);
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

export function asMarkdown({ blocks, summary }: Report): string {
  const items = [...blocks].flatMap(({ mark, alarming, title, lines }) => [
    `- ${alarming ? `**${mark}**` : mark}: ${code(title)}`,
    ...lines.map(([label, text]) => `  - ${label}: ${code(text)}`),
  ]);
  return `${[summary && `**${summary}**`, items.join('\n')].filter(Boolean).join('\n\n')}\n`;
}
