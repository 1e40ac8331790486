import { PLACES } from '../cel/places';
import { requoted, treeOf } from '../cel/parse';
import { expressionsOf } from '../lib/expressions';
import { LIMIT_POLICIES } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';

const BREAKS_FILE =
  'Limitador refuses its whole limits file: no later change takes effect, and after its next restart every route is unlimited';
const NEVER_COUNTS = 'Limitador never finds its value, and the limit never applies';

const UNESCAPED = [
  [/"/, 'a double quote'],
  [/[\r\n]/, 'a line break'],
  [/\\/, 'a backslash'],
] as const;

/** kuadrant-operator trims a counter and writes it between double quotes, unescaped. The gateway sends it untrimmed. */
function faultOf(source: string): { cause: string; harm: string } | undefined {
  const text = source.trim();
  const [, culprit] = UNESCAPED.find(([pattern]) => pattern.test(text)) ?? [];
  if (culprit) {
    const harm = treeOf(`descriptors[0]["${text}"]`) ? NEVER_COUNTS : BREAKS_FILE;
    return { cause: `has ${culprit}, which Kuadrant does not escape`, harm };
  }
  return text === source ? undefined : { cause: 'starts or ends with a space or a line break', harm: NEVER_COUNTS };
}

export const unquotableCounter: BuiltInCheck = {
  id: 'unquotable-counter',
  severity: 'error',
  summary: "A limit's counter has a double quote, a backslash or a line break, or space around it.",
  reason:
    "kuadrant-operator copies a counter between double quotes into Limitador's one limits file. A counter that " +
    'spoils the file stops Limitador at its next start, and then no route has a limit. The policy is reported as enforced.',
  remedy: 'Write the counter on one line, with single quotes and no backslash. In YAML, use `>-` and not `>` or `|`.',
  run(input, report) {
    for (const policy of input.ofKinds(LIMIT_POLICIES)) {
      for (const { field, source, place } of expressionsOf(policy)) {
        const fault = place === PLACES.counter && faultOf(source);
        if (!fault) continue;
        const correction = requoted(source);
        report(policy, {
          field,
          message: `${fault.cause}. So ${fault.harm}`,
          harm: fault.harm,
          remedy: faultOf(correction) ? undefined : `Write, on one line: ${correction}`,
        });
      }
    }
  },
};
