import { type Finding, formatFinding } from '../core/finding';
import { append } from './lib/fields';
import { BUILT_IN_CHECKS } from './rules';

const SHOWN = 3;
/** Fewer repeats than this are quicker to read than a line about them. */
const FEWEST_SUMMED = 6;

/** Findings as text. Of many that say the same, the first few stand together, with a count of the rest. */
export function summed(findings: readonly Finding[]): string[] {
  const repetitive = new Set(BUILT_IN_CHECKS.filter((check) => check.repetitive).map(({ id }) => id));
  const keyOf = ({ check, severity, field = '', message }: Finding): string =>
    [check, severity, ...(repetitive.has(check) ? [] : [field.replace(/\[\d+\]/g, ''), message])].join('\n');
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) append(groups, keyOf(finding), finding);

  return findings.flatMap((finding) => {
    const group = groups.get(keyOf(finding)) ?? [];
    if (group.length < FEWEST_SUMMED) return formatFinding(finding);
    if (finding !== group[0]) return [];
    const rest = group.slice(SHOWN);
    const files = new Set(rest.map(({ location }) => location.file));
    const where = files.size > 1 ? `${files.size} files` : ([...files][0] ?? 'the input');
    return [
      ...group.slice(0, SHOWN).map(formatFinding),
      `${finding.severity}: ${rest.length} more like these, in ${where} [${finding.check}]\n  Add --all to list them.`,
    ];
  });
}
